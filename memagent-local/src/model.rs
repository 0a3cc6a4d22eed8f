//! A loaded model: its vocabulary, its network and its name.

use std::panic::resume_unwind;

use memagent_core::{Purpose, Result, Thresholds};

use crate::bert::{Encoder, Scratch};
use crate::files::{Files, Opened};
use crate::settings::{Prefixes, TOKENIZER};
use crate::source::{Source, customary_prefixes};
use crate::tokens::Vocabulary;
use crate::words::Words;
use crate::workers::Pace;
use crate::{PROVIDER, damaged};

/// Statements with nothing in common, whose similarity shows where a model's scale starts.
const UNRELATED: [&str; 4] = [
    "My sister plays the cello.",
    "The invoice is due on Friday.",
    "I am allergic to shellfish.",
    "We hiked across a glacier.",
];

/// The default thresholds suit models that put unrelated statements below this.
const USUAL_FLOOR: f32 = 0.3;

pub(crate) struct Model {
    name: String,
    vocabulary: Vocabulary,
    encoder: Encoder,
    words: Words,
    prefixes: Prefixes,
    piece_tokens: usize,
    /// The similarity of statements with nothing in common.
    floor: f32,
}

impl Model {
    pub(crate) fn load(source: &Source, files: &Files) -> Result<Self> {
        let Opened { settings, tensors, fingerprint, mut prepared } = files.open()?;
        let name = source.name(fingerprint)?;
        let tokenizer = files.folder.join(TOKENIZER);
        let read_vocabulary = || Vocabulary::load(&tokenizer, &settings);
        let (vocabulary, encoder) = std::thread::scope(|scope| {
            let reader = std::thread::Builder::new().spawn_scoped(scope, read_vocabulary);
            let encoder = Encoder::load(tensors, &settings, &mut prepared);
            let vocabulary = match reader {
                Ok(reader) => reader.join().unwrap_or_else(|panic| resume_unwind(panic)),
                Err(_) => read_vocabulary(),
            };
            (vocabulary, encoder)
        });
        let (vocabulary, encoder) = (vocabulary?, encoder?);
        if vocabulary.len() == 0 || encoder.token(vocabulary.len() as u32 - 1).is_err() {
            return Err(damaged(&tokenizer, "its tokens are not the model's"));
        }
        let words = Words::new(&encoder, &vocabulary, &mut prepared)?;

        let prefixes = Some(settings.prefixes)
            .filter(|stated| *stated != Prefixes::default())
            .unwrap_or_else(|| customary_prefixes(&name));
        let mut model = Self {
            name: format!("{PROVIDER}/{name}"),
            words,
            piece_tokens: vocabulary.room_after([&prefixes.query, &prefixes.document])?,
            vocabulary,
            encoder,
            prefixes,
            floor: 0.0,
        };
        model.floor = prepared.floats(1, || Ok(vec![model.measure_floor()?]))?[0];
        prepared.finish();
        Ok(model)
    }

    fn measure_floor(&self) -> Result<f32> {
        let (texts, pace) =
            (UNRELATED.map(String::from), Pace { pause: &|| (), has_spare_core: false });
        let vectors = self.embed(&texts, Purpose::Document, &mut Scratch::default(), pace)?;
        let cosine = |two: &[Vec<f32>]| two[0].iter().zip(&two[1]).map(|(a, b)| a * b).sum::<f32>();
        Ok(vectors.windows(2).map(cosine).sum::<f32>() / (vectors.len() - 1) as f32)
    }

    /// Fits the default thresholds to the model's range. E5, for one, puts nothing below 0.7.
    pub(crate) fn thresholds(&self) -> Thresholds {
        let (mut thresholds, floor) = (Thresholds::default(), self.floor);
        if floor > USUAL_FLOOR {
            thresholds.duplicate = floor + (1.0 - floor) * thresholds.duplicate;
            thresholds.arbitrate = floor + (1.0 - floor) * thresholds.arbitrate;
        }
        thresholds
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn width(&self) -> usize {
        self.encoder.width()
    }

    /// Embeds a small batch on this thread.
    pub(crate) fn embed(
        &self,
        texts: &[String],
        purpose: Purpose,
        scratch: &mut Scratch,
        pace: Pace<'_>,
    ) -> Result<Vec<Vec<f32>>> {
        let Prefixes { query, document } = &self.prefixes;
        let prefix = if purpose == Purpose::Query { query } else { document };
        let tokens = texts.iter().map(|text| self.vocabulary.encode(prefix, text));
        self.encoder.embed(&tokens.collect::<Result<Vec<_>>>()?, scratch, pace)
    }

    pub(crate) fn split<'t>(&self, text: &'t str) -> Vec<&'t str> {
        self.vocabulary.split(text, self.piece_tokens)
    }

    pub(crate) fn reads(&self, text: &str) -> bool {
        self.vocabulary.reads(text)
    }

    pub(crate) fn word_vector(&self, word: &str) -> Option<Vec<f32>> {
        self.words.vector(&self.encoder, &self.vocabulary, word)
    }
}
