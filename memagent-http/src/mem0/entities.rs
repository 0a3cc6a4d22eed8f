//! Users, agents, apps and runs: listing them, and deleting what they hold.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::rejection::PathRejection;
use axum::extract::{OriginalUri, Path};
use chrono::{DateTime, Utc};
use memagent_core::{Clear, Memory, Metadata};
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::filters::{self, Alternative, WantedId};
use super::find::Paging;
use super::names::{agent_and_app, user_id};
use super::selection::each_fact;
use super::{Mem0Reader, Mem0Writer, NoOptions, message, refuse};
use crate::error::{ApiError, ApiResult};
use crate::extract::{Params, Payload};
use crate::wire::parse_metadata;

/// In the order that they are listed. A client's `reset` deletes each in turn, and once the users
/// are gone the rest cost little.
const KINDS: [&str; 4] = ["user", "agent", "app", "run"];

struct EntityTotals {
    facts: usize,
    first: DateTime<Utc>,
    last: DateTime<Utc>,
}

pub(super) async fn list(
    caller: Mem0Reader,
    OriginalUri(uri): OriginalUri,
    Params(paging): Params<Paging>,
) -> ApiResult<Json<Value>> {
    // `reset` reads only the first page.
    let mut page = paging.start(usize::MAX)?;
    let _ticket = caller.app.load.bulk.enter(&caller.identity.user).await?;
    let (everything, mut entities) = (Alternative::default(), BTreeMap::new());
    for user in caller.everybody().await? {
        for (memory, _) in caller.scopes(user.as_deref(), &everything).await? {
            let count = |fact: Memory| {
                let (agent, app) = agent_and_app(fact.scope.as_deref());
                let names = [user_id(memory.id()), agent, app, fact.session_id.as_deref()];
                for key in names
                    .iter()
                    .enumerate()
                    .filter_map(|(kind, name)| Some((kind, (*name)?.to_owned())))
                {
                    let (first, last) = (fact.created_at, fact.updated_at);
                    let totals =
                        entities.entry(key).or_insert(EntityTotals { facts: 0, first, last });
                    totals.facts += 1;
                    (totals.first, totals.last) = (totals.first.min(first), totals.last.max(last));
                }
            };
            each_fact(&memory, &everything, count).await?;
        }
    }
    for ((kind, name), totals) in entities {
        page.count(|| {
            json!({
                "id": name,
                "name": name,
                "type": KINDS[kind],
                "owner": caller.identity.user.account(),
                "total_memories": totals.facts,
                "created_at": totals.first,
                "updated_at": totals.last,
            })
        });
    }
    Ok(page.finish(&uri))
}

pub(super) async fn delete(
    caller: Mem0Writer,
    path: Result<Path<(String, String)>, PathRejection>,
    _: Params<NoOptions>,
) -> ApiResult<Json<Value>> {
    let named = path.ok().filter(|Path((kind, name))| KINDS.contains(&&**kind) && name != "*");
    let unknown = || ApiError::invalid("an entity is a user, agent, app or run, with one name");
    let Path((kind, name)) = named.ok_or_else(unknown)?;
    caller.clear(&[Metadata::from_iter([(format!("{kind}_id"), name.into())])]).await?;
    Ok(message("Entity deleted successfully!"))
}

pub(super) async fn delete_all(
    caller: Mem0Writer,
    Params(pairs): Params<Vec<(String, String)>>,
    Payload(body, _share): Payload<Option<BTreeMap<String, IgnoredAny>>>,
) -> ApiResult<Json<Value>> {
    refuse("conditions in the body of a delete", body.is_some_and(|body| !body.is_empty()))?;
    let read = |(name, value): (String, String)| match name.as_str() {
        "filters" => object(&value),
        "metadata" => Ok(Metadata::from_iter([(name, object(&value)?.into())])),
        _ => Ok(Metadata::from_iter([(name, value.into())])),
    };
    caller.clear(&pairs.into_iter().map(read).collect::<ApiResult<Vec<_>>>()?).await?;
    Ok(message("Memories deleted successfully!"))
}

/// Reads JSON, or a Python dictionary as it prints, which is how its client writes one here.
fn object(text: &str) -> ApiResult<Metadata> {
    let read = parse_metadata(text).or_else(|_| parse_metadata(&python_as_json(text)));
    read.map_err(|_| ApiError::invalid("filters and metadata must be JSON objects"))
}

fn python_as_json(text: &str) -> String {
    let (mut json, mut rest) = (String::new(), text);
    loop {
        let (bare, quoted) = rest.split_at(rest.find(['\'', '"']).unwrap_or(rest.len()));
        json += &bare.replace("True", "true").replace("False", "false").replace("None", "null");
        let mut chars = quoted.chars();
        let Some(quote) = chars.next() else { return json };
        json.push('"');
        while let Some(next) = chars.next().filter(|&next| next != quote) {
            match (next, (next == '\\').then(|| chars.next()).flatten()) {
                (_, Some('\'')) => json.push('\''),
                ('"', _) => json.push_str("\\\""),
                (next, escaped) => json.extend([next].into_iter().chain(escaped)),
            }
        }
        json.push('"');
        rest = chars.as_str();
    }
}

impl Mem0Writer {
    /// Erases what the filters match. An agent, app or run without a user goes from every user.
    async fn clear(&self, filters: &[Metadata]) -> ApiResult<()> {
        let alternatives = filters::read(filters, self.place.timezone.unwrap_or_default())?;
        let (load, caller) = (&self.app.load, &self.identity.user);
        let is_narrow = alternatives.iter().all(|wanted| wanted.user.exact().is_some());
        let _ticket = if is_narrow { &load.writes } else { &load.bulk }.enter(caller).await?;
        // All are opened first, so that a refusal erases nothing.
        let mut doomed = Vec::new();
        for mut wanted in alternatives {
            self.check_named(wanted.ids() != [&WantedId::Unsaid; 4])?;
            // mem0's way of saying everything.
            if wanted.ids() == [&WantedId::Any; 4] {
                [wanted.user, wanted.agent, wanted.app, wanted.run] = Default::default();
            }
            refuse("delete by time", wanted.since.or(wanted.until).is_some())?;
            refuse("delete by run_id `*`", wanted.run == WantedId::Any)?;
            if caller.end_user().zip(wanted.user.exact()).is_some_and(|(own, named)| own != named) {
                return Err(ApiError::forbidden("user_id names another user than X-End-User"));
            }
            let (filter, mut clear) = (wanted.filter()?, Clear::default());
            (clear.session_id, clear.condition) = (filter.session_id, filter.condition);
            let users = match &wanted.user {
                WantedId::Unsaid => self.everybody().await?,
                named => self.users(named).await?,
            };
            for user in users {
                let scopes = self.scopes(user.as_deref(), &wanted).await?;
                doomed.extend(scopes.into_iter().map(|(memory, _)| (memory, clear.clone())));
            }
        }
        for (memory, clear) in doomed {
            memory.clear(clear).await?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_printed_dictionary_reads_as_its_json_does() {
        let printed = r#"{'a': True, 'b': [None, "o'brien"], 'None': 'say "it\'s True"\n'}"#;
        let json = r#"{"a": true, "b": [null, "o'brien"], "None": "say \"it's True\"\n"}"#;
        assert_eq!(object(printed).ok(), Some(parse_metadata(json).unwrap()));
        assert!(object("{'a': 'open").is_err());
    }
}
