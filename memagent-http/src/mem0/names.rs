//! How mem0's ids and ours stand for each other.

use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use memagent_core::{Error, Memory, MemoryId, Scope, UserId};
use serde_json::{Value, json};

use crate::error::{ApiError, ApiResult};

/// What marks the last part of a scope as an app.
const APP: &str = "app:";

/// Returns the scope of an agent and an app: `coach`, `app:shop` or `coach/app:shop`.
pub(super) fn scope_of(agent: Option<&str>, app: Option<&str>) -> ApiResult<Option<Scope>> {
    let parts: Vec<_> =
        agent.map(String::from).into_iter().chain(app.map(|id| [APP, id].concat())).collect();
    if parts.is_empty() {
        return Ok(None);
    }
    let unfit =
        |cause: &str| ApiError::invalid(format!("agent_id and app_id make a scope, and {cause}"));
    let scope: Scope = parts.join("/").parse().map_err(|error: Error| unfit(&error.to_string()))?;
    if scope.is_branch() || agent_and_app(Some(scope.path())) != (agent, app) {
        return Err(unfit("so neither may have `*`, app_id no `/`, and agent_id no `app:`"));
    }
    Ok(Some(scope))
}

/// Returns the agent and the app that a scope stands for.
pub(super) fn agent_and_app(scope: Option<&str>) -> (Option<&str>, Option<&str>) {
    let Some(scope) = scope else { return (None, None) };
    let (agent, last) = scope.rsplit_once('/').map_or((None, scope), |(up, last)| (Some(up), last));
    last.strip_prefix(APP).map_or((Some(scope), None), |app| (agent, Some(app)))
}

/// Returns mem0's `user_id` of a memory's owner.
pub(super) fn user_id(owner: &UserId) -> Option<&str> {
    owner.end_user().filter(|_| !owner.is_shared())
}

/// Adds the end user to an id, since mem0's calls by id name none. The credential still decides
/// whether that end user is within reach.
pub(super) fn with_owner(id: impl ToString, owner: &UserId) -> String {
    let owner = user_id(owner).map(|id| format!(".{}", BASE64_URL_SAFE_NO_PAD.encode(id)));
    id.to_string() + &owner.unwrap_or_default()
}

/// Undoes [`with_owner`].
pub(super) fn split_owner(text: &str) -> ApiResult<(&str, Option<String>)> {
    let Some((id, owner)) = text.split_once('.') else { return Ok((text, None)) };
    let owner = BASE64_URL_SAFE_NO_PAD.decode(owner).ok().and_then(|it| String::from_utf8(it).ok());
    Ok((id, Some(owner.ok_or_else(foreign_id)?)))
}

pub(super) fn read_id(text: &str) -> ApiResult<(MemoryId, Option<String>)> {
    let (id, owner) = split_owner(text)?;
    Ok((id.parse().map_err(|_| foreign_id())?, owner))
}

pub(super) fn foreign_id() -> ApiError {
    ApiError::invalid("the id is not one that these routes gave out")
}

/// Writes a fact as mem0 does.
pub(super) fn show(fact: &Memory, owner: &UserId) -> Value {
    let (agent_id, app_id) = agent_and_app(fact.scope.as_deref());
    json!({
        "id": with_owner(fact.id, owner),
        "memory": fact.content,
        "user_id": (!fact.shared).then(|| user_id(owner)),
        "agent_id": agent_id,
        "app_id": app_id,
        "run_id": fact.session_id,
        "metadata": fact.metadata,
        "categories": [],
        "created_at": fact.at,
        "updated_at": fact.updated_at,
        "expiration_date": fact.expires_at.map(|at| at.date_naive()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scope_leads_back_to_its_agent_and_app_or_is_refused() {
        for agent in [None, Some("coach"), Some("work/api")] {
            for app in [None, Some("shop"), Some("app:shop")] {
                let scope = scope_of(agent, app).unwrap();
                assert_eq!(agent_and_app(scope.as_ref().map(Scope::path)), (agent, app));
            }
        }
        for (agent, app) in [("app:shop", None), ("*", None), ("", None), ("coach", Some("a/b"))] {
            assert!(scope_of(Some(agent), app).is_err(), "{agent} {app:?}");
        }
    }
}
