//! Numbers as people write them.

use std::borrow::Cow;

const SPELT: [&str; 12] = [
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve",
];

/// Tells whether a folded word is a number, in digits or up to twelve in letters.
pub(crate) fn is_number(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit()) || SPELT.contains(&word)
}

/// Returns "3" for "3rd", and any other word as it is.
pub(crate) fn without_ordinal(word: &str) -> &str {
    let number = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending));
    let is_digits = |it: &&str| !it.is_empty() && it.bytes().all(|byte| byte.is_ascii_digit());
    number.filter(is_digits).unwrap_or(word)
}

/// Returns a number as its digits, however it was written.
pub(crate) fn digits(number: &str) -> Cow<'_, str> {
    match SPELT.iter().position(|&word| word == number) {
        Some(at) => (at + 1).to_string().into(),
        // A comma before three digits only groups them.
        None if number.contains(',') && number.split(',').skip(1).all(|it| it.len() == 3) => {
            number.replace(',', "").into()
        }
        None => without_ordinal(number).into(),
    }
}
