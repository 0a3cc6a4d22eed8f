//! What recall keeps in the cache, and when that may be used. Any failure is a miss.

use std::fmt::Write;
use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Request;
use crate::recall::findings::{Handle, handle};
use crate::recall::plan::Plan;
use crate::recall::select::Place;
use crate::{Cache, Memory, RankingWeights, UserId};

const TTL: Duration = Duration::from_secs(60 * 60);

/// A ranking, without any text.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Answer {
    pub(super) places: Vec<Place<RankedVersion>>,
    /// The time at which expiry was judged, and the first at which that comes out differently.
    pub(super) live_at: DateTime<Utc>,
    pub(super) next_expiry: Option<DateTime<Utc>>,
}

/// Names a memory as it was when it was ranked.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct RankedVersion {
    pub(super) handle: Handle,
    version: u32,
    updated_at: DateTime<Utc>,
}

impl RankedVersion {
    pub(super) fn of(memory: &Memory) -> Self {
        Self { handle: handle(memory), version: memory.version, updated_at: memory.updated_at }
    }
}

pub(super) struct RecallCache {
    cache: Arc<dyn Cache>,
    /// Has read the model and the ranking, so processes that differ in either share nothing.
    seed: Sha256,
}

impl RecallCache {
    pub(super) fn new(cache: Arc<dyn Cache>, model: &str, weights: &RankingWeights) -> Self {
        let prefix = format!("{}\0{model}\0{weights}\0", env!("CARGO_PKG_VERSION"));
        Self { cache, seed: Sha256::new_with_prefix(prefix) }
    }

    /// The clock reaches ranking only through the plan's dates and through expiry, so the key has
    /// the former and [`answer`](Self::answer) checks the latter.
    pub(super) fn answer_key(&self, request: Request<'_>, plan: &Plan) -> String {
        let Request { reader, revisions, query, .. } = request;
        let mut asked = serde_json::to_string(query).unwrap_or_else(|_| format!("{query:?}"));
        let view = (&query.filter.scopes, reader.zone, revisions.shared);
        let _ = write!(asked, "{view:?}{:?}{:?}", plan.periods, plan.said_in);
        self.key(&format!("answer:{}", revisions.own), &asked)
    }

    pub(super) async fn answer(
        &self,
        user: &UserId,
        key: &str,
        live_at: DateTime<Utc>,
    ) -> Option<Answer> {
        let holds = |answer: &Answer| {
            answer.live_at <= live_at && answer.next_expiry.is_none_or(|expiry| live_at < expiry)
        };
        self.get(user, key, "answer", |bytes| serde_json::from_slice(bytes).ok().filter(holds))
            .await
    }

    pub(super) async fn put_answer(&self, user: &UserId, key: &str, answer: &Answer) {
        if let Ok(bytes) = serde_json::to_vec(answer) {
            self.put(user, key, bytes).await;
        }
    }

    pub(super) async fn vector(
        &self,
        user: &UserId,
        text: &str,
        dimensions: Option<usize>,
    ) -> Option<Vec<f32>> {
        let read = |bytes: &[u8]| {
            let (numbers, rest) = bytes.as_chunks();
            let vector: Vec<_> = numbers.iter().copied().map(f32::from_le_bytes).collect();
            let is_unit = (crate::vector::dot(&vector, &vector) - 1.0).abs() < 0.01;
            let fits = rest.is_empty() && dimensions.is_none_or(|width| width == vector.len());
            (is_unit && fits).then_some(vector)
        };
        self.get(user, &self.key("vector", text), "vector", read).await
    }

    pub(super) async fn put_vector(&self, user: &UserId, text: &str, vector: &[f32]) {
        let bytes = vector.iter().flat_map(|number| number.to_le_bytes()).collect();
        self.put(user, &self.key("vector", text), bytes).await;
    }

    fn key(&self, prefix: &str, text: &str) -> String {
        let digest = self.seed.clone().chain_update(text).finalize();
        digest[..16].iter().fold(format!("{prefix}:"), |mut key, byte| {
            let _ = write!(key, "{byte:02x}");
            key
        })
    }

    async fn get<T>(
        &self,
        user: &UserId,
        key: &str,
        kind: &'static str,
        read: impl FnOnce(&[u8]) -> Option<T>,
    ) -> Option<T> {
        let (value, result) = match self.cache.get(user, key).await {
            Ok(bytes) => match bytes.as_deref().and_then(read) {
                Some(value) => (Some(value), "hit"),
                None => (None, "miss"),
            },
            Err(_) => (None, "error"),
        };
        metrics::counter!("memagent_cache_requests_total", "kind" => kind, "result" => result)
            .increment(1);
        value
    }

    async fn put(&self, user: &UserId, key: &str, value: Vec<u8>) {
        if let Err(error) = self.cache.put(user, key, value, TTL).await {
            tracing::debug!(%error, "could not write to the cache");
        }
    }
}
