//! Spelling out the day that a relative date meant, and telling which words name days and months.

use chrono::{Datelike, NaiveDate, Weekday};

use super::{calendar, relative};
use crate::text::{form_at, words};

/// Returns the byte at which each relative date of a text ends, and what it meant on `today`.
pub(crate) fn pinned(text: &str, today: NaiveDate) -> Vec<(usize, String)> {
    let (words, mut found, mut at) = (words(text), Vec::new(), 0);
    while at < words.len() {
        let Some((mut length, periods)) = relative::read(&words[at..], today) else {
            at += 1;
            continue;
        };
        let is_part_of_day =
            matches!(form_at(&words, at + length), "morning" | "afternoon" | "evening" | "night");
        length += usize::from(is_part_of_day);
        let (last, period) = (&words[at + length - 1], periods[0]);
        // "The past ten days" is a stretch up to now, which no single date describes.
        let is_stretch = form_at(&words, at) == "past"
            || form_at(&words, at.wrapping_sub(1)) == "the" && last.form != "yesterday"
            || last.form.ends_with('s');
        let format = match period.days() {
            1 => "%-d %B %Y",
            2 => "weekend of %-d %B %Y",
            7 => "week of %-d %B %Y",
            28..=31 if period.start.day() == 1 => "%B %Y",
            _ => "%Y",
        };
        if !is_stretch && !last.possessive && !text[last.span.end..].starts_with(" (") {
            found.push((last.span.end, period.start.format(format).to_string()));
        }
        at += length;
    }
    found
}

/// Tells whether a folded word names a day of the week.
pub(crate) fn is_weekday(word: &str) -> bool {
    word.len() > 3 && word.trim_end_matches('s').parse::<Weekday>().is_ok()
}

/// Tells whether a folded word names a month.
pub(crate) fn is_month(word: &str) -> bool {
    calendar::month(word).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relative_dates_count_from_the_day_they_were_said() {
        let thursday = NaiveDate::from_ymd_opt(2022, 3, 10).unwrap();
        for (text, date) in [
            ("yesterday", "9 March 2022"),
            ("the day before yesterday", "8 March 2022"),
            ("Tomorrow morning", "11 March 2022"),
            ("last Thursday", "3 March 2022"),
            ("next Monday", "14 March 2022"),
            ("last week", "week of 28 February 2022"),
            ("last weekend", "weekend of 5 March 2022"),
            ("three months ago", "December 2021"),
            ("a year ago", "2021"),
        ] {
            assert_eq!(pinned(text, thursday), [(text.len(), date.to_owned())]);
        }
        for text in ["today's paper", "this holiday", "some years ago", "the last two weeks"] {
            assert_eq!(pinned(text, thursday), [], "{text}");
        }
    }
}
