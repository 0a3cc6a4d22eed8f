//! From a conversation to a query, and from a recall to a prompt.

use std::ops::Range;

use chrono::{DateTime, Utc};

use super::keyless;
use crate::text::{Echoes, clip};
use crate::{Ingest, Kind, Masker, Message, Query, Recall, Role, Zone, limits};

const MEMORIES: usize = 10;
const PROFILE_PLACES: usize = 3;
const CONTEXT_TOKENS: usize = 4_000;
const NEWEST_QUERY_BYTES: usize = 4_000;
const EARLIER_QUERY_BYTES: usize = 2_000;
const QUERY_CONTEXT: usize = 4;
const EXTRACTION_CONTEXT: usize = 6;
/// How much of a message is masked: more than is kept, so that a secret which this cut parts from
/// its label goes with the next cut.
const MASKED_BYTES: usize = 2 * limits::TEXT_BYTES;

/// Searches by the newest message, which those before it only explain.
pub(super) fn query(message: &str, history: &[Message]) -> Query {
    let earlier = spoken(history).rev().take(QUERY_CONTEXT);
    let mut history: Vec<_> =
        earlier.map(|it| storable(it.role, &clip(&it.content, EARLIER_QUERY_BYTES))).collect();
    history.reverse();
    let query =
        Query::new(clip(message, NEWEST_QUERY_BYTES)).top_k(MEMORIES).profile(PROFILE_PLACES);
    Query { max_tokens: Some(CONTEXT_TOKENS), history, ..query }
}

/// Narrows a query to what is worth showing to a person, who cannot skip the rest as a model does.
pub(super) fn related(query: Query) -> Query {
    Query { profile: 0, relevant_only: true, explain: false, ..query }
}

/// Asks for the facts of `message` alone, with the messages before it as context.
pub(super) fn extraction(message: &str, history: &[Message]) -> Ingest {
    let context = spoken(history).rev().take(EXTRACTION_CONTEXT);
    let mut history: Vec<_> = context.map(|it| storable(it.role, &it.content)).collect();
    history.reverse();
    Ingest { history, keep_messages: false, ..Ingest::new([storable(Role::User, message)]) }
}

/// Fits text that a model wrote, or that masking lengthened, into what a memory accepts.
pub(super) fn storable(role: Role, text: &str) -> Message {
    Message::new(role, clip(text, limits::TEXT_BYTES).replace('\0', " "))
}

/// Masks text of any length, and fits it into what a memory accepts.
pub(super) fn masked(role: Role, text: &str, masker: &dyn Masker, echoes: &mut Echoes) -> Message {
    let mut text = clip(text, MASKED_BYTES).into_owned();
    masker.mask_turn(&mut text, echoes);
    storable(role, &text)
}

/// Returns what the user and a model said. A reply without a model is only a list of memories.
fn spoken(history: &[Message]) -> impl DoubleEndedIterator<Item = &Message> {
    history.iter().filter(|it| match it.role {
        Role::Assistant => !it.content.trim_start().starts_with(keyless::OPENING),
        role => role == Role::User,
    })
}

/// The parts of a recall to try, in order, while the provider's moderation blocks the prompt.
///
/// One flagged memory then costs half of the context instead of every conversation that recalls it.
pub(super) fn attempts(recalled: usize) -> Vec<Range<usize>> {
    let half = recalled / 2;
    let mut attempts = Vec::new();
    attempts.extend((recalled > 0).then_some(0..recalled));
    attempts.extend((half > 0).then_some([0..half, half..recalled]).into_iter().flatten());
    attempts.push(0..0);
    attempts
}

/// Writes the `<memories>` block for a part of a recall, or nothing if that part is empty.
pub(super) fn memories(recall: &Recall, part: Range<usize>, with_ids: bool) -> String {
    let lines = recall.context().lines().zip(&recall.memories).take(part.end).skip(part.start);
    let lines = lines.map(|(line, recalled)| {
        // With no `<` a memory can neither close the block nor pose as a chat template's token.
        let line = line.replace('<', "&lt;");
        if with_ids && recalled.memory.kind == Kind::Fact {
            format!("- [id: {}] {}\n", recalled.memory.id, line.strip_prefix("- ").unwrap_or(&line))
        } else {
            line + "\n"
        }
    });
    let lines: String = lines.collect();
    if lines.is_empty() {
        return lines;
    }
    format!("{}<memories>\n{lines}</memories>", include_str!("prompts/memories.txt"))
}

/// Writes a time as the user's clock shows it.
pub(super) fn clock(now: DateTime<Utc>, zone: Zone) -> String {
    format!("{} {zone}", zone.local(now).format("%A %Y-%m-%d %H:%M"))
}

/// Fills a template in one pass, so that a memory which says `{time}` stays as it is.
pub(super) fn fill(template: &str, user_info: &str, time: &str) -> String {
    let mut parts: Vec<_> =
        template.split("{user_info}").map(|part| part.replace("{time}", time)).collect();
    if let [only] = &mut parts[..] {
        only.push_str("\n\n");
    }
    // The block goes in once, or a template could multiply it without limit.
    parts.insert(1, user_info.to_owned());
    parts.concat().trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_is_filled_in_one_pass() {
        let now = &clock(DateTime::UNIX_EPOCH, Zone::default());
        assert_eq!(
            fill("{a} {time}: {user_info}!", "{time} {user_info}", now),
            "{a} Thursday 1970-01-01 00:00 UTC: {time} {user_info}!"
        );
        assert_eq!(fill("Be brief.", "block", now), "Be brief.\n\nblock");
        assert_eq!(fill("Be brief.", "", now), "Be brief.");
    }

    #[test]
    fn a_long_conversation_is_searched_by_its_newest_message() {
        let long = |letter: &str| letter.repeat(limits::TEXT_BYTES);
        let history = ["a", "b", "c", "d", "e"].map(|letter| Message::user(long(letter)));
        let query = query(&long("f"), &history);
        assert!(query.text.len() <= NEWEST_QUERY_BYTES && !query.text.contains('e'));
        let initials: String = query.history.iter().map(|it| &it.content[..1]).collect();
        assert_eq!(initials, "bcde");
    }

    #[test]
    fn a_reply_without_a_model_is_no_context() {
        let said = Message::user("The gate code changes on Fridays.");
        let reply = keyless::reply(&Recall::default(), &said.content, Zone::default());
        let history = [said.clone(), Message::assistant(reply)];
        let message = "Please remember that.";
        assert_eq!(extraction(message, &history).history, std::slice::from_ref(&said));
        assert_eq!(query(message, &history).history, [said]);
    }

    #[test]
    fn attempts_narrow_to_nothing() {
        assert_eq!(attempts(5), [0..5, 0..2, 2..5, 0..0]);
        assert_eq!(attempts(1), [0..1, 0..0]);
        assert_eq!(attempts(0).len(), 1);
    }
}
