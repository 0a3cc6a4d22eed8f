//! Reading a conversation in OpenAI's shape, as memory sees it.

use serde_json::{Map, Value};
use xxhash_rust::xxh3::xxh3_64;

use super::prompt;
use crate::text::Echoes;
use crate::traits::chat::openai::{role_of, text_of};
use crate::{Error, Masker, Message, Result, Role};

/// The newest message and the six that extraction reads as its context.
const MESSAGES_READ: usize = 7;
/// How Open WebUI opens its own prompts, which it sends as if the user had written them.
const TASK: &str = "### Task:";
/// What it wraps the user's words in for a title, tags, follow-ups, searches or a completion.
const TASK_INPUTS: [&str; 3] = ["</chat_history>", "### Chat History", "</text>"];
/// How the other chores of Open WebUI and LibreChat open.
const CHORES: [&str; 6] = [
    "Your task is to reflect the speaker's likely facial expression",
    "You have been provided with a set of responses from various models",
    "Query: History:\n",
    "Create a concise, 3-5 word title",
    "Provide a concise, 5-word-or-less title",
    "Analyze this conversation and provide:\n1. ",
];

/// The end of a conversation.
pub(super) struct Thread {
    /// The last words of the user and the assistant, oldest first, with secrets masked.
    pub(super) spoken: Vec<Message>,
    /// The secrets among them, which the reply may repeat.
    pub(super) echoes: Echoes,
    /// Whether it ends with words of the user's, rather than with a tool's result, say.
    pub(super) has_news: bool,
    /// Whether it is a chat application's own request, such as for a title.
    pub(super) is_chore: bool,
    /// A name that stays the same as the conversation grows, made from its first words.
    pub(super) name: String,
}

impl Thread {
    pub(super) fn read(body: &Map<String, Value>, masker: &dyn Masker) -> Result<Self> {
        let messages = body.get("messages").and_then(Value::as_array).filter(|it| !it.is_empty());
        let messages = messages.filter(|all| all.iter().all(|it| it["role"].is_string()));
        let messages = messages.ok_or_else(|| {
            Error::invalid("messages must be a list of at least one message, each with a role")
        })?;
        let newest = messages.iter().rfind(|it| role_of(it) != Some(Role::System));
        let news = newest.and_then(spoken).filter(|it| it.role == Role::User);
        let masked =
            |it: Message, echoes: &mut _| prompt::masked(it.role, &it.content, masker, echoes);
        let opening = messages.iter().filter_map(spoken).find(|it| it.role == Role::User);
        let opening =
            opening.map(|it| masked(it, &mut Echoes::default())).unwrap_or_default().content;
        let latest: Vec<_> = messages.iter().rev().filter_map(spoken).take(MESSAGES_READ).collect();
        let mut echoes = Echoes::default();
        let spoken = latest.into_iter().rev().map(|it| masked(it, &mut echoes)).collect();
        Ok(Self {
            spoken,
            echoes,
            has_news: news.is_some(),
            is_chore: news.is_some_and(|it| is_chore(&it.content)),
            name: format!("chat-{:016x}", xxh3_64(opening.as_bytes())),
        })
    }
}

fn spoken(message: &Value) -> Option<Message> {
    let role = role_of(message).filter(|role| matches!(role, Role::User | Role::Assistant))?;
    let text = text_of(message);
    let words = if role == Role::User { without_sources(&text) } else { &text };
    let has_words = words.contains(|c: char| !c.is_whitespace() && c != '\0');
    has_words.then(|| Message::new(role, words))
}

/// Returns the user's own words, if Open WebUI put instructions and documents around them.
fn without_sources(text: &str) -> &str {
    let is_wrapped = text.trim_start().starts_with(TASK) && text.contains("<context>");
    let Some((_, rest)) = text.rsplit_once("</context>").filter(|_| is_wrapped) else {
        return text;
    };
    let query = rest.split_once("<user_query>").and_then(|(_, it)| it.split_once("</user_query>"));
    query.map_or(rest, |(query, _)| query).trim()
}

fn is_chore(text: &str) -> bool {
    let text = text.trim_start();
    (text.starts_with(TASK) && TASK_INPUTS.iter().any(|input| text.contains(input)))
        || CHORES.iter().any(|opening| text.starts_with(opening))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{SecretMasker, limits};

    fn read(text: &str) -> Thread {
        let body = json!({ "messages": [{ "role": "user", "content": text }] });
        Thread::read(body.as_object().unwrap(), &SecretMasker).unwrap()
    }

    #[test]
    fn both_ends_of_a_huge_message_are_kept_and_masked() {
        let filler = "and so on ".repeat(100_000);
        let thread = read(&format!("My PIN is 4821. {filler}My PIN is 7395."));
        let kept = &thread.spoken[0].content;
        assert!(thread.has_news && kept.len() <= limits::TEXT_BYTES);
        assert!(kept.starts_with("My PIN is [redacted].") && kept.ends_with("PIN is [redacted]."));
    }

    #[test]
    fn an_applications_own_prompts_are_told_from_the_users_words() {
        let history = "<chat_history>\nUSER: I keep bees.\n</chat_history>";
        for chore in [
            format!("### Task:\nGenerate 1-3 broad tags.\n### Chat History:\n{history}"),
            "### Task:\nYou are an autocompletion system.\n<text>I keep</text>".to_owned(),
            "Provide a concise, 5-word-or-less title for the conversation.".to_owned(),
        ] {
            assert!(read(&chore).is_chore, "{chore}");
        }
        let sources = "### Task:\nRespond to the query.\n<context>\nI live in Riga.\n</context>\n";
        for (text, words) in [
            ("### Task:\nPlan my week.".to_owned(), "### Task:\nPlan my week."),
            (format!("{sources}\nI keep bees."), "I keep bees."),
            (format!("{sources}<user_query>\nMine?\n</user_query>\nMine?"), "Mine?"),
        ] {
            let thread = read(&text);
            assert_eq!((thread.is_chore, &*thread.spoken[0].content), (false, words));
        }
    }
}
