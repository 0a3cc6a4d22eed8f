//! Times as callers write them and as stores keep them.

use chrono::{
    DateTime, Datelike, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, SubsecRound, TimeDelta,
    Utc,
};

use super::Zone;
use crate::{Error, Result};

const ZONED: [&str; 3] =
    ["%Y-%m-%d %H:%M:%S%.f %#z", "%Y-%m-%d %H:%M %#z", "%Y/%m/%d %H:%M:%S%.f %#z"];
const DATES: [&str; 8] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d %B %Y",
    "%B %d %Y",
    "%d-%B-%Y",
    "%A %d %B %Y",
    "%A %B %d %Y",
];
const CLOCKS: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];
/// As seconds this would be after the year 5000, so a larger number counts milliseconds.
const MILLISECONDS_FROM: f64 = 1e11;

/// Reads a time in any unambiguous spelling. One without a zone is UTC.
///
/// It takes RFC 3339 and 2822, a bare date, a space for the `T`, month names, and Unix seconds or
/// milliseconds.
///
/// # Errors
///
/// [`Error::Invalid`] for anything else, including `01/02/2024`, whose month depends on the writer.
///
/// # Example: a bare date is midnight UTC
///
/// ```
/// # use memagent_core::parse_time;
/// assert_eq!(parse_time("5 March 2024")?, parse_time("2024-03-05T00:00:00Z")?);
/// assert!(parse_time("05/03/2024").is_err());
/// # Ok::<(), memagent_core::Error>(())
/// ```
pub fn parse_time(text: &str) -> Result<DateTime<Utc>> {
    Zone::default().parse_time(text)
}

/// Reads the inclusive end of a stretch of time, where a bare date means the end of that day.
///
/// # Errors
///
/// As for [`parse_time`].
pub fn parse_until(text: &str) -> Result<DateTime<Utc>> {
    Zone::default().parse_until(text)
}

impl Zone {
    /// Does what [`parse_time`] does, but reads a time without an offset in this zone.
    pub fn parse_time(self, text: &str) -> Result<DateTime<Utc>> {
        let time = match read(text).ok_or_else(unreadable)? {
            Written::Zoned(time) => time.to_utc(),
            Written::Clock(clock) => self.resolve(clock),
            Written::Day(day) => self.midnight(day),
        };
        check(time)?;
        Ok(stored(time))
    }

    /// Does what [`parse_until`] does, but reads a time without an offset in this zone.
    pub fn parse_until(self, text: &str) -> Result<DateTime<Utc>> {
        let time = self.parse_time(text)?;
        let Some(Written::Day(day)) = read(text) else { return Ok(time) };
        Ok(self.midnight(day + TimeDelta::days(1)) - TimeDelta::microseconds(1))
    }

    /// Returns the offset that a time is written with, unless it has none or is in UTC.
    pub fn written_in(time: &str) -> Option<Self> {
        let Written::Zoned(time) = read(time)? else { return None };
        (time.offset().local_minus_utc() != 0).then(|| (*time.offset()).into())
    }
}

/// A time, as far as its spelling fixes it.
enum Written {
    Zoned(DateTime<FixedOffset>),
    Clock(NaiveDateTime),
    Day(NaiveDate),
}

fn unreadable() -> Error {
    Error::invalid(
        "a time must be RFC 3339 (2024-03-05T14:30:00Z), a date with its year first or its \
         month named (2024-03-05, 5 March 2024), or Unix seconds",
    )
}

fn read(text: &str) -> Option<Written> {
    let text = Some(text.trim()).filter(|text| text.len() <= 64)?;
    if let Ok(time) =
        DateTime::parse_from_rfc3339(text).or_else(|_| DateTime::parse_from_rfc2822(text))
    {
        return Some(Written::Zoned(time));
    }
    if let Ok(number) = text.parse::<f64>() {
        return from_number(text, number);
    }
    let is_utc = text.ends_with("UTC") || text.ends_with("GMT");
    let text = plain(text);
    if let Some(time) = ZONED.iter().find_map(|format| DateTime::parse_from_str(&text, format).ok())
    {
        return has_whole_year(&text, time.year()).then_some(Written::Zoned(time));
    }
    DATES.iter().find_map(|format| {
        let (date, rest) = NaiveDate::parse_and_remainder(&text, format).ok()?;
        has_whole_year(&text, date.year()).then_some(())?;
        Some(match rest.trim() {
            "" => Written::Day(date),
            rest if is_utc => Written::Zoned(date.and_time(clock(rest)?).and_utc().into()),
            rest => Written::Clock(date.and_time(clock(rest)?)),
        })
    })
}

/// `%Y` also takes "05", which would turn 05/03/24 into the year 5.
fn has_whole_year(text: &str, year: i32) -> bool {
    text.split(|c: char| !c.is_ascii_digit()).any(|digits| digits == format!("{year:04}"))
}

fn from_number(text: &str, number: f64) -> Option<Written> {
    // As Unix times, 2024, 20240305 and 20240305143000 would be moments that nobody means.
    let starts_with_year = text.get(..4).is_some_and(|year| ("1900".."2200").contains(&year));
    if starts_with_year && matches!(text.len(), 4 | 8 | 14) && !text.contains('.') {
        let clock = NaiveDateTime::parse_from_str(&format!("{text:0<14}"), "%Y%m%d%H%M%S").ok()?;
        return Some(if text.len() == 8 {
            Written::Day(clock.date())
        } else {
            Written::Clock(clock)
        });
    }
    let per_unit = if number.abs() >= MILLISECONDS_FROM { 1e3 } else { 1e6 };
    let micros = number.is_finite().then(|| (number * per_unit).round() as i64)?;
    Some(Written::Zoned(DateTime::from_timestamp_micros(micros)?.into()))
}

fn clock(text: &str) -> Option<NaiveTime> {
    CLOCKS.iter().find_map(|format| NaiveTime::parse_from_str(text, format).ok())
}

/// Drops the commas, ordinal endings, `T`, "at" and "UTC" that spellings differ in.
fn plain(text: &str) -> String {
    let mut text = text.replace(',', " ");
    if let Some([b'0'..=b'9', b'T' | b't', b'0'..=b'9']) = text.as_bytes().get(9..12) {
        text.replace_range(10..11, " ");
    }
    let words =
        text.split_whitespace().filter(|word| !matches!(*word, "at" | "of" | "UTC" | "GMT"));
    let words = words.map(super::numbers::without_ordinal);
    words.collect::<Vec<_>>().join(" ")
}

/// Refuses times that RFC 3339 or a store cannot hold.
pub(crate) fn check(time: DateTime<Utc>) -> Result<()> {
    if !(1..=9999).contains(&time.year()) {
        return Err(Error::invalid("a time must lie between the years 1 and 9999"));
    }
    Ok(())
}

/// Rounds down to the microseconds that stores keep, so a time reads back as it was written.
pub(crate) fn stored(time: DateTime<Utc>) -> DateTime<Utc> {
    // Going through the timestamp also folds a leap second into the next one.
    DateTime::from_timestamp_micros(time.timestamp_micros()).unwrap_or(time).trunc_subsecs(6)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_moment_agree() {
        let want = parse_time("2024-03-05T14:30:00Z").unwrap();
        for text in [
            "2024-03-05 14:30",
            "2024-03-05T14:30",
            "2024-03-05T14:30Z",
            "2024-03-05t14:30:00.000",
            "2024-03-05 15:30:00+01",
            "2024-03-05T16:30:00+0200",
            "2024-03-05 14:30:00 UTC",
            "2024/3/5 2:30 PM",
            "5 March 2024 14:30",
            "Mar 5th, 2024 at 2:30 pm",
            "Tuesday, 5 March 2024 14:30",
            "5 March, 2024 2:30 pm",
            "Tue, 05 Mar 2024 14:30:00 GMT",
            "1709649000",
            "20240305143000",
            "1709649000.0",
            "1709649000000",
        ] {
            assert_eq!(parse_time(text).ok(), Some(want), "{text}");
        }
        assert_eq!(parse_time("15th August 2024").unwrap(), parse_time("2024-08-15").unwrap());
        assert_eq!(parse_time("20240305").unwrap(), parse_time("2024-03-05").unwrap());
    }

    #[test]
    fn a_time_without_an_offset_is_read_in_the_zone() {
        let tokyo: Zone = "asia/tokyo".parse().unwrap();
        let read = |text| tokyo.parse_time(text).unwrap().to_rfc3339();
        assert_eq!(read("2024-03-05"), "2024-03-04T15:00:00+00:00");
        assert_eq!(read("2024-03-05 10:00 UTC"), "2024-03-05T10:00:00+00:00");
        assert_eq!(
            tokyo.parse_until("2024-03-05").unwrap().to_string(),
            "2024-03-05 14:59:59.999999 UTC"
        );
        assert_eq!(Zone::written_in("2025-03-10T19:30:00-07:00"), "-07:00".parse().ok());
        assert_eq!(Zone::written_in("2025-03-10T19:30:00Z"), None);
        assert!("Mars/Olympus".parse::<Zone>().is_err());
    }

    #[test]
    fn a_bare_date_ends_with_its_day() {
        assert_eq!(
            parse_until("2024-03-05").unwrap(),
            parse_time("2024-03-05 23:59:59.999999").unwrap()
        );
        assert_eq!(parse_until("2024-03-05 00:00").unwrap(), parse_time("2024-03-05").unwrap());
        assert_eq!(parse_until("1709596800").unwrap(), parse_time("2024-03-05").unwrap());
    }

    #[test]
    fn ambiguous_and_impossible_times_are_refused() {
        for text in [
            "",
            "05/03/2024",
            "05/03/24",
            "5.3.24",
            "05/03/24 14:30:00 +0100",
            "2024",
            "2024-02-30",
            "soon",
            "NaN",
            "1e300",
            "2024-03-05 x",
        ] {
            assert!(parse_time(text).is_err(), "{text}");
        }
    }
}
