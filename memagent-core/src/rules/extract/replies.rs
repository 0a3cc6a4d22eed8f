//! Messages that mean something only after an earlier one: corrections, answers and "remember that".

use std::sync::LazyLock;

use regex::Regex;

use super::markup::pattern;
use crate::rules::revision::Class;
use crate::text::{Correction, Word, clip, form_at, is_stop_word, sentences, words};
use crate::{Extracted, Message, Role};

/// The most words in a correction or an answer that cannot stand alone.
const FEW: usize = 8;
const KEPT_REPLY_BYTES: usize = 1_000;

static REQUEST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?xi) ^ (?: (?: ok(?:ay)?|also|and|oh|please|pls|just|can\ you|could\ you ) [\ ,]+ )*
          (?: remember | (?:don'?t|do\ not)\ forget | keep\ in\ mind | make\ a\ note | for\ the\ record )
          (?-u:\b) (?: \ that (?-u:\b) | \ this: )? [\ ,:]* (?<rest> .* ) $",
    )
});

static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?xi) ^ (?: (?: ok(?:ay)?|also|and|oh|please|pls|just ) [\ ,]+ )*
          (?: (?: don['’]?t|do\ not ) \  (?: save|store|remember|record ) \  (?: this|that ) [\ ,]+ but
            | forget \  that \  (?: i|im|my|we|our ) | off\ the\ record ) (?-u:\b)",
    )
});

/// Tells whether a sentence asks that what it says be forgotten.
pub(super) fn is_off_the_record(sentence: &str) -> bool {
    REFUSAL.is_match(sentence)
}

fn has_any(words: &[Word<'_>], forms: &[&str]) -> bool {
    words.iter().any(|word| forms.contains(&&*word.form))
}

/// Reads a message as taking back part of one of the facts just before it. What it leaves of that
/// fact goes into a note, so that replacing the fact loses nothing.
pub(super) fn correction(message: &str, before: impl FnOnce() -> Vec<String>) -> Option<Extracted> {
    let Correction { span, is_firm } = Correction::of(message.trim())?;
    let rest = message.trim()[span].trim_end_matches(['!', '.']).trim();
    let said = words(rest);
    if said.len() > FEW || rest.contains('?') {
        return None;
    }
    let before = before();
    let is_firm = is_firm && before.len() == 1;
    let mut fits = before
        .iter()
        .filter_map(|fact| Some((fact, mistaken(&words(fact), &said, is_firm)?.span.clone())));
    let (fact, wrong) = fits.next().filter(|_| fits.next().is_none())?;
    let left = [&fact[..wrong.start], "…", fact[wrong.end..].trim_end_matches('.')].concat();
    Some(Extracted {
        corrects: Some(fact.clone()),
        ..Extracted::new(format!("{rest} [corrects: {left}]"))
    })
}

/// Returns the word of a fact that a correction takes back, if only one can be meant.
fn mistaken<'w, 't>(
    fact: &'w [Word<'t>],
    said: &[Word<'_>],
    is_firm: bool,
) -> Option<&'w Word<'t>> {
    let has = |words: &[Word<'_>], word: &Word<'_>| has_any(words, &[&word.form]);
    let denied = said.windows(2).skip(1).find(|two| two[0].form == "not" && has(fact, &two[1]));
    if let Some([_, wrong]) = denied {
        return fact.iter().find(|word| word.form == wrong.form);
    }
    let mut new =
        (0..said.len()).filter(|&at| !is_stop_word(&said[at].form) && !has(fact, &said[at]));
    let (at, others) = (new.next()?, new.count());
    let (class, is_about_self) =
        (Class::of(&said[at], false), has_any(said, &["i", "im", "i'm", "my"]));
    let is_rival =
        |&index: &usize| Class::of(&fact[index], index == 0) == class && !has(said, &fact[index]);
    let mut rivals: Vec<_> = (0..fact.len()).filter(is_rival).collect();
    if class == Class::Plain {
        // A slip of spelling starts alike. Failing that, the value of a fact comes last.
        let slip =
            rivals.iter().find(|&&index| fact[index].form.get(..2) == said[at].form.get(..2));
        let last = rivals.last().filter(|&&index| index + 1 == fact.len() && !is_about_self);
        return slip.or(last).filter(|_| is_firm && others == 0).map(|&index| &fact[index]);
    }
    if rivals.len() > 1 {
        let is_beside = |index: usize, step: isize| {
            let [ours, theirs] = [index, at].map(|it| it.wrapping_add_signed(step));
            ours < fact.len() && form_at(fact, ours) == form_at(said, theirs)
        };
        rivals.retain(|&index| is_beside(index, -1) || is_beside(index, 1));
    }
    (rivals.len() == 1 && others <= usize::from(!is_about_self)).then(|| &fact[rivals[0]])
}

/// Reads a short message as the answer to a question about its writer. Returns the fact, and the
/// question and answer run together in the writer's voice, by which to judge it.
pub(super) fn answer(message: &str, asked: &Message) -> Option<(String, String)> {
    let message = Some(message.trim()).filter(|it| it.len() <= 80 && !it.contains('?'))?;
    let question =
        sentences(&asked.content).last()?.strip_suffix('?').filter(|it| it.len() <= 100)?;
    let (said, put) = (words(message), words(question));
    let is_offer = has_any(&put, &["i", "me", "else", "want", "help", "would", "shall"]);
    let declines = has_any(
        said.get(..1)?,
        &["no", "nope", "nah", "not", "idk", "dunno", "thanks", "ok", "why", "what"],
    );
    if is_offer || declines || said.len() > FEW {
        return None;
    }
    let from = put.iter().position(|it| matches!(&*it.form, "you" | "your"))?;
    let own =
        put[from..].iter().map(|word| match (&*word.form, form_at(&put, from.wrapping_sub(1))) {
            ("you", "are") => "I am",
            ("you", _) => "I",
            ("your", _) => "my",
            _ => &question[word.span.clone()],
        });
    let link = if put[from].form == "your" { " is" } else { "" };
    let value = said.iter().find(|it| !matches!(&*it.form, "it" | "its" | "yes" | "yeah" | "yep"));
    let value = value.map_or("", |it| &message[it.span.start..]);
    let judged = format!("{}{link} {value}", own.collect::<Vec<_>>().join(" "));
    Some((format!("{message} [asked: {question}]"), judged))
}

/// Returns what a sentence asks to have remembered, if it spells that out.
pub(super) fn requested(sentence: &str) -> Option<&str> {
    let rest = REQUEST.captures(sentence)?.name("rest")?.as_str().trim_end_matches('?');
    let said = words(rest);
    let is_recollection = sentence.ends_with('?') && !sentence.to_lowercase().contains("you ");
    let is_pointer = has_any(
        said.get(..1)?,
        &["when", "what", "how", "where", "who", "for", "me", "this", "it"],
    );
    let is_whole = said.len() > 2 || said.len() == 2 && has_any(&said[..1], &["i", "im", "i'm"]);
    (is_whole && !is_recollection && !is_pointer).then_some(rest)
}

/// Returns the earlier words that a bare "remember that" or "remember that plan" points at.
pub(super) fn pointed_at(message: &str, history: &[Message]) -> Option<String> {
    let message = Some(message.trim()).filter(|it| it.len() <= 60)?;
    let rest = words(REQUEST.captures(message)?.name("rest")?.as_str());
    let is_polite = |form: &str| {
        matches!(form, "please" | "pls" | "later" | "next" | "time" | "future" | "thanks")
    };
    let things = rest.iter().filter(|it| !is_stop_word(&it.form) && !is_polite(&it.form)).count();
    if !has_any(&words(message), &["that", "this", "it"])
        || things > 1
        || requested(message).is_some()
    {
        return None;
    }
    let last =
        |role| history.iter().rev().take(2).find(|it| it.role == role).map(|it| it.content.trim());
    let own = last(Role::User).filter(|said| !said.contains('?') && things == 0);
    // A reply that lists memories is a copy of them, and says nothing of its own.
    let is_copy =
        |reply: &&str| reply.contains("(Recorded: ") || reply.starts_with("No chat model");
    let reply = last(Role::Assistant).filter(|reply| !is_copy(reply)).map(|reply| {
        let telling =
            sentences(reply).filter(|it| !it.ends_with(['?', '!']) || words(it).len() > FEW);
        telling.collect::<Vec<_>>().join(" ")
    });
    own.map(String::from).or(reply).map(|text| clip(&text, KEPT_REPLY_BYTES).into_owned())
}
