//! Fitting which phrases in a question name something of the speaker's.

use memagent_core::Embedder;
use memagent_core::fit_rules::{belongings, sentence_spans};
use memagent_fit::cases::Life;
use memagent_fit::train::{Course, Lesson};

const BELONGINGS: Course = Course { answers: 2, epochs: 16, rate: 0.08, dropout: 0.3, rarest: 4 };
/// What a phrase counts where nobody looked for belongings, so that it may be one after all.
const UNLABELLED: f32 = 0.15;

/// Returns the weights for belongings.
pub(crate) fn fit(lives: &[Life], embedder: &dyn Embedder) -> Vec<u8> {
    let mut lessons = Vec::new();
    for life in lives {
        let is_labelled = life.lines.iter().any(|line| !line.belongings.is_empty());
        let weight = if is_labelled { 1.0 } else { UNLABELLED };
        for line in life.lines.iter().filter(|line| !line.is_reply && line.marks.is_empty()) {
            for sentence in sentence_spans(&line.text) {
                let text = &line.text[sentence.clone()];
                let phrases = [Some(embedder), None].map(|judge| belongings(text, judge));
                for (span, features) in phrases.into_iter().flatten().flatten() {
                    let span = sentence.start + span.start..sentence.start + span.end;
                    let answer = line.belongings.contains(&span).into();
                    lessons.push(Lesson { features, answer, weight });
                }
            }
        }
    }
    BELONGINGS.fit(&lessons)
}
