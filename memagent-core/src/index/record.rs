//! The part of a version that is read only for candidates and for rare filters.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use serde_json::Value;

use crate::store::Term;
use crate::store::packed::{Common, Said, write};
use crate::{Memory, MemoryId, Metadata};

/// One version. Its text and times stay packed, which takes a third of the room and one allocation.
pub(super) struct Record {
    pub(super) id: MemoryId,
    pub(super) position: Option<u32>,
    /// Which of its entry's versions this is, from 1.
    pub(super) number: u32,
    pub(super) terms: Arc<[Term]>,
    pub(super) metadata: Option<Arc<Metadata>>,
    valid_from: DateTime<Utc>,
    valid_to: Option<DateTime<Utc>>,
    packed: Box<[u8]>,
}

impl Record {
    pub(super) fn new(
        shared: &Common<'_>,
        said: &Said<'_>,
        number: u32,
        terms: Arc<[Term]>,
        metadata: Option<Arc<Metadata>>,
    ) -> Self {
        Self {
            id: shared.id,
            position: shared.position,
            number,
            terms,
            metadata,
            valid_from: said.valid_from.0,
            valid_to: said.valid_to.map(|time| time.0),
            packed: write(&(shared, said, &shared.placing, said.marks)).into(),
        }
    }

    pub(super) fn unpack(&self) -> (Common<'_>, Said<'_>) {
        let (mut shared, mut said, placing, marks): (Common<'_>, Said<'_>, _, _) =
            postcard::from_bytes(&self.packed).expect("a record holds what it wrote");
        (shared.placing, said.marks) = (placing, marks);
        (shared, said)
    }

    /// Brings its opening into the processor's cache. Done for many in a row, their misses overlap.
    pub(super) fn fetch(&self) {
        let lines = self.packed.iter().step_by(64).take(6).fold(0, |sum, byte| sum ^ byte);
        std::hint::black_box((lines, Arc::strong_count(&self.terms)));
    }

    pub(super) fn memory(&self) -> Memory {
        let (shared, said) = self.unpack();
        shared.view(self.own_metadata(), said, self.number)
    }

    pub(super) fn own_metadata(&self) -> Metadata {
        self.metadata.as_deref().cloned().unwrap_or_default()
    }

    pub(super) fn holds_at(&self, time: DateTime<Utc>) -> bool {
        self.valid_from <= time && self.valid_to.is_none_or(|end| time < end)
    }

    /// Estimates the bytes that it holds on the heap. The first version answers for the metadata.
    pub(super) fn weight(&self) -> usize {
        const ALLOCATOR: usize = 48;
        let metadata = self.metadata.as_deref().filter(|_| self.number == 1);
        self.packed.len()
            + size_of_val(&*self.terms)
            + metadata.map_or(0, object_weight)
            + ALLOCATOR
    }
}

fn object_weight(object: &Metadata) -> usize {
    // A map that is not empty takes at least one node with room for eleven pairs.
    let nodes = object.len().next_multiple_of(11) * size_of::<(String, Value)>();
    nodes + object.iter().map(|(key, value)| key.len() + value_weight(value)).sum::<usize>()
}

fn value_weight(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len(),
        Value::Array(items) => {
            items.iter().map(|item| size_of::<Value>() + value_weight(item)).sum()
        }
        Value::Object(object) => object_weight(object),
        _ => 0,
    }
}
