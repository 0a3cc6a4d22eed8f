//! Fitting which attribute a fact gives, whether it is news, and what it does to an earlier fact.

use std::collections::HashMap;

use anyhow::Result;
use memagent_core::fit_rules::{Claim, Nets, News, SLOTS, pair_features};
use memagent_core::net::Net;
use memagent_core::{Embedder, MemoryId, Purpose, Setting, Similar};
use memagent_fit::cases::{Labelled, Life, Mark, Relation};
use memagent_fit::train::{Course, Lesson};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::Cases;

const OF_SLOTS: Course =
    Course { answers: 1 + SLOTS.len(), epochs: 14, rate: 0.15, dropout: 0.25, rarest: 2 };
const OF_NEWS: Course = Course { answers: 2, epochs: 6, rate: 0.08, dropout: 0.3, rarest: 6 };
const OF_PAIRS: Course = Course { answers: 3, epochs: 24, rate: 0.08, dropout: 0.55, rarest: 9 };

/// A statement, and what it does to each of the facts that were current when it was made.
#[derive(Clone)]
struct Step<'c> {
    statement: &'c str,
    setting: Setting,
    facts: Vec<(&'c str, Relation)>,
}

impl<'c> Step<'c> {
    fn of(pair: &'c Labelled) -> Self {
        let facts = vec![(&*pair.old, pair.relation)];
        Self { statement: &pair.new, setting: Setting::default(), facts }
    }

    /// Returns the same news where what it replaces was never stored, as often happens.
    fn orphaned(&self) -> Option<Self> {
        let mut step = self.clone();
        step.facts.retain(|(_, relation)| *relation == Relation::New);
        (self.replaces() && !step.facts.is_empty()).then_some(step)
    }

    fn replaces(&self) -> bool {
        self.facts.iter().any(|(_, relation)| *relation == Relation::Update)
    }
}

/// Returns the weights for slots, for news and for pairs.
pub(crate) async fn fit(cases: &Cases, embedder: &dyn Embedder) -> Result<[Vec<u8>; 3]> {
    let halves = [0, 1].map(|half| cases.lives.iter().skip(half).step_by(2).collect::<Vec<_>>());
    let steps = [0, 1].map(|half| -> Vec<_> {
        let notebooks = cases.notebooks.iter().skip(half).step_by(2);
        let told = halves[half].iter().copied().chain(notebooks).flat_map(steps_of);
        // Neighbouring pairs often share a statement.
        let pairs = cases.pairs.chunks(20).skip(half).step_by(2).flatten();
        told.chain(pairs.map(Step::of)).collect()
    });
    let slots = halves.each_ref().map(|half| slot_lessons(half));
    let news = steps.each_ref().map(|half| news_lessons(half, embedder));
    let mut lessons = Vec::new();
    // Each half is read by what the other taught, so that readings are no surer than they will be.
    for (half, other) in [(0, 1), (1, 0)] {
        let net = Net::new(OF_SLOTS.fit(&slots[other]).leak());
        let [cuts, worth, belongings, pairs, slots] = std::array::from_fn(|_| net.clone());
        let news = Net::new(OF_NEWS.fit(&news[other]).leak());
        let nets = Nets { cuts, worth, belongings, slots, news, pairs };
        let orphans: Vec<_> = steps[half].iter().filter_map(Step::orphaned).collect();
        let all = [&steps[half][..], &crossed(&halves[half]), &orphans].concat();
        lessons.extend(pair_lessons(&all, embedder, &nets).await?);
    }
    let [slots, news] =
        [(OF_SLOTS, slots), (OF_NEWS, news)].map(|(it, all)| it.fit(all.iter().flatten()));
    Ok([slots, news, OF_PAIRS.fit(&lessons)])
}

fn slot_lessons(lives: &[&Life]) -> Vec<Lesson> {
    let lesson = |(mark, text): (&Mark, &str)| {
        let slot = SLOTS.iter().position(|slot| Some(slot.key) == mark.key.as_deref());
        let weight = if slot.is_some() { 1.0 } else { 0.5 };
        Lesson { features: Claim::slot_features(text), answer: slot.map_or(0, |at| at + 1), weight }
    };
    let facts = lives.iter().flat_map(|life| life.facts());
    facts.filter(|(mark, _)| mark.section != Some('x')).map(lesson).collect()
}

fn news_lessons(steps: &[Step<'_>], embedder: &dyn Embedder) -> Vec<Lesson> {
    let mut lessons = Vec::new();
    for (step, number) in steps.iter().zip(0..) {
        let mut teach = |text, setting, is_news: bool, weight| {
            lessons.extend(judges(embedder, number).map(|judge| {
                let features = News::features(text, setting, judge);
                Lesson { features, answer: is_news.into(), weight }
            }));
        };
        // A lone statement that leaves one fact alone may well be news of another.
        let is_sure = step.replaces() || step.facts.len() != 1;
        teach(step.statement, &step.setting, step.replaces(), if is_sure { 1.0 } else { 0.3 });
        let none = Setting::default();
        if let [(only, _)] = step.facts[..] {
            teach(only, &none, false, 0.4);
        }
    }
    lessons
}

/// Every third case is also taught by its words alone, as other embedders will need.
fn judges(embedder: &dyn Embedder, number: usize) -> impl Iterator<Item = Option<&dyn Embedder>> {
    [Some(embedder), None].into_iter().take(if number.is_multiple_of(3) { 2 } else { 1 })
}

fn steps_of(life: &Life) -> Vec<Step<'_>> {
    let (mut current, mut steps) = (Vec::<(&Mark, &str)>::new(), Vec::new());
    for (mark, line) in life.marks().filter(|(mark, _)| mark.section != Some('x')) {
        let shares_key = |earlier: &Mark| mark.key.is_some() && earlier.key == mark.key;
        let relation = |earlier| match (shares_key(earlier), mark.repeats) {
            (false, _) => Relation::New,
            (true, true) => Relation::Duplicate,
            (true, false) => Relation::Update,
        };
        let is_sibling = |earlier: &Mark| line.marks.iter().any(|it| std::ptr::eq(it, earlier));
        let earlier = current.iter().filter(|(earlier, _)| !is_sibling(earlier));
        let statement = &line.text[mark.span.clone()];
        steps.push(Step {
            statement,
            setting: Setting::of(&line.text, mark.span.clone()),
            facts: earlier.map(|&(earlier, text)| (text, relation(earlier))).collect(),
        });
        if !mark.repeats {
            current.retain(|(earlier, _)| !shares_key(earlier));
            current.push((mark, statement));
        }
    }
    steps
}

/// Returns each person's news of an attribute, set against what others had first said of theirs.
fn crossed<'c>(lives: &[&'c Life]) -> Vec<Step<'c>> {
    let (rng, mut steps) = (&mut StdRng::seed_from_u64(1), Vec::new());
    for slot in &SLOTS {
        let told = |life: &&'c Life| -> Vec<_> {
            let gives = |mark: &Mark| mark.key.as_deref() == Some(slot.key) && !mark.repeats;
            let marks = life.marks().filter(|(mark, line)| gives(mark) && line.text.is_ascii());
            marks.map(|(mark, line)| (&line.text, mark.span.clone())).collect()
        };
        let told: Vec<_> = lives.iter().map(told).filter(|all| !all.is_empty()).collect();
        for (text, span) in told.iter().flat_map(|all| &all[1..]) {
            for _ in 0..3 {
                let (first, place) = &told[rng.random_range(0..told.len())][0];
                steps.push(Step {
                    statement: &text[span.clone()],
                    setting: Setting::of(text, span.clone()),
                    facts: vec![(&first[place.clone()], Relation::Update)],
                });
            }
        }
    }
    steps
}

async fn pair_lessons(
    steps: &[Step<'_>],
    embedder: &dyn Embedder,
    nets: &Nets,
) -> Result<Vec<Lesson>> {
    let facts = steps.iter().flat_map(|step| &step.facts).map(|(text, _)| *text);
    let mut texts: Vec<_> =
        facts.chain(steps.iter().map(|it| it.statement)).map(String::from).collect();
    texts.sort_unstable();
    texts.dedup();
    let vectors = embedder.embed(&texts, Purpose::Document).await?;
    let read =
        texts.iter().zip(vectors).map(|(it, vector)| (&**it, (Claim::read(it, nets), vector)));
    let read: HashMap<_, _> = read.collect();
    let mut lessons = Vec::new();
    for (step, number) in steps.iter().zip(0..) {
        let news = News::read(step.statement, &step.setting, embedder, nets);
        let similar = |&(text, _): &(&str, _)| {
            let products = read[text].1.iter().zip(&read[step.statement].1).map(|(a, b)| a * b);
            Similar::new(MemoryId::generate(), text, Default::default(), products.sum())
        };
        let mut found: Vec<_> = step.facts.iter().map(similar).collect();
        Similar::compare(&mut found);
        for (&(text, relation), found) in step.facts.iter().zip(&found) {
            let lesson = |features| Lesson { features, answer: relation as usize, weight: 1.0 };
            let describe = |judge| pair_features(&read[text].0, &news, found, judge);
            lessons.extend(judges(embedder, number).filter_map(describe).map(lesson));
        }
    }
    Ok(lessons)
}
