//! From `provider/name` and keys to models.

use std::sync::Arc;

use anyhow::{Context as _, Result};
use memagent::local::{DEFAULT_MODEL, Hub, LocalEmbedder};
use memagent::store::Binding;
use memagent::{
    ChatModel, Database, Embedder, EngineBuilder, Error, Fault, Purpose, anthropic, async_trait,
    qwen,
};

use crate::settings::{Settings, environment};

/// The providers that a key alone selects, in order of preference.
const KEYED: [(&str, &str); 3] =
    [("qwen", "QWEN_API_KEY"), ("openai", "OPENAI_API_KEY"), ("anthropic", "ANTHROPIC_API_KEY")];

/// Starts on an engine with the models of these `provider/name`s, and no others.
///
/// Their keys and addresses come from `settings` and then the environment, but a key alone selects
/// nothing. Without an `embedding_model` it takes the store's own, or else the local default.
///
/// # Errors
///
/// If a name is unknown, a key is missing, or the embedder cannot be loaded.
pub async fn builder(
    database: &Database,
    model: Option<&str>,
    embedding_model: Option<&str>,
    settings: impl IntoIterator<Item = (String, String)>,
) -> Result<EngineBuilder> {
    let settings = Settings::new(environment().chain(settings));
    let model = chat(model.or(Some("none")), &settings)?;
    let stored = database.store().binding().await?.map(|binding| binding.model);
    let embedder =
        embedder(embedding_model.or(stored.as_deref()).or(Some("local")), &settings).await?;
    Ok(model.into_iter().fold(database.engine(embedder), EngineBuilder::chat_model))
}

/// Returns the named chat model, else the default of the first provider that has a key.
pub(crate) fn chat(name: Option<&str>, settings: &Settings) -> Result<Option<Arc<dyn ChatModel>>> {
    let keyed =
        || KEYED.iter().find(|(_, key)| settings.get(key).is_some()).map(|&(provider, _)| provider);
    let Some(name) = name.or_else(keyed).filter(|&name| name != "none") else { return Ok(None) };
    let (provider, model) = split(name);
    if provider == "anthropic" {
        let mut endpoint = anthropic::Endpoint::new(key(settings, "ANTHROPIC_API_KEY")?);
        if let Some(url) = settings.get("ANTHROPIC_BASE_URL") {
            endpoint = endpoint.base_url(url);
        }
        if let Some(timeout) = settings.duration("MODEL_TIMEOUT")? {
            endpoint = endpoint.timeout(timeout);
        }
        return Ok(Some(Arc::new(endpoint.chat(model.unwrap_or(anthropic::DEFAULT_MODEL))?)));
    }
    let unknown = || {
        format!("the model is {name:?}, but must start with qwen/, openai/, anthropic/ or ollama/")
    };
    let endpoint = compatible(provider, settings)?.with_context(unknown)?;
    let model = model.or(settings.get("QWEN_MODEL").filter(|_| provider == "qwen"));
    Ok(Some(Arc::new(endpoint.chat(model.unwrap_or(endpoint.default_chat_model()))?)))
}

/// Returns the named embedder, else Qwen's if it has a key, else the local default.
pub(crate) async fn embedder(name: Option<&str>, settings: &Settings) -> Result<Arc<dyn Embedder>> {
    let name = or_default_embedder(name, settings);
    let (provider, model) = split(name);
    if provider == "local" {
        return Ok(Arc::new(
            LocalEmbedder::load(model.unwrap_or(DEFAULT_MODEL), &hub(settings)).await?,
        ));
    }
    let unknown = || {
        format!("the embedder is {name:?}, but must start with local/, qwen/, openai/ or ollama/")
    };
    let endpoint = compatible(provider, settings)
        .with_context(|| format!("cannot use the embedder {name}"))?;
    let endpoint = endpoint.with_context(unknown)?;
    let model = model.or(settings.get("QWEN_EMBEDDING_MODEL").filter(|_| provider == "qwen"));
    Ok(Arc::new(endpoint.embedder(model.unwrap_or(endpoint.default_embedding_model()))?))
}

/// Loads the default local embedder from the cache, if it can, and never asks the hub.
pub(crate) async fn cached_default(settings: &Settings) -> Option<Arc<dyn Embedder>> {
    Some(Arc::new(LocalEmbedder::load(DEFAULT_MODEL, &hub(settings).offline(true)).await.ok()?))
}

/// Tells whether [`embedder`] would do without a download.
pub(crate) fn is_at_hand(name: Option<&str>, settings: &Settings) -> bool {
    let (provider, model) = split(or_default_embedder(name, settings));
    provider != "local" || hub(settings).has(model.unwrap_or(DEFAULT_MODEL))
}

fn or_default_embedder<'n>(name: Option<&'n str>, settings: &Settings) -> &'n str {
    name.unwrap_or(if settings.get("QWEN_API_KEY").is_some() { "qwen" } else { "local" })
}

fn split(name: &str) -> (&str, Option<&str>) {
    name.split_once('/').map_or((name, None), |(provider, model)| (provider, Some(model)))
}

/// Returns the endpoint of a provider that speaks OpenAI's protocol, if this is one.
fn compatible(provider: &str, settings: &Settings) -> Result<Option<qwen::Endpoint>> {
    let base_url = settings.get(&format!("{}_BASE_URL", provider.to_uppercase()));
    let mut endpoint = match provider {
        "qwen" => qwen::Endpoint::qwen(key(settings, "QWEN_API_KEY")?),
        // A server of one's own, such as vLLM or llama.cpp, may need no key.
        "openai" if base_url.is_some() => {
            qwen::Endpoint::openai(settings.get("OPENAI_API_KEY").unwrap_or_default())
        }
        "openai" => qwen::Endpoint::openai(key(settings, "OPENAI_API_KEY")?),
        "ollama" => qwen::Endpoint::ollama(),
        _ => return Ok(None),
    };
    if let Some(url) = base_url {
        endpoint = endpoint.base_url(url);
    }
    if let Some(timeout) = settings.duration("MODEL_TIMEOUT")? {
        endpoint = endpoint.timeout(timeout);
    }
    Ok(Some(endpoint))
}

fn key<'s>(settings: &'s Settings, name: &str) -> Result<&'s str> {
    settings.get(name).with_context(|| format!("{name} is not set"))
}

/// The hub's own variables, which may also stand in `.env`.
fn hub(settings: &Settings) -> Hub {
    let mut hub = Hub::from_env();
    if let Some(url) = settings.get("HF_ENDPOINT") {
        hub = hub.endpoint(url);
    }
    if let Some(folder) = settings.get("HF_HUB_CACHE") {
        hub = hub.cache(folder);
    }
    if let Some(token) = settings.get("HF_TOKEN") {
        hub = hub.token(token);
    }
    hub
}

/// Stands for a store's embedder in commands that embed nothing.
pub(crate) struct Unloaded(pub(crate) Binding);

impl Unloaded {
    pub(crate) fn any() -> Self {
        Self(Binding::new("none", 1))
    }
}

#[async_trait]
impl Embedder for Unloaded {
    fn model(&self) -> &str {
        &self.0.model
    }

    fn dimensions(&self) -> Option<usize> {
        Some(self.0.dimensions)
    }

    async fn embed(&self, _: &[String], _: Purpose) -> memagent::Result<Vec<Vec<f32>>> {
        Err(Error::provider(
            self.model(),
            Fault::Permanent,
            "this command does not load the embedder",
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings(pairs: &[(&str, &str)]) -> Settings {
        Settings::new(pairs.iter().map(|&(name, value)| (name.into(), value.into())))
    }

    fn chosen(name: Option<&str>, pairs: &[(&str, &str)]) -> Option<String> {
        chat(name, &settings(pairs)).unwrap().map(|model| model.model().to_owned())
    }

    #[test]
    fn a_key_alone_selects_its_provider() {
        assert_eq!(chosen(None, &[]), None);
        assert_eq!(
            chosen(None, &[("OPENAI_API_KEY", "k"), ("QWEN_API_KEY", "k")]).unwrap(),
            "qwen/qwen-plus"
        );
        assert_eq!(
            chosen(None, &[("QWEN_API_KEY", "k"), ("QWEN_MODEL", "qwen-max")]).unwrap(),
            "qwen/qwen-max"
        );
        assert!(
            chosen(None, &[("ANTHROPIC_API_KEY", "k")]).unwrap().starts_with("anthropic/claude")
        );
        assert_eq!(chosen(Some("none"), &[("QWEN_API_KEY", "k")]), None);
        assert_eq!(chosen(Some("ollama/org/tiny:1b"), &[]).unwrap(), "ollama/org/tiny:1b");
    }

    #[test]
    fn a_missing_key_or_provider_is_named() {
        let error = |name| chat(Some(name), &settings(&[])).err().unwrap().to_string();
        assert_eq!(error("qwen/qwen-plus"), "QWEN_API_KEY is not set");
        assert!(error("gpt-4o").contains("must start with qwen/"));
    }

    #[tokio::test]
    async fn the_qwen_key_selects_its_embedder() {
        let embedder = embedder(None, &settings(&[("QWEN_API_KEY", "k")])).await.unwrap();
        assert_eq!(
            (embedder.model(), embedder.dimensions()),
            ("qwen/text-embedding-v3", Some(1024))
        );
    }
}
