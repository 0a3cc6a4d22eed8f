//! Chats as plain text: WhatsApp's export, and logs that start each message in a like way.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::messages::role;
use super::{BOOKKEEPING, NO_WORDS};
use crate::transfer::ImportFormat;
use crate::transfer::dates::Stamp;
use crate::transfer::fields::pattern;
use crate::transfer::outlet::{FileMessage, Outlet, ParsedRecord};
use crate::transfer::source::Source;
use crate::{Error, Message, Result, Role, limits};

/// WhatsApp puts this mark of direction before what nobody typed.
const NOT_TYPED: char = '\u{200e}';
const SPEAKER: &str = r#"(?<who>[^:"“<>\[\]]{1,64}?)"#;
const CLOCK: &str = r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?:\s?[AaPp]\.?\s?[Mm]\b\.?)?";
const DATE: &str = r"\d{1,4}[./-]\d{1,2}[./-]\d{1,4}";

/// The ways in which a line starts with a time.
static STAMPED: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    let said = format!(r"(?:(?:<(?<nick>[^<>]{{1,64}})>|{SPEAKER}:)(?:\s|$))?(?<text>.*)$");
    let any_time = r"(?<at>[^\[\]()]{0,40}\d:\d\d[^\[\]()]{0,20})";
    let zone = r"(?:\s?(?:Z|UTC|[+-]\d\d:?\d\d)\b)?";
    [
        format!(
            r"^\[(?<at>[^\[\]]{{0,40}}(?:\d:\d\d|\s\d\d?\.\d\d)[^\[\]]{{0,20}})\]\s*(?:-\s)?{said}"
        ),
        format!(r"^(?<at>{DATE},?[\sT]+{CLOCK}{zone})\s+(?:[-–|]\s+)?{said}"),
        format!(r"^(?<at>{DATE}\.?,?\s\D{{0,12}}\d\d?[:.]\d\d\D{{0,16}}?)\s[-–]\s{said}"),
        format!(r"^{SPEAKER}\s[\[(]{any_time}[\])]:\s(?<text>.*)$"),
    ]
    .map(|source| pattern(&source))
});
static LABELLED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^\**(?<who>\p{L}[\p{L}.'-]{0,20}(?: [\p{L}.'-]{1,20})?)\**:\**(?:\s+(?<text>.*))?$")
});
static HEADED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^#{1,6} (?<who>[A-Za-z ]{2,12}?):?\s*$"));
/// A line that holds only a name and a time, as some programs put above each message.
static BYLINE: LazyLock<Regex> = LazyLock::new(|| {
    let time = format!(
        r"\[?(?:(?:{DATE}|Today|Yesterday|\p{{L}}+ \d\d?, \d{{4}}),?\s(?:at\s)?)?{CLOCK}\]?"
    );
    let name = r"\p{L}[\p{L}\d#._'-]*(?: [\p{L}.'-]+)?";
    pattern(&format!(r"^(?:{name},?\s+(?:[-–—]\s)?{time}|{time}\s{name}):?$"))
});
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:<(?:Medi|Multimedia|Mídia|Médias|attached)[^<>]*>|.*\(file attached\)|null",
        r"|(?:image|video|audio|sticker|GIF|document) omitted",
        r"|This message was deleted\.?|You deleted this message\.?)$",
    ))
});
/// Labels that notes use, which are nobody's name.
const NOT_NAMES: &str = "q a question answer note todo done fact rule tip do don't never always good bad \
                         name city title date task status key value pro con problem fix like dislike";

/// How each message of a log starts.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::transfer) enum Opening {
    /// With a time and a speaker.
    Stamped,
    /// With `User:` or `Assistant:`, or a heading of that name.
    Role,
    /// With a name and a colon.
    Name,
}

/// The first line of a message.
struct Lead<'l> {
    at: Option<&'l str>,
    who: Option<&'l str>,
    text: &'l str,
}

impl Opening {
    /// Tells from the start of a file whether it is a chat.
    ///
    /// # Errors
    ///
    /// If it is one whose speakers and times would be lost.
    pub(in crate::transfer) fn of(head: &str) -> Result<Option<Self>> {
        let lines: Vec<_> = head.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        // A title may come first.
        let starts = |style: Self| lines.iter().take(3).any(|line| style.lead(line).is_some());
        let leads = |style: Self| lines.iter().filter_map(move |line| style.lead(line));
        if starts(Self::Stamped) {
            let spoken = leads(Self::Stamped).filter(|lead| lead.who.is_some()).count();
            let is_alone = spoken == 1 && Self::Stamped.lead(lines[0]).is_none();
            if 2 * spoken >= leads(Self::Stamped).count() && !is_alone {
                return Ok(Some(Self::Stamped));
            }
        }
        let has =
            |wanted| leads(Self::Role).any(|lead| lead.who.and_then(log_role) == Some(wanted));
        // Notes may quote one exchange.
        let is_throughout = leads(Self::Role).count() >= 4
            || lines.first().is_some_and(|it| Self::Role.lead(it).is_some());
        if starts(Self::Role) && is_throughout && has(Role::User) && has(Role::Assistant) {
            return Ok(Some(Self::Role));
        }
        let turns: Vec<_> = leads(Self::Name).collect();
        let words: usize = turns.iter().map(|lead| lead.text.split_whitespace().count()).sum();
        let is_talk = turns.len() == lines.len() && 2 * words >= 3 * turns.len();
        if is_talk && take_turns(turns.iter().filter_map(|lead| lead.who)) {
            return Ok(Some(Self::Name));
        }
        let byline = |line: &&'_ str| BYLINE.is_match(line);
        let above_text = lines.windows(2).filter(|pair| byline(&pair[0]) && !byline(&pair[1]));
        if lines.iter().take(3).any(byline) && above_text.count() >= 2 {
            return Err(Error::invalid(
                "this is a chat with names and times on lines of their own, which cannot be read; \
                 export it as JSON or CSV",
            ));
        }
        Ok(None)
    }

    fn lead(self, line: &str) -> Option<Lead<'_>> {
        let line = line.trim_start().trim_start_matches(NOT_TYPED);
        let found = match self {
            Self::Stamped => STAMPED.iter().find_map(|layout| layout.captures(line))?,
            Self::Role => LABELLED.captures(line).or_else(|| HEADED.captures(line))?,
            Self::Name => LABELLED.captures(line)?,
        };
        let part = |name| found.name(name).map(|part| part.as_str());
        let is_padding = |c: char| c.is_whitespace() || ('\u{200e}'..='\u{202f}').contains(&c);
        let who = part("who").or(part("nick")).map(|who| who.trim_matches(is_padding));
        let lead = Lead { at: part("at"), who, text: part("text").unwrap_or_default() };
        (self != Self::Role || who.and_then(log_role).is_some()).then_some(lead)
    }
}

/// Tells whether a few people speak by turns, which the labels of notes do not.
fn take_turns<'n>(names: impl Iterator<Item = &'n str>) -> bool {
    let mut turns = HashMap::<_, usize>::new();
    names.for_each(|name| *turns.entry(name).or_default() += 1);
    let is_name = |name: &&str| !NOT_NAMES.split(' ').any(|label| name.eq_ignore_ascii_case(label));
    let all: usize = turns.values().sum();
    (2..=6).contains(&turns.len()) && 2 * all >= 3 * turns.len() && turns.keys().all(is_name)
}

fn log_role(name: &str) -> Option<Role> {
    match name.to_lowercase().as_str() {
        "you" | "me" | "you said" => Some(Role::User),
        "claude" | "gemini" | "chatgpt said" => Some(Role::Assistant),
        name => role(name),
    }
}

pub(in crate::transfer) fn read(
    mut source: Source<'_>,
    opening: Opening,
    out: &mut Outlet<'_>,
) -> Result<()> {
    // The message that the next line may continue, and the line on which it starts.
    let mut open: Option<(usize, FileMessage)> = None;
    let mut untyped = BOOKKEEPING;
    while let Some((number, line)) = source.line()? {
        if let Some(lead) = opening.lead(&line) {
            put(open.take(), out)?;
            open = said(&lead, opening).map(|said| (number, said));
            untyped = if lead.who.is_some() { NO_WORDS } else { BOOKKEEPING };
        } else if let Some((_, said)) = &mut open {
            said.message.content.extend(["\n", &line]);
            if said.message.content.len() > limits::REQUEST_BYTES {
                return Err(Error::TooLarge(format!("line {number}: a message is over 8 MiB")));
            }
        }
        if open.is_none() && !line.trim().is_empty() {
            out.put(&format!("line {number}"), Ok(ParsedRecord::LeftOut(untyped)))?;
        }
    }
    put(open, out)
}

fn said(lead: &Lead<'_>, opening: Opening) -> Option<FileMessage> {
    let who = lead.who?;
    let is_untyped = lead.text.starts_with(NOT_TYPED) || PLACEHOLDER.is_match(lead.text.trim());
    let text = if is_untyped { "" } else { lead.text };
    // Among people, Claude and Ai are names too.
    let role =
        if opening == Opening::Role { log_role(who) } else { role(who).filter(|_| who != "Ai") };
    let message =
        role.map_or_else(|| Message::user(text).speaker(who), |it| Message::new(it, text));
    Some(FileMessage::new(message, lead.at.map(|at| Stamp::new("the time", at))))
}

fn put(message: Option<(usize, FileMessage)>, out: &mut Outlet<'_>) -> Result<()> {
    let Some((line, mut said)) = message else { return Ok(()) };
    let text = said.message.content.trim().trim_end_matches("<This message was edited>");
    said.message.content = text.trim_end_matches(NOT_TYPED).trim_end().to_owned();
    let reading = if said.message.content.is_empty() {
        ParsedRecord::LeftOut(NO_WORDS)
    } else {
        ParsedRecord::Said(ImportFormat::ChatLog, said.into())
    };
    out.put(&format!("line {line}"), Ok(reading))
}
