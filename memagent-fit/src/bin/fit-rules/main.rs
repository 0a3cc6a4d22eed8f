//! Fits the weights of the rules on `cases/`, writes them into core, and reports on the unseen cases.
//!
//! ```text
//! cargo run --release -p memagent-fit --bin fit-rules
//! ```
//!
//! With `--develop` it holds every eighth person, notebook and pair out instead, prints the mistakes
//! on those, and leaves the unseen cases alone.

mod belongings;
mod extraction;
mod mixing;
mod report;
mod revision;

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use memagent_core::fit_rules::Nets;
use memagent_core::net::Net;
use memagent_fit::cases::{self, Labelled, Life};
use memagent_fit::vectors::FiledVectors;

/// People, notebooks and pairs.
struct Cases {
    lives: Vec<Life>,
    notebooks: Vec<Life>,
    pairs: Vec<Labelled>,
}

impl Cases {
    fn read([lives, notes, pairs]: [&str; 3]) -> Result<Self> {
        Ok(Self {
            lives: cases::lives(lives)?,
            notebooks: cases::notebooks(notes)?,
            pairs: cases::pairs(pairs)?,
        })
    }

    fn hold_out(&mut self) -> Self {
        fn eighth<T>(all: &mut Vec<T>, run: usize) -> Vec<T> {
            let mut numbers = 0..;
            all.extract_if(.., |_| numbers.next().is_some_and(|it| it / run % 8 == 3)).collect()
        }
        // Neighbouring pairs often share a statement.
        Self {
            lives: eighth(&mut self.lives, 1),
            notebooks: eighth(&mut self.notebooks, 1),
            pairs: eighth(&mut self.pairs, 20),
        }
    }
}

#[tokio::main]
async fn main() -> Result<()> {
    let develops = std::env::args().any(|argument| argument == "--develop");
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let embedder = Arc::new(FiledVectors::open(&root.join("target/fit.vectors")).await?);
    let mut taught = Cases::read(["lives", "notes", "pairs"])?;
    let tested = match develops {
        true => taught.hold_out(),
        false => Cases::read(["unseen/lives.txt", "unseen/notes.txt", "unseen/pairs.txt"])?,
    };

    let keep = |name: &str, weights: Vec<u8>| -> Result<Net<'static>> {
        std::fs::write(root.join(format!("memagent-core/src/rules/weights/{name}.bin")), &weights)?;
        Ok(Net::new(weights.leak()))
    };
    let [cuts, worth] = extraction::fit(&taught, &*embedder).await?;
    let [slots, news, pairs] = revision::fit(&taught, &*embedder).await?;
    let nets = Nets {
        cuts: keep("cuts", cuts)?,
        worth: keep("worth", worth)?,
        belongings: keep("belongings", belongings::fit(&taught.lives, &*embedder))?,
        slots: keep("slots", slots)?,
        news: keep("news", news)?,
        pairs: keep("pairs", pairs)?,
    };
    report::print(&tested, embedder, Box::leak(Box::new(nets)), develops).await
}
