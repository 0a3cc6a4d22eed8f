//! The reply of an agent that has no model: what it recalls, in plain lines for a person.

use std::fmt::Write;

use crate::recall::context::best_stretch;
use crate::recall::lines::one_line;
use crate::{Kind, Recall, Recalled, Role, Zone};

/// How every such reply opens.
pub(super) const OPENING: &str = "No chat model is configured, so I can remember but not converse.";
/// The most that is shown of one text.
const SHOWN_BYTES: usize = 600;

/// Lists what was recalled for `question`, with days as they fall in `zone`.
pub(super) fn reply(recall: &Recall, question: &str, zone: Zone) -> String {
    if recall.memories.is_empty() {
        return format!("{OPENING} I recall nothing about this yet.");
    }
    let lines: Vec<_> = recall.memories.iter().map(|it| line(it, question, zone)).collect();
    format!("{OPENING} This is what I recall:\n\n{}", lines.join("\n"))
}

fn line(recalled: &Recalled, question: &str, zone: Zone) -> String {
    let Recalled { memory, outdated, earlier, .. } = recalled;
    let text = excerpt(&memory.content, question);
    let day = memory.day(zone).format("%-d %B %Y");
    let speaker = memory.subject.as_deref().map(one_line);
    let mut line = match (memory.kind, speaker) {
        (Kind::Fact, None) => format!("- {text} (noted on {day})"),
        (Kind::Fact, Some(name)) => format!("- About {name}: {text} (noted on {day})"),
        (_, name) => {
            let speaker = name.as_deref().unwrap_or(match memory.role {
                Some(Role::User) | None => "you",
                Some(Role::Assistant) => "the assistant",
                Some(Role::System) => "the system",
                Some(Role::Tool) => "a tool",
            });
            format!("- On {day}, {speaker} said “{text}”")
        }
    };
    if *outdated {
        line += " — some of this has changed since";
    }
    for version in earlier.iter().rev() {
        let _ = write!(line, " — before that, “{}”", excerpt(&version.content, question));
    }
    line
}

/// Puts a text on one line, and cuts a long one down to the part that best matches the question.
fn excerpt(text: &str, question: &str) -> String {
    let text = one_line(text);
    if text.len() <= SHOWN_BYTES {
        return text;
    }
    let start = best_stretch(&text, question, SHOWN_BYTES);
    let end = text.floor_char_boundary(start + SHOWN_BYTES);
    let cut = |is_cut| if is_cut { "…" } else { "" };
    [cut(start > 0), &text[start..end], cut(end < text.len())].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_text_is_cut_to_where_it_answers() {
        let filler = "Più tè.\n".repeat(500);
        let shown = excerpt(&format!("{filler}The gate code is 4711. {filler}"), "gate code?");
        assert!(shown.starts_with('…') && shown.ends_with('…'), "{shown}");
        assert!(shown.contains("gate code") && !shown.contains('\n'), "{shown}");
        assert!(shown.len() <= SHOWN_BYTES + "……".len());
    }
}
