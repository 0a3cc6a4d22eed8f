//! Messages that take back what was just said, as "sorry, Tuesday" and "*Tuesday" do.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

const LONGEST: usize = 120;

static CORRECTION: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?xi) ^ (?: (?: (?: oh|ugh|hm+|ah|no|lol ) [\ ,.!-]+ )*
          (?: (?<firm> wait[\ ,]+no | no[\ ,]+wait | i\ meant? | correction | typo | scratch\ that
                     | make\ (?:that|it) | my\ (?:bad|mistake) )
            | sorry | oops | whoops | actually | wait | hang\ on | no, ) [\ ,.:!-]+ )+ (?<rest> .+? )
          (?: [\ ,.!-]+ (?: sorry|oops|my\ bad|lol ) (?-u:\b) .* )? $
        | ^ \* (?<before> [^*]+ ) $ | ^ (?<after> [^*]+ ) \* $";
    Regex::new(pattern).expect("the pattern is valid")
});

/// What a message puts in place of something earlier.
pub(crate) struct Correction {
    /// The bytes of the new words, without the apology around them.
    pub(crate) span: Range<usize>,
    /// Whether it can only be a correction. "Actually" may open any remark.
    pub(crate) is_firm: bool,
}

impl Correction {
    pub(crate) fn of(message: &str) -> Option<Self> {
        let found = CORRECTION.captures(Some(message).filter(|it| it.len() <= LONGEST)?)?;
        let span = ["rest", "before", "after"].into_iter().find_map(|it| found.name(it))?.range();
        Some(Self { span, is_firm: found.name("rest").is_none() || found.name("firm").is_some() })
    }
}
