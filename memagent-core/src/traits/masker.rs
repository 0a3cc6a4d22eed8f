//! Keeping secrets out of memory.

use std::ops::Range;

use serde_json::Value;

use crate::Metadata;
use crate::text::{Echoes, MASK, find_secrets, redact};

/// Finds what must not be stored. Each part that it names is replaced with `[redacted]`.
pub trait Masker: Send + Sync {
    /// Returns the bytes of each secret in a text, in any order. They may overlap.
    fn secrets(&self, text: &str) -> Vec<Range<usize>>;

    /// Tells whether a key of metadata holds a secret, whatever its string looks like.
    fn is_secret_field(&self, _key: &str) -> bool {
        false
    }
}

impl dyn Masker + '_ {
    /// Masks a text in place, and returns how many secrets it had.
    pub fn mask(&self, text: &mut String) -> usize {
        let secrets = self.secrets(text);
        redact(text, secrets)
    }

    /// Does the same for one turn of a conversation, which may repeat a secret of an earlier one.
    pub(crate) fn mask_turn(&self, text: &mut String, echoes: &mut Echoes) -> usize {
        let mut secrets = self.secrets(text);
        echoes.add_to(&mut secrets, text);
        redact(text, secrets)
    }

    pub(crate) fn mask_fields(&self, fields: &mut Metadata) -> usize {
        let mask = |(key, value): (&String, &mut Value)| match value {
            Value::String(text) if self.is_secret_field(key) => {
                usize::from(std::mem::replace(text, MASK.into()) != MASK)
            }
            value => self.mask_value(value),
        };
        fields.iter_mut().map(mask).sum()
    }

    fn mask_value(&self, value: &mut Value) -> usize {
        match value {
            Value::String(text) => self.mask(text),
            Value::Array(items) => items.iter_mut().map(|item| self.mask_value(item)).sum(),
            Value::Object(fields) => self.mask_fields(fields),
            _ => 0,
        }
    }
}

/// The default [`Masker`], which finds what [`mask_secrets`](crate::mask_secrets) does.
#[derive(Debug, Clone, Copy, Default)]
#[allow(clippy::exhaustive_structs, reason = "it has no settings")]
pub struct SecretMasker;

impl Masker for SecretMasker {
    fn secrets(&self, text: &str) -> Vec<Range<usize>> {
        find_secrets(text)
    }

    // A bare password looks like any other word, and only its key gives it away.
    fn is_secret_field(&self, key: &str) -> bool {
        let key = key.to_lowercase().replace(['_', '-', ' '], "");
        let names = "password passwd passphrase secret apikey privatekey accesstoken refreshtoken";
        names.split(' ').any(|name| key.ends_with(name))
    }
}

/// The [`Masker`] that leaves every text as it is.
#[derive(Debug, Clone, Copy, Default)]
#[allow(clippy::exhaustive_structs, reason = "it has no settings")]
pub struct NoMasker;

impl Masker for NoMasker {
    fn secrets(&self, _text: &str) -> Vec<Range<usize>> {
        Vec::new()
    }
}
