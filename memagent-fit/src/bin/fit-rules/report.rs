//! Running cases through an engine with new weights, and counting what it gets wrong.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use memagent_core::fit_rules::Nets;
use memagent_core::{
    Clear, Embedder, Engine, InMemoryStore, Ingest, List, Message, Outcome, Role, RuleArbiter,
    RuleExtractor, RuleTriage, UserMemory, terms,
};
use memagent_fit::cases::{Labelled, Life, Mark, Relation};

use crate::Cases;

/// For each measure, how many cases it held for, and how many there were.
struct Scores {
    counts: BTreeMap<&'static str, (u32, u32)>,
    shows_mistakes: bool,
}

impl Scores {
    fn add(&mut self, measure: &'static str, holds: bool, wanted: bool, case: &str) {
        let (held, all) = self.counts.entry(measure).or_default();
        (*held, *all) = (*held + u32::from(holds), *all + 1);
        if holds != wanted && self.shows_mistakes {
            println!("{measure}: {case}");
        }
    }
}

pub(crate) async fn print(
    cases: &Cases,
    embedder: Arc<dyn Embedder>,
    nets: &'static Nets,
    shows_mistakes: bool,
) -> Result<()> {
    let engine = Engine::builder(Arc::new(InMemoryStore::new()), embedder.clone())
        .extractor(Arc::new(RuleExtractor::new(embedder.clone()).with_nets(nets)))
        .triage(Arc::new(RuleTriage::new(embedder.clone()).with_nets(nets)))
        .arbiter(Arc::new(RuleArbiter::new(embedder).with_nets(nets)));
    let memory = engine.build().await?.user("fit")?;
    let mut scores = Scores { counts: BTreeMap::new(), shows_mistakes };
    for life in &cases.lives {
        chat(&memory, life, &mut scores).await?;
    }
    for notebook in &cases.notebooks {
        notes(&memory, notebook, &mut scores).await?;
    }
    for pair in &cases.pairs {
        verdict(&memory, pair, &mut scores).await?;
    }
    for (measure, (held, all)) in scores.counts {
        println!("= {measure:30} {:5.1}% of {all}", 100.0 * f64::from(held) / f64::from(all));
    }
    Ok(())
}

async fn chat(memory: &UserMemory, life: &Life, scores: &mut Scores) -> Result<()> {
    memory.clear(Clear::default()).await?;
    let (mut history, mut replaced) = (Vec::new(), Vec::new());
    for line in &life.lines {
        let message =
            Message::new(if line.is_reply { Role::Assistant } else { Role::User }, &line.text);
        let mut ingest = Ingest::new([message.clone()]);
        (ingest.history, ingest.keep_messages) = (history.clone(), false);
        let facts = memory.ingest(ingest).await?.facts;
        for belonging in line.belongings.iter().map(|span| &line.text[span.clone()]) {
            let is_kept = facts.iter().any(|fact| states(&fact.memory.content, belonging));
            scores.add("chat: belongings kept", is_kept, true, &line.text);
        }
        if !line.is_reply && line.marks.is_empty() && line.belongings.is_empty() {
            let texts: Vec<_> = facts.iter().map(|fact| &fact.memory.content).collect();
            scores.add(
                "chat: junk stored",
                !facts.is_empty(),
                false,
                &format!("{:?} -> {texts:?}", line.text),
            );
        }
        history.push(message);
        replaced.extend(facts.into_iter().filter_map(|it| Some((it.replaced?, it.memory.content))));
    }
    let facts = current(memory).await?;
    for (_, text, successor) in fates(life).filter(|(mark, ..)| mark.section.is_some()) {
        if let Some(new) = successor {
            let is_stale = facts.iter().any(|fact| states(fact, text) && !states(fact, new));
            scores.add("chat: outdated still current", is_stale, false, &format!("{text} | {new}"));
        } else {
            let is_kept = facts.iter().any(|fact| states(fact, text));
            let loss = replaced.iter().find(|(old, _)| !is_kept && states(old, text));
            scores.add("chat: facts kept", is_kept, true, text);
            scores.add("chat: facts overwritten", loss.is_some(), false, &format!("{loss:?}"));
        }
    }
    Ok(())
}

async fn notes(memory: &UserMemory, notebook: &Life, scores: &mut Scores) -> Result<()> {
    memory.clear(Clear::default()).await?;
    let mut replaced = BTreeMap::new();
    for (_, note) in notebook.facts() {
        replaced.extend(memory.remember(note).await?.replaced.map(|old| (old, note)));
    }
    let facts = current(memory).await?;
    for (mark, note, successor) in fates(notebook) {
        let says_it = |(other, text): (&Mark, &str)| {
            (text == note || other.repeats && other.key == mark.key)
                && facts.iter().any(|it| it == text)
        };
        match successor {
            None => scores.add(
                "notes: lost",
                !notebook.facts().any(says_it),
                false,
                &format!("{note} | {:?}", replaced.get(note)),
            ),
            Some(new) => scores.add(
                "notes: outdated still current",
                facts.iter().any(|it| it == note),
                false,
                &format!("{note} | {new}"),
            ),
        }
    }
    Ok(())
}

async fn verdict(memory: &UserMemory, pair: &Labelled, scores: &mut Scores) -> Result<()> {
    memory.clear(Clear::default()).await?;
    memory.remember(pair.old.as_str()).await?;
    let got = match memory.remember(pair.new.as_str()).await?.outcome {
        Outcome::Created => Relation::New,
        Outcome::Updated => Relation::Update,
        _ => Relation::Duplicate,
    };
    let is_lost =
        got != pair.relation && got != Relation::New && pair.relation != Relation::Duplicate;
    let case = format!("{got:?}, not {:?}: {} | {}", pair.relation, pair.old, pair.new);
    scores.add("pairs: verdicts right", got == pair.relation, true, &case);
    scores.add("pairs: facts lost", is_lost, false, &case);
    Ok(())
}

/// Returns each fact but for repeats, with the one that replaced it.
fn fates(life: &Life) -> impl Iterator<Item = (&Mark, &str, Option<&str>)> {
    let facts = || life.facts().filter(|(mark, _)| !mark.repeats);
    facts().enumerate().map(move |(at, (mark, text))| {
        let next =
            facts().skip(at + 1).find(|(later, _)| mark.key.is_some() && later.key == mark.key);
        (mark, text, next.map(|(_, text)| text))
    })
}

async fn current(memory: &UserMemory) -> Result<Vec<String>> {
    let mut list = List::default();
    list.limit = 1_000;
    Ok(memory.list(list).await?.memories.into_iter().map(|fact| fact.content).collect())
}

/// Tells whether a stored fact has at least two thirds of the terms of a marked one.
fn states(fact: &str, marked: &str) -> bool {
    let (held, wanted) = (terms(fact), terms(marked));
    wanted.iter().filter(|term| held.contains(term)).count() * 3 >= wanted.len() * 2
}
