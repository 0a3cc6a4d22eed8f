//! Reading a query: who and when it is about, and what is left to look for.

use std::ops::Range;

use chrono::{DateTime, Days, NaiveDate, TimeDelta, Utc};
use rustc_hash::FxHashSet;

use super::focus;
use super::follow_up::StandIn;
use super::names::{self, Alias};
use super::ties::Relation;
use super::wants::{Intent, Voice, Wants, is_framing, is_of_talk};
use crate::store::{Search, Term};
use crate::text::dates::{self, Period};
use crate::text::terms::{each_form, fold, is_unspaced, term, terms};
use crate::text::{Word, words};
use crate::{Message, Order, Query, Role, Zone};

/// How many are taken by meaning and by keyword. Among people each brings more neighbours along.
const HITS: (usize, usize) = (60, 36);
const HITS_AMONG_PEOPLE: (usize, usize) = (36, 24);
const DATED: usize = 40;
const IMPORTANT: usize = 10;
/// What should shape a request is often far from it in meaning, and is usually important.
const IMPORTANT_TO_A_REQUEST: usize = 32;
/// People tell one thing over several turns. An assistant's turns say more, and are longer.
const NEIGHBOURS_AMONG_PEOPLE: u32 = 3;
const NEIGHBOURS: u32 = 2;
/// People tell of a day for about a week afterwards.
const DAYS_TO_TELL: u64 = 7;
const A_CENTURY: Days = Days::new(36_525);
/// What a word is worth if it is beside the point of a long turn, or in an earlier turn.
const ASIDE: f32 = 0.3;
const EARLIER: f32 = 0.6;
/// What a stem keeps of its word's worth, and again for each shorter one.
const PER_STEM: f32 = 0.85;
/// What another spelling or name keeps of it.
const STAND_IN: f32 = 0.9;

/// What a query asks for.
#[derive(Debug, Clone)]
pub(crate) struct Plan {
    pub(crate) passages: Passages,
    /// The distinct words to match, in order, without names and dates.
    pub(crate) keywords: Vec<Keyword>,
    /// The terms of names and dates that a memory's own text may have.
    side_terms: Vec<Term>,
    /// Whose words are wanted, likeliest first.
    pub(super) voices: Vec<Voice>,
    /// Capitalised words that name no speaker, but may be nicknames.
    pub(crate) strangers: Vec<String>,
    /// The times that the query names.
    pub(crate) periods: Vec<Period>,
    /// Those of them in which the answer may have been said. Nothing has been said tomorrow, and
    /// "what shall I cook tonight?" does not ask what was said today.
    pub(crate) said_in: Vec<Period>,
    pub(crate) intent: Intent,
    pub(super) wants: Wants,
    pub(super) zone: Zone,
    pub(super) today: NaiveDate,
    /// The turns of the conversation at hand, if they must be told from those of "last time".
    at_hand: Vec<String>,
    /// After when the search also gathers what was said, whatever it was about.
    newer_than: Option<DateTime<Utc>>,
}

/// The texts that make up the query's vector.
#[derive(Debug, Clone)]
pub(crate) struct Passages {
    /// The query without its dates, and in the first person, as memories are.
    pub(crate) text: String,
    /// The part of a long query that asks something.
    pub(crate) point: Option<String>,
    /// The earlier turns that the query leans on.
    pub(crate) background: Option<String>,
}

#[derive(Debug, Clone)]
pub(crate) struct Keyword {
    pub(super) word: String,
    pub(super) term: Term,
    /// The other terms that count as it, each with its share of the word's worth, best first.
    pub(super) forms: Vec<(Term, f32)>,
    /// Its share of a keyword's worth, unless it is in what the query asks.
    pub(super) share: Option<f32>,
}

impl Keyword {
    pub(super) fn is_own(&self) -> bool {
        self.share.is_none()
    }

    pub(super) fn is_in(&self, terms: &[Term]) -> bool {
        self.terms().any(|term| terms.contains(&term))
    }

    pub(super) fn terms(&self) -> impl Iterator<Item = Term> {
        [self.term].into_iter().chain(self.forms.iter().map(|&(term, _)| term))
    }
}

impl Plan {
    pub(crate) fn new(
        query: &Query,
        speakers: &[String],
        aliases: &[Alias],
        now: DateTime<Utc>,
        zone: Zone,
    ) -> Self {
        let (text, today) = (query.text.as_str(), zone.day(query.as_of.unwrap_or(now)));
        let tokens = words(text);
        let mentions = dates::mentions(text, &tokens, today);
        let in_a_date = |at: usize| mentions.iter().any(|mention| mention.tokens.contains(&at));
        let mut namings = names::namings(&tokens, speakers, aliases);
        namings.retain(|naming| !naming.tokens.clone().any(in_a_date));
        let point = focus::point(text);
        let point_tokens = point.as_deref().map(words);
        let (asked_text, asked) =
            (point.as_deref().unwrap_or(text), point_tokens.as_ref().unwrap_or(&tokens));

        let bytes = |at: &Range<usize>| tokens[at.start].span.start..tokens[at.end - 1].span.end;
        let mut edits: Vec<_> = mentions.iter().map(|date| (bytes(&date.tokens), "")).collect();
        let mut side_terms: Vec<_> =
            edits.iter().flat_map(|(span, _)| terms(&text[span.clone()])).collect();
        let mut voices = Vec::new();
        for naming in &namings {
            let possessive = tokens[naming.tokens.end - 1].possessive;
            edits.push((bytes(&naming.tokens), if possessive { "my" } else { "I" }));
            // Two people use each other's names to address each other, not to tell of them.
            if speakers.len() != 2 {
                side_terms.extend(terms(&text[bytes(&naming.tokens)]));
            }
            let voice = Voice::Named(naming.speaker.clone());
            voices.extend((!voices.contains(&voice)).then_some(voice));
        }
        if voices.is_empty() {
            voices.extend(Voice::implied(asked));
        } else {
            let theirs = tokens.iter().filter(|token| matches!(&*token.form, "his" | "her"));
            edits.extend(theirs.map(|token| (token.span.clone(), "my")));
        }

        let wants = Wants::of(asked, asked_text);
        let intent = match Intent::of(asked, asked_text) {
            _ if !namings.is_empty() && speakers.len() > 1 => Intent::AboutSpeaker,
            Intent::Question if speakers.len() > 1 && !wants.personal => Intent::AboutSpeaker,
            intent => intent,
        };
        let rest = edited(text, edits);
        let mut keywords = keywords(&rest, &wants);
        for keyword in
            keywords.iter_mut().take(32).filter(|_| wants.personal || !namings.is_empty())
        {
            keyword.forms.extend(Relation::covered_by(keyword.term).map(|term| (term, PER_STEM)));
        }
        let is_blank = keywords.is_empty() && namings.is_empty();
        let leans = focus::leans(asked);
        if let Some(point) = point.as_deref().filter(|_| !leans).map(terms) {
            keywords
                .iter_mut()
                .filter(|it| !it.is_in(&point))
                .for_each(|it| it.share = Some(ASIDE));
        }
        let stands_alone =
            point.is_some() || wants.nothing || wants.last_time || !namings.is_empty();
        let earlier = match stands_alone || !(leans || focus::leaves_unnamed(asked)) {
            true => Vec::new(),
            false => focus::background(&query.history),
        };
        borrow_keywords(&mut keywords, &earlier, leans);

        let periods: Vec<_> = mentions.into_iter().flat_map(|mention| mention.periods).collect();
        let is_over =
            |period: &Period| period.end <= today || (wants.past && period.start <= today);
        let is_unknown = |token: &&Word| keywords.iter().take(32).any(|k| k.word == token.form);
        let strangers = tokens.iter().filter(|token| token.capitalised).filter(is_unknown);
        let most_strangers = if speakers.len() <= namings.len() { 0 } else { 4 };
        let background: Vec<_> =
            earlier.into_iter().filter(|_| leans).map(|(_, text)| text).collect();
        Self {
            passages: Passages {
                point: point.as_ref().and_then(|_| focus::point(&rest)),
                text: if is_blank { text.to_owned() } else { rest },
                background: (!background.is_empty()).then(|| background.join("\n")),
            },
            strangers: strangers.take(most_strangers).map(|it| it.form.to_string()).collect(),
            said_in: periods.iter().copied().filter(is_over).collect(),
            at_hand: query.history.iter().filter(|_| wants.last_time).map(content).collect(),
            newer_than: None,
            intent,
            wants,
            keywords,
            side_terms,
            voices,
            periods,
            zone,
            today,
        }
    }

    /// Returns this plan with more words for its keywords, and looking at what is newer than a time.
    pub(super) fn widened(
        &self,
        stand_ins: Vec<StandIn>,
        newer_than: Option<DateTime<Utc>>,
    ) -> Self {
        let mut plan = Self { newer_than, ..self.clone() };
        for StandIn { word, term, keyword } in stand_ins {
            let keyword = plan.keywords.iter_mut().find(|held| held.term == keyword);
            if let Some(keyword) = keyword.filter(|keyword| !keyword.is_in(&[term])) {
                keyword.forms.insert(0, (term, STAND_IN));
                let Passages { text, point, .. } = &mut plan.passages;
                point.as_mut().unwrap_or(text).extend([" ", &word]);
            }
        }
        plan
    }

    /// Tells whether the query names something to look for, besides a time or a conversation.
    pub(super) fn has_topic(&self) -> bool {
        self.keywords.iter().any(|keyword| !is_of_talk(&keyword.word))
    }

    pub(super) fn is_in_history(&self, text: &str) -> bool {
        self.at_hand.iter().any(|turn| turn == text)
    }

    /// Returns the search for this plan.
    pub(crate) fn search(&self, query: &Query, vector: Vec<f32>, live_at: DateTime<Utc>) -> Search {
        let mut seen = FxHashSet::default();
        let own = self.keywords.iter().flat_map(Keyword::terms);
        let terms =
            own.chain(self.side_terms.iter().copied()).filter(|&term| seen.insert(term)).collect();
        // A message and its facts are several candidates for one place.
        let enough = query.top_k * 2;
        let told = |period: &Period| {
            let end = period.end.checked_add_days(Days::new(DAYS_TO_TELL)).unwrap_or(period.end);
            // A speaker's own day may have begun in any zone.
            let start = period.start.pred_opt().unwrap_or(period.start);
            self.zone.midnight(start)..self.zone.midnight(end)
        };
        let after = |time: DateTime<Utc>| {
            Some(time + TimeDelta::microseconds(1)..time.checked_add_days(A_CENTURY)?)
        };
        let since = self.newer_than.and_then(after);
        let dates = self.said_in.iter().filter(|period| period.weight > 0.5).map(told);
        let dates: Vec<_> = dates.chain(since).collect();
        let ((nearest, by_keyword), neighbours, important) = match self.intent {
            Intent::AboutSpeaker => (HITS_AMONG_PEOPLE, NEIGHBOURS_AMONG_PEOPLE, IMPORTANT),
            Intent::Question => (HITS, NEIGHBOURS, IMPORTANT),
            Intent::Request => (HITS, NEIGHBOURS, IMPORTANT_TO_A_REQUEST),
        };
        Search {
            filter: query.filter.clone(),
            as_of: query.as_of,
            live_at: Some(live_at),
            keyword: by_keyword.max(query.top_k),
            dated: if dates.is_empty() { 0 } else { DATED.max(query.top_k) },
            dates,
            neighbours: if query.order == Order::Relevance { neighbours } else { 0 },
            important: important.max(query.top_k),
            ..Search::new(vector, terms, nearest.max(enough))
        }
    }
}

fn content(message: &Message) -> String {
    message.content.clone()
}

/// Adds the names in earlier turns, and with `all` their other words too.
fn borrow_keywords(own: &mut Vec<Keyword>, earlier: &[(Role, String)], all: bool) {
    for (role, text) in earlier {
        let tokens = words(text);
        let is_name = |word: &str| tokens.iter().any(|it| it.capitalised && it.form == word);
        for keyword in keywords(text, &Wants::default()) {
            let share = match (is_name(&keyword.word), role) {
                (true, Role::User) => 1.0,
                (true, _) => EARLIER,
                (false, _) if !all => continue,
                (false, Role::User) => EARLIER,
                (false, _) => ASIDE,
            };
            match own.iter_mut().find(|held| held.term == keyword.term) {
                Some(held) => held.share = held.share.map(|held| held.max(share)),
                None => own.push(Keyword { share: Some(share), ..keyword }),
            }
        }
    }
}

fn edited(text: &str, mut edits: Vec<(Range<usize>, &str)>) -> String {
    edits.sort_by_key(|(span, _)| span.start);
    let (mut result, mut done) = (String::with_capacity(text.len()), 0);
    for (span, replacement) in edits {
        let Some(kept) = text.get(done..span.start) else { continue };
        result.push_str(if replacement.is_empty() { kept.trim_end() } else { kept });
        // Next to a script without spaces, a pronoun would only be noise.
        if !text[span.clone()].starts_with(is_unspaced) {
            result.push_str(replacement);
        }
        done = span.end;
    }
    result + &text[done..]
}

fn keywords(text: &str, wants: &Wants) -> Vec<Keyword> {
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    let mut spellings = FxHashSet::default();
    each_form(&fold(text), |word, stems| {
        // Stemming is the costly part, and a long query repeats itself.
        if spellings.insert(xxhash_rust::xxh3::xxh3_64(word.as_bytes()))
            && !(wants.last_time && matches!(word, "last" | "time" | "recent"))
            && let Some(own) = term(word).filter(|&term| seen.insert(term))
        {
            let word = word.trim_end_matches("'s").to_owned();
            let stems = stems.iter().filter_map(|stem| term(stem)).zip(1..);
            let forms = stems.map(|(term, nth)| (term, PER_STEM.powi(nth))).collect();
            found.push(Keyword { word, term: own, forms, share: None });
        }
    });
    let frames = |keyword: &Keyword| is_framing(&keyword.word);
    if !found.iter().all(frames) {
        found.retain(|keyword| !frames(keyword));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plan(text: &str) -> Plan {
        let now = crate::parse_time("2024-03-13").unwrap();
        Plan::new(&text.into(), &["Ana".to_owned(), "Bo".to_owned()], &[], now, Zone::default())
    }

    #[test]
    fn names_and_dates_leave_the_text() {
        let plan = plan("What kind of cake did Bo bake for Ana's party on 3 May 2023?");
        assert_eq!(plan.passages.text, "What kind of cake did I bake for my party?");
        let words: Vec<_> = plan.keywords.iter().map(|keyword| &keyword.word).collect();
        assert_eq!(words, ["cake", "bake", "party"]);
        assert_eq!(plan.voices, [Voice::Named("Bo".into()), Voice::Named("Ana".into())]);
        assert_eq!(plan.said_in.len(), 1);
    }

    #[test]
    fn among_people_fewer_hits_bring_more_neighbours_but_every_place_has_its_hits() {
        let search = |text: &str, top_k| {
            let search = plan(text).search(&Query::new(text).top_k(top_k), Vec::new(), Utc::now());
            (search.nearest, search.keyword, search.neighbours)
        };
        assert_eq!(search("What did Bo bake?", 5), (36, 24, 3));
        assert_eq!(search("What did I bake?", 5), (60, 36, 2));
        assert_eq!(search("What did Bo bake?", 50), (100, 50, 3));
    }

    #[test]
    fn a_plan_for_tonight_does_not_ask_what_was_said_today() {
        assert!(plan("what shall I cook tonight?").said_in.is_empty());
        assert_eq!(plan("what did I cook today?").said_in.len(), 1);
    }

    #[test]
    fn a_query_that_is_only_a_date_is_still_embedded() {
        assert_eq!(plan("yesterday?").passages.text, "yesterday?");
    }
}
