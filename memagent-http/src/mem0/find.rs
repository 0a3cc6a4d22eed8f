//! Searching and listing.

use std::collections::HashSet;

use axum::Json;
use axum::extract::OriginalUri;
use axum::http::Uri;
use chrono::Utc;
use memagent_core::limits::{PAGE, TOP_K};
use memagent_core::{Memory, Metadata, Query, Recalled, Scope, UserMemory};
use serde::Deserialize;
use serde_json::{Value, json};

use super::filters::{self, Alternative, WantedId};
use super::names::show;
use super::selection::each_fact;
use super::{Mem0Reader, NoOptions, check_format, refuse};
use crate::error::{ApiError, ApiResult};
use crate::extract::{Params, Payload};
use crate::load::Ticket;
use crate::wire::{RawMetadata, Time, metadata};

/// The most users and scopes that one search asks in turn.
const SEARCHED: usize = 100;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SearchOptions {
    query: String,
    filters: Option<RawMetadata>,
    metadata: Option<RawMetadata>,
    top_k: Option<usize>,
    threshold: Option<f32>,
    fields: Option<Vec<String>>,
    reference_date: Option<Time>,
    show_expired: Option<bool>,
    output_format: Option<String>,
    // Every search reranks, uses keywords and gives only the latest version of a fact.
    #[serde(rename = "rerank")]
    _rerank: Option<bool>,
    #[serde(rename = "keyword_search")]
    _keyword_search: Option<bool>,
    #[serde(rename = "latest_only")]
    _latest_only: Option<bool>,
    #[serde(rename = "source")]
    _source: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ListOptions {
    filters: Option<RawMetadata>,
    start_date: Option<String>,
    end_date: Option<String>,
    fields: Option<Vec<String>>,
    show_expired: Option<bool>,
    #[serde(rename = "latest_only")]
    _latest_only: Option<bool>,
    #[serde(rename = "source")]
    _source: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Paging {
    page: Option<usize>,
    page_size: Option<usize>,
}

/// One memory to read, and what is wanted of it.
struct SearchTarget {
    memory: UserMemory,
    scope: Option<Scope>,
    wanted: Alternative,
}

impl Mem0Reader {
    /// Waits for a turn, and opens each memory that the filters are about.
    async fn sources(&self, filters: &[Metadata]) -> ApiResult<(Ticket, Vec<SearchTarget>)> {
        let alternatives = filters::read(filters, self.place.timezone.unwrap_or_default())?;
        let (load, mut user) = (&self.app.load, self.identity.user.clone());
        if let Some(id) = alternatives.first().and_then(|first| first.user.exact()) {
            user = self.identity.clone().or_end_user(Some(id))?.user;
        }
        let is_wide = alternatives.iter().any(|wanted| wanted.user == WantedId::Any);
        let ticket = if is_wide { &load.bulk } else { &load.reads }.enter(&user).await?;
        let mut sources = Vec::new();
        for wanted in alternatives {
            self.check_named(wanted.ids() != [&WantedId::Unsaid; 4])?;
            for user in self.users(&wanted.user).await? {
                for (memory, scope) in self.scopes(user.as_deref(), &wanted).await? {
                    sources.push(SearchTarget { memory, scope, wanted: wanted.clone() });
                }
            }
        }
        Ok((ticket, sources))
    }
}

impl SearchTarget {
    async fn recall(&self, mut query: Query) -> ApiResult<Vec<Recalled>> {
        // As a branch, a scope is read without those above it.
        let memory = match &self.scope {
            Some(scope) => self.memory.in_scope(format!("{scope}/*").parse()?)?,
            None => self.memory.clone(),
        };
        query.filter = self.wanted.filter()?;
        let mut found = memory.recall(query.clone()).await?.memories;
        if !found.iter().all(|it| self.wanted.admits(&it.memory)) {
            found = memory.recall(query.top_k(TOP_K)).await?.memories;
            found.retain(|it| self.wanted.admits(&it.memory));
        }
        Ok(found)
    }
}

pub(super) async fn search(
    caller: Mem0Reader,
    _: Params<NoOptions>,
    Payload(options, _share): Payload<SearchOptions>,
) -> ApiResult<Json<Value>> {
    check_format(options.output_format.as_deref())?;
    refuse("show_expired in a search", options.show_expired.unwrap_or_default())?;
    let mut query = Query::new(options.query).top_k(options.top_k.unwrap_or(10));
    query.min_similarity = options.threshold.filter(|threshold| *threshold > 0.0);
    let zone = caller.place.timezone;
    query.as_of = options.reference_date.map(|day| day.read_until(zone)).transpose()?;
    let tagged = Some(metadata(options.metadata)?).filter(|fields| !fields.is_empty());
    let tagged = tagged.map(|fields| ("metadata".to_owned(), fields.into()));
    let filters = [metadata(options.filters)?, tagged.into_iter().collect()];
    let (_ticket, sources) = caller.sources(&filters).await?;
    if sources.len() > SEARCHED {
        let detail = format!("filters: a search may cover at most {SEARCHED} users and agents");
        return Err(ApiError::invalid(detail));
    }
    let mut results = Vec::new();
    for source in &sources {
        // mem0's callers expect a score from 0 to 1 that falls down the list. Ranking uses more
        // than the cosine, so each gets the best cosine at or below its place.
        let (start, mut score) = (results.len(), 0.0_f32);
        for found in source.recall(query.clone()).await?.into_iter().rev() {
            score = score.max(found.similarity).min(1.0);
            results.insert(start, (score, found.memory, source.memory.id()));
        }
    }
    results.sort_by(|(one, ..), (other, ..)| other.total_cmp(one));
    let mut seen = HashSet::new();
    let results = results.iter().filter(|(_, fact, _)| seen.insert(fact.id)).take(query.top_k);
    let results = results.map(|(score, fact, owner)| {
        let mut shown = show(fact, owner);
        shown["score"] = (*score).into();
        narrowed(shown, options.fields.as_deref())
    });
    Ok(Json(json!({ "results": results.collect::<Value>() })))
}

pub(super) async fn list(
    caller: Mem0Reader,
    OriginalUri(uri): OriginalUri,
    Params(paging): Params<Paging>,
    Payload(options, _share): Payload<ListOptions>,
) -> ApiResult<Json<Value>> {
    let mut page = paging.start(100)?;
    let mut filters = vec![metadata(options.filters)?];
    for (operator, day) in [("gte", options.start_date), ("lte", options.end_date)] {
        let bound = day.map(|day| ("created_at".to_owned(), json!({ operator: day })));
        filters.push(bound.into_iter().collect());
    }
    let (_ticket, sources) = caller.sources(&filters).await?;
    let (now, mut seen) = (Utc::now(), HashSet::new());
    for SearchTarget { memory, wanted, .. } in &sources {
        let count = |fact: Memory| {
            let is_shown = options.show_expired.unwrap_or_default() || !fact.is_expired(now);
            if is_shown && seen.insert((memory.id(), fact.id)) {
                page.count(|| narrowed(show(&fact, memory.id()), options.fields.as_deref()));
            }
        };
        each_fact(memory, wanted, count).await?;
    }
    Ok(page.finish(&uri))
}

/// Keeps only the fields that were asked for, if any were.
fn narrowed(mut shown: Value, fields: Option<&[String]>) -> Value {
    if let (Value::Object(all), Some(fields @ [_, ..])) = (&mut shown, fields) {
        all.retain(|name, _| fields.contains(name));
    }
    shown
}

/// A page by number, which counts everything and keeps its own part.
pub(super) struct NumberedPage {
    number: usize,
    size: usize,
    total: usize,
    results: Vec<Value>,
}

impl Paging {
    pub(super) fn start(self, default_size: usize) -> ApiResult<NumberedPage> {
        if self.page == Some(0) || self.page_size.is_some_and(|size| !(1..=PAGE).contains(&size)) {
            let detail = format!("page counts from 1, and page_size is from 1 to {PAGE}");
            return Err(ApiError::invalid(detail));
        }
        let (number, size) = (self.page.unwrap_or(1), self.page_size.unwrap_or(default_size));
        Ok(NumberedPage { number, size, total: 0, results: Vec::new() })
    }
}

impl NumberedPage {
    pub(super) fn count(&mut self, item: impl FnOnce() -> Value) {
        if self.total / self.size + 1 == self.number {
            self.results.push(item());
        }
        self.total += 1;
    }

    pub(super) fn finish(self, uri: &Uri) -> Json<Value> {
        let link = |number| format!("{}?page={number}&page_size={}", uri.path(), self.size);
        Json(json!({
            "count": self.total,
            "next": (self.number < self.total.div_ceil(self.size)).then(|| link(self.number + 1)),
            "previous": (self.number > 1).then(|| link(self.number - 1)),
            "results": self.results,
        }))
    }
}
