//! More cases, made by putting the written ones together in new ways.
//!
//! People pack several facts and a question into one breath far more often than the cases do.

use memagent_fit::cases::{Life, Line, Mark};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::Cases;

const MESSAGES_PER_LINE: f32 = 0.9;
/// How many people, who stand together in a file and so write alike, lend their words to a message.
const NEIGHBOURS: usize = 3;
const JOINTS: [&str; 14] = [
    ", ", ", ", ", ", ", ", ". ", ". ", ". ", " ", " ", " and ", ", and ", ". also ", " so ",
    "\n- ",
];

/// Returns messages that string facts together with the words that stood around other facts.
pub(crate) fn messages(cases: &Cases) -> Vec<Line> {
    let rng = &mut StdRng::seed_from_u64(1);
    let lasting = Mark { span: 0..0, section: Some('x'), key: None, repeats: false };
    let statements: Vec<_> = cases.pairs.iter().flat_map(|pair| [&pair.old, &pair.new]).collect();
    let mut messages = Vec::new();
    for lives in cases.lives.chunks(NEIGHBOURS) {
        let facts: Vec<_> = lives.iter().flat_map(Life::facts).collect();
        let lines: Vec<_> =
            lives.iter().flat_map(|it| &it.lines).filter(|it| !it.is_reply).collect();
        let asides: Vec<_> = lines.iter().flat_map(|line| asides(line)).collect();
        for _ in 0..(lines.len().min(120) as f32 * MESSAGES_PER_LINE) as usize {
            let (mut line, is_careless) = (Line::default(), rng.random_bool(0.5));
            for _ in 0..rng.random_range(2..=4) {
                let (mark, words) = match rng.random_range(0..10) {
                    0..3 => (None, asides.choose(rng).copied()),
                    3..6 => facts
                        .choose(rng)
                        .map(|&(mark, text)| (Some(mark), Some(text)))
                        .unwrap_or_default(),
                    _ => {
                        (Some(&lasting), statements.choose(rng).map(|it| it.trim_end_matches('.')))
                    }
                };
                let Some(words) = words else { continue };
                let (who, whose) = if rng.random() { ("He ", "His ") } else { ("She ", "Her ") };
                let words = words.replacen("User ", who, 1).replacen("User's ", whose, 1);
                line.text += match line.text.chars().next_back() {
                    None => "",
                    Some('.' | '?' | '!') => " ",
                    Some(_) => JOINTS.choose(rng).unwrap_or(&" "),
                };
                let start = line.text.len();
                line.text +=
                    &if is_careless { words.to_lowercase().replace('\'', "") } else { words };
                line.marks
                    .extend(mark.map(|mark| Mark { span: start..line.text.len(), ..mark.clone() }));
            }
            messages.push(line);
        }
    }
    messages
}

/// Returns what a writer said before and after their facts, which sheds no doubt on a fact.
fn asides(line: &Line) -> Vec<&str> {
    let (Some(first), Some(last)) = (line.marks.first(), line.marks.last()) else {
        return Vec::new();
    };
    let ends = [&line.text[..first.span.start], &line.text[last.span.end..]];
    let ends =
        ends.map(|end| end.trim_start_matches([',', '.', '!', ' ']).trim_end_matches([',', ' ']));
    ends.into_iter().filter(|end| end.len() > 7 && !end.contains(['\n', ':', '"'])).collect()
}
