//! Lines of a prompt: keeping stored text on one, and counting their tokens.

use crate::{Memory, Role};

/// Joins a text's lines, so that it cannot start a bullet of its own.
pub(crate) fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Puts a text on one line, after the name or role of the memory's speaker.
pub(super) fn attributed(memory: &Memory, text: &str) -> String {
    let role = memory.role.map(|role| match role {
        Role::User => "User",
        Role::Assistant => "Assistant",
        Role::System => "System",
        Role::Tool => "Tool",
    });
    match memory.subject.as_deref().or(role) {
        Some(speaker) => format!("{}: {}", one_line(speaker), one_line(text)),
        None => one_line(text),
    }
}

/// Estimates a line's tokens, its line break included: four letters or one other character each.
pub(super) fn tokens(line: &str) -> usize {
    let ascii = line.bytes().filter(u8::is_ascii).count();
    (ascii + 1).div_ceil(4) + line.chars().count() - ascii
}
