//! The one way in: checks input against the limits, masks its secrets and dates it.

use std::ops::Range;

use chrono::{DateTime, Utc};

use crate::text::{
    Correction, Echoes, MASK, has_both_cases, is_like_a_password, is_stop_word, redact, sentences,
    time, words,
};
use crate::{
    Edit, Error, Expiry, Ingest, Masker, Message, Metadata, NewFact, Query, Result, Zone, limits,
};

/// How many earlier messages the extractor sees.
pub(crate) const HISTORY: usize = 6;
const REASON_BYTES: usize = 300;
const ANSWER_BYTES: usize = 80;
/// With more telling words than these after a secret, or in the reply to it, the talk has moved on.
const ASIDE_WORDS: usize = 1;
const ACKNOWLEDGEMENT_WORDS: usize = 3;

/// Where the secrets of a text are.
type Secrets = Vec<Range<usize>>;

/// Cleans input in place. A method that returns a number counts the secrets that it masked.
#[derive(Clone, Copy)]
pub(crate) struct Cleaner<'m> {
    pub(crate) masker: &'m dyn Masker,
    pub(crate) now: DateTime<Utc>,
    /// The zone of speakers who name none.
    pub(crate) zone: Option<Zone>,
}

impl Cleaner<'_> {
    pub(crate) fn fact(self, fact: &mut NewFact) -> Result<usize> {
        let masked = self.text("content", &mut fact.content)?
            + self.optional_text("context", &mut fact.context)?
            + self.metadata(&mut fact.metadata)?;
        name("session_id", &mut fact.session_id)?;
        if let Some(slot) = &fact.slot {
            // Dropping a blank one would turn the caller's instruction into a guess.
            limits::check_text("slot", slot)?;
            limits::check_name("slot", slot)?;
            if fact.expiry == Expiry::ByImportance {
                fact.expiry = Expiry::Never;
            }
        }
        fact.importance.map_or(Ok(()), limits::check_importance)?;
        expiry(fact.expiry)?;
        self.date(&mut fact.at, &mut fact.timezone)?;
        Ok(masked)
    }

    pub(crate) fn ingest(self, ingest: &mut Ingest) -> Result<usize> {
        if ingest.messages.is_empty() {
            return Err(Error::invalid("messages must not be empty"));
        }
        for (field, count) in
            [("messages", ingest.messages.len()), ("history", ingest.history.len())]
        {
            if count > limits::MESSAGES {
                return Err(Error::TooLarge(format!(
                    "{field} has {count} messages, but the limit is 1,000"
                )));
            }
        }
        let bytes: usize =
            ingest.messages.iter().chain(&ingest.history).map(|m| m.content.len()).sum();
        if bytes > limits::REQUEST_BYTES {
            return Err(Error::TooLarge(format!(
                "the messages hold {bytes} bytes, but the limit is 8 MiB"
            )));
        }
        name("session_id", &mut ingest.session_id)?;
        let mut masked = self.metadata(&mut ingest.metadata)?;
        let [mut told, mut replied] = self.history(&mut ingest.history)?;
        masked += self.messages("messages", &mut ingest.messages, &mut told)?;
        Ok(masked + self.replies(&ingest.history, &mut ingest.messages, &mut replied))
    }

    /// Masks the secrets that only an earlier turn shows to be such.
    pub(crate) fn replies(
        self,
        before: &[Message],
        turns: &mut [Message],
        echoes: &mut Echoes,
    ) -> usize {
        let mut masked = 0;
        for at in 0..turns.len() {
            let (earlier, [turn, ..]) = turns.split_at_mut(at) else { break };
            let mut recent = before.iter().chain(&*earlier).rev().take(2);
            let is_own = |it: &&Message| (it.role, &it.speaker) == (turn.role, &turn.speaker);
            let (last, own) = (recent.clone().next(), recent.find(is_own));
            let asked = last.filter(|last| last.role != turn.role);
            let question = asked.and_then(|it| sentences(&it.content).last()?.strip_suffix('?'));
            let answered = question.and_then(|question| self.answer(&turn.content, question));
            let corrected = || {
                let reply = asked.map_or("", |it| &it.content);
                own.filter(|own| rests_on_a_secret(&own.content, reply))?;
                self.correction(&turn.content, question)
            };
            let mut secrets = answered.or_else(corrected).unwrap_or_default();
            echoes.add_to(&mut secrets, &turn.content);
            masked += redact(&mut turn.content, secrets);
        }
        masked
    }

    /// Finds the secret in a short answer to a question for one.
    fn answer(self, message: &str, question: &str) -> Option<Secrets> {
        self.secrets_after(&format!("{question} is "), message, 0..message.trim().len())
    }

    /// Finds what corrects the secret that its speaker has just given.
    fn correction(self, message: &str, question: Option<&str>) -> Option<Secrets> {
        let (whole, correction) = (message.trim(), Correction::of(message.trim()));
        let part = correction.as_ref().map_or(0..whole.len(), |it| it.span.clone());
        let mut said = whole[part.clone()].trim_end_matches(['.', '!']).rsplit(' ');
        let (last, lead) = (said.next()?, said.next().unwrap_or_default().to_lowercase());
        let points_back = matches!(&*lead, "its" | "it's" | "it’s");
        // Addresses, files and versions mix letters and digits too.
        let is_password = is_like_a_password(last) && !last.contains(['.', '/']);
        let is_pin = last.len() >= 4 && last.bytes().all(|byte| byte.is_ascii_digit());
        let is_mixed = has_both_cases(last);
        // The likelier it is to mean something else, the odder it has to look.
        let is_secret = match (correction.is_some(), question) {
            (true, None) => is_password || is_pin,
            (true, Some(asked)) => is_password && is_mixed && points_back && !wants_a_name(asked),
            (false, None) => is_password && is_mixed && points_back,
            (false, Some(_)) => false,
        };
        self.secrets_after("password is ", message, is_secret.then_some(part)?)
    }

    /// Finds what would be secret after `opening` in the last word of a part of the trimmed message,
    /// if that word is all that the part says.
    fn secrets_after(self, opening: &str, message: &str, part: Range<usize>) -> Option<Secrets> {
        let said = Some(&message.trim()[part.clone()]).filter(|it| it.len() <= ANSWER_BYTES)?;
        let (lead, last) = said.split_at(said.rfind(' ').map_or(0, |at| at + 1));
        // "Yes" and "tomorrow" answer questions about a password too.
        let is_odd = last
            .trim_end_matches(['.', '!'])
            .contains(|c: char| !c.is_alphabetic() && !"'’".contains(c));
        let is_bare = words(lead).iter().all(|word| is_stop_word(&word.form));
        if !is_odd || !is_bare {
            return None;
        }
        let start = message.len() - message.trim_start().len() + part.start + lead.len();
        let moved = |at: usize| Some(start + at.checked_sub(opening.len())?);
        let secrets = self.masker.secrets(&[opening, last].concat()).into_iter();
        let secrets = secrets.filter_map(|at| Some(moved(at.start)?..moved(at.end)?));
        Some(secrets.collect()).filter(|it: &Secrets| !it.is_empty())
    }

    pub(crate) fn edit(self, edit: &mut Edit) -> Result<usize> {
        let mut masked = edit.content.as_mut().map_or(Ok(0), |it| self.text("content", it))?;
        if let Some(context) = &mut edit.context {
            limits::check_size("context", context)?;
            masked += self.masker.mask(context);
        }
        edit.importance.map_or(Ok(()), limits::check_importance)?;
        edit.expiry.map_or(Ok(()), expiry)?;
        Ok(masked + edit.metadata.as_mut().map_or(Ok(0), |it| self.metadata(it))?)
    }

    pub(crate) fn query(self, query: &mut Query) -> Result<()> {
        self.text("query", &mut query.text)?;
        self.history(&mut query.history)?;
        // A recall is cached by what it asks, which must not change with the clock.
        query.history.iter_mut().for_each(|turn| turn.at = None);
        limits::check_count("top_k", query.top_k, limits::TOP_K)?;
        if query.profile > limits::TOP_K {
            return Err(Error::invalid(format!(
                "profile is {}, but the limit is 200",
                query.profile
            )));
        }
        query.profile = query.profile.min(query.top_k);
        if query.min_similarity.is_some_and(|least| !(-1.0..=1.0).contains(&least)) {
            return Err(Error::invalid("min_similarity must be from -1 to 1"));
        }
        if query.max_tokens == Some(0) {
            return Err(Error::invalid("max_tokens must be at least 1"));
        }
        query.as_of.map_or(Ok(()), time::check)?;
        query.filter.check()?;
        Ok(())
    }

    pub(crate) fn message(self, message: &mut Message, echoes: &mut Echoes) -> Result<usize> {
        limits::check_text("content", &message.content)?;
        let masked = self.masker.mask_turn(&mut message.content, echoes);
        name("speaker", &mut message.speaker)?;
        name("id", &mut message.id)?;
        self.date(&mut message.at, &mut message.timezone)?;
        Ok(masked)
    }

    pub(crate) fn text(self, field: &str, text: &mut String) -> Result<usize> {
        limits::check_text(field, text)?;
        Ok(self.masker.mask(text))
    }

    pub(crate) fn optional_text(self, field: &str, value: &mut Option<String>) -> Result<usize> {
        value.take_if(|text| text.trim().is_empty());
        value.as_mut().map_or(Ok(0), |value| self.text(field, value))
    }

    pub(crate) fn metadata(self, metadata: &mut Metadata) -> Result<usize> {
        limits::check_metadata(metadata)?;
        Ok(self.masker.mask_fields(metadata))
    }

    /// Makes a model's reason fit to store: short, on one line and without secrets.
    pub(crate) fn reason(self, reason: &str) -> String {
        let mut reason = reason.trim().replace(char::is_control, " ");
        self.masker.mask(&mut reason);
        reason.truncate(reason.floor_char_boundary(REASON_BYTES));
        reason
    }

    /// Returns the secrets that later turns may repeat: those that it told, and those of its replies.
    fn history(self, history: &mut Vec<Message>) -> Result<[Echoes; 2]> {
        history.retain(|message| !message.content.trim().is_empty());
        let first = history.len().saturating_sub(HISTORY);
        let asked = history.drain(..first).next_back();
        let [mut told, mut replied] = <[Echoes; 2]>::default();
        self.messages("history", history, &mut told)?;
        self.replies(asked.as_slice(), history, &mut replied);
        Ok([told, replied])
    }

    fn messages(self, field: &str, messages: &mut [Message], echoes: &mut Echoes) -> Result<usize> {
        let clean = |(index, message)| {
            self.message(message, echoes)
                .map_err(|error| located(error, &format!("{field}[{index}]")))
        };
        messages.iter_mut().enumerate().map(clean).sum()
    }

    fn date(self, at: &mut Option<DateTime<Utc>>, zone: &mut Option<Zone>) -> Result<()> {
        let said = time::stored(at.unwrap_or(self.now));
        (*at, *zone) = (Some(said), zone.or(self.zone));
        time::check(said)
    }
}

/// Tells whether a message and its reply leave nothing but a secret for a correction to refer to.
fn rests_on_a_secret(message: &str, reply: &str) -> bool {
    let Some((_, after)) = message.rsplit_once(MASK) else { return false };
    let says = |text: &str| words(text).iter().filter(|word| !is_stop_word(&word.form)).count();
    ![message, reply].iter().any(|text| text.contains(|c: char| c.is_ascii_digit()))
        && says(after) <= ASIDE_WORDS
        && says(&reply.replace(MASK, "")) <= ACKNOWLEDGEMENT_WORDS
}

/// Tells whether something like "Windows11" could answer a question.
fn wants_a_name(question: &str) -> bool {
    words(question).iter().any(|word| word.form.starts_with("wh"))
}

pub(crate) fn name(field: &str, name: &mut Option<String>) -> Result<()> {
    name.take_if(|name| name.trim().is_empty());
    name.as_deref().map_or(Ok(()), |name| limits::check_name(field, name))
}

fn expiry(expiry: Expiry) -> Result<()> {
    if let Expiry::At(time) = expiry { time::check(time) } else { Ok(()) }
}

fn located(error: Error, place: &str) -> Error {
    match error {
        Error::Invalid(cause) => Error::Invalid(format!("{place}: {cause}")),
        Error::TooLarge(cause) => Error::TooLarge(format!("{place}: {cause}")),
        other => other,
    }
}
