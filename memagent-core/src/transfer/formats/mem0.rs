//! Memories as mem0 lists them.

use crate::transfer::fields::{Cause, Fields};
use crate::transfer::outlet::FileFact;

/// When a memory was last said, and failing that when it was first.
pub(super) const TIME: [&str; 5] = ["updated_at", "created_at", "timestamp", "date", "at"];

/// Reads one memory, whose text has one of the names in `text`.
pub(super) fn read(fields: &Fields<'_>, text: &[&str]) -> Result<FileFact, Cause> {
    let mut claim = FileFact::new(fields.text(text)?.ok_or("the memory's text is empty")?);
    for name in TIME {
        if claim.when.is_none() {
            claim.when = fields.stamp(&[name])?;
        }
    }
    claim.until = fields.stamp(&["expiration_date", "expires_at"])?;
    claim.user = fields.text(&["user_id"])?;
    claim.agent = fields.text(&["agent_id"])?;
    claim.fact.session_id = fields.text(&["run_id", "session_id"])?;
    claim.fact.metadata = fields.metadata()?;
    let metadata = &mut claim.fact.metadata;
    for name in ["categories", "app_id", "actor_id"] {
        if let Ok(Some(value)) = fields.get::<serde_json::Value>(name, "JSON") {
            metadata.entry(name).or_insert(value);
        }
    }
    Ok(claim)
}

/// Returns a warning if the fields around a list say that it is only one page of more.
pub(super) fn partial_page(around: &Fields<'_>) -> Option<String> {
    let has_more = around.label(&["next", "previous"]).is_some() || around.is_set("has_more");
    has_more.then(|| "this is one page of a longer list; import the other pages too".into())
}
