//! Fitting the networks that tell which section a fact belongs in, and whether a query is about the
//! world instead of its writer.

use anyhow::Result;
use memagent_core::fit_ranking::features;
use memagent_core::net::Net;
use memagent_fit::cases::Life;
use memagent_fit::train::{Course, Lesson};

use crate::suites::{Suite, unrelated};
use memagent_fit::vectors::FiledVectors;

/// The letters of the marks, in the order of the network's answers. An event is one of the last.
const LETTERS: &str = "iphwlruo";
const COURSE: Course = Course { answers: 0, epochs: 12, rate: 0.12, dropout: 0.3, rarest: 4 };
/// Notes are all of one section, and would otherwise outweigh the lives.
const ONE_NOTE_IN: usize = 4;

/// Each text with its vector and without, and the number by which it is held out.
#[derive(Default)]
pub(crate) struct Syllabus(Vec<(usize, Lesson)>);

impl Syllabus {
    pub(crate) async fn of_sections(
        lives: &[Life],
        notebooks: &[Life],
        vectors: &FiledVectors,
    ) -> Result<Self> {
        let mut all = Self::default();
        for (lives, one_in) in [(lives, 1), (notebooks, ONE_NOTE_IN)] {
            for (number, life) in lives.iter().enumerate() {
                for (mark, words) in life.facts().step_by(one_in) {
                    let answer = mark.section.and_then(|letter| LETTERS.find(letter));
                    all.add(number, words, answer.unwrap_or(LETTERS.len() - 1), vectors).await?;
                }
            }
        }
        Ok(all)
    }

    /// Takes the queries of all chats with an assistant, and those that nothing bears on.
    pub(crate) async fn of_queries(suites: &[Suite], vectors: &FiledVectors) -> Result<Self> {
        let mut all = Self::default();
        let fitted = suites.iter().filter(|suite| !suite.is_unseen);
        let people = fitted.flat_map(|suite| suite.people.iter().enumerate());
        for (number, person) in
            people.filter(|(_, it)| it.turns.iter().all(|it| it.speaker.is_none()))
        {
            for probe in &person.questions {
                all.add(number, &probe.text, usize::from(!probe.evidence.is_empty()), vectors)
                    .await?;
            }
        }
        for (number, probe) in unrelated().iter().enumerate() {
            all.add(number, &probe.text, 0, vectors).await?;
        }
        Ok(all)
    }

    async fn add(
        &mut self,
        number: usize,
        text: &str,
        answer: usize,
        vectors: &FiledVectors,
    ) -> Result<()> {
        for vector in [vectors.of(text).await?, Vec::new()] {
            self.0
                .push((number, Lesson { features: features(text, &vector), answer, weight: 1.0 }));
        }
        Ok(())
    }

    /// Fits on the texts whose numbers are chosen.
    pub(crate) fn fit(&self, is_chosen: impl Fn(usize) -> bool) -> Vec<u8> {
        let answers = self.0.iter().map(|(_, lesson)| lesson.answer + 1).max().unwrap_or(0);
        let chosen = self.0.iter().filter(|(number, _)| is_chosen(*number));
        Course { answers, ..COURSE }.fit(chosen.map(|(_, lesson)| lesson))
    }

    /// Returns the percentage that a network gets right with vectors, and by words alone.
    pub(crate) fn accuracy(&self, weights: &[u8]) -> [f32; 2] {
        let net = Net::new(weights);
        let is_right = |lesson: &&Lesson| {
            let chances = net.predict(&lesson.features);
            chances.iter().all(|&chance| chance <= chances[lesson.answer])
        };
        [0, 1].map(|skipped| {
            let lessons = self.0.iter().skip(skipped).step_by(2).map(|it| &it.1);
            200.0 * lessons.filter(is_right).count() as f32 / self.0.len() as f32
        })
    }
}
