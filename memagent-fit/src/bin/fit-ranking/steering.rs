//! Fitting the map that turns a query's vector towards the facts that should shape its answer.
//!
//! Each step has the steered query pick its fact out of a crowd by softmax.

use anyhow::Result;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use crate::suites::{Suite, holds, questioned};
use memagent_fit::vectors::{FiledVectors, WIDTH};

/// A turn that is longer is more than one fact.
const FACT_BYTES: usize = 300;
const CROWD: usize = 64;
const RANK: usize = 32;
const EPOCHS: usize = 12;
/// The size of the first step, the share of it that the offset takes, and the pull towards zero.
const RATE: f32 = 0.015;
const OFFSET_RATE: f32 = 0.02;
const DECAY: f32 = 0.002;
/// The bound of the random numbers that the measured directions start as.
const FIRST_SIZE: f32 = 0.05;
/// What a cosine is multiplied by before the softmax.
const SHARPNESS: f32 = 12.0;

type Direction = [f32; WIDTH];

/// A query and one fact that bears on it.
struct Pairing {
    /// The number of its person, unless it is never held out.
    person: Option<usize>,
    query: Direction,
    fact: usize,
    /// The other facts that bear on it, which are kept out of its crowd.
    allies: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct SteeringLessons {
    facts: Vec<Direction>,
    pairings: Vec<Pairing>,
}

impl SteeringLessons {
    /// Takes the marked facts of the lives, `requests.txt`, and the short turns of `suites`.
    pub(crate) async fn new(suites: &[Suite], vectors: &FiledVectors) -> Result<Self> {
        let mut lessons = Self::default();
        for (number, life) in questioned("lives", false)?.iter().enumerate() {
            let facts: Vec<_> = life.facts().map(|(_, words)| words).collect();
            let asks = life.asks.iter().map(|ask| {
                let place = |piece: &String| facts.iter().rposition(|fact| holds(fact, piece));
                (ask.query.as_str(), ask.pieces.iter().filter_map(place).collect())
            });
            lessons.add(Some(number), &facts, asks.collect(), vectors).await?;
        }
        let lines = include_str!("../../../cases/requests.txt").lines();
        for (queries, facts) in lines.filter_map(|line| line.split_once(" => ")) {
            let facts: Vec<_> = facts.split(" | ").collect();
            let asks = queries.split(" | ").map(|query| (query, (0..facts.len()).collect()));
            lessons.add(None, &facts, asks.collect(), vectors).await?;
        }
        let fitted = suites.iter().filter(|suite| !suite.is_unseen);
        for (number, person) in fitted.flat_map(|suite| suite.people.iter().enumerate()) {
            if person.turns.iter().all(|it| it.speaker.is_none() && it.text.len() <= FACT_BYTES) {
                let facts: Vec<_> = person.turns.iter().map(|turn| turn.text.as_str()).collect();
                let asks = person.questions.iter().map(|probe| {
                    let place = |id: &String| person.turns.iter().position(|turn| turn.id == *id);
                    (probe.text.as_str(), probe.evidence.iter().filter_map(place).collect())
                });
                lessons.add(Some(number), &facts, asks.collect(), vectors).await?;
            }
        }
        Ok(lessons)
    }

    /// Adds some facts, and queries with the places among them of those that bear on each.
    async fn add(
        &mut self,
        person: Option<usize>,
        facts: &[&str],
        asks: Vec<(&str, Vec<usize>)>,
        vectors: &FiledVectors,
    ) -> Result<()> {
        let (first, direction) =
            (self.facts.len(), |it: Vec<f32>| std::array::from_fn(|at| it[at]));
        for fact in facts {
            self.facts.push(direction(vectors.of(fact).await?));
        }
        for (query, places) in asks {
            let query = direction(vectors.of(query).await?);
            let allies: Vec<_> = places.iter().map(|place| first + place).collect();
            let pairing = |&fact: &usize| Pairing { person, query, fact, allies: allies.clone() };
            self.pairings.extend(allies.iter().map(pairing));
        }
        Ok(())
    }

    /// Fits on the people whose numbers are chosen, and returns the contents of `steering.bin`.
    pub(crate) fn fit(&self, is_chosen: impl Fn(usize) -> bool) -> Vec<u8> {
        let rng = &mut StdRng::seed_from_u64(1);
        let mut pairings: Vec<_> =
            self.pairings.iter().filter(|it| it.person.is_none_or(&is_chosen)).collect();
        let mut random = || std::array::from_fn(|_| rng.random_range(-FIRST_SIZE..FIRST_SIZE));
        let mut pairs: Vec<[Direction; 2]> = (0..RANK).map(|_| [random(), [0.0; WIDTH]]).collect();
        let mut offset = [0.0; WIDTH];
        for epoch in 0..EPOCHS {
            let rate = RATE * (1.0 - epoch as f32 / EPOCHS as f32);
            pairings.shuffle(rng);
            for Pairing { query, fact, allies, .. } in &pairings {
                let amounts: Vec<_> =
                    pairs.iter().map(|[measured, _]| dot(measured, query)).collect();
                let mut steered = *query;
                add(&mut steered, &offset, 1.0);
                pairs
                    .iter()
                    .zip(&amounts)
                    .for_each(|([_, added], &it)| add(&mut steered, added, it));

                // Its neighbours in the list are the same person's, and so the hardest to tell apart.
                let near = fact.saturating_sub(CROWD / 8)..self.facts.len().min(fact + CROWD / 8);
                let far = (0..CROWD).map(|_| rng.random_range(0..self.facts.len()));
                let others = near.chain(far).filter(|other| !allies.contains(other));
                let crowd: Vec<_> =
                    [*fact].into_iter().chain(others).map(|it| &self.facts[it]).collect();
                let length = dot(&steered, &steered).sqrt();
                let odds: Vec<_> =
                    crowd.iter().map(|it| (SHARPNESS * dot(it, &steered) / length).exp()).collect();
                let (total, mut pull) = (odds.iter().sum::<f32>(), *crowd[0]);
                crowd.iter().zip(odds).for_each(|(it, odds)| add(&mut pull, it, -odds / total));
                let along = dot(&pull, &steered) / (length * length);
                add(&mut pull, &steered, -along);

                let step = rate * SHARPNESS / length;
                add(&mut offset, &pull, step * OFFSET_RATE);
                for ([measured, added], amount) in pairs.iter_mut().zip(amounts) {
                    add(measured, query, step * dot(added, &pull));
                    add(added, &pull, step * amount);
                    measured.iter_mut().chain(added).for_each(|it| *it *= 1.0 - rate * DECAY);
                }
            }
        }
        let rows = [&offset].into_iter().chain(pairs.iter().flatten());
        rows.flatten().flat_map(|number| number.to_le_bytes()).collect()
    }
}

fn dot(a: &Direction, b: &Direction) -> f32 {
    // Separate sums let the compiler use vector instructions.
    let mut sums = [0.0; 16];
    for (a, b) in a.as_chunks::<16>().0.iter().zip(b.as_chunks::<16>().0) {
        (0..16).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.iter().sum()
}

fn add(sum: &mut Direction, values: &Direction, scale: f32) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += scale * value);
}
