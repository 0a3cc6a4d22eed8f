//! `recall`, `list` and `history`.

use anyhow::Result;
use clap::Args;
use memagent::{Earlier, Order, Query, Recalled, Version};

use super::args::{Filters, Kinds};
use super::ids::TypedId;
use super::times::TypedTime;
use crate::context::Context;
use crate::output::{Output, context_of, line, more, said};

#[derive(Args)]
pub(crate) struct Recall {
    /// What to look for, or - for standard input
    #[arg(required = true)]
    query: Vec<String>,
    /// The most memories to return
    #[arg(long, short = 'k', visible_alias = "limit", default_value_t = 5, value_name = "N")]
    top_k: usize,
    /// What puts a memory first: relevance or importance
    #[arg(long, default_value = "relevance")]
    order: Order,
    /// Reserve this many places for the most important facts
    #[arg(long, default_value_t = 0, value_name = "N")]
    profile: usize,
    /// Leave out memories less similar than this
    #[arg(long, value_name = "COSINE")]
    min_similarity: Option<f32>,
    /// Return only what fits in about this many tokens
    #[arg(long, value_name = "N")]
    max_tokens: Option<usize>,
    /// Recall what held at this time
    #[arg(long, value_name = "TIME")]
    as_of: Option<TypedTime>,
    /// Leave out memories that do not bear on the query, even if none is left
    #[arg(long)]
    relevant_only: bool,
    /// Say why each memory was recalled, and show the parts of its score
    #[arg(long)]
    explain: bool,
    /// Print only the dated list that goes into a prompt
    #[arg(long)]
    context: bool,
    #[command(flatten)]
    filters: Filters,
}

impl Recall {
    pub(super) async fn run(self, context: &Context) -> Result<()> {
        context.warm_up().await;
        let mut query = Query::new(crate::stdin::or_words(&self.query)?)
            .top_k(self.top_k)
            .profile(self.profile);
        query.order = self.order;
        query.min_similarity = self.min_similarity;
        query.max_tokens = self.max_tokens;
        query.as_of = self.as_of.map(|time| time.start(context.zone())).transpose()?;
        query.relevant_only = self.relevant_only;
        query.explain = self.explain;
        query.filter = self.filters.read(context.zone())?;

        let recall = context.memory().await?.recall(query).await?;
        if self.context {
            return context.out.show(&recall, recall.context());
        }
        let hits = recall.memories.iter().map(|recalled| hit(context.out, recalled));
        context.out.show_rows(&recall, hits, "Nothing recalled.")
    }
}

fn hit(out: Output, hit: &Recalled) -> String {
    let Recalled { memory, score, similarity, .. } = hit;
    let label = if hit.outdated { " (outdated)" } else { "" };
    let mut text = format!("{}{label}", said(memory));
    text.extend(context_of(memory));
    text.extend(hit.earlier.iter().map(|Earlier { content, valid_to, .. }| {
        format!("\n  until {}: {}", out.zone.day(*valid_to), line(content))
    }));
    text += &format!("\n  {}  score {score:.2}, similarity {similarity:.2}", out.origin(memory));
    text.extend(hit.why.as_deref().map(|why| format!("\n  {}", line(why))));
    text.extend(
        hit.explanation
            .iter()
            .map(|part| format!("\n  {:+7.2}  {}", part.contribution, part.signal)),
    );
    text
}

#[derive(Args)]
pub(crate) struct List {
    /// The most memories to list
    #[arg(long, default_value_t = 30, value_name = "N")]
    limit: usize,
    /// Go on after an earlier page
    #[arg(long)]
    cursor: Option<String>,
    #[command(flatten)]
    filters: Filters,
}

impl List {
    pub(super) async fn run(mut self, context: &Context) -> Result<()> {
        self.filters.kind.get_or_insert(Kinds::Fact);
        let mut list = memagent::List::default();
        list.filter = self.filters.read(context.zone())?;
        list.limit = self.limit;
        list.cursor = self.cursor;

        let page = context.memory_without_models().await?.list(list).await?;
        let cards = page.memories.iter().map(|memory| context.out.card(memory));
        context.out.show_rows(&page, cards.chain(more(page.next.as_deref())), "No memories.")
    }
}

#[derive(Args)]
pub(crate) struct History {
    /// The memory's id
    id: TypedId,
}

impl History {
    pub(super) async fn run(self, context: &Context) -> Result<()> {
        let (memory, out) = (context.memory_without_models().await?, context.out);
        let versions = memory.history(self.id.of_memory(context, &memory).await?).await?;
        out.show_rows(&versions, versions.iter().map(|it| version(out, it)), "No versions.")
    }
}

fn version(out: Output, version: &Version) -> String {
    let from = out.time(version.valid_from);
    let span = match version.valid_to {
        _ if version.undone => "undone".into(),
        Some(end) => format!("{from} to {}", out.time(end)),
        None => format!("since {from}"),
    };
    format!("{}\n  {span}: {}", line(&version.content), line(&version.reason))
}
