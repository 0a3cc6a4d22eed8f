//! Writing places as a dated bullet list within a budget.

use std::borrow::Cow;
use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use super::findings::{Handle, handle};
use super::lines::{attributed, one_line, tokens};
use super::past;
use super::plan::Plan;
use super::select::Place;
use super::why::why;
use crate::store::Entry;
use crate::text::clip;
use crate::{Earlier, Filter, Kind, Memory, Query, Recall, Recalled, Zone, terms};

/// The most bytes that are quoted from a neighbouring turn, a context or a replaced version.
const QUOTED_BYTES: usize = 160;
/// The fewest tokens of a text that make an excerpt worth reading.
const EXCERPT_TOKENS: usize = 32;

/// Tells whether a memory passes a query's filter. Shared knowledge is in no scope.
pub(crate) fn admits(query: &Query, memory: &Memory) -> bool {
    match memory.shared {
        true => Filter { scopes: None, ..query.filter.clone() }.matches(memory),
        false => query.filter.matches(memory),
    }
}

/// Returns the facts whose history is needed to write a place.
pub(crate) fn histories(place: &Place<&Memory>) -> Vec<Handle> {
    let memory = place.memory;
    let revised = (memory.kind == Kind::Fact && memory.version > 1).then_some(memory.id);
    let revising = memory.outdated_by.keys().copied().filter(|_| place.outdated);
    revised.into_iter().chain(revising).map(|id| (memory.shared, id)).collect()
}

/// Returns the places that fit the query's budget, and their lines. `entries` has their
/// [`histories`].
pub(crate) fn write(
    query: &Query,
    plan: &Plan,
    places: Vec<Place<&Memory>>,
    entries: &FxHashMap<Handle, Entry>,
) -> Recall {
    let bullets: Vec<_> =
        places.into_iter().map(|it| Bullet::new(it, query, plan, entries)).collect();
    let mut lines = vec![None; bullets.len()];
    let mut budget = query.max_tokens.unwrap_or(usize::MAX);
    // A tight budget goes to the best match and then to the profile, whose scores are often lowest.
    let mut order: Vec<_> = (0..bullets.len()).collect();
    order.sort_by_key(|&index| index > 0 && !bullets[index].place.reserved);
    for index in order {
        let bullet = &bullets[index];
        let forms = [true, false].into_iter();
        lines[index] = forms
            .map(|with_notes| bullet.line(None, with_notes))
            .find(|line| tokens(line) <= budget)
            // Half, so that one long text leaves room for the places after it.
            .or_else(|| bullet.clipped(&query.text, budget / 2));
        budget -= lines[index].as_deref().map_or(0, tokens);
    }
    let kept = bullets.into_iter().zip(lines).filter_map(|(bullet, line)| Some((bullet, line?)));
    let (memories, lines): (Vec<_>, Vec<_>) =
        kept.map(|(bullet, line)| (bullet.recalled(query, plan), line)).unzip();
    Recall { context_window: lines.join("\n"), memories }
}

/// A place, with what has changed since it was said.
struct Bullet<'m> {
    place: Place<&'m Memory>,
    zone: Zone,
    /// Its text with the outdated words marked, if only some are.
    marked: Option<String>,
    has_gone: bool,
    earlier: Vec<Earlier>,
}

impl<'m> Bullet<'m> {
    fn new(
        place: Place<&'m Memory>,
        query: &Query,
        plan: &Plan,
        entries: &FxHashMap<Handle, Entry>,
    ) -> Self {
        let memory = place.memory;
        let revisions = memory.outdated_by.iter();
        let revisions = revisions.filter(|&(_, &at)| query.as_of.is_none_or(|time| at <= time));
        let revising = revisions.map(|(&id, _)| entries.get(&(memory.shared, id)));
        let own = entries
            .get(&handle(memory))
            .filter(|_| memory.kind == Kind::Fact && memory.version > 1);
        Self {
            zone: plan.zone,
            marked: place.outdated.then(|| past::marked(memory, revising)).flatten(),
            has_gone: past::has_gone(memory, plan.zone, plan.today),
            earlier: own.map(|it| past::earlier(memory, it, plan, query)).unwrap_or_default(),
            place,
        }
    }

    fn recalled(self, query: &Query, plan: &Plan) -> Recalled {
        let Self { place, earlier, .. } = self;
        let mut memory = place.memory.clone();
        if let Some(source) = place.source.filter(|source| source.source_id.is_some()) {
            memory.source_id.clone_from(&source.source_id);
        }
        Recalled {
            memory,
            similarity: place.similarity,
            score: place.score(),
            outdated: place.outdated,
            why: query.explain.then(|| why(&place, plan, query.order, !earlier.is_empty())),
            explanation: if query.explain { place.parts } else { Vec::new() },
            earlier,
        }
    }

    /// Writes its line, with an excerpt in place of its text if one is given.
    fn line(&self, excerpt: Option<&str>, with_notes: bool) -> String {
        let Place { memory, outdated, .. } = self.place;
        let mut line = String::from(match (outdated, self.has_gone) {
            // An excerpt might cut the mark off its words.
            (true, _) if self.marked.is_none() || excerpt.is_some() => "- [outdated] ",
            (_, true) => "- [past] ",
            _ => "- ",
        });
        line += &attributed(memory, excerpt.or(self.marked.as_deref()).unwrap_or(&memory.content));
        if with_notes {
            self.add_notes(&mut line);
        }
        let _ = write!(line, " (Recorded: {})", memory.day(self.zone));
        line
    }

    fn add_notes(&self, line: &mut String) {
        let Place { memory, before, after, .. } = &self.place;
        let brief = |text: &str| one_line(&clip(text, QUOTED_BYTES));
        if let Some(context) = memory.context.as_ref().filter(|it| **it != memory.content) {
            let _ = write!(line, " [context: {}]", brief(context));
        }
        for Earlier { content, valid_to, .. } in self.earlier.iter().rev() {
            let _ =
                write!(line, " [earlier, until {}: {}]", self.zone.day(*valid_to), brief(content));
        }
        for (label, turns) in [("after", before.as_slice()), ("then", after.as_slice())] {
            if !turns.is_empty() {
                let quotes: Vec<_> = turns.iter().map(|it| quote(it, label == "after")).collect();
                let _ = write!(line, " [{label} {}]", quotes.join(" / "));
            }
        }
    }

    /// Writes a line of at most `budget` tokens with the part of its text that best matches the query.
    fn clipped(&self, query: &str, budget: usize) -> Option<String> {
        let room = budget.checked_sub(tokens(&self.line(Some("……"), false)));
        let room = room.filter(|&room| room >= EXCERPT_TOKENS)?;
        let text = one_line(&self.place.memory.content);
        // In any script, a token covers two bytes or more.
        let start = best_stretch(&text, query, room * 2);
        let mut quarters = 0;
        let excess = text[start..].find(|c: char| {
            quarters += if c.is_ascii() { 1 } else { 4 };
            quarters > room * 4
        });
        let end = excess.map_or(text.len(), |length| start + length);
        let cut = |is_cut| if is_cut { "…" } else { "" };
        let excerpt = [cut(start > 0), &text[start..end], cut(end < text.len())].concat();
        Some(self.line(Some(&excerpt), false))
    }
}

/// Returns where the first stretch of `width` bytes with the most of the query's terms starts.
pub(crate) fn best_stretch(text: &str, query: &str, width: usize) -> usize {
    let asked: FxHashSet<_> = terms(query).into_iter().collect();
    let matches = |&start: &usize| {
        let found = terms(&text[start..text.floor_char_boundary(start + width)]).into_iter();
        found.filter(|term| asked.contains(term)).collect::<FxHashSet<_>>().len()
    };
    let starts = (0..text.len()).step_by(width / 2).map(|at| text.floor_char_boundary(at));
    starts.rev().max_by_key(matches).unwrap_or(0)
}

/// Quotes the end of a turn or its start, whichever touches the message shown.
fn quote(turn: &Memory, end: bool) -> String {
    let text = turn.content.as_str();
    let quoted: Cow<str> = match text.len().checked_sub(QUOTED_BYTES) {
        None | Some(0) => text.into(),
        Some(excess) if end => format!("…{}", &text[text.ceil_char_boundary(excess)..]).into(),
        Some(_) => format!("{}…", &text[..text.floor_char_boundary(QUOTED_BYTES)]).into(),
    };
    attributed(turn, &quoted)
}
