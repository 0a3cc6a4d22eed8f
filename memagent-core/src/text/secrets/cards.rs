//! The numbers of payment cards.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// Words that say that a long number is not a card's.
const OTHER_NUMBERS: [&str; 9] =
    ["order", "orders", "tracking", "invoice", "invoices", "serial", "imei", "ref", "reference"];

/// What follows a card's number when all of it is typed out: the expiry, and then the security code.
static AFTER_A_CARD: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?xi-u) ^ [\s,;|/-]{1,4} (?: exp[a-z.:]{0,6} \ ? )?
        [01]?[0-9] / (?: 20 )? [0-9]{2} (?: \| | \ ? [,;|/-]? \s{1,3} )
        ( [0-9]{3,4} ) (?: \ * (?: $ | [\r\n)] ) | [.,;!] (?: $ | \s ) )";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Returns the card numbers in a run of digits, and the security codes after them.
pub(super) fn find(text: &str, run: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    cards(text, run).into_iter().flat_map(|card| {
        let code = AFTER_A_CARD.captures(&text[card.end..]).and_then(|found| found.get(1));
        let code = code.map(|code| card.end + code.start()..card.end + code.end());
        [card].into_iter().chain(code)
    })
}

/// Returns the card numbers in a run of digits. They may overlap.
fn cards(text: &str, run: Range<usize>) -> Vec<Range<usize>> {
    let before = &text[text.ceil_char_boundary(run.start.saturating_sub(24))..run.start];
    let joined = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    if run.len() < 13 || before.ends_with(joined) || text[run.end..].starts_with(joined) {
        return Vec::new();
    }
    // One order number in ten passes the Luhn check, and a mistyped card number does not.
    let before = before.to_lowercase();
    let mentions = |words: &[&str]| words.iter().any(|word| before.contains(word));
    let called_card = mentions(&["card", "visa", "amex"]) && !mentions(&["library", "loyalty"]);
    let mut words = before.split(|c: char| !c.is_alphabetic());
    if !called_card && (before.contains('#') || words.any(|word| OTHER_NUMBERS.contains(&word))) {
        return Vec::new();
    }
    // Any group may be the first, since an expiry date can stand right before the number.
    let later = text[run.clone()].match_indices([' ', '-']).map(|(at, _)| run.start + at + 1);
    let card = |start| Some(start..start + card_length(&text[start..run.end], called_card)?);
    [run.start].into_iter().chain(later).filter_map(card).collect()
}

/// Measures the card number that some groups of digits start with. It reads five at most.
fn card_length(groups: &str, called_card: bool) -> Option<usize> {
    let mut digits = Vec::new();
    for (gaps, group) in groups.split([' ', '-']).enumerate() {
        if digits.len() + group.len() > 19 || group.len() < 4 {
            return None;
        }
        digits.extend(group.bytes().map(|digit| u32::from(digit - b'0')));
        let issued = (2..=6).contains(&digits[0]) && passes_luhn(&digits);
        if digits.len() >= 13 && (issued || called_card && digits.len() >= 15) {
            return Some(digits.len() + gaps);
        }
    }
    None
}

fn passes_luhn(digits: &[u32]) -> bool {
    let weigh = |(at, &digit): (usize, &u32)| match at % 2 {
        0 => digit,
        _ => digit * 2 % 10 + digit / 5,
    };
    digits.iter().rev().enumerate().map(weigh).sum::<u32>() % 10 == 0
}
