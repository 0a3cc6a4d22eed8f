//! Text to tokens, and long text to pieces that fit the model.

use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use memagent_core::Result;
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::{
    DecoderWrapper, NormalizerWrapper, PostProcessorWrapper, PreTokenizerWrapper, Tokenizer,
    TokenizerImpl,
};

use crate::scripts::Scripts;
use crate::settings::Settings;
use crate::{damaged, permanent};

/// Room for a piece to grow when it is tokenised without its neighbours.
const SPLIT_MARGIN: usize = 4;
/// The tokenizer needs some 500 bytes for each token, so it gets long text in windows.
const WINDOW_BYTES: usize = 4_096;
const LEAST_PIECE_TOKENS: usize = 8;
const OPENING_TOKENS: usize = 4_096;

pub(crate) struct Vocabulary {
    tokenizer: Tokenizer,
    /// Going through the whole vocabulary takes milliseconds, and its opening settles most texts.
    opening_scripts: Scripts,
    scripts: OnceLock<Scripts>,
    unknown: Option<u32>,
    lowercase: bool,
    max_tokens: usize,
}

impl Vocabulary {
    pub(crate) fn load(path: &Path, settings: &Settings) -> Result<Self> {
        let bytes = std::fs::read(path).map_err(|cause| damaged(path, cause))?;
        let mut tokenizer = parse(&bytes).map_err(|cause| damaged(path, cause))?;
        tokenizer.with_padding(None).with_truncation(None).map_err(|cause| damaged(path, cause))?;
        // A user who writes "[SEP]" means those five characters.
        tokenizer.set_encode_special_tokens(true);
        Ok(Self {
            opening_scripts: scripts(&tokenizer, OPENING_TOKENS),
            scripts: OnceLock::new(),
            unknown: ["[UNK]", "<unk>"].iter().find_map(|token| tokenizer.token_to_id(token)),
            lowercase: settings.lowercase,
            max_tokens: settings.max_tokens,
            tokenizer,
        })
    }

    pub(crate) fn len(&self) -> usize {
        self.tokenizer.get_vocab_size(false)
    }

    /// Returns the model's input for a text, cut short if there is too much of it.
    pub(crate) fn encode(&self, prefix: &str, text: &str) -> Result<Vec<u32>> {
        let unread =
            (text.len() > WINDOW_BYTES).then(|| self.token_starts(text).nth(self.max_tokens));
        let text = &text[..unread.flatten().unwrap_or(text.len())];
        let text = if self.lowercase { &text.to_lowercase() } else { text };
        // The tokenizer's own message may quote the text.
        let encoding = self
            .tokenizer
            .encode_fast([prefix, text].concat(), true)
            .map_err(|_| permanent("the model's tokenizer cannot encode a text"))?;
        let mut ids = encoding.get_ids().to_vec();
        if ids.len() > self.max_tokens {
            // The last token closes the text, so it stays.
            ids.drain(self.max_tokens.saturating_sub(1)..ids.len() - 1);
        }
        Ok(ids)
    }

    /// Returns how many tokens a piece may have, so as to fit behind any of the prefixes.
    pub(crate) fn room_after(&self, prefixes: [&str; 2]) -> Result<usize> {
        let taken = self.encode(prefixes[0], "")?.len().max(self.encode(prefixes[1], "")?.len());
        let room = self.max_tokens.saturating_sub(taken + SPLIT_MARGIN);
        if room < LEAST_PIECE_TOKENS {
            let most = self.max_tokens;
            return Err(permanent(format!("the model reads {most} tokens, which is too few")));
        }
        Ok(room)
    }

    /// Cuts a text into pieces of at most `room` tokens, between sentences or words if it can.
    pub(crate) fn split<'t>(&self, text: &'t str, room: usize) -> Vec<&'t str> {
        if text.len() < room && text.is_ascii() {
            return vec![text];
        }
        let starts: Vec<usize> = self.token_starts(text).collect();
        let mut pieces = Vec::new();
        let (mut token, mut byte) = (0, 0);
        while starts.len() - token > room {
            // Even shares, or the last piece could be a scrap that means nothing alone.
            let left = starts.len() - token;
            let share = left.div_ceil(left.div_ceil(room));
            let candidates = token + share * 3 / 4..=token + room.min(share + share / 4);
            token = candidates
                .max_by_key(|&next| Boundary::at(text, starts[next]))
                .unwrap_or(token + room);
            if let Some(piece) = text.get(byte..starts[token]).filter(|it| !it.trim().is_empty()) {
                pieces.push(piece);
                byte = starts[token];
            }
        }
        if pieces.is_empty() || !text[byte..].trim().is_empty() {
            pieces.push(&text[byte..]);
        }
        pieces
    }

    /// Returns the byte at which each token of a text starts.
    fn token_starts(&self, text: &str) -> impl Iterator<Item = usize> {
        windows(text).flat_map(move |window| {
            // A failure here shows again when the text is embedded, and is reported then.
            let encoding = self.tokenizer.encode(&text[window.clone()], false).unwrap_or_default();
            let spans = encoding.get_offsets().iter();
            spans.map(|span| text.floor_char_boundary(window.start + span.0)).collect::<Vec<_>>()
        })
    }

    /// Tells whether the vocabulary can represent most of a text.
    pub(crate) fn reads(&self, text: &str) -> bool {
        let all = || self.scripts.get_or_init(|| scripts(&self.tokenizer, self.len()));
        let is_covered = self.opening_scripts.cover(text);
        is_covered.map(|it| it || all().cover(text) == Some(true)).unwrap_or_else(|| {
            // Numbers, punctuation or emoji.
            text.is_ascii() || self.spell(&text[..text.floor_char_boundary(256)]).is_some()
        })
    }

    /// Returns the tokens of a word, each with the bytes that it covers, unless one is unknown.
    pub(crate) fn spell(&self, word: &str) -> Option<Vec<(u32, usize)>> {
        // SentencePiece and byte-level vocabularies mark the start of a word; WordPiece does not.
        let whole = match self.tokenizer.get_model() {
            tokenizers::ModelWrapper::WordPiece(_) => self.tokenizer.token_to_id(word),
            tokenizers::ModelWrapper::BPE(_) => self.tokenizer.token_to_id(&format!("Ġ{word}")),
            _ => self.tokenizer.token_to_id(&format!("▁{word}")),
        };
        let tokens = match whole {
            Some(id) => vec![(id, word.len())],
            None => {
                let encoding = self.tokenizer.encode(word, false).ok()?;
                let lengths = encoding.get_offsets().iter().map(|span| span.1 - span.0);
                encoding.get_ids().iter().copied().zip(lengths).collect()
            }
        };
        let known = tokens.iter().all(|(id, _)| Some(*id) != self.unknown);
        (known && !tokens.is_empty()).then_some(tokens)
    }
}

/// Returns the scripts of a vocabulary's first `tokens`.
fn scripts(tokenizer: &Tokenizer, tokens: usize) -> Scripts {
    let ids = 0..tokens.min(tokenizer.get_vocab_size(false)) as u32;
    Scripts::of_vocabulary(ids.filter_map(|id| tokenizer.id_to_token(id)))
}

/// Reads a `tokenizer.json`. The general reader copies the vocabulary several times to find out its
/// kind, so the usual kind is tried first.
fn parse(bytes: &[u8]) -> tokenizers::Result<Tokenizer> {
    type Usual = TokenizerImpl<
        WordPiece,
        NormalizerWrapper,
        PreTokenizerWrapper,
        PostProcessorWrapper,
        DecoderWrapper,
    >;
    Usual::from_bytes(bytes).map(Tokenizer::from).or_else(|_| Tokenizer::from_bytes(bytes))
}

/// Covers a text with ranges of at most `WINDOW_BYTES`, which end before a space if they can.
fn windows(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end;
        end = text.floor_char_boundary(start + WINDOW_BYTES);
        if end < text.len() {
            let space = text[start..end].rfind(char::is_whitespace).filter(|at| *at > 0);
            end = space.map_or(end, |at| start + at);
        }
        (start < end).then_some(start..end)
    })
}

/// How good a place is for a cut, from worst to best.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Boundary {
    None,
    Word,
    Sentence,
}

impl Boundary {
    fn at(text: &str, byte: usize) -> Self {
        let (before, after) = text.split_at(byte);
        let spaced =
            before.ends_with(char::is_whitespace) || after.starts_with(char::is_whitespace);
        let before = before.strip_suffix(' ').unwrap_or(before);
        if before.ends_with(['\n', '。', '！', '？']) || spaced && before.ends_with(['.', '!', '?'])
        {
            Self::Sentence
        } else if spaced {
            Self::Word
        } else {
            Self::None
        }
    }
}
