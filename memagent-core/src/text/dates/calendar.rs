//! Dates that name a month, a season or a year.

use chrono::{Datelike, Month, Months, NaiveDate};

use super::Period;
use crate::text::{Word, form_at};

/// How many years back a date without a year is looked for.
const YEARS_BACK: i32 = 8;
/// How likely such a date is to mean another year than the latest that has begun.
const OTHER_YEAR: f32 = 0.85;

/// Reads a date that starts at `at`, returning how many tokens it takes and what it may mean.
pub(super) fn read(tokens: &[Word], at: usize, today: NaiveDate) -> Option<(usize, Vec<Period>)> {
    let next = |steps: usize| form_at(tokens, at + steps);
    let introduced = is_introduced(tokens, at);
    // Finishes a date of `length` tokens with the year that follows it, or with every likely year.
    let with_year = |length: usize, period: &dyn Fn(i32) -> Option<Period>| {
        let length_with_of = length + usize::from(next(length) == "of");
        match year(next(length_with_of)) {
            Some(year) => Some((length_with_of + 1, vec![period(year)?])),
            None => Some((length, every_year(period, today)?)),
        }
    };
    let has_year = |length: usize| year(next(length + usize::from(next(length) == "of"))).is_some();

    if let Some(periods) = numeric(next(0)) {
        return Some((1, periods));
    }
    if let Some(day) = day(next(0)) {
        let length = 2 + usize::from(next(1) == "of");
        let month = month(next(length - 1))?;
        let is_verb = next(1) == "may" && !tokens[at + 1].capitalised && !has_year(2);
        let is_date = !is_verb || introduced || form_at(tokens, at.wrapping_sub(1)) == "on";
        return is_date.then(|| with_year(length, &|year| one_day(year, month, day)))?;
    }
    if let Some(month) = month(next(0)) {
        if let Some(day) = day(next(1)) {
            return with_year(2, &|year| one_day(year, month, day));
        }
        // Alone, most months are also a name or a verb.
        let is_date = has_year(1) || (introduced && !tokens[at].possessive);
        return is_date.then(|| with_year(1, &|year| months(year, month, 1)))?;
    }
    if let Some(month) = season(next(0)) {
        let is_date = has_year(1);
        return is_date.then(|| with_year(1, &|year| months(year, month, 3)))?;
    }
    let year = year(next(0))?;
    if next(1) == "年" {
        let part = |steps, unit| next(steps).parse().ok().filter(|_| next(steps + 1) == unit);
        return match (part(2, "月"), part(4, "日")) {
            (Some(month), Some(day)) => Some((6, vec![one_day(year, month, day)?])),
            (Some(month), None) => Some((4, vec![months(year, month, 1)?])),
            _ => Some((2, vec![months(year, 1, 12)?])),
        };
    }
    introduced.then(|| Some((1, vec![months(year, 1, 12)?])))?
}

/// Tells "in May" from "a gift from May", and "the end of 2048" from "a key of 2048 bits".
pub(super) fn is_introduced(tokens: &[Word], at: usize) -> bool {
    let back = |steps: usize| form_at(tokens, at.wrapping_sub(steps));
    match back(1) {
        "in" | "during" | "since" | "before" | "after" | "until" | "between" => true,
        "early" | "mid" | "late" => true,
        "of" => matches!(
            back(2),
            "as" | "start" | "beginning" | "middle" | "end" | "week" | "weekend" | "month"
        ),
        "from" => matches!(form_at(tokens, at + 1), "to" | "until" | "through"),
        "to" | "through" => back(3) == "from",
        "and" => matches!(back(3), "between" | "in"),
        _ => false,
    }
}

pub(super) fn every_year(
    period: &dyn Fn(i32) -> Option<Period>,
    today: NaiveDate,
) -> Option<Vec<Period>> {
    let all: Vec<_> = (today.year() - YEARS_BACK..=today.year() + 1).filter_map(period).collect();
    let latest = all.iter().map(|period| period.start).filter(|&start| start <= today).max()?;
    let weigh =
        |period: Period| period.weighted(if period.start == latest { 1.0 } else { OTHER_YEAR });
    Some(all.into_iter().map(weigh).collect())
}

/// Reads `2024-03-05`, `05.03.2024` and, both ways round, `03/05/24`.
pub(super) fn numeric(word: &str) -> Option<Vec<Period>> {
    let separator = word.chars().find(|c| matches!(c, '-' | '.' | '/'))?;
    let parts: Vec<_> = word.splitn(4, separator).collect();
    let number = |part: &str| part.parse::<u32>().ok();
    if let (&[first, month], '-') = (parts.as_slice(), separator) {
        return Some(vec![months(year(first)?, number(month).filter(|_| month.len() == 2)?, 1)?]);
    }
    let &[first, second, third] = parts.as_slice() else { return None };
    if let Some(year) = year(first) {
        return Some(vec![one_day(year, number(second)?, number(third)?)?]);
    }
    // With dots and a short year, only padding tells a date from a version.
    let short = third.len() == 2 && (separator == '/' || word.len() == 8);
    let year = if short { 2000 + number(third)? as i32 } else { year(third)? };
    let (first, second) = (number(first)?, number(second)?);
    let day_first = one_day(year, second, first);
    let month_first = one_day(year, first, second)
        .filter(|_| day_first.is_none() || (separator != '.' && first != second));
    Some(day_first.into_iter().chain(month_first).collect::<Vec<_>>()).filter(|all| !all.is_empty())
}

pub(super) fn one_day(year: i32, month: u32, day: u32) -> Option<Period> {
    Period::of_days(NaiveDate::from_ymd_opt(year, month, day)?, 1)
}

pub(super) fn months(year: i32, first: u32, count: u32) -> Option<Period> {
    let start = NaiveDate::from_ymd_opt(year, first, 1)?;
    Some(Period::new(start, start.checked_add_months(Months::new(count))?))
}

pub(super) fn month(word: &str) -> Option<u32> {
    let word = if word == "sept" { "sep" } else { word };
    word.parse::<Month>().ok().map(|month| month.number_from_month())
}

/// Returns the first month of a season in the northern hemisphere.
pub(super) fn season(word: &str) -> Option<u32> {
    match word {
        "spring" => Some(3),
        "summer" => Some(6),
        "autumn" | "fall" => Some(9),
        "winter" => Some(12),
        _ => None,
    }
}

pub(super) fn day(word: &str) -> Option<u32> {
    crate::text::numbers::without_ordinal(word).parse().ok().filter(|day| (1..=31).contains(day))
}

pub(super) fn year(word: &str) -> Option<i32> {
    word.parse().ok().filter(|year| (1900..2200).contains(year))
}
