//! The knowledge graph of the reference MCP memory server, its `memory.jsonl`.

use crate::Result;
use crate::transfer::ImportFormat;
use crate::transfer::fields::{Cause, Fields};
use crate::transfer::outlet::{FileFact, Outlet, ParsedRecord};

pub(super) fn claims(fields: &Fields<'_>) -> bool {
    fields.has("entityType") || fields.has("relationType") || is_whole_graph(fields)
}

/// The server's `read_graph` tool answers with everything in one object.
fn is_whole_graph(fields: &Fields<'_>) -> bool {
    fields.has("entities") && fields.has("relations") && !fields.has("memory")
}

pub(super) fn read(fields: &Fields<'_>, place: &str, out: &mut Outlet<'_>) -> Result<()> {
    if !is_whole_graph(fields) {
        return put(statements(fields), place, out);
    }
    for list in ["entities", "relations"] {
        let records = match fields.list(list) {
            Ok(records) => records,
            Err(cause) => return out.put(place, Err(cause)),
        };
        for (index, record) in records.into_iter().enumerate() {
            let statements = Fields::of(record).and_then(|record| statements(&record));
            put(statements, &format!("{place}, {list} {}", index + 1), out)?;
        }
    }
    Ok(())
}

fn put(statements: Result<Vec<String>, Cause>, place: &str, out: &mut Outlet<'_>) -> Result<()> {
    match statements {
        Ok(statements) => statements.into_iter().try_for_each(|text| {
            out.put(place, Ok(ParsedRecord::Fact(ImportFormat::Graph, FileFact::new(text).into())))
        }),
        Err(cause) => out.put(place, Err(cause)),
    }
}

/// Names the entity in each observation, which says nothing without it.
fn statements(fields: &Fields<'_>) -> Result<Vec<String>, Cause> {
    let needed = |name: &str| fields.text(&[name])?.ok_or(format!("{name} is missing"));
    if fields.has("relationType") {
        let relation = needed("relationType")?.replace('_', " ");
        return Ok(vec![format!("{} {relation} {}", needed("from")?, needed("to")?)]);
    }
    let kind = fields.text(&["entityType"])?.map(|kind| format!(" ({kind})"));
    let entity = needed("name")? + &kind.unwrap_or_default();
    crate::limits::check_name("name", &entity).map_err(|error| error.to_string())?;
    let mut observations = fields.parts(&["observations"])?;
    observations.retain(|text| !text.trim().is_empty());
    if observations.is_empty() {
        return Ok(vec![entity]);
    }
    Ok(observations.iter().map(|text| format!("{entity}: {}", text.trim())).collect())
}
