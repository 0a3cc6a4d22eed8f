//! English stop words and stems. Words of other languages pass through mostly unchanged.

use std::borrow::Cow;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;

use super::numbers::without_ordinal;

/// Anything longer is an identifier, and the stemmer is slow on it.
const LONGEST_WORD: usize = 32;

/// "May" and "will" are missing because they are also a month and a name.
const STOP_WORDS: &str = "\
    a about above after again all also am an and any are aren't arent as at be because been before \
    being below between both but by can can't cannot cant could couldn't couldnt did didn't didnt \
    do does doesn't doesnt doing don't done dont during each for from further had hadn't has \
    hasn't hasnt have haven't havent having he her here hers herself him himself his how i if im \
    in into is isn't isnt it its itself ive just me might more most must my myself no nor not of \
    off on once only onto or other our ours ourselves out over s same shall she should shouldn't \
    so some such t than that thats the their theirs them themselves then there these they theyre \
    this those through to too u under until up ur us very was wasn't wasnt we were weren't what \
    whats when where which while who whom whose why with won't wont would wouldn't wouldnt you \
    your youre yours yourself yourselves";

const NEGATIONS: [&str; 12] =
    ["no", "not", "never", "cannot", "without", "nor", "nicht", "kein", "pas", "nao", "不", "не"];

/// A word, then the irregular or shortened forms that stand for it. Forms that are common words in
/// their own right, such as "bit" and "rose", are left out.
const FORMS: &str = "\
    become became, begin began begun, bite bitten, blow blew blown, break broke broken, \
    breed bred, bring brought, build built, burn burnt, buy bought, catch caught, \
    choose chose chosen, come came, deal dealt, dig dug, draw drew drawn, dream dreamt, \
    drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt, \
    fight fought, find found, fly flew flown, forget forgot forgotten, forgive forgave forgiven, \
    freeze froze frozen, get got gotten, give gave given, go goes went gone, grow grew grown, \
    hang hung, hear heard, hide hid hidden, hold held, keep kept, know knew known, lead led, \
    learn learnt, leave left, lend lent, lose lost, make made, mean meant, meet met, \
    overcome overcame, pay paid, ride rode ridden, run ran, say said, see saw seen, seek sought, \
    sell sold, send sent, shake shook shaken, shoot shot, show shown, sing sang sung, sit sat, \
    sleep slept, speak spoke spoken, spend spent, stand stood, steal stole stolen, \
    swim swam swum, take took taken, teach taught, tear tore torn, tell told, think thought, \
    throw threw thrown, understand understood, wake woke woken, wear wore worn, win won, \
    write wrote written, \
    child children, foot feet, knife knives, man men, mouse mice, person people ppl, tooth teeth, \
    wife wives, woman women, \
    birthday bday, boyfriend bf, girlfriend gf, favorite fav fave favs faves, picture pic pics, \
    tomorrow tmrw tmr, mother mom moms mum mums, father dad dads, \
    2 two, 3 three, 4 four, 5 five, 6 six, 7 seven, 8 eight, 9 nine, 10 ten, 11 eleven, 12 twelve";

/// What to stem in place of a word, or `None` for a stop word.
static SPECIAL: LazyLock<FxHashMap<&str, Option<&str>>> = LazyLock::new(|| {
    let forms = FORMS.split(',').flat_map(|group| {
        let mut words = group.split_whitespace();
        let base = words.next();
        words.map(move |form| (form, base))
    });
    STOP_WORDS.split_whitespace().map(|word| (word, None)).chain(forms).collect()
});

pub(crate) fn is_stop_word(word: &str) -> bool {
    base_form(word).is_none()
}

/// Tells whether a folded word denies what follows it.
pub(crate) fn is_negation(word: &str) -> bool {
    word.ends_with("nt") && is_stop_word(word) || word.ends_with("n't") || NEGATIONS.contains(&word)
}

fn base_form(word: &str) -> Option<&str> {
    let clitics = ["'s", "'m", "'re", "'ve", "'ll", "'d"];
    let word = clitics.iter().find_map(|clitic| word.strip_suffix(clitic)).unwrap_or(word);
    SPECIAL.get(word).copied().unwrap_or(Some(word))
}

/// Returns the stem of a lowercase ASCII word, or `None` for a stop word.
pub(super) fn stem(word: &str) -> Option<Cow<'_, str>> {
    let word = base_form(word)?;
    if word.len() > LONGEST_WORD || word.bytes().any(|b| b.is_ascii_digit()) {
        return Some(without_ordinal(word).into());
    }
    let stemmer = Stemmer::create(Algorithm::English);
    Some(match respelt(word) {
        Some(word) => stemmer.stem(&word).into_owned().into(),
        None => stemmer.stem(word),
    })
}

/// Shortens a drawn-out word ("goooood") and drops the British `u` ("colour").
fn respelt(word: &str) -> Option<String> {
    let bytes = word.as_bytes();
    let third = |i: usize| i >= 2 && bytes[i] == bytes[i - 1] && bytes[i] == bytes[i - 2];
    if word.len() > 3 && (2..word.len()).any(third) {
        return Some(word.char_indices().filter(|&(i, _)| !third(i)).map(|(_, c)| c).collect());
    }
    let (head, tail) = word.split_once("our").filter(|(head, _)| head.len() >= 3)?;
    let endings = ["", "s", "ed", "ing", "ite", "ites", "ful", "hood", "hoods", "able"];
    endings.contains(&tail).then(|| format!("{head}or{tail}"))
}
