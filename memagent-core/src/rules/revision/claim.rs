//! A statement as the words and signs that it is compared by.

use xxhash_rust::xxh3::xxh3_64;

use crate::net::Features;
use crate::rules::nets::Nets;
use crate::rules::worth::{describe, key};
use crate::text::numbers::{digits, is_number};
use crate::text::terms::term;
use crate::text::{Word, dates, is_negation, without_notes, words};

/// A longer text says too much to be replaced, or called a repeat, on a guess.
const LONGEST: usize = 600;

/// One of a speaker's attributes that has a single value at a time.
#[non_exhaustive]
pub struct Attribute {
    /// Its key in the cases.
    pub key: &'static str,
    /// What people call it.
    pub(super) name: &'static str,
    /// Words that find the facts which give it.
    pub(in crate::rules) cues: &'static str,
}

const fn slot(key: &'static str, name: &'static str, cues: &'static str) -> Attribute {
    Attribute { key, name, cues }
}

/// The attributes that the network of slots tells apart, after "none".
pub const SLOTS: [Attribute; 15] = [
    slot("name", "name", "name called"),
    slot("age", "age", "age old turned"),
    slot("birthday", "birthday", "birthday born"),
    slot("home", "home", "live based"),
    slot("address", "address", "address live"),
    slot("employer", "employer", "work job"),
    slot("job", "job", "work job"),
    slot("study", "course of study", "study student"),
    slot("diet", "diet", "diet vegan vegetarian"),
    slot("car", "car", "car drive"),
    slot("phone", "phone", "phone"),
    slot("number", "phone number", "number"),
    slot("email", "email address", "email"),
    slot("status", "relationship status", "single married"),
    slot("weight", "weight", "weigh weight"),
];

/// What sort of thing a token is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::rules) enum Class {
    Common,
    Negation,
    Number,
    Weekday,
    Month,
    Name,
    Code,
    Sign,
    Plain,
}

impl Class {
    pub(super) fn name(self) -> &'static str {
        ["common", "not", "number", "weekday", "month", "name", "code", "sign", "plain"]
            [self as usize]
    }

    pub(in crate::rules) fn of(word: &Word<'_>, is_first: bool) -> Self {
        match &*word.form {
            form if is_negation(form) => Self::Negation,
            form if is_number(form) => Self::Number,
            form if crate::text::is_stop_word(form) => Self::Common,
            form if dates::is_weekday(form) => Self::Weekday,
            form if dates::is_month(form) && (word.capitalised || form != "may") => Self::Month,
            form if form.contains(|c: char| c.is_ascii_digit()) => Self::Code,
            _ if word.capitalised && !is_first => Self::Name,
            _ => Self::Plain,
        }
    }
}

/// A word or a sign.
#[derive(Debug)]
pub(super) struct Token {
    /// What the networks know it as.
    pub(super) key: String,
    /// The same for every form of one word.
    pub(super) id: u32,
    pub(super) class: Class,
}

impl Token {
    pub(super) fn is_content(&self) -> bool {
        !matches!(self.class, Class::Common | Class::Negation)
    }

    /// Tells whether a statement may add it or lose it and still say the same.
    #[rustfmt::skip]
    pub(super) fn is_filler(&self) -> bool {
        self.class != Class::Code && matches!(&*self.key,
            "a" | "an" | "the" | "i" | "im" | "ive" | "am" | "is" | "are" | "be" | "have" | "has"
            | "got" | "do" | "does" | "my" | "that" | "so" | "just" | "really" | "and" | "btw"
            | "lol" | "ok" | "okay" | "oh" | "yeah" | "please" | "pls" | "user" | "users")
    }

    fn literal(text: &str, class: Class) -> Self {
        Self { key: text.to_owned(), id: xxh3_64(text.as_bytes()) as u32, class }
    }
}

/// A statement, read for comparison.
#[derive(Debug)]
pub struct Claim<'t> {
    pub(in crate::rules) text: &'t str,
    /// Its tokens, after those of any note on whom it is about. None if it is too long.
    pub(super) tokens: Vec<Token>,
    /// The chance that it gives each of [`SLOTS`].
    slots: Vec<f32>,
}

impl<'t> Claim<'t> {
    /// Reads a statement.
    pub fn read(text: &'t str, nets: &Nets) -> Self {
        if text.len() > LONGEST {
            return Self { text, tokens: Vec::new(), slots: Vec::new() };
        }
        let bare = without_notes(text);
        let note = text.strip_suffix(']').and_then(|text| text.rsplit_once(" ["));
        let note = note.filter(|_| !bare.ends_with(']')).and_then(|it| it.1.split_once(": "));
        let whole = note.map_or(bare.clone(), |(_, about)| format!("{about} {bare}").into());
        let words = words(&whole);
        let mut slots = nets.slots.predict_for(&whole, || {
            let mut features = Features::default();
            match in_first_person(&whole) {
                Some(own) => describe(&self::words(&own), &mut features),
                None => describe(&words, &mut features),
            }
            features
        });
        slots.remove(0);
        Self { text, tokens: tokens(&whole, &words), slots }
    }

    /// Describes a statement to the network of slots.
    #[cfg(feature = "fit")]
    pub fn slot_features(text: &str) -> Features {
        let mut features = Features::default();
        describe(&words(text), &mut features);
        features
    }

    /// Returns the attribute that it most likely gives.
    pub(in crate::rules) fn slot(&self) -> Option<&'static Attribute> {
        let likeliest = SLOTS.iter().zip(&self.slots).max_by(|a, b| a.1.total_cmp(b.1));
        likeliest.filter(|(_, chance)| **chance > 0.3).map(|(slot, _)| slot)
    }

    /// Tells whether what it shares with another is a usual wording of its attribute.
    pub(super) fn names_its_slot(&self, other: &Self) -> bool {
        let cues = crate::text::terms(self.slot().map_or("", |slot| slot.cues));
        self.content().any(|token| other.has(token) && cues.contains(&token.id))
    }

    /// Returns the chance that both give the same attribute.
    pub(in crate::rules) fn same_slot(&self, other: &Self) -> f32 {
        self.slots.iter().zip(&other.slots).map(|(a, b)| a * b).sum()
    }

    /// Tells whether the two differ in nothing but fillers and the forms of their words.
    pub(in crate::rules) fn is_worded_like(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|it| it.tokens.iter().filter(|it| !it.is_filler()));
        // "I lived" is not "I live".
        let id = |token: &Token| (token.id, token.key.ends_with("ed"));
        self.content().next().is_some()
            && ours.map(id).eq(theirs.map(id))
            && self.dates() == other.dates()
    }

    /// Returns the share of their content that the two have in common.
    pub(in crate::rules) fn overlap(&self, other: &Self) -> f32 {
        let common = self.content().filter(|token| other.has(token)).count();
        2.0 * common as f32 / (self.content().count() + other.content().count()).max(1) as f32
    }

    /// Tells whether two name the same people or things in another order, as "Ana reports to Ben"
    /// and "Ben reports to Ana" do.
    pub(super) fn swaps_roles(&self, other: &Self) -> bool {
        let names = |claim: &Self, other: &Self| -> Vec<u32> {
            let is_name = |token: &Token| {
                let same = |it: &&Token| it.id == token.id;
                other.has(token)
                    && claim
                        .content()
                        .chain(other.content())
                        .filter(same)
                        .any(|it| matches!(it.class, Class::Name | Class::Code))
            };
            let name = |(at, token): (usize, &Token)| match &*token.key {
                "i" | "me" | "user" | "users" => Some(0),
                _ => (is_name(token) || at == 0 && token.is_content() && other.has(token))
                    .then_some(token.id),
            };
            claim.tokens.iter().enumerate().filter_map(name).collect()
        };
        let (ours, theirs) = (names(self, other), names(other, self));
        ours.len() == theirs.len()
            && ours.len() > 1
            && ours != theirs
            && ours.iter().all(|it| theirs.contains(it))
    }

    /// Tells whether it opens with somebody or something of the speaker's that the other lacks.
    pub(super) fn has_another_subject(&self, other: &Self) -> bool {
        let owned =
            self.tokens.iter().take(2).position(|it| matches!(&*it.key, "my" | "our" | "users"));
        let subject = owned.and_then(|at| self.tokens.get(at + 1));
        let is_attribute =
            |key: &str| self.slot().is_some_and(|slot| slot.cues.contains(key) || slot.name == key);
        subject.is_some_and(|it| {
            it.is_content() && it.key != "new" && !other.has(it) && !is_attribute(&it.key)
        })
    }

    /// Returns the few words before its verb, and the verb.
    fn opening(&self) -> Option<(&[Token], &Token)> {
        let is_adverb = |token: &Token| matches!(&*token.key, "now" | "just" | "also" | "still");
        let ends = |(at, token): (usize, &Token)| {
            let is_verb =
                !token.is_content() || token.key.ends_with('s') || token.key.ends_with("ed");
            at > 0 && (is_verb || is_adverb(token) || self.tokens[0].key == "i")
        };
        let (subject, rest) =
            self.tokens.split_at(self.tokens.iter().enumerate().take(4).position(ends)?);
        Some((subject, rest.iter().find(|token| !is_adverb(token))?))
    }

    /// Tells whether the two say a like thing of different subjects, as "I drive a van" and "Tom
    /// drives a bus now" do.
    pub(super) fn runs_beside(&self, other: &Self) -> bool {
        let is_apart = |subject: &[Token], other: &Self| {
            subject.iter().any(|it| (it.is_content() || it.key == "i") && !other.has(it))
        };
        self.opening().zip(other.opening()).is_some_and(|((ours, verb), (theirs, same))| {
            verb.id == same.id && is_apart(ours, other) && is_apart(theirs, self)
        })
    }

    pub(super) fn is_negative(&self) -> bool {
        self.tokens.iter().any(|token| token.class == Class::Negation)
    }

    pub(super) fn has(&self, token: &Token) -> bool {
        self.tokens.iter().any(|own| own.id == token.id)
    }

    pub(super) fn content(&self) -> impl Iterator<Item = &Token> {
        self.tokens.iter().filter(|token| token.is_content())
    }

    /// Returns what it has in round brackets, where "yesterday" says which day it meant.
    pub(super) fn dates(&self) -> Vec<&str> {
        self.text.split('(').skip(1).filter_map(|rest| Some(rest.split_once(')')?.0)).collect()
    }
}

/// Signs, operators and the case of flags and paths count as much as words do.
pub(super) fn tokens(text: &str, words: &[Word<'_>]) -> Vec<Token> {
    let (mut tokens, mut done) = (Vec::with_capacity(words.len()), 0);
    let signs = |tokens: &mut Vec<Token>, gap: &str| {
        let is_sign = |c: char| !c.is_whitespace() && !".,;:?'\"`()’‘“”–—…。，、！？：".contains(c);
        let runs = gap.split(|c| !is_sign(c)).filter(|run| !run.trim_matches('!').is_empty());
        tokens.extend(runs.map(|run| Token::literal(run, Class::Sign)));
    };
    for (index, word) in words.iter().enumerate() {
        let gap = &text[done..word.span.start];
        let is_flag = gap.ends_with('-') && (index == 0 || gap.len() > 1);
        if index == 0 || !matches!(gap, " " | "-" | " - ") {
            signs(&mut tokens, gap);
        }
        let is_glued = index > 0 && matches!(gap, "_" | "." | "/" | ":" | "::" | "=");
        // A lone capital is a blood type, a vitamin or a grade.
        let is_letter = index > 0 && word.capitalised && word.span.len() == 1 && word.form != "i";
        let (class, key) = (Class::of(word, index == 0), key(word));
        tokens.push(match (class, term(&word.form)) {
            _ if class != Class::Number && (is_flag || is_glued || is_letter) => {
                Token::literal(&text[word.span.clone()], Class::Code)
            }
            (Class::Number, _) => {
                Token { key: key.into(), ..Token::literal(&digits(&word.form), class) }
            }
            (Class::Negation, _) => Token { key: key.into(), ..Token::literal("not", class) },
            (_, Some(id)) => Token { key: key.into(), id, class },
            (_, None) => Token::literal(&key, class),
        });
        done = word.span.end;
    }
    signs(&mut tokens, &text[done..]);
    tokens
}

/// Returns what an agent wrote of the user as the user would say it, which is how the cases have it.
fn in_first_person(text: &str) -> Option<String> {
    let (verb, rest) = text.strip_prefix("User ")?.split_once(' ')?;
    let verb = match verb {
        "is" => "am",
        "has" => "have",
        "was" => verb,
        _ => verb.strip_suffix('s').unwrap_or(verb),
    };
    Some(format!("I {verb} {rest}"))
}
