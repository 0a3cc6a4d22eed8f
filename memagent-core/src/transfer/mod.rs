//! Reading other products' exports and our own, as a stream of items. Nothing here stores anything.
//!
//! `files` and `archive` find the files, `layout` picks a reader among the `formats` for each, and
//! `outlet` turns what that reader finds into [`Step`]s.

mod archive;
mod dates;
mod fields;
pub(crate) mod files;
pub(crate) mod follow;
mod formats;
mod json;
mod layout;
mod options;
mod outlet;
mod pieces;
mod report;
mod restored;
mod source;

use std::io;

pub use self::formats::claude_code::claude_code_message;
pub use self::formats::wrappers::escape_wrappers;
pub(crate) use self::formats::{markdown, own};
pub use self::options::{DateOrder, ExportFormat, ExportOptions, ImportOptions};
pub use self::pieces::in_pieces;
pub use self::report::{
    ImportFormat, ImportReason, ImportStatus, Imported, PastImport, Preview, PreviewChange,
    TakenBack, Unreadable,
};
pub(crate) use self::restored::{Restored, ids_mut, moved};
use crate::{Error, Message, Metadata, NewFact, Result, Zone};

/// What the readers need to know about an import.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct ReadOptions {
    /// Whether files may name end users and shared knowledge.
    pub(crate) is_for_account: bool,
    /// The zone of times that are written without an offset.
    pub(crate) zone: Zone,
    pub(crate) dates: Option<DateOrder>,
}

/// Whose memory an item belongs in. Only the import of a whole account has others than the caller.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) enum Holder {
    #[default]
    Caller,
    EndUser(String),
    Shared,
}

/// One thing to store. It has not been checked against the limits yet.
#[derive(Debug, PartialEq)]
pub(crate) enum Item {
    Entry(Box<Restored>),
    Fact { fact: Box<NewFact>, subject: Option<String>, scope: Option<String> },
    Message { message: Message, session_id: String, metadata: Metadata },
}

/// What there is at one place in a file.
#[derive(Debug, PartialEq)]
pub(crate) enum Finding {
    Item(ImportFormat, Holder, Item),
    /// Something that is no memory, and why not.
    LeftOut(&'static str),
    Unreadable(String),
    Warning(String),
}

/// One step through the files of an import.
#[derive(Debug, PartialEq)]
#[allow(clippy::large_enum_variant, reason = "nearly every step is the large one")]
pub(crate) enum Step {
    /// A file begins. It has a source if it is notes whose edits are followed.
    Open {
        source: Option<String>,
        is_blank: bool,
    },
    Found {
        place: String,
        finding: Finding,
    },
    /// The file has ended, or has turned out to be unreadable from here on.
    Close,
}

/// Takes each step, and fails when it wants no more.
pub(crate) type Sink<'s> = dyn FnMut(Step) -> Result<()> + 's;

fn unread(error: io::Error) -> Error {
    // A reader may enforce a limit of its own.
    error
        .downcast()
        .unwrap_or_else(|error| Error::invalid(format!("the file could not be read: {error}")))
}

#[cfg(test)]
mod tests;
