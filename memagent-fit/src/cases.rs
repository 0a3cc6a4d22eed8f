//! Reading the files under `cases/`, whose README gives their formats.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};

/// What one person wrote over some weeks, or one agent's notebook, where each note is a line.
#[derive(Debug, Default)]
pub struct Life {
    /// The messages in order.
    pub lines: Vec<Line>,
    /// What is asked afterwards.
    pub asks: Vec<Ask>,
}

/// One message, without its marks.
#[derive(Debug, Default)]
pub struct Line {
    /// What was written.
    pub text: String,
    /// Whether the other side wrote it.
    pub is_reply: bool,
    /// The facts in it.
    pub marks: Vec<Mark>,
    /// The phrases in it that only name something of the writer's.
    pub belongings: Vec<Range<usize>>,
}

/// One marked fact.
#[derive(Debug, Clone)]
pub struct Mark {
    /// Its bytes in the message.
    pub span: Range<usize>,
    /// The letter of its section, or `None` if it only matters for about a week.
    pub section: Option<char>,
    /// What it is about, if a later fact may replace it.
    pub key: Option<String>,
    /// Whether it only says the last fact with its key again.
    pub repeats: bool,
}

/// A query, and a piece of each fact that bears on it.
#[derive(Debug)]
pub struct Ask {
    /// The query.
    pub query: String,
    /// The pieces.
    pub pieces: Vec<String>,
}

/// What a newer statement does to an older one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    /// Both stay.
    New,
    /// It adds nothing.
    Duplicate,
    /// It replaces the older.
    Update,
}

/// Two statements and how they relate.
#[derive(Debug, Clone)]
pub struct Labelled {
    /// What the newer does.
    pub relation: Relation,
    /// The older.
    pub old: String,
    /// The newer.
    pub new: String,
}

impl Life {
    /// Returns each marked fact with its words, in order.
    pub fn facts(&self) -> impl Iterator<Item = (&Mark, &str)> {
        self.marks().map(|(mark, line)| (mark, &line.text[mark.span.clone()]))
    }

    /// Returns each marked fact with its message, in order.
    pub fn marks(&self) -> impl Iterator<Item = (&Mark, &Line)> {
        let lines = self.lines.iter().filter(|line| !line.is_reply);
        lines.flat_map(|line| line.marks.iter().map(move |mark| (mark, line)))
    }
}

/// Reads the people of a file or folder under `cases/`, such as `lives` or `unseen/lives.txt`.
pub fn lives(name: &str) -> Result<Vec<Life>> {
    paragraphs(name, message)
}

/// Reads the notebooks of a file or folder under `cases/`.
pub fn notebooks(name: &str) -> Result<Vec<Life>> {
    paragraphs(name, |line| Ok(note(line)))
}

/// Reads the pairs of a file or folder under `cases/`.
pub fn pairs(name: &str) -> Result<Vec<Labelled>> {
    let mut pairs = Vec::new();
    each_line(name, |line| {
        let (relation, old, new) = match line.splitn(3, " | ").collect::<Vec<_>>()[..] {
            ["new", old, new] => (Relation::New, old, new),
            ["duplicate", old, new] => (Relation::Duplicate, old, new),
            ["update", old, new] => (Relation::Update, old, new),
            _ if line.starts_with('#') => return Ok(()),
            _ => bail!("this is not a verdict and two statements"),
        };
        pairs.push(Labelled { relation, old: old.into(), new: new.into() });
        Ok(())
    })?;
    Ok(pairs)
}

fn paragraphs(name: &str, read: fn(&str) -> Result<Line>) -> Result<Vec<Life>> {
    let mut lives: Vec<Life> = Vec::new();
    each_line(name, |line| {
        if line.starts_with("# ") {
            lives.push(Life::default());
            return Ok(());
        }
        let life = lives.last_mut().context("no `# ` line comes before this")?;
        match line.strip_prefix("? ").and_then(|ask| ask.rsplit_once("=>")) {
            Some((query, pieces)) => {
                let pieces = pieces.split(';').map(str::trim).filter(|piece| !piece.is_empty());
                let pieces = pieces.map(String::from).collect();
                life.asks.push(Ask { query: query.trim().into(), pieces });
            }
            None => life.lines.push(read(&line.replace('⏎', "\n"))?),
        }
        Ok(())
    })?;
    Ok(lives)
}

fn each_line(name: &str, mut visit: impl FnMut(&str) -> Result<()>) -> Result<()> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("cases").join(name);
    let mut files: Vec<PathBuf> = match path.read_dir() {
        Ok(folder) => folder.map(|file| Ok(file?.path())).collect::<Result<_>>()?,
        Err(_) => vec![path],
    };
    files.sort();
    for file in files {
        let text = std::fs::read_to_string(&file).with_context(|| file.display().to_string())?;
        for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
            visit(line.trim_end()).with_context(|| format!("{}:{number}", file.display()))?;
        }
    }
    Ok(())
}

fn message(written: &str) -> Result<Line> {
    let reply = written.strip_prefix("> ");
    let mut line = Line { is_reply: reply.is_some(), ..Line::default() };
    let mut rest = reply.unwrap_or(written);
    while let Some(at) = rest.find(['⟦', '⟨']) {
        let (inside, after) = rest[at..].split_once(['⟧', '⟩']).context("a mark is not closed")?;
        let (label, words) = match inside.strip_prefix('⟦') {
            Some(lasting) => lasting.split_once('|').context("a mark has no section")?,
            None => ("", inside.trim_start_matches('⟨')),
        };
        line.text.push_str(&rest[..at]);
        let span = line.text.len()..line.text.len() + words.len();
        match (label.chars().next(), label.split_once(':').map(|it| it.1)) {
            (Some('m'), _) => line.belongings.push(span),
            (section, key) => line.marks.push(mark(span, section, key)),
        }
        line.text.push_str(words);
        rest = after;
    }
    line.text.push_str(rest);
    Ok(line)
}

fn note(written: &str) -> Line {
    let keyed = written.split_once("| ").filter(|(key, _)| !key.contains([' ', '`']));
    let (key, text) = keyed.map_or((None, written), |(key, text)| (Some(key), text));
    let marks = vec![mark(0..text.len(), Some('w'), key)];
    Line { text: text.into(), marks, ..Line::default() }
}

fn mark(span: Range<usize>, section: Option<char>, key: Option<&str>) -> Mark {
    let repeats = key.is_some_and(|key| key.starts_with('='));
    Mark { span, section, key: key.map(|key| key.trim_start_matches('=').into()), repeats }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_are_taken_out_of_their_message() {
        let life = Life {
            lines: vec![message("so ⟦i:=home|in hull⟧ ⟨ill⟩!").unwrap()],
            asks: vec![],
        };
        let facts: Vec<_> =
            life.facts().map(|(it, words)| (it.section, it.repeats, words)).collect();
        assert_eq!(facts, [(Some('i'), true, "in hull"), (None, false, "ill")]);
        assert_eq!(life.lines[0].text, "so in hull ill!");
    }

    #[test]
    fn every_file_can_be_read() {
        assert!(lives("lives").unwrap().len() > 200 && notebooks("notes").unwrap().len() > 40);
        assert!(pairs("pairs").unwrap().len() > 3_000);
    }
}
