//! Fits everything in `memagent-core/src/recall/data`, and reports what it recalls.
//!
//! ```text
//! cargo run --release -p memagent-fit --bin fit-ranking -- [--unseen FILE] [--without SIGNAL] FILE...
//! ```
//!
//! Each file is a suite, in the format that `docs/recall.md` gives. The project's own cases are
//! always used too. Every figure is from a fit that did not see the person asked about. The files'
//! n-th people are held out together, so one file may be an altered copy of another.

mod networks;
mod regression;
mod relevance;
mod steering;
mod suites;
mod weights;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use memagent_core::fit_ranking::{Fitted, RankingProbe, signals};
use memagent_core::{InMemoryStore, Kind, Recall, UserId};

use self::networks::Syllabus;
use self::relevance::Hearing;
use self::steering::SteeringLessons;
use self::suites::{NOW, Probe, Suite, TOP_K, questioned, unrelated};
use self::weights::Contest;
use memagent_fit::vectors::FiledVectors;

const USAGE: &str =
    "usage: fit-ranking [--unseen FILE] [--without SIGNAL] [--vectors FILE] [--out FOLDER] FILE...";
const UNSEEN: &str = "unseen/lives.txt";
/// Fit number `FOLDS` sees everybody, and is the one that ships.
const FOLDS: usize = 5;
/// A person is asked one unrelated query for this many of their own, and one more.
const PER_UNRELATED: usize = 3;
/// A suite with more queries than this counts as if it had this many.
const FULL_SUITE: f32 = 600.0;

struct Arguments {
    suites: Vec<Suite>,
    /// The signals to leave out, to see what they are worth.
    without: Vec<String>,
    vectors: PathBuf,
    out: PathBuf,
}

/// One person's memory, kept with or without its messages.
struct Subject<'s> {
    suite: usize,
    number: usize,
    fold: usize,
    kept: Kind,
    store: Arc<InMemoryStore>,
    user: UserId,
    probes: &'s [Probe],
    /// The number of its first query among all.
    first_query: usize,
    /// Further queries that nothing bears on.
    unrelated: Vec<Probe>,
}

impl Subject<'_> {
    fn probe(&self, fits: &[Fitted], vectors: &Arc<FiledVectors>) -> RankingProbe {
        RankingProbe::new(self.store.clone(), vectors.clone(), fits[self.fold].clone())
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let Arguments { mut suites, without, vectors, out } = arguments()?;
    let vectors = Arc::new(FiledVectors::open(&vectors).await?);
    let steering = SteeringLessons::new(&suites, &vectors).await?;
    suites.push(Suite::of_cases("lives", false, false)?);
    suites.push(Suite::of_cases("notes", true, false)?);
    suites.push(Suite::of_cases(UNSEEN, false, true)?);
    let (lives, notebooks) = (questioned("lives", false)?, questioned("notes", true)?);
    let sections = Syllabus::of_sections(&lives, &notebooks, &vectors).await?;
    let queries = Syllabus::of_queries(&suites, &vectors).await?;
    let mut fits = Vec::new();
    for fold in 0..=FOLDS {
        let is_seen = |person| person % FOLDS != fold;
        let (map, sections, worldly) =
            (steering.fit(is_seen), sections.fit(is_seen), queries.fit(is_seen));
        if fold == FOLDS {
            let unseen = Syllabus::of_sections(&questioned(UNSEEN, false)?, &[], &vectors).await?;
            let [whole, words] = unseen.accuracy(&sections);
            println!("sections of unseen facts: {whole:.1}% right, and {words:.1}% by words alone");
            std::fs::write(out.join("steering.bin"), &map)?;
            std::fs::write(out.join("sections.net"), &sections)?;
            std::fs::write(out.join("worldly.net"), &worldly)?;
        }
        fits.push(Fitted::new(&map, sections, worldly));
    }

    let subjects = subjects(&suites, &vectors).await?;
    fit_weights(&suites, &subjects, &mut fits, &vectors, &without).await?;
    fit_relevance(&subjects, &mut fits, &vectors).await?;
    std::fs::write(out.join("weights.txt"), fits[FOLDS].weights.to_string())?;
    report(&suites, &subjects, &fits, &vectors).await
}

fn arguments() -> Result<Arguments> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut given = Arguments {
        suites: Vec::new(),
        without: Vec::new(),
        vectors: root.join("target/fit.vectors"),
        out: root.join("memagent-core/src/recall/data"),
    };
    let mut words = std::env::args().skip(1);
    while let Some(word) = words.next() {
        let mut value = || words.next().context(USAGE);
        match word.as_str() {
            "--unseen" => given.suites.push(Suite::load(value()?.as_ref(), true)?),
            "--without" => given.without.push(value()?),
            "--vectors" => given.vectors = value()?.into(),
            "--out" => given.out = value()?.into(),
            path => {
                ensure!(!path.starts_with('-'), USAGE);
                given.suites.push(Suite::load(path.as_ref(), false)?);
            }
        }
    }
    ensure!(given.suites.iter().any(|suite| !suite.is_unseen), USAGE);
    for name in &given.without {
        ensure!(signals().any(|(signal, _)| signal == name), "{name} is not a signal");
    }
    Ok(given)
}

async fn subjects<'s>(
    suites: &'s [Suite],
    vectors: &Arc<FiledVectors>,
) -> Result<Vec<Subject<'s>>> {
    // A person gets only those that their fold's network has not seen.
    let of_fold = |fold| unrelated().into_iter().skip(fold % FOLDS).step_by(FOLDS).cycle();
    let mut unrelated: Vec<_> = (0..=FOLDS).map(of_fold).collect();
    let (mut all, mut first_query) = (Vec::new(), 0);
    for (at, suite) in suites.iter().enumerate() {
        for (number, person) in suite.people.iter().enumerate() {
            let fold = if suite.is_unseen { FOLDS } else { number % FOLDS };
            let probes = &person.questions;
            let count = if suite.is_unseen { 0 } else { 1 + probes.len() / PER_UNRELATED };
            let unrelated: Vec<_> = unrelated[fold].by_ref().take(count).collect();
            for kept in [Kind::Message, Kind::Fact].into_iter().skip(suite.is_notes.into()) {
                let (store, user) =
                    person.store(suite, kept == Kind::Message, vectors.clone()).await?;
                let unrelated = unrelated.clone();
                all.push(Subject {
                    suite: at,
                    number,
                    fold,
                    kept,
                    store,
                    user,
                    probes,
                    first_query,
                    unrelated,
                });
            }
            first_query += probes.len();
        }
    }
    Ok(all)
}

async fn fit_weights(
    suites: &[Suite],
    subjects: &[Subject<'_>],
    fits: &mut [Fitted],
    vectors: &Arc<FiledVectors>,
    without: &[String],
) -> Result<()> {
    let mut contests = Vec::new();
    for subject in subjects.iter().filter(|subject| subject.fold < FOLDS) {
        let size: usize = suites[subject.suite].people.iter().map(|it| it.questions.len()).sum();
        let (ranking, weight) = (subject.probe(fits, vectors), (FULL_SUITE / size as f32).min(1.5));
        for (probe, query) in subject.probes.iter().zip(subject.first_query..) {
            let survey = ranking.survey(&subject.user, &probe.query(), NOW).await?;
            contests.extend(Contest::new(
                (subject.number, query),
                probe,
                survey,
                subject.kept,
                weight,
            ));
        }
    }
    for (fold, fit) in fits.iter_mut().enumerate() {
        let seen: Vec<_> = contests.iter().filter(|it| it.person % FOLDS != fold).collect();
        fit.weights = weights::fitted(&seen, without);
    }
    Ok(())
}

async fn fit_relevance(
    subjects: &[Subject<'_>],
    fits: &mut [Fitted],
    vectors: &Arc<FiledVectors>,
) -> Result<()> {
    let mut hearings = Vec::new();
    for subject in subjects.iter().filter(|subject| subject.fold < FOLDS) {
        let ranking = subject.probe(fits, vectors);
        for probe in subject.probes.iter().chain(&subject.unrelated) {
            let survey = ranking.survey(&subject.user, &probe.query(), NOW).await?;
            hearings.extend(Hearing::new(subject.number, probe, survey));
        }
    }
    for (fold, fit) in fits.iter_mut().enumerate() {
        let seen: Vec<_> = hearings.iter().filter(|it| it.person % FOLDS != fold).collect();
        fit.weights = relevance::fitted(&seen, &fit.weights);
    }
    Ok(())
}

/// Prints the share of the evidence that whole recalls find, and what `relevant_only` does.
async fn report(
    suites: &[Suite],
    subjects: &[Subject<'_>],
    fits: &[Fitted],
    vectors: &Arc<FiledVectors>,
) -> Result<()> {
    println!(
        "{:20}{:9}{:>7}{:>7}{:>7}{:>18}{:>18}",
        "suite", "kept", "@1", "@5", "@10", "relevant_only @10", "unrelated: none"
    );
    for (at, suite) in suites.iter().enumerate() {
        for kept in [Kind::Message, Kind::Fact].into_iter().skip(suite.is_notes.into()) {
            let mut shares: [Vec<f32>; 5] = Default::default();
            for subject in subjects.iter().filter(|it| it.suite == at && it.kept == kept) {
                let ranking = subject.probe(fits, vectors);
                for probe in subject.probes.iter().chain(&subject.unrelated) {
                    let mut query = probe.query();
                    query.relevant_only = true;
                    let relevant = ranking.recall(&subject.user, query, NOW).await?;
                    if probe.evidence.is_empty() {
                        shares[4].push(relevant.memories.is_empty().into());
                        continue;
                    }
                    let all = ranking.recall(&subject.user, probe.query(), NOW).await?;
                    let cuts = [(&all, 1), (&all, 5), (&all, TOP_K), (&relevant, TOP_K)];
                    shares
                        .iter_mut()
                        .zip(cuts)
                        .for_each(|(it, (recall, k))| it.push(found(probe, recall, k)));
                }
            }
            let [one, five, ten, relevant, none] =
                shares.map(|it| 100.0 * it.iter().sum::<f32>() / it.len() as f32);
            println!(
                "{:20}{kept:9}{one:7.1}{five:7.1}{ten:7.1}{relevant:18.1}{none:18.1}",
                suite.name
            );
        }
    }
    Ok(())
}

/// Returns the share of a query's evidence that is among the first `count` memories.
fn found(probe: &Probe, recall: &Recall, count: usize) -> f32 {
    let met = recall.memories.iter().take(count).flat_map(|it| probe.met_by(&it.memory));
    met.collect::<std::collections::BTreeSet<_>>().len() as f32 / probe.evidence.len() as f32
}
