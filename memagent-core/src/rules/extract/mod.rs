//! The extractor that needs no key.
//!
//! The writer's own passages are cut into clauses, and a fitted network picks those that are facts.
//! No sentence is rebuilt, so none can be garbled.

mod belongings;
mod clauses;
mod joins;
mod markup;
mod notes;
mod replies;
mod voice;

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use async_trait::async_trait;
use regex::Regex;

pub use self::belongings::belongings;
#[cfg(feature = "fit")]
pub use self::clauses::boundaries;
pub use self::clauses::{Clause, clauses};
pub use self::voice::{Passage, passages};
use super::nets::{Nets, SHIPPED, understands};
use super::scorer::is_latin;
use super::worth::{Worth, stated_features};
use crate::memory::expiry::PERMANENT;
use crate::text::{MASK, find_secrets, is_stop_word, words};
use crate::{Embedder, Extracted, Extractor, Message, Purpose, Result, Role, Setting};

/// From this chance of being a fact, a clause is kept. It is low, since a spare fact costs little.
const KEPT: f32 = 0.09;
/// The same in a script that the cases have little of.
const KEPT_IN_DOUBT: f32 = 0.06;
/// Between these chances by its words alone, a clause is judged by its meaning too.
const IN_DOUBT: Range<f32> = 0.02..0.9;
/// Below this chance of the cut, a fact keeps the words after it, which may qualify it.
const SURE_CUT: f32 = 0.7;
/// From this chance, a phrase in a question is kept.
const BELONGS: f32 = 0.25;
/// The importance of what the speaker asks to have remembered.
const REQUESTED: f64 = 0.85;

/// A statement that something is not there or never happened, and no more.
static ABSENCE: LazyLock<Regex> = LazyLock::new(|| {
    markup::pattern(
        r"(?xi) ^ (?: (?:and|but|also)\  )? (?: i|we ) (?: ['’]?ve | \ have )? \ 
          (?: (?:really|actually|still|also)\  )?
          (?: (?: do(?:n['’]?t|\ not)|no\ longer ) \  (?:even\ )? (?: have|own ) \  (?: an?|any )
            | (?:have|got|own)\ no | haven['’]?t\ got
            | never\ (?: seen|been|had|owned|tried|visited|played|used ) ) (?: \  [^\ ]+ ){1,3} $",
    )
});

/// An [`Extractor`] that selects the speaker's own words with a fitted model, and needs no key.
///
/// A fact is a clause, word for word. What it needs in order to stand alone follows in brackets: the
/// day that "yesterday" meant, who "she" is, or the question that it answers. Questions,
/// suppositions, small talk, secrets, and text that was pasted, quoted or added by software are
/// left out.
pub struct RuleExtractor {
    embedder: Arc<dyn Embedder>,
    nets: &'static Nets,
    scores: bool,
}

/// A clause that was kept, with those after it that it takes along.
struct Pick {
    clauses: Range<usize>,
    worth: Worth,
    vector: Option<Vec<f32>>,
}

impl RuleExtractor {
    /// Makes an extractor. With the default embedder it also judges doubtful clauses by their
    /// meaning, and with any other by their words alone.
    pub fn new(embedder: Arc<dyn Embedder>) -> Self {
        Self { embedder, nets: &SHIPPED, scores: false }
    }

    /// Has it judge importance too, which it does better than a scorer that sees a fact alone.
    pub(crate) fn scoring(self, scores: bool) -> Self {
        Self { scores, ..self }
    }

    /// Judges with other weights than those that ship.
    #[cfg(feature = "fit")]
    #[doc(hidden)]
    #[must_use]
    pub fn with_nets(self, nets: &'static Nets) -> Self {
        Self { nets, ..self }
    }

    /// Returns the worth of each clause, and the vector of those that were embedded for it.
    async fn weigh(&self, clauses: &mut [Clause<'_>]) -> Result<Vec<(Worth, Option<Vec<f32>>)>> {
        let judge = |clause: &Clause<'_>| Worth(self.nets.worth.predict(&clause.features));
        let mut judged: Vec<_> = clauses.iter().map(|clause| (judge(clause), None)).collect();
        let is_in_doubt = |&at: &usize| {
            let words = clauses[at].words();
            IN_DOUBT.contains(&judged[at].0.of_being_a_fact())
                && !clauses[at].asks
                && (3..600).contains(&words.len())
                && understands(&*self.embedder, words)
        };
        let doubtful: Vec<_> = (0..clauses.len()).filter(is_in_doubt).collect();
        if doubtful.is_empty() {
            return Ok(judged);
        }
        let texts: Vec<_> = doubtful.iter().map(|&at| clauses[at].words().to_owned()).collect();
        let vectors = self.embedder.embed(&texts, Purpose::Document).await?;
        for (at, vector) in doubtful.into_iter().zip(vectors) {
            clauses[at].add_meaning(&vector);
            judged[at] = (judge(&clauses[at]), Some(vector));
        }
        Ok(judged)
    }

    async fn select(&self, message: &Message, history: &[Message]) -> Result<Vec<Extracted>> {
        let passages = passages(&message.content, message.speaker.is_some());
        let mut clauses = clauses(&passages, &self.nets.cuts);
        clauses.retain(|clause| !replies::is_off_the_record(clause.sentence));
        let judged = self.weigh(&mut clauses).await?;
        let (mut facts, mut requests) = (Vec::new(), Vec::new());
        for clause in clauses.iter().filter(|clause| clause.opens) {
            if let Some(asked) = replies::requested(clause.sentence).filter(|it| !is_a_secret(it)) {
                requests.push(clause.sentence);
                facts.push(Extracted { importance: Some(REQUESTED), ..Extracted::new(asked) });
            }
        }

        let (mut topic, mut done) = (None, 0);
        let picks = pick(&clauses, judged);
        let is_unpicked = |at: &usize| picks.iter().all(|pick| !pick.clauses.contains(at));
        let unpicked = (0..clauses.len()).take(64).filter(is_unpicked).map(|at| &clauses[at]);
        let mut named: Vec<_> = unpicked.flat_map(|clause| self.named(clause)).collect();
        for Pick { clauses: span, worth, vector } in picks {
            let (first, text) = (&clauses[span.start], joined(&passages, &clauses[span.clone()]));
            let place = first.place.1.start..clauses[span.end - 1].place.1.end;
            // What was not kept may still say who is meant, as "a gift for my dad" does.
            let between = clauses[std::mem::replace(&mut done, span.end)..span.start].iter().rev();
            let mut naming =
                between.map(Clause::words).filter(|it| it.to_lowercase().contains("my "));
            topic = naming.find_map(notes::topic).map(String::from).or(topic);
            if requests.contains(&first.sentence) || is_a_secret(text) {
                continue;
            }
            let mut fact = Extracted::new(text);
            fact.only_revises = ABSENCE.is_match(text);
            fact.importance = self.scores.then(|| worth.importance(text));
            fact.setting = Setting::of(&passages[first.place.0].text, place);
            if notes::points_back(text) {
                topic = topic.or_else(|| {
                    let [only] = &self.said_before(message, history)[..] else { return None };
                    notes::topic(only).map(String::from)
                });
                fact.content.extend(topic.iter().map(|topic| format!(" [about: {topic}]")));
            } else {
                topic = notes::topic(text).map(String::from);
            }
            let vector = vector.filter(|_| fact.content == first.words());
            fact.embedding = vector.map(|vector| (self.embedder.model().to_owned(), vector));
            facts.push(fact);
        }
        named.retain(|it| {
            !facts
                .iter()
                .any(|fact| fact.content.to_lowercase().contains(&it.content.to_lowercase()))
        });
        facts.extend(named);
        Ok(facts)
    }

    /// Returns what a clause that is no fact names of the speaker's.
    fn named(&self, clause: &Clause<'_>) -> impl Iterator<Item = Extracted> {
        belongings(clause.text, Some(&*self.embedder)).into_iter().filter_map(|phrases| {
            let judge = |(span, features)| (span, self.nets.belongings.predict(&features)[1]);
            let (span, chance) =
                phrases.into_iter().map(judge).max_by(|a, b| a.1.total_cmp(&b.1))?;
            (chance >= BELONGS).then(|| Extracted {
                importance: self.scores.then_some(PERMANENT),
                is_belonging: true,
                ..Extracted::new(&clause.text[span])
            })
        })
    }

    /// Returns the facts of the same speaker's last message, judged by their words alone.
    fn said_before(&self, message: &Message, history: &[Message]) -> Vec<String> {
        let is_own =
            |earlier: &&Message| earlier.role == Role::User && earlier.speaker == message.speaker;
        let own = history.iter().rev().take(2).find(is_own);
        own.map(|earlier| facts_within(&earlier.content, self.nets)).unwrap_or_default()
    }

    /// Weighs an answer to the turn before it by what question and answer say together.
    fn answered(&self, (fact, judged): (String, String)) -> Option<Extracted> {
        let worth = Worth(self.nets.worth.predict(&stated_features(&judged)));
        let importance = self.scores.then(|| worth.importance(&judged));
        (worth.of_being_a_fact() > 0.6).then(|| Extracted { importance, ..Extracted::new(fact) })
    }
}

#[async_trait]
impl Extractor for RuleExtractor {
    async fn extract(&self, message: &Message, history: &[Message]) -> Result<Vec<Extracted>> {
        if let Some(words) = replies::pointed_at(&message.content, history) {
            let fact = Extracted { importance: Some(REQUESTED), ..Extracted::new(words) };
            return Ok(Vec::from_iter((!is_a_secret(&fact.content)).then_some(fact)));
        }
        let asked =
            history.last().filter(|it| (it.role, &it.speaker) != (message.role, &message.speaker));
        let mut answer = asked.and_then(|asked| replies::answer(&message.content, asked));
        answer.take_if(|(fact, _)| fact.contains(MASK));
        // Only the question shows that the answer is a password.
        if answer.as_ref().is_some_and(|(_, judged)| !find_secrets(judged).is_empty()) {
            return Ok(Vec::new());
        }
        let correction =
            replies::correction(&message.content, || self.said_before(message, history));
        let mut facts = match correction {
            Some(correction) => vec![correction],
            None => self.select(message, history).await?,
        };
        let stands_alone = |fact: &Extracted| words(&fact.content).len() > 3;
        if !facts.iter().any(stands_alone)
            && let Some(answer) = answer.and_then(|answer| self.answered(answer))
        {
            facts = vec![answer];
        }
        if let Some(day) = message.at.map(|at| message.timezone.unwrap_or_default().day(at)) {
            for fact in &mut facts {
                let dated = notes::with_dates(&fact.content, day);
                fact.embedding.take_if(|_| dated != fact.content);
                fact.content = dated;
            }
        }
        Ok(facts)
    }
}

/// Returns the facts that a text states, judged by their words alone.
pub(super) fn facts_within(text: &str, nets: &Nets) -> Vec<String> {
    let passages = passages(text, false);
    let clauses = clauses(&passages, &nets.cuts);
    let judged = clauses.iter().map(|it| (Worth(nets.worth.predict(&it.features)), None)).collect();
    let picks = pick(&clauses, judged).into_iter();
    picks.map(|pick| joined(&passages, &clauses[pick.clauses]).to_owned()).collect()
}

fn pick(clauses: &[Clause<'_>], judged: Vec<(Worth, Option<Vec<f32>>)>) -> Vec<Pick> {
    let mut picks: Vec<Pick> = Vec::new();
    for (at, (clause, (worth, vector))) in clauses.iter().zip(judged).enumerate() {
        let has_content = words(clause.words()).iter().any(|word| !is_stop_word(&word.form));
        let needed = if is_latin(clause.words()) { KEPT } else { KEPT_IN_DOUBT };
        let is_fact = worth.of_being_a_fact() >= needed || ABSENCE.is_match(clause.words());
        match picks.last_mut().filter(|last| last.clauses.end == at && clause.cut < SURE_CUT) {
            _ if clause.asks || !has_content => {}
            _ if is_fact => picks.push(Pick { clauses: at..at + 1, worth, vector }),
            Some(last) if clause.words().len() <= 40 => last.clauses.end += 1,
            _ => {}
        }
    }
    rejoined(picks, clauses)
}

/// Joins the picks that make no sense apart.
fn rejoined(picks: Vec<Pick>, clauses: &[Clause<'_>]) -> Vec<Pick> {
    let mut whole: Vec<Pick> = Vec::new();
    for mut pick in picks {
        let Range { start, end } = pick.clauses;
        pick.clauses.end += joins::dependants(clauses, end - 1);
        let belongs = |last: &&mut Pick| {
            start < last.clauses.end
                || joins::is_half_a_subject(&clauses[last.clauses.start..start], &clauses[start])
        };
        match whole.last_mut().filter(belongs) {
            Some(last) => last.clauses.end = last.clauses.end.max(pick.clauses.end),
            None => whole.push(pick),
        }
    }
    whole
}

/// Returns the words of some clauses that follow each other in one sentence.
fn joined<'p>(passages: &'p [Passage], clauses: &[Clause<'_>]) -> &'p str {
    let ((passage, first), (_, last)) = (&clauses[0].place, &clauses[clauses.len() - 1].place);
    clauses::trimmed(&passages[*passage].text[first.start..last.end])
}

/// Tells whether a text says little more than that there is a secret.
fn is_a_secret(text: &str) -> bool {
    text.contains(MASK) && words(text).iter().filter(|word| !is_stop_word(&word.form)).count() <= 5
}
