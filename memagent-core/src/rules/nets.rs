//! The fitted networks.

use std::sync::LazyLock;

use crate::Embedder;
use crate::net::Net;
use crate::vector::dot;

/// The embedder whose vectors the weights understand. With any other, words alone decide.
pub(super) const FITTED_EMBEDDER: &str = "all-MiniLM-L6-v2";
const FITTED_WIDTH: usize = 384;

pub(super) static SHIPPED: LazyLock<Nets> = LazyLock::new(|| Nets {
    cuts: Net::new(include_bytes!("weights/cuts.bin")),
    worth: Net::new(include_bytes!("weights/worth.bin")),
    belongings: Net::new(include_bytes!("weights/belongings.bin")),
    slots: Net::new(include_bytes!("weights/slots.bin")),
    news: Net::new(include_bytes!("weights/news.bin")),
    pairs: Net::new(include_bytes!("weights/pairs.bin")),
});

/// One network for each judgement.
#[allow(clippy::exhaustive_structs, reason = "only memagent-fit makes one")]
pub struct Nets {
    /// Whether a fact begins or ends between two words.
    pub cuts: Net<'static>,
    /// Whether a clause is a fact, and of what kind.
    pub worth: Net<'static>,
    /// Whether a phrase in a question names something of the speaker's that is worth knowing of.
    pub belongings: Net<'static>,
    /// Which of the speaker's single-valued attributes a fact gives.
    pub slots: Net<'static>,
    /// Whether a statement tells of a change to something that was said before.
    pub news: Net<'static>,
    /// Whether a statement stands beside a fact, repeats it or replaces it.
    pub pairs: Net<'static>,
}

/// Tells whether the weights understand this embedder's vectors of a text.
pub(super) fn understands(embedder: &dyn Embedder, text: &str) -> bool {
    embedder.model().ends_with(FITTED_EMBEDDER) && (text.is_ascii() || embedder.reads(text))
}

/// The vectors of some words, as far as the embedder has them.
pub(super) struct WordMeanings(Vec<Vec<f32>>);

impl WordMeanings {
    pub(super) fn of(words: impl Iterator<Item: AsRef<str>>, embedder: &dyn Embedder) -> Self {
        Self(words.filter_map(|word| embedder.word_vector(word.as_ref())).collect())
    }

    /// Returns their sum, scaled. It is as wide as the fitted embedder's vectors even if there are none.
    pub(super) fn sum(&self, scale: f32) -> Vec<f32> {
        let mut sum = vec![0.0; FITTED_WIDTH];
        for vector in &self.0 {
            sum.iter_mut().zip(vector).for_each(|(sum, number)| *sum += scale * number);
        }
        sum
    }

    /// Returns their sum, scaled to about the given length however many there are.
    pub(super) fn mean(&self, length: f32) -> Vec<f32> {
        self.sum(length / (self.0.len().max(1) as f32).sqrt())
    }

    /// Returns each word's cosine with the nearest of the others.
    pub(super) fn nearest(&self, others: &Self) -> impl Iterator<Item = f32> {
        self.0.iter().filter_map(|own| others.0.iter().map(|it| dot(own, it)).reduce(f32::max))
    }
}
