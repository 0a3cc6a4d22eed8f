//! One reader for each format, and the choice among those whose records are JSON.

pub(super) mod chat_log;
mod chatgpt;
mod claude;
pub(super) mod claude_code;
mod codex;
mod graph;
mod lines;
pub(crate) mod markdown;
mod mem0;
pub(super) mod messages;
pub(super) mod notes;
pub(crate) mod own;
pub(super) mod table;
pub(super) mod wrappers;

use serde_json::value::RawValue;

use self::own::OwnExport;
use super::ImportFormat;
use super::fields::{Cause, Fields, string};
use super::json::{NO_FIELDS, Piece, Records};
use super::outlet::{FileConversation, FileFact, Outlet, ParsedRecord};
use super::source::Source;
use crate::Result;

const NO_WORDS: &str = "it has nobody's words, such as a tool call, a picture or a hidden message";
const BOOKKEEPING: &str = "the program wrote it for itself, such as a summary or a notice";
const OTHER_BRANCH: &str = "it is on a branch that an edit or a retry replaced";

/// Reads a file of JSON or JSON Lines.
pub(super) fn read_json(source: Source<'_>, out: &mut Outlet<'_>) -> Result<()> {
    let mut records = Records::new(source);
    let mut own = OwnExport::default();
    let mut transcript = None;
    while let Some(piece) = records.next()? {
        match piece {
            Piece::Group { around, place } => {
                let fields = Fields::parse(&around).or_else(|_| Fields::parse(NO_FIELDS));
                let Ok(fields) = fields else { continue };
                mem0::partial_page(&fields).map_or(Ok(()), |it| out.warn(&place, it))?;
                out.put(
                    &place,
                    Ok(ParsedRecord::Begin(FileConversation::described_by(&fields).into())),
                )?;
            }
            Piece::Late { after, place } => {
                let Ok(fields) = Fields::parse(&after) else { continue };
                mem0::partial_page(&fields).map_or(Ok(()), |it| out.warn(&place, it))?;
                if FileConversation::described_by(&fields).says_something() {
                    let cause = "an id or time after more than 16 MiB of messages was not used";
                    out.warn(&place, cause.into())?;
                }
            }
            Piece::Record { place, json } => {
                own.count();
                match json {
                    Ok(json) => record(&json, &place, &mut own, &mut transcript, out)?,
                    Err(cause) => out.put(&place, Err(cause))?,
                }
            }
        }
    }
    own.finish("the end of the file", out)
}

/// Reads one record. `transcript` is the coding agent whose lines the file has held so far.
fn record(
    json: &str,
    place: &str,
    own: &mut OwnExport,
    transcript: &mut Option<ImportFormat>,
    out: &mut Outlet<'_>,
) -> Result<()> {
    let fields = match Fields::parse(json) {
        Ok(fields) => fields,
        Err(cause) => {
            let fact = |text: String| {
                ParsedRecord::Fact(ImportFormat::Text, FileFact::new(text.trim()).into())
            };
            return out.put(place, string(json).map(fact).ok_or(cause));
        }
    };
    // Agents keep adding kinds of line, which only the lines before them identify.
    let goes_on = |format| *transcript == Some(format) && fields.has("type");
    if OwnExport::claims(&fields) {
        own.read(&fields, place, out)
    } else if fields.has("mapping") {
        chatgpt::read(&fields, place, out)
    } else if fields.has("chat_messages") {
        claude::read(&fields, place, out)
    } else if claude::claims_memories(&fields) {
        claude::memories(&fields, place, out)
    } else if fields.has("memory") {
        let claim = mem0::read(&fields, &["memory"]);
        out.put(place, claim.map(|claim| ParsedRecord::Fact(ImportFormat::Mem0, claim.into())))
    } else if graph::claims(&fields) {
        graph::read(&fields, place, out)
    } else if codex::claims(&fields) || goes_on(ImportFormat::Codex) {
        *transcript = Some(ImportFormat::Codex);
        out.put(place, codex::read(&fields))
    } else if claude_code::claims(&fields) || goes_on(ImportFormat::ClaudeCode) {
        *transcript = Some(ImportFormat::ClaudeCode);
        out.put(place, claude_code::read(&fields))
    } else {
        out.put(place, messages::read(&fields))
    }
}

/// Reads a record that is a whole conversation, given its shown messages and a count of the others.
fn conversation(
    fields: &Fields<'_>,
    branch: Result<(Vec<&RawValue>, usize), Cause>,
    read: fn(&RawValue) -> Result<Option<ParsedRecord>, Cause>,
    place: &str,
    out: &mut Outlet<'_>,
) -> Result<()> {
    let (shown, others) = match branch {
        Ok(branch) => branch,
        Err(cause) => return out.put(place, Err(cause)),
    };
    out.put(place, Ok(ParsedRecord::Begin(FileConversation::described_by(fields).into())))?;
    for (index, record) in shown.into_iter().enumerate() {
        let Some(reading) = read(record).transpose() else { continue };
        out.put(&format!("{place}, message {}", index + 1), reading)?;
    }
    (0..others).try_for_each(|_| out.put(place, Ok(ParsedRecord::LeftOut(OTHER_BRANCH))))
}
