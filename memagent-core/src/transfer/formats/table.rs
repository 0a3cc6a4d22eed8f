//! CSV and its kin, read by their header.

use std::io::{self, Read};
use std::sync::LazyLock;

use csv::{ByteRecord, ReaderBuilder};
use regex::Regex;
use serde_json::Value;

use super::{mem0, messages};
use crate::transfer::fields::{Cause, Fields, is_named, pattern};
use crate::transfer::outlet::{FileFact, Outlet, ParsedRecord};
use crate::transfer::source::Source;
use crate::transfer::{ImportFormat, unread};
use crate::{Error, Metadata, Result, limits};

const FACT: [&str; 7] = ["memory", "fact", "content", "text", "note", "notes", "facts"];
/// Columns that describe a fact without being part of what it says.
const ABOUT_A_FACT: [&str; 14] = [
    "id",
    "hash",
    "importance",
    "tags",
    "category",
    "categories",
    "source",
    "metadata",
    "user_id",
    "agent_id",
    "run_id",
    "session_id",
    "expires_at",
    "expiration_date",
];
/// How many lines of titles and remarks may stand above the header.
const LINES_ABOVE: usize = 10;
const NO_ROW: &str = "it is a title, a remark, a header or a total, and no row of the table";

/// A separator as sentences and large numbers have it.
static PROSE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[,;] |(?:^|[ $€£])\d{1,3},\d{3}\b"));

/// Where a table starts, and how it is laid out.
#[derive(Debug, Clone, PartialEq)]
pub(in crate::transfer) struct Header {
    delimiter: u8,
    /// The line that names the columns, from 1.
    line: usize,
    columns: Vec<String>,
}

/// What the rows of a table are.
#[derive(Clone, Copy)]
enum Rows {
    Messages,
    Facts,
    /// Anything else, which only makes sense with the names of its columns.
    Labelled,
}

impl Header {
    /// Finds the header in the start of a file. Where its name does not say that it is a table, the
    /// rows have to.
    ///
    /// # Errors
    ///
    /// If it is a table without a header.
    pub(in crate::transfer) fn of(head: &str, is_named_so: bool) -> Result<Option<Self>> {
        let delimiters: &[u8] = if is_named_so { b"|;,\t" } else { b";,\t" };
        let tables = delimiters.iter().filter_map(|&delimiter| shape(head, delimiter));
        let Some((header, rows, fitting)) = tables.max_by_key(|(header, _, fitting)| {
            (header.is_familiar(), *fitting, header.is_names(), header.columns.len())
        }) else {
            let (index, first) =
                head.lines().enumerate().find(|(_, line)| !line.trim().is_empty()).unzip();
            let columns = cells(first.unwrap_or_default(), b',');
            let header = Self { delimiter: b',', line: index.unwrap_or_default() + 1, columns };
            return Ok(Some(header).filter(|header| is_named_so && header.has_text()));
        };
        let written = head.lines().nth(header.line - 1).unwrap_or_default();
        let is_prose = header.delimiter != b'\t' && PROSE.is_match(written);
        let is_regular = fitting > 0 && 5 * fitting >= 4 * rows;
        let is_first = head.lines().take(header.line - 1).all(is_remark);
        let is_table = is_named_so
            || (header.is_familiar() && (is_regular || (is_first && !is_prose)))
            || (is_first && is_regular && !is_prose && header.is_unlike_notes(fitting));
        match (is_table, header.is_names()) {
            (true, true) => Ok(Some(header)),
            (true, false) => Err(Error::invalid(format!(
                "this is a table, but line {} does not name its columns; add a header",
                header.line
            ))),
            (false, _) => Ok(None),
        }
    }

    /// Tells whether it has a column that many tables have.
    pub(in crate::transfer) fn is_familiar(&self) -> bool {
        const KEYS: [&str; 3] = ["name", "id", "date"];
        let ends_in_a_key = |column: &String| {
            column
                .rsplit([' ', '_'])
                .next()
                .is_some_and(|word| KEYS.contains(&&*word.to_lowercase()))
        };
        let has_a_key =
            self.has(&KEYS) || (self.columns.len() > 2 && self.columns.iter().any(ends_in_a_key));
        self.is_names() && (self.has_text() || has_a_key)
    }

    /// A few lines with one separator each are as likely to be notes.
    fn is_unlike_notes(&self, rows: usize) -> bool {
        let longest = self.columns.iter().map(|cell| cell.split_whitespace().count()).max();
        let is_terse = longest <= Some(if self.columns.len() > 2 { 3 } else { 1 });
        let is_data =
            !self.is_names() && (self.columns.len() > 2 || self.has(&["user", "assistant"]));
        is_data || (is_terse && (self.columns.len() > 2 || rows > 2))
    }

    fn is_names(&self) -> bool {
        let is_year = |cell: &str| cell.parse().is_ok_and(|year: u16| (1900..2200).contains(&year));
        let is_name = |cell: &String| {
            let is_short = cell.len() <= 80 && cell.split_whitespace().count() <= 5;
            let is_sentence = cell.contains(' ') && cell.ends_with(['.', '!']);
            let is_number = cell.starts_with(|c: char| c.is_ascii_digit())
                && cell.chars().filter(|c| c.is_alphabetic()).count() <= 2;
            is_short && !is_sentence && (!is_number || is_year(cell))
        };
        // A first row that holds a role is a message.
        let has_role = self.has(&["user", "assistant"])
            && !self.has_text()
            && self.columns.iter().any(|it| it.contains(' '));
        self.columns.iter().all(is_name) && !has_role
    }

    fn has(&self, names: &[&str]) -> bool {
        self.columns.iter().any(|column| names.iter().any(|name| is_named(column, name)))
    }

    fn has_text(&self) -> bool {
        self.has(&FACT) || self.has(&["message", "body", "msg"])
    }

    fn rows(&self) -> Rows {
        let is_spoken = self.has(&messages::WHO)
            || self.has(&["speaker", "message"])
            || (self.has(&["name"]) && self.has(&messages::TIME));
        let has_words = self.has(&["content", "text", "message", "body", "msg"]);
        let describes = |column: &&String| {
            let mut names = ABOUT_A_FACT.iter().chain(&mem0::TIME);
            column.is_empty() || names.any(|name| is_named(column, name))
        };
        let said = self.columns.iter().filter(|column| !describes(column)).count();
        if is_spoken && has_words {
            Rows::Messages
        } else if self.has(&["memory"]) && self.has(&["user_id"]) || (self.has(&FACT) && said == 1)
        {
            Rows::Facts
        } else {
            Rows::Labelled
        }
    }
}

/// Cuts the start of a file at one delimiter. Returns the first line that is as full as the rows
/// below it, how many rows there are, and how many of them are as wide.
fn shape(head: &str, delimiter: u8) -> Option<(Header, usize, usize)> {
    let filled = |cells: &[String]| cells.iter().filter(|cell| !cell.is_empty()).count();
    let lines = head.lines().enumerate().take(LINES_ABOVE + 1);
    let candidates = lines.filter(|(_, line)| !is_remark(line)).filter_map(|(index, line)| {
        let columns = cells(line, delimiter);
        let below = head.splitn(index + 2, '\n').nth(index + 1).unwrap_or_default();
        let rows: Vec<_> =
            reader(below.as_bytes(), delimiter).into_byte_records().flatten().collect();
        let width = |row: &&ByteRecord| row.len() == columns.len();
        let fitting = rows.iter().filter(width).count();
        let header = Header { delimiter, line: index + 1, columns };
        (filled(&header.columns) >= 2).then_some((header, rows.len(), fitting))
    });
    let candidates: Vec<_> = candidates.collect();
    // A title is narrower than the rows below it, or has empty cells, as one over groups of columns does.
    let is_title = |(header, rows, fitting): &&(Header, usize, usize)| {
        let fuller =
            |other: &Header| other.is_names() && filled(&other.columns) > filled(&header.columns);
        let is_padded = header.columns[1..].iter().any(String::is_empty);
        let is_outdone =
            candidates.iter().any(|(other, ..)| other.line > header.line && fuller(other));
        is_outdone
            && ((is_padded && !header.is_familiar()) || (2 * fitting < *rows && !header.has_text()))
    };
    candidates.iter().find(|candidate| !is_title(candidate)).cloned()
}

fn is_remark(line: &str) -> bool {
    line.trim().is_empty()
        || ["# ", "//", "sep=", "```"].iter().any(|start| line.starts_with(start))
}

fn reader<R: Read>(input: R, delimiter: u8) -> csv::Reader<R> {
    ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(input)
}

fn cells(line: &str, delimiter: u8) -> Vec<String> {
    let row = reader(line.as_bytes(), delimiter).into_byte_records().flatten().next();
    row.as_ref().map(texts).unwrap_or_default()
}

fn texts(row: &ByteRecord) -> Vec<String> {
    row.iter().map(|cell| String::from_utf8_lossy(cell).trim().to_owned()).collect()
}

pub(in crate::transfer) fn read(
    mut source: Source<'_>,
    header: &Header,
    out: &mut Outlet<'_>,
) -> Result<()> {
    while source.number <= header.line
        && let Some((number, line)) = source.line()?
    {
        if number < header.line && !line.trim().is_empty() {
            out.put(&format!("line {number}"), Ok(ParsedRecord::LeftOut(NO_ROW)))?;
        }
    }
    let (table, mut number) = (Table::new(header), header.line + 1);
    let mut rows = reader(Taped { source, tape: Vec::new() }, header.delimiter);
    let (mut row, mut taken) = (ByteRecord::new(), 0);
    while rows.read_byte_record(&mut row).map_err(|error| match error.into_kind() {
        csv::ErrorKind::Io(error) => unread(error),
        _ => Error::invalid(format!("line {number} is not CSV")),
    })? {
        let end = rows.position().byte();
        let written: Vec<u8> = rows.get_mut().tape.drain(..(end - taken) as usize).collect();
        taken = end;
        let written = String::from_utf8_lossy(&written);
        if table.quoting.is_match(written.trim_matches('\n')) {
            let blank = written.len() - written.trim_start_matches('\n').len();
            table.put(&texts(&row), number + blank, out)?;
        } else {
            // The parser takes a stray quote to open a cell, which swallows the rows after it.
            for (index, line) in written.lines().enumerate() {
                table.put_line(line, number + index, out)?;
            }
        }
        number += written.matches('\n').count();
    }
    Ok(())
}

/// Keeps what the parser has read, so that each row can be seen as it was written.
struct Taped<'r> {
    source: Source<'r>,
    tape: Vec<u8>,
}

impl Read for Taped<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.tape.len() > limits::REQUEST_BYTES {
            let line = self.source.number - self.tape.iter().filter(|&&byte| byte == b'\n').count();
            let cause =
                format!("line {line}: the row is over 8 MiB, or a quote in it is not closed");
            return Err(io::Error::other(Error::invalid(cause)));
        }
        let count = self.source.read(buffer)?;
        self.tape.extend(&buffer[..count]);
        Ok(count)
    }
}

struct Table<'h> {
    header: &'h Header,
    /// The names of the columns, none of them empty or repeated.
    names: Vec<String>,
    rows: Rows,
    /// Matches a row whose quotes are all in place.
    quoting: Regex,
}

impl<'h> Table<'h> {
    fn new(header: &'h Header) -> Self {
        let mut names: Vec<String> = Vec::new();
        for (index, column) in header.columns.iter().enumerate() {
            let is_taken = names.iter().any(|name| is_named(name, column));
            names.push(match column.as_str() {
                "" => format!("column {}", index + 1),
                column if is_taken => format!("{column} {}", index + 1),
                column => column.into(),
            });
        }
        let delimiter = format!(r"\x{:02x}", header.delimiter);
        let cell = format!(r#"(?:"(?:[^"]|"")*" *|[^"\n{delimiter}][^\n{delimiter}]*)?"#);
        let quoting = pattern(&format!("^{cell}(?:{delimiter}{cell})*$"));
        Self { header, names, rows: header.rows(), quoting }
    }

    /// Reads a line on its own. Quotes that enclose no whole cell are part of its text.
    fn put_line(&self, line: &str, number: usize, out: &mut Outlet<'_>) -> Result<()> {
        if self.quoting.is_match(line) {
            return self.put(&cells(line, self.header.delimiter), number, out);
        }
        let cells: Vec<_> = line.split(self.header.delimiter as char).map(str::trim).collect();
        let is_text = |cell: &&str| cell.matches('"').count().is_multiple_of(2);
        if cells.len() == self.names.len() && cells.iter().all(is_text) {
            let unquoted = |cell: &str| {
                let inner = cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"'));
                inner.filter(|inner| !inner.contains('"')).unwrap_or(cell).to_owned()
            };
            return self.put(&cells.into_iter().map(unquoted).collect::<Vec<_>>(), number, out);
        }
        let cause = "a quote is stray or not closed; inside a quoted cell, write it twice";
        out.put(&format!("line {number}"), Err(cause.into()))
    }

    fn put(&self, cells: &[String], number: usize, out: &mut Outlet<'_>) -> Result<()> {
        if !cells.iter().any(|cell| cell.contains(|c: char| !c.is_ascii_punctuation())) {
            return Ok(());
        }
        let needed = self.header.columns.iter().rposition(|name| !name.is_empty()).unwrap_or(0) + 1;
        let has_surplus = cells.iter().skip(self.names.len()).any(|cell| !cell.is_empty());
        let is_total =
            is_named(&cells[0], "total") && !cells[1..].concat().contains(char::is_alphabetic);
        let is_aside = cells.len() < needed && is_remark(&cells[0]);
        let reading = if cells == self.header.columns || is_total || is_aside {
            Ok(ParsedRecord::LeftOut(NO_ROW))
        } else if has_surplus || cells.len() < needed {
            Err(format!(
                "the row has {} cells, but the header has {}; quote a cell that holds a separator",
                cells.len(),
                self.names.len()
            ))
        } else {
            self.row(cells)
        };
        out.put(&format!("line {number}"), reading)
    }

    fn row(&self, cells: &[String]) -> Result<ParsedRecord, Cause> {
        let filled = self.names.iter().zip(cells).filter(|(_, cell)| !cell.is_empty());
        if let Rows::Labelled = self.rows {
            let labelled: Vec<_> = filled.map(|(name, cell)| format!("{name}: {cell}")).collect();
            return Ok(ParsedRecord::Fact(
                ImportFormat::Csv,
                FileFact::new(labelled.join("; ")).into(),
            ));
        }
        let field = |(name, cell): (&String, &String)| match serde_json::from_str(cell) {
            Ok(object @ Value::Object(_)) if is_named(name, "metadata") => (name.clone(), object),
            _ if is_named(name, "metadata") => (format!("{name} text"), cell.as_str().into()),
            _ => (name.clone(), cell.as_str().into()),
        };
        let json = Value::Object(filled.map(field).collect()).to_string();
        let fields = Fields::parse(&json)?;
        // No column is dropped: what the reader has no use for becomes metadata.
        let keep_the_rest = |metadata: &mut Metadata| {
            metadata.extend(fields.unread().map(|(name, cell)| (name.to_owned(), cell.into())));
        };
        if let Rows::Facts = self.rows {
            let mut claim = mem0::read(&fields, &FACT)?;
            keep_the_rest(&mut claim.fact.metadata);
            return Ok(ParsedRecord::Fact(ImportFormat::Csv, claim.into()));
        }
        if !messages::CONTENT.iter().any(|name| fields.has(name)) {
            return Ok(ParsedRecord::LeftOut(super::NO_WORDS));
        }
        Ok(match messages::read(&fields)? {
            ParsedRecord::Said(_, mut said) => {
                keep_the_rest(&mut said.metadata);
                ParsedRecord::Said(ImportFormat::Csv, said)
            }
            other => other,
        })
    }
}
