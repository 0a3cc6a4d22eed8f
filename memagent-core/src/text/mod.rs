//! Reading text: words, sentences, search terms, dates and secrets. There is one reader of each.

mod clip;
mod corrections;
pub(crate) mod dates;
mod decode;
mod english;
mod memo;
mod notes;
pub(crate) mod numbers;
mod secrets;
mod sentences;
pub(crate) mod terms;
pub(crate) mod time;
mod words;
mod zone;

pub(crate) use self::clip::clip;
pub(crate) use self::corrections::Correction;
pub(crate) use self::decode::MARK;
pub use self::decode::{Decoded, decode, decoding};
pub(crate) use self::english::{is_negation, is_stop_word};
pub(crate) use self::memo::Memo;
pub(crate) use self::notes::{locate, without_notes};
pub use self::secrets::mask_secrets;
pub(crate) use self::secrets::{
    Echoes, MASK, find_secrets, has_both_cases, is_like_a_password, redact,
};
#[cfg_attr(not(feature = "fit"), allow(unreachable_pub))]
pub use self::sentences::sentence_spans;
pub(crate) use self::sentences::sentences;
pub use self::terms::terms;
pub use self::time::{parse_time, parse_until};
pub(crate) use self::words::{Word, form_at, words};
pub use self::zone::Zone;

/// The version of the analysis that turns text into [`terms`]. Raise it whenever they change, and
/// [`Engine::update_terms`](crate::Engine::update_terms) brings stores up to date.
pub(crate) const ANALYSIS: u32 = 3;
