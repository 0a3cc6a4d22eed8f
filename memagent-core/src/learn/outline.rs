//! What is embedded of a long reply.
//!
//! Embedding is nearly all of the cost of taking in a chat, and most of a chat is the assistant's
//! lists and code. How each line opens says what it is about. Every word is still found by keyword.

use std::borrow::Cow;

use crate::Role;

/// An outline has this many bytes, or this share of a text if that is more.
const LEAST_BYTES: usize = 360;
const SHARE: usize = 6;
/// A line that is cut shorter says nothing, so then lines are left out instead.
const LEAST_OF_A_LINE: usize = 32;

/// Returns the text to embed for a message: all of the user's, and an outline of any other long one.
pub(crate) fn outline(text: &str, role: Option<Role>) -> Cow<'_, str> {
    let room = LEAST_BYTES.max(text.len() / SHARE);
    if role.is_none_or(|role| role == Role::User) || text.len() <= room {
        return text.into();
    }
    let mut is_code = false;
    let prose = text.lines().filter_map(|line| {
        let is_fence = line.trim_start().starts_with("```");
        is_code ^= is_fence;
        let words = line.trim_start_matches(|c: char| !c.is_alphabetic()).trim_end();
        (!is_code && !is_fence && !words.is_empty()).then_some(words)
    });
    let mut lines: Vec<_> = prose.collect();
    if lines.is_empty() {
        lines.push(text.trim());
    }
    let step = lines.len().div_ceil(room / LEAST_OF_A_LINE);
    let (mut outline, mut left) = (String::with_capacity(room), lines.len().div_ceil(step));
    for (line, number) in lines.into_iter().step_by(step).zip(0..) {
        // The first line says what the rest is for, and what a short line leaves goes to the next.
        let (shares, taken) = if number == 0 { (left + 2, 3) } else { (left, 1) };
        let head = &line[..line.floor_char_boundary((room - outline.len()) * taken / shares)];
        let whole_words = head
            .rfind(' ')
            .filter(|at| head.len() < line.len() && head.len() - at < LEAST_OF_A_LINE);
        outline.extend([&head[..whole_words.unwrap_or(head.len())], "\n"]);
        outline.truncate(outline.floor_char_boundary(room));
        left -= 1;
    }
    outline.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_reply_is_outlined_by_how_its_lines_open() {
        let filler =
            "is worth a visit in any season, for more reasons than one could list. ".repeat(3);
        let places =
            ["Lisbon", "Ghent", "Tartu", "Split"].map(|it| format!("1. **{it}** {filler}"));
        let text = format!("Four towns:\n{}\n```\nlet hidden = 1;\n```", places.join("\n"));
        let short = outline(&text, Some(Role::Assistant));
        assert!(short.starts_with("Four towns:\nLisbon") && short.contains("\nSplit"), "{short}");
        assert!(short.len() <= LEAST_BYTES && !short.contains("hidden"), "{short}");
        assert_eq!(outline(&text, Some(Role::User)), text);
        assert_eq!(outline(&text, None), text);
    }

    #[test]
    fn any_long_reply_has_an_outline() {
        for text in ["é".repeat(900), "1\n".repeat(900), format!("```\n{}", "ab\n".repeat(900))] {
            let short = outline(&text, Some(Role::Assistant));
            assert!(!short.trim().is_empty() && short.len() < text.len() / 2);
        }
    }
}
