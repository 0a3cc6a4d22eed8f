//! Finding the days that a text names.

mod calendar;
mod pinned;
mod ranges;
mod relative;

use std::ops::Range;

use chrono::{Days, NaiveDate};

pub(crate) use self::pinned::{is_month, is_weekday, pinned};
use crate::text::{Word, form_at};

/// Bounds the work on a text that is full of dates. The last ones count.
const MOST_MENTIONS: usize = 4;
/// How sure one is that "before March" means some time well before it.
const OPEN_ENDED: f32 = 0.4;

/// A run of whole days, in the zone of the day that they were counted from.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Period {
    pub(crate) start: NaiveDate,
    /// The day after the last.
    pub(crate) end: NaiveDate,
    /// How likely it is that the text means this period, from 0 to 1.
    pub(crate) weight: f32,
}

impl Period {
    fn new(start: NaiveDate, end: NaiveDate) -> Self {
        Self { start, end, weight: 1.0 }
    }

    fn of_days(start: NaiveDate, days: u64) -> Option<Self> {
        Some(Self::new(start, start.checked_add_days(Days::new(days))?))
    }

    fn weighted(self, weight: f32) -> Self {
        Self { weight: self.weight * weight, ..self }
    }

    pub(crate) fn days(self) -> i64 {
        (self.end - self.start).num_days()
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }
}

/// Some tokens that name a time, and each thing that they may mean.
#[derive(Debug)]
pub(crate) struct NamedTime {
    pub(crate) tokens: Range<usize>,
    pub(crate) periods: Vec<Period>,
}

/// Returns the times that a text written on `today` names, in order. `tokens` are its words.
pub(crate) fn mentions(text: &str, tokens: &[Word], today: NaiveDate) -> Vec<NamedTime> {
    let mut found: Vec<NamedTime> = Vec::new();
    let mut at = 0;
    while at < tokens.len() {
        let read = ranges::read(text, tokens, at, today)
            .or_else(|| calendar::read(tokens, at, today))
            .or_else(|| relative::read(&tokens[at..], today));
        let Some((length, periods)) = read else {
            at += 1;
            continue;
        };
        let mention = NamedTime { tokens: at..at + length, periods };
        at += length;
        match found.last_mut() {
            Some(first) if is_range(text, tokens, first, &mention) => join(first, mention),
            last => {
                let free_from = last.map_or(0, |last| last.tokens.end);
                found.push(qualified(mention, &tokens[free_from..at - length], today));
            }
        }
    }
    found.split_off(found.len().saturating_sub(MOST_MENTIONS))
}

fn is_range(text: &str, tokens: &[Word], first: &NamedTime, second: &NamedTime) -> bool {
    let is_between = form_at(tokens, first.tokens.start) == "between";
    ranges::end_after(text, tokens, first.tokens.end, is_between) == Some(second.tokens.start)
}

/// Pairs each reading of a range's end with the nearest start, which may lack a year.
fn join(first: &mut NamedTime, second: NamedTime) {
    let ranges = second.periods.iter().filter_map(|last| {
        let starts = first.periods.iter().map(|period| period.start);
        Some(Period { start: starts.filter(|&start| start <= last.start).max()?, ..*last })
    });
    let ranges: Vec<_> = ranges.collect();
    first.periods = if ranges.is_empty() { second.periods } else { ranges };
    first.tokens.end = second.tokens.end;
}

/// Applies the words ahead of a date, as in "since", "early" or "the last week of".
fn qualified(mention: NamedTime, before: &[Word], today: NaiveDate) -> NamedTime {
    let back = |steps: usize| form_at(before, before.len().wrapping_sub(steps));
    let part = |period: Period, from: i64, to: i64| {
        let third = |count: i64| period.start + Days::new((period.days() * count / 3) as u64);
        let part = Period { start: third(from), end: third(to), ..period };
        if period.days() < 3 { vec![period] } else { vec![part, period.weighted(0.5)] }
    };
    let earlier = |day: NaiveDate, days| day.checked_sub_days(Days::new(days)).unwrap_or(day);
    let later = |day: NaiveDate, days| day.checked_add_days(Days::new(days)).unwrap_or(day);
    let apply = |period: Period| match (back(3), back(2), back(1)) {
        (_, _, "early")
        | (_, "beginning" | "start", "of")
        | ("first", "week" | "weekend", "of") => (part(period, 0, 1), 1),
        (_, _, "mid") | (_, "middle", "of") | ("second" | "third", "week" | "weekend", "of") => {
            (part(period, 1, 2), 1)
        }
        (_, _, "late") | (_, "end", "of") | ("last", "week" | "weekend", "of") => {
            (part(period, 2, 3), 1)
        }
        (_, _, "before") | (_, "prior", "to") => {
            // People tell of "the Sunday before 5 March" on that very day.
            let end = if period.days() == 1 { period.end } else { period.start };
            let from = |days| Period { start: earlier(period.start, days), end, ..period };
            (vec![from(period.days().max(7) as u64), from(3650).weighted(OPEN_ENDED)], 1)
        }
        (_, _, "after") => {
            let to = |days| Period { start: period.end, end: later(period.end, days), ..period };
            (vec![to(period.days().max(7) as u64), to(3650).weighted(OPEN_ENDED)], 1)
        }
        (_, _, "since") if period.weight == 1.0 => {
            (vec![Period { end: later(today, 1).max(period.end), ..period }], 1)
        }
        (_, "as", "of") => (vec![period], 2),
        (_, _, "on" | "in" | "of" | "during" | "around" | "between" | "from") => (vec![period], 1),
        _ => (vec![period], 0),
    };
    let (periods, taken): (Vec<_>, Vec<usize>) = mention.periods.into_iter().map(apply).unzip();
    let start = mention.tokens.start - taken.into_iter().max().unwrap_or(0);
    NamedTime { tokens: start..mention.tokens.end, periods: periods.concat() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::words;

    /// Returns the likeliest readings on Wednesday 13 March 2024, as first and last days.
    fn read(text: &str) -> String {
        let today = NaiveDate::from_ymd_opt(2024, 3, 13).unwrap();
        let periods =
            mentions(text, &words(text), today).into_iter().flat_map(|found| found.periods);
        let spans = periods.filter(|period| period.weight == 1.0);
        let spans = spans.map(|period| format!("{} {}", period.start, period.end - Days::new(1)));
        spans.collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn spellings_of_one_day_agree() {
        for text in [
            "on 29 December 2023",
            "December 29th, 2023",
            "the 29th of Dec 2023",
            "Dec. 29",
            "29-Dec-2023",
            "2023-12-29",
            "2023/12/29",
            "29.12.2023",
            "12/29/23",
            "2023年12月29日",
        ] {
            assert_eq!(read(text), "2023-12-29 2023-12-29", "{text}");
        }
    }

    #[test]
    fn an_ambiguous_date_is_read_both_ways() {
        assert_eq!(read("01/02/2024"), "2024-02-01 2024-02-01, 2024-01-02 2024-01-02");
        assert_eq!(read("01.02.2024"), "2024-02-01 2024-02-01");
    }

    #[test]
    fn longer_periods_and_ranges_are_read() {
        for (text, want) in [
            ("in June", "2023-06-01 2023-06-30"),
            ("in may", "2023-05-01 2023-05-31"),
            ("February, 2020", "2020-02-01 2020-02-29"),
            ("in 2021", "2021-01-01 2021-12-31"),
            ("summer of 2022", "2022-06-01 2022-08-31"),
            ("the end of June 2022", "2022-06-21 2022-06-30"),
            ("between 3 May and 9 May 2021", "2021-05-03 2021-05-09"),
            ("from June to August", "2023-06-01 2023-08-31"),
            ("since January", "2024-01-01 2024-03-13"),
            ("the week before 9 May 2021", "2021-05-02 2021-05-09"),
        ] {
            assert_eq!(read(text), want, "{text}");
        }
    }

    #[test]
    fn ranges_are_read_as_people_shorten_them() {
        for text in [
            "3-9 May 2023",
            "3–9 May",
            "3rd - 9th of May",
            "May 3-9, 2023",
            "May 3rd through 9th",
            "from 3 to 9 May",
            "between 3 and 9 May",
            "between May 3 and 9",
            "3 May – 9 May",
            "2023-05-03 - 2023-05-09",
            "03.05.2023-09.05.2023",
        ] {
            assert_eq!(read(text), "2023-05-03 2023-05-09", "{text}");
        }
        for (text, want) in [
            ("Dec 28-Jan 3", "2023-12-28 2024-01-03"),
            ("28-3 Jan 2024", "2023-12-28 2024-01-03"),
            ("May 3 to 9 June 2023", "2023-05-03 2023-06-09"),
            ("Jan-Mar 2023", "2023-01-01 2023-03-31"),
            ("Nov–Feb", "2023-11-01 2024-02-29"),
            ("March to May 2021", "2021-03-01 2021-05-31"),
            ("2019-2021", "2019-01-01 2021-12-31"),
            ("2019–21", "2019-01-01 2021-12-31"),
            ("Q2 2023", "2023-04-01 2023-06-30"),
        ] {
            assert_eq!(read(text), want, "{text}");
        }
    }

    #[test]
    fn relative_times_count_from_today() {
        for (text, want) in [
            ("yesterday", "2024-03-12 2024-03-12"),
            ("the day before yesterday", "2024-03-11 2024-03-11"),
            ("last week", "2024-03-04 2024-03-10"),
            ("last weekend", "2024-03-09 2024-03-10"),
            ("last Wednesday", "2024-03-06 2024-03-06"),
            ("last month", "2024-02-01 2024-02-29"),
            ("last March", "2023-03-01 2023-03-31"),
            ("last summer", "2023-06-01 2023-08-31"),
            ("next year", "2025-01-01 2025-12-31"),
            ("three days ago", "2024-03-10 2024-03-10"),
            ("2 months ago", "2024-01-01 2024-01-31"),
            ("the past 10 days", "2024-03-03 2024-03-13"),
        ] {
            assert_eq!(read(text), want, "{text}");
        }
    }

    #[test]
    fn other_words_and_numbers_are_not_dates() {
        for text in [
            "May I ask?",
            "these 2 may break",
            "we march on",
            "this may break",
            "a gift from April",
            "a key of 2048 bits",
            "ask Jan or April",
            "port 2024",
            "version 1.2.10",
            "10.0.0.1",
            "31/31/2024",
            "99999999999 years ago",
            "my last name",
            "3-9 may break",
            "pages 3-9",
            "ports 2000-2100",
            "introduce Jan to April",
            "answer Q1",
        ] {
            assert_eq!(read(text), "", "{text}");
        }
    }
}
