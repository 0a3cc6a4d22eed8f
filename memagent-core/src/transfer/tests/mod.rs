mod chats;
mod files;
mod json;
mod notes;
mod tables;

use super::files::{Files, Label, Meter};
use super::*;

fn steps_of(
    purpose: ReadOptions,
    read: impl FnOnce(&mut Files<'_, '_>) -> Result<()>,
) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    let mut sink = |step| {
        steps.push(step);
        Ok(())
    };
    read(&mut Files { purpose, meter: &Meter::default(), sink: &mut sink })?;
    Ok(steps)
}

fn findings_of(steps: Vec<Step>) -> Vec<(String, Finding)> {
    let found = |step| match step {
        Step::Found { place, finding } => Some((place, finding)),
        Step::Open { .. } | Step::Close => None,
    };
    steps.into_iter().filter_map(found).collect()
}

fn findings_for(purpose: ReadOptions, name: &str, file: &[u8]) -> Result<Vec<(String, Finding)>> {
    let label = Label { name: name.into(), ..Label::default() };
    steps_of(purpose, |files| files.stream(file, &label)).map(findings_of)
}

fn findings(file: impl AsRef<[u8]>) -> Result<Vec<(String, Finding)>> {
    findings_for(ReadOptions::default(), "", file.as_ref())
}

/// Returns the items of a file that has no faults.
fn items(file: impl AsRef<[u8]>) -> Vec<(ImportFormat, Item)> {
    let item = |(place, finding)| match finding {
        Finding::Item(format, _, item) => Some((format, item)),
        Finding::Unreadable(cause) => panic!("{place}: {cause}"),
        Finding::LeftOut(_) | Finding::Warning(_) => None,
    };
    findings(file).unwrap().into_iter().filter_map(item).collect()
}

/// Returns each item's text, and `place: cause` for each fault or warning.
fn described(findings: Vec<(String, Finding)>) -> Vec<String> {
    let describe = |(place, finding)| match finding {
        Finding::Item(.., Item::Message { message, .. }) => Some(message.content),
        Finding::Item(.., Item::Fact { fact, .. }) => Some(fact.content),
        Finding::Item(.., Item::Entry(restored)) => Some(restored.entry.memory().content),
        Finding::Unreadable(cause) | Finding::Warning(cause) => Some(format!("{place}: {cause}")),
        Finding::LeftOut(_) => None,
    };
    findings.into_iter().filter_map(describe).collect()
}

fn outline(file: impl AsRef<[u8]>) -> Vec<String> {
    described(findings(file).unwrap())
}

fn refusal(file: impl AsRef<[u8]>) -> String {
    findings(file).unwrap_err().to_string()
}

fn messages(file: impl AsRef<[u8]>) -> Vec<(String, Message)> {
    let message = |(_, item)| match item {
        Item::Message { message, session_id, .. } => (session_id, message),
        other => panic!("not a message: {other:?}"),
    };
    items(file).into_iter().map(message).collect()
}

/// Returns each message as `time speaker: text`.
fn transcript(file: impl AsRef<[u8]>) -> Vec<String> {
    let line = |(_, message): (_, Message)| {
        let at = message.at.map(|at| at.format("%F %R ").to_string()).unwrap_or_default();
        let who = message.speaker.unwrap_or_else(|| message.role.to_string());
        format!("{at}{who}: {}", message.content)
    };
    messages(file).into_iter().map(line).collect()
}

#[track_caller]
fn assert_starts(read: &[String], starts: &[&str]) {
    assert_eq!(read.len(), starts.len(), "{read:#?}");
    assert!(read.iter().zip(starts).all(|(got, want)| got.starts_with(want)), "{read:#?}");
}
