//! Markdown and plain text. Each item, paragraph, table row or code block is one note, word for
//! word, after the headings and parents that it stands under.

use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use regex::Regex;

use super::lines::{self, ends_a_sentence, introduces};
use crate::text::clip;
use crate::transfer::fields::pattern;
use crate::transfer::outlet::{FileFact, Outlet, ParsedRecord};
use crate::transfer::source::Source;
use crate::transfer::{ImportFormat, pieces};
use crate::{Error, Result, limits};

/// How much of a file is parsed at once.
const STRETCH_BYTES: usize = 256 * 1024;
const PARENT_BYTES: usize = 400;
const PARENTS_BYTES: usize = 1_024;
/// The level of a line in bold, which people write for a heading below all others.
const BOLD: usize = 7;

static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)<!--.*?(?:-->|$)"));
static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"</?[a-zA-Z][^<>]*>"));

static SUMMARY: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)<summary[^<>]*>(.*?)</summary>"));
static COLOUR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-9;]*m"));
static MARGIN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\s*(?:(?:#{1,6}|[-*+>]|[0-9]{1,9}[.)])\s+)?"));

/// Takes each note with its line, or why something on that line is none.
type Notes<'n> = dyn FnMut(usize, Result<String, &'static str>) -> Result<()> + 'n;

pub(in crate::transfer) fn read(
    mut source: Source<'_>,
    is_markdown: bool,
    out: &mut Outlet<'_>,
) -> Result<()> {
    let mut put = |line: usize, note: Result<String, &'static str>| {
        let fact = |note| ParsedRecord::Fact(ImportFormat::Text, FileFact::new(note).into());
        out.put(&format!("line {line}"), Ok(note.map_or_else(ParsedRecord::LeftOut, fact)))
    };
    let front_matter = front_matter_lines(source.head());
    if front_matter > 0 {
        put(1, Err("it is front matter"))?;
    }
    while source.number <= front_matter && source.line()?.is_some() {}

    let mut outline = Outline::new(is_markdown, &mut put);
    let (mut text, mut first_line, mut enough) = (String::new(), source.number, STRETCH_BYTES);
    while let Some((_, line)) = source.line()? {
        // Text that was copied from a terminal or a web page has these among its marks.
        let line = COLOUR.replace_all(&line, "");
        let (margin, words) = line.split_at(MARGIN.find(&line).map_or(0, |margin| margin.end()));
        text.extend([&margin.replace('\u{a0}', " "), words, "\n"]);
        if text.len() < enough {
            continue;
        }
        let settled: String = text.drain(..settled_bytes(&text)).collect();
        outline.read(&settled, first_line)?;
        first_line += settled.matches('\n').count();
        if text.len() > limits::REQUEST_BYTES {
            let cause = format!("line {first_line}: one table, item or code block is over 8 MiB");
            return Err(Error::TooLarge(cause));
        }
        enough = STRETCH_BYTES.max(2 * text.len());
    }
    match unfenced(&text).filter(|_| first_line == 1) {
        Some((lines_above, inner)) => outline.read(inner, 1 + lines_above)?,
        None => outline.read(&text, first_line)?,
    }
    outline.finish()
}

pub(super) fn parser(text: &str) -> Parser<'_> {
    Parser::new_ext(text, Options::ENABLE_TABLES)
}

fn front_matter_lines(head: &str) -> usize {
    let mut lines = head.lines().map(str::trim_end);
    let is_key = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_lowercase())
            && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
    };
    let opens = lines.next() == Some("---")
        && lines.next().and_then(|line| line.split_once(':')).is_some_and(|(key, _)| is_key(key));
    lines.position(|line| line == "---").filter(|_| opens).map_or(0, |last| last + 3)
}

/// Returns what is inside a fence around the whole text, as chat models answer, and the lines above.
fn unfenced(text: &str) -> Option<(usize, &str)> {
    let (fence, rest) = text.trim().split_once('\n')?;
    let kinds = ["", "md", "markdown", "text", "txt", "plaintext"];
    let inner = rest.strip_suffix("```").filter(|inner| !inner.contains("\n```"))?;
    let above = text[..text.len() - text.trim_start().len()].matches('\n').count() + 1;
    kinds.contains(&fence.strip_prefix("```")?.trim()).then_some((above, inner))
}

/// Returns how much of a text's start no later line can change the reading of.
fn settled_bytes(text: &str) -> usize {
    if text.trim_end().len() < text.len() / 2 {
        return text.len();
    }
    let (mut depth, mut last, mut is_first_paragraph) = (0, 0, false);
    for (event, range) in parser(text).into_offset_iter() {
        match event {
            Event::Start(tag) => {
                if depth == 0 || (depth == 1 && tag == Tag::Item) {
                    last = range.start;
                    is_first_paragraph = tag == Tag::Paragraph && !text[..last].contains('\n');
                }
                depth += 1;
            }
            Event::End(_) => depth -= 1,
            Event::Rule if depth == 0 => last = range.start,
            // A file with a fact on each line is one endless paragraph.
            Event::SoftBreak | Event::HardBreak if depth == 1 && is_first_paragraph => {
                last = range.end
            }
            _ => {}
        }
    }
    text[..last].rfind('\n').map_or(0, |end| end + 1)
}

/// A heading, an introduction or an item that later notes stand under.
struct Parent {
    text: String,
    line: usize,
    /// Whether a note has its words yet.
    is_stored: bool,
}

/// Where in a document the reading is.
pub(super) struct Outline<'n, 'o> {
    is_markdown: bool,
    notes: &'o mut Notes<'n>,
    headings: Vec<(usize, Parent)>,
    /// The paragraph that introduces the present block, or the next.
    intro: Option<Parent>,
    /// Whether `intro` has had its list, so that only more of that list stands under it.
    is_after_list: bool,
    /// A short line that introduces a list, a table or code if one follows.
    label: Option<Parent>,
    /// The open items, each with its own text once that has come.
    items: Vec<Option<Parent>>,
}

/// The text of the block that is being read.
#[derive(Default)]
struct BlockText {
    /// Where its inline content lies.
    span: Option<Range<usize>>,
    comments: Vec<Range<usize>>,
    /// The lines of a block of code or HTML.
    verbatim: Option<String>,
    language: Option<String>,
    columns: Vec<String>,
    cells: Vec<String>,
    /// Where the latest cell ends.
    cells_end: usize,
    has_rows: bool,
}

impl BlockText {
    /// Takes the inline content as it is written, without comments and the marks of quotation.
    fn take(&mut self, text: &str) -> Option<(usize, String)> {
        let span = self.span.take()?;
        let (mut written, mut from) = (String::new(), span.start);
        for comment in self.comments.drain(..) {
            written.push_str(text[from..comment.start].trim_end_matches(' '));
            from = comment.end;
        }
        written.push_str(&text[from..span.end]);
        let before = &text[text[..span.start].rfind('\n').map_or(0, |end| end + 1)..span.start];
        let is_quoted = before.trim_start().starts_with('>');
        let is_margin = |c: char| c.is_whitespace() || (is_quoted && c == '>');
        let lines = written.lines().map(|line| line.trim_start_matches(is_margin).trim_end());
        Some((span.start, lines.collect::<Vec<_>>().join("\n")))
    }
}

impl<'n, 'o> Outline<'n, 'o> {
    pub(super) fn new(is_markdown: bool, notes: &'o mut Notes<'n>) -> Self {
        let (headings, items) = (Vec::new(), Vec::new());
        Self { is_markdown, notes, headings, intro: None, is_after_list: false, label: None, items }
    }

    /// Reads the next stretch of the document.
    pub(super) fn read(&mut self, text: &str, first_line: usize) -> Result<()> {
        let ends: Vec<usize> = text.match_indices('\n').map(|(end, _)| end).collect();
        let line_of = |offset: usize| first_line + ends.partition_point(|&end| end < offset);
        let events = parser(text).into_offset_iter();
        let definitions = events.reference_definitions().iter().map(|(_, it)| it.span.clone());
        let mut definitions: Vec<_> = definitions.collect();
        definitions.sort_by_key(|span| std::cmp::Reverse(span.start));

        let mut block = BlockText::default();
        for (event, range) in events {
            if let (Event::Text(part) | Event::Html(part), Some(lines)) =
                (&event, &mut block.verbatim)
            {
                lines.push_str(part);
                continue;
            }
            if is_inline(&event) {
                if matches!(&event, Event::InlineHtml(html) if html.starts_with("<!--")) {
                    block.comments.push(range.clone());
                }
                let span = block.span.get_or_insert(range.clone());
                span.end = span.end.max(range.end);
                continue;
            }
            let line = line_of(range.start);
            let (start, inline) = block.take(text).unwrap_or_default();
            match event {
                Event::End(TagEnd::Heading(level)) => {
                    self.heading(level as usize, inline, line, text[range].trim_start())?;
                    continue;
                }
                Event::End(TagEnd::TableCell) => {
                    block.cells.push(inline.replace("\\|", "|"));
                    block.cells_end = block.cells_end.max(range.end);
                    continue;
                }
                _ => self.paragraph(&inline, line_of(start))?,
            }
            // The parser takes `[label]: target` out of the text, but it may be a note too.
            while let Some(span) = definitions.pop_if(|span| span.start < range.start) {
                self.note(&text[span.clone()], line_of(span.start))?;
            }
            self.block(event, &text[..range.end], line, &mut block)?;
        }
        definitions
            .into_iter()
            .rev()
            .try_for_each(|it| self.note(&text[it.clone()], line_of(it.start)))
    }

    pub(super) fn finish(mut self) -> Result<()> {
        self.close_headings(0)
    }

    /// Handles the start or end of a block. `text` runs to the end of that block.
    fn block(
        &mut self,
        event: Event<'_>,
        text: &str,
        line: usize,
        block: &mut BlockText,
    ) -> Result<()> {
        let is_top = self.items.is_empty();
        if let (Event::Start(tag), true) = (&event, is_top) {
            if matches!(tag, Tag::Paragraph | Tag::CodeBlock(_) | Tag::Table(_))
                && self.is_after_list
            {
                self.close_intro()?;
            }
            let label = self.label.take();
            if matches!(tag, Tag::List(_) | Tag::CodeBlock(_) | Tag::Table(_))
                && self.intro.is_none()
            {
                self.intro = label;
            }
        }
        match event {
            Event::Start(Tag::Item) => self.items.push(None),
            Event::End(TagEnd::Item) => {
                let item = self.items.pop().flatten();
                self.close(item)?;
            }
            Event::End(TagEnd::List(_)) if is_top => self.is_after_list = true,
            Event::Start(Tag::HtmlBlock) => block.verbatim = Some(String::new()),
            Event::Start(Tag::CodeBlock(kind)) => {
                block.verbatim = Some(String::new());
                block.language = match kind {
                    CodeBlockKind::Fenced(language) => Some(language.to_string()),
                    CodeBlockKind::Indented => self.is_markdown.then(String::new),
                };
            }
            Event::End(TagEnd::HtmlBlock) => {
                self.html(&block.verbatim.take().unwrap_or_default(), line)?
            }
            Event::End(TagEnd::CodeBlock) => {
                let code = block.verbatim.take().unwrap_or_default();
                match block.language.take().as_deref() {
                    // In plain text, indentation is only layout.
                    None => return self.paragraph(&code, line),
                    Some(_) if code.trim().is_empty() => {}
                    Some("text") => self.note(code.trim_end_matches('\n'), line)?,
                    Some(language) => self.note(&super::markdown::fenced(&code, language), line)?,
                }
                self.end_block()?;
            }
            Event::End(TagEnd::TableHead) => {
                (block.columns, block.has_rows) = (std::mem::take(&mut block.cells), false);
            }
            Event::End(TagEnd::TableRow) => {
                // The parser drops the cells that the header has no column for.
                let surplus = text.get(block.cells_end..).unwrap_or_default();
                let surplus = surplus.trim_matches(|c: char| c == '|' || c.is_whitespace());
                block.cells.push(surplus.into());
                block.has_rows = true;
                self.note(&row(&block.columns, block.cells.drain(..)), line)?;
            }
            Event::End(TagEnd::Table) => {
                if !block.has_rows {
                    (self.notes)(line, Err("it is the header of a table without rows"))?;
                }
                self.end_block()?;
            }
            Event::Rule if is_top => self.close_intro()?,
            _ => {}
        }
        Ok(())
    }

    /// Takes a block of HTML, in which the summary of a folded section is its heading.
    fn html(&mut self, html: &str, line: usize) -> Result<()> {
        let mut html = COMMENT.replace_all(html, "").into_owned();
        let is_top = self.items.is_empty();
        if let Some(summary) = SUMMARY.captures(&html).filter(|_| is_top) {
            let (title, span) =
                (TAG.replace_all(&summary[1], "").trim().to_owned(), summary.get_match().range());
            self.minor_heading(title, line)?;
            html.drain(span);
        }
        if !TAG.replace_all(&html, "").trim().is_empty() {
            self.note(html.trim(), line)?;
        }
        if is_top && html.trim_end().ends_with("</details>") {
            self.close_headings(BOLD)
        } else {
            Ok(())
        }
    }

    fn minor_heading(&mut self, text: String, line: usize) -> Result<()> {
        self.close_headings(BOLD)?;
        self.headings.push((BOLD, Parent { text, line, is_stored: false }));
        Ok(())
    }

    fn heading(&mut self, level: usize, text: String, line: usize, written: &str) -> Result<()> {
        // Dashes under a line make it a heading, but people also draw them between facts.
        let is_underlined = !written.starts_with('#');
        let is_prose = text.contains(['\n', ':']) || ends_a_sentence(&text);
        if !self.items.is_empty() || (is_underlined && is_prose) {
            return self.paragraph(&text, line);
        }
        self.close_headings(level)?;
        self.headings.push((level, Parent { text, line, is_stored: false }));
        Ok(())
    }

    fn paragraph(&mut self, text: &str, line: usize) -> Result<()> {
        let lines: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        if lines.is_empty() {
            return Ok(());
        }
        if !self.items.is_empty() {
            return lines::notes(&lines, true)
                .into_iter()
                .try_for_each(|(_, it)| self.item(it, line));
        }
        let bold = text.strip_prefix("**").and_then(|text| text.strip_suffix("**"));
        if let Some(title) =
            bold.filter(|title| !title.contains(['*', '\n']) && !ends_a_sentence(title))
        {
            return self.minor_heading(title.into(), line);
        }
        let mut ends_in_intro = false;
        for (index, note) in lines::notes(&lines, self.is_markdown) {
            ends_in_intro = introduces(&note);
            if ends_in_intro {
                // Of two introductions in a row, the first covers the second.
                let outer =
                    self.intro.take_if(|outer| !outer.is_stored && outer.text.len() < PARENT_BYTES);
                self.close_intro()?;
                let text = outer.map_or(note.clone(), |outer| format!("{} {note}", outer.text));
                self.intro = Some(self.parent(text, line + index, false)?);
            } else {
                self.note(&note, line + index)?;
            }
        }
        if !ends_in_intro {
            self.close_intro()?;
            let is_label = lines.len() == 1
                && text.len() <= 60
                && !text.contains(": ")
                && !ends_a_sentence(text);
            self.label = is_label.then(|| Parent { text: text.into(), line, is_stored: true });
        }
        Ok(())
    }

    /// Takes a paragraph of the innermost item. All else in the item stands under its first.
    fn item(&mut self, text: String, line: usize) -> Result<()> {
        if self.items.last().is_some_and(Option::is_some) {
            return self.note(&text, line);
        }
        let stands_alone = !introduces(&text);
        let parent = self.parent(text, line, stands_alone)?;
        self.items.pop();
        self.items.push(Some(parent));
        Ok(())
    }

    /// Makes a parent, and a note of it too if it stands alone or its children would only have part.
    fn parent(&mut self, text: String, line: usize, stands_alone: bool) -> Result<Parent> {
        let is_stored = stands_alone || text.len() > PARENT_BYTES;
        if is_stored {
            self.note(&text, line)?;
        }
        Ok(Parent { text, line, is_stored })
    }

    /// Stores a parent that nothing turned out to stand under.
    fn close(&mut self, parent: Option<Parent>) -> Result<()> {
        parent.filter(|it| !it.is_stored).map_or(Ok(()), |it| self.note(&it.text, it.line))
    }

    fn end_block(&mut self) -> Result<()> {
        if self.items.is_empty() { self.close_intro() } else { Ok(()) }
    }

    fn close_intro(&mut self) -> Result<()> {
        self.is_after_list = false;
        let intro = self.intro.take();
        self.close(intro)
    }

    /// Leaves the headings of this level and below.
    fn close_headings(&mut self, level: usize) -> Result<()> {
        self.close_intro()?;
        while let Some((own, heading)) = self.headings.pop_if(|(own, _)| *own >= level) {
            if own == BOLD {
                self.close(Some(heading))?;
            } else if !heading.is_stored {
                (self.notes)(heading.line, Err("it is a heading with nothing under it"))?;
            }
        }
        Ok(())
    }

    fn note(&mut self, text: &str, line: usize) -> Result<()> {
        if !text.contains(|c: char| !c.is_ascii_punctuation() && !c.is_whitespace()) {
            return Ok(());
        }
        let headings = self.headings.iter_mut().map(|(_, heading)| heading);
        let mut above = String::new();
        for parent in headings.chain(&mut self.intro).chain(self.items.iter_mut().flatten()) {
            parent.is_stored = true;
            if !parent.text.is_empty() {
                let colon = if introduces(&parent.text) { " " } else { ": " };
                above.extend([&*clip(&parent.text, PARENT_BYTES), colon]);
            }
        }
        if text.starts_with("```") && above.pop().is_some() {
            above.push('\n');
        }
        let above = clip(&above, PARENTS_BYTES);
        pieces::cut(text, limits::TEXT_BYTES - above.len())
            .try_for_each(|piece| (self.notes)(line, Ok(format!("{above}{piece}"))))
    }
}

fn is_inline(event: &Event<'_>) -> bool {
    let is_span =
        |end| matches!(end, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image);
    match event {
        Event::Start(tag) => is_span(tag.to_end()),
        Event::End(end) => is_span(*end),
        Event::Rule => false,
        _ => true,
    }
}

/// Names each cell of a row by its column.
fn row(columns: &[String], cells: impl Iterator<Item = String>) -> String {
    let filled = cells.enumerate().filter(|(_, cell)| !cell.is_empty());
    let named =
        filled.map(|(index, cell)| match columns.get(index).filter(|name| !name.is_empty()) {
            Some(name) => format!("{}: {cell}", clip(name, PARENT_BYTES)),
            None => cell,
        });
    named.collect::<Vec<_>>().join("; ")
}
