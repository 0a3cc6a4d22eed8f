//! What commands share: the settings, and the database and engine that they describe.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context as _, Result};
use memagent::http::Accounts;
use memagent::local::DEFAULT_MODEL;
use memagent::redis::RedisCache;
use memagent::{
    Agent, ChatModel, Database, Embedder, Engine, NoMasker, Scope, Thresholds, UserId, UserMemory,
    Zone,
};
use tokio::sync::{Mutex, OnceCell};
use tokio::task::JoinHandle;

use crate::flags::Flags;
use crate::models::{self, Unloaded};
use crate::output::Output;
use crate::settings::{Settings, items};

const CANNOT_OPEN: &str = "cannot open the database";

/// How this process was started.
#[derive(Clone)]
pub(crate) struct Invocation {
    /// The program, with the arguments that make it memagent if it is an interpreter.
    pub(crate) launcher: Vec<OsString>,
    pub(crate) arguments: Vec<OsString>,
}

/// Opens each part when a command first asks for it. Clones share one database.
#[derive(Clone)]
pub(crate) struct Context {
    pub(crate) invocation: Invocation,
    pub(crate) flags: Flags,
    pub(crate) settings: Settings,
    pub(crate) out: Output,
    named_zone: Option<Zone>,
    database: Arc<OnceCell<Database>>,
    embedder: Arc<OnceCell<Arc<dyn Embedder>>>,
    /// The default embedder, if it began to load before the store could say which it needs.
    likely_embedder: Arc<Mutex<Option<Loading>>>,
}

type Loading = JoinHandle<Option<Arc<dyn Embedder>>>;

impl Context {
    pub(crate) fn new(invocation: Invocation, flags: Flags, settings: Settings) -> Result<Self> {
        anyhow::ensure!(
            flags.parts_named() <= 1,
            "give only one of --scope, --project and --shared"
        );
        let set = settings.own("TIMEZONE").map(str::parse).transpose();
        let zone = flags.timezone.or(set.context("cannot use MEMAGENT_TIMEZONE")?);
        let out = Output { json: flags.json, zone: zone.unwrap_or_else(crate::zone::of_machine) };
        Ok(Self {
            invocation,
            out,
            flags,
            settings,
            named_zone: zone,
            database: Arc::default(),
            embedder: Arc::default(),
            likely_embedder: Arc::default(),
        })
    }

    /// Returns the same context as if `--project` had named this folder, or had not been given.
    pub(crate) fn in_project(&self, folder: Option<PathBuf>) -> Self {
        Self { flags: Flags { project: folder, ..self.flags.clone() }, ..self.clone() }
    }

    /// Returns the zone in which days are counted, and times without an offset are read.
    pub(crate) fn zone(&self) -> Zone {
        self.out.zone
    }

    /// Returns the zone that a flag or a setting names, or else UTC, whatever the machine's is.
    pub(crate) fn named_zone_or_utc(&self) -> Zone {
        self.named_zone.unwrap_or_default()
    }

    pub(crate) fn scope(&self) -> Result<Option<Scope>> {
        let project = self.flags.project.as_deref().map(crate::project::scope).transpose()?;
        Ok(self.flags.scope.clone().or(project))
    }

    /// Returns a flag if it was given, else the setting that stands for it.
    fn chosen<'c>(&'c self, flag: &'c Option<String>, setting: &str) -> Option<&'c str> {
        flag.as_deref().or_else(|| self.settings.get(setting))
    }

    pub(crate) fn user(&self) -> Result<UserId> {
        let account = UserId::new(self.chosen(&self.flags.user, "USER_ID").unwrap_or("default"))?;
        Ok(self
            .flags
            .end_user
            .as_ref()
            .map_or(Ok(account.clone()), |id| account.with_end_user(id))?)
    }

    fn location(&self) -> Result<OsString> {
        if let Some(url) = self.chosen(&self.flags.database_url, "DATABASE_URL") {
            return Ok(url.into());
        }
        Ok(crate::folders::default_database()?.into())
    }

    /// Opens the database for a command to which an empty new one would be a mistake.
    pub(crate) async fn existing_database(&self) -> Result<&Database> {
        let open = async || Database::open_existing(self.location()?).await.context(CANNOT_OPEN);
        self.database.get_or_try_init(open).await
    }

    pub(crate) async fn database(&self) -> Result<&Database> {
        let open = async || {
            let index_mib = self.settings.number::<usize>("INDEX_MIB")?;
            let database = Database::open(self.location()?).await.context(CANNOT_OPEN)?;
            if let Some((sqlite, mib)) = database.as_sqlite().zip(index_mib) {
                sqlite.set_index_limit(mib.saturating_mul(1 << 20));
            }
            Ok(database)
        };
        self.database.get_or_try_init(open).await
    }

    /// Returns the name of the embedder that the user asked for, if they did.
    pub(crate) fn embedder_name(&self) -> Option<&str> {
        self.chosen(&self.flags.embedding_model, "EMBEDDING_MODEL")
    }

    /// Loads the embedder: the one asked for, else the store's own, else the default.
    pub(crate) async fn embedder(&self) -> Result<Arc<dyn Embedder>> {
        let load = async || {
            let name = self.embedder_in_use().await?;
            if name == Some(format!("local/{DEFAULT_MODEL}"))
                && let Some(loading) = self.likely_embedder.lock().await.take()
                && let Ok(Some(embedder)) = loading.await
                && name.as_deref() == Some(embedder.model())
            {
                return Ok(embedder);
            }
            models::embedder(name.as_deref(), &self.settings).await
        };
        self.embedder.get_or_try_init(load).await.cloned()
    }

    /// Starts on what a recall will most likely need, so that a second core is busy while the
    /// store opens. It is for commands that somebody waits for, and that end soon.
    pub(crate) async fn warm_up(&self) {
        if self.embedder_name().is_none() {
            let settings = self.settings.clone();
            let loading = tokio::spawn(async move { models::cached_default(&settings).await });
            *self.likely_embedder.lock().await = Some(loading);
        }
        // The first text to be masked compiles the patterns.
        tokio::task::spawn_blocking(|| memagent::mask_secrets(""));
    }

    /// Tells whether the embedder can be loaded without a download.
    pub(crate) async fn is_embedder_at_hand(&self) -> Result<bool> {
        Ok(models::is_at_hand(self.embedder_in_use().await?.as_deref(), &self.settings))
    }

    async fn embedder_in_use(&self) -> Result<Option<String>> {
        let stored = self.database().await?.store().binding().await?;
        Ok(self.embedder_name().map(String::from).or(stored.map(|binding| binding.model)))
    }

    /// Builds the engine with every model that the settings name.
    pub(crate) async fn engine(&self) -> Result<Engine> {
        let keep_rules = self.settings.switch("RULES")?.unwrap_or(false);
        let model = self.chat_model()?.filter(|_| !keep_rules);
        let embedder = self.embedder().await?;
        let mut builder = self.database().await?.engine(embedder.clone());
        if !embedder.model().starts_with("local/") {
            tracing::info!("text is sent to {} to be embedded", embedder.model());
        }
        if let Some(model) = model {
            tracing::info!("text is sent to {} to extract and revise facts", model.model());
            builder = builder.chat_model(model);
        }
        self.finish(builder.thresholds(self.thresholds(embedder.thresholds())?)).await
    }

    pub(crate) fn chat_model(&self) -> Result<Option<Arc<dyn ChatModel>>> {
        models::chat(self.chosen(&self.flags.model, "MODEL"), &self.settings)
    }

    /// Builds the chat agent, with the other models that callers may ask for.
    pub(crate) fn agent(&self) -> Result<Agent> {
        let mut agent = self.chat_model()?.map(Agent::new).unwrap_or_default();
        // Unless rules judge the facts, the engine says so.
        if let Some(model) =
            agent.model().filter(|_| matches!(self.settings.switch("RULES"), Ok(Some(true))))
        {
            tracing::info!("text is sent to {model} to be answered");
        }
        for name in items(self.settings.own("MODELS")) {
            let model =
                models::chat(Some(name), &self.settings).context("cannot use MEMAGENT_MODELS")?;
            agent = model.into_iter().fold(agent, Agent::add_model);
        }
        if let Some(template) = self.settings.get("SYSTEM_PROMPT") {
            agent = agent.system_prompt(template);
        }
        if !self.masks()? {
            agent = agent.masker(Arc::new(NoMasker));
        }
        let saving = self.settings.own("SAVING").map(str::parse).transpose();
        Ok(agent.saving(saving.context("cannot use MEMAGENT_SAVING")?.unwrap_or_default()))
    }

    /// Builds an engine that reads and deletes but cannot embed, so no model is loaded for it.
    pub(crate) async fn engine_without_models(&self) -> Result<Engine> {
        let database = self.database().await?;
        match database.store().binding().await? {
            Some(binding) => self.finish(database.engine(Arc::new(Unloaded(binding)))).await,
            // Without a binding there are no memories, and the first writer should choose it.
            None => {
                self.finish(Database::open(":memory:").await?.engine(Arc::new(Unloaded::any())))
                    .await
            }
        }
    }

    async fn finish(&self, mut builder: memagent::EngineBuilder) -> Result<Engine> {
        if let Some(url) = self.settings.get("REDIS_URL") {
            let cache = RedisCache::new(url).context("cannot use REDIS_URL")?;
            let cache =
                self.settings.own("REDIS_PREFIX").into_iter().fold(cache, RedisCache::prefix);
            builder = builder.cache(Arc::new(cache));
        }
        if !self.masks()? {
            builder = builder.masker(Arc::new(NoMasker));
        }
        Ok(builder.build().await?)
    }

    pub(crate) fn masks(&self) -> Result<bool> {
        Ok(self.settings.switch("MASKING")?.unwrap_or(true))
    }

    fn thresholds(&self, mut thresholds: Thresholds) -> Result<Thresholds> {
        for (name, value) in [
            ("DUPLICATE_THRESHOLD", &mut thresholds.duplicate),
            ("ARBITRATE_THRESHOLD", &mut thresholds.arbitrate),
        ] {
            *value = self.settings.number(name)?.unwrap_or(*value);
            anyhow::ensure!((0.0..=1.0).contains(value), "MEMAGENT_{name} must be from 0 to 1");
        }
        Ok(thresholds)
    }

    pub(crate) async fn memory(&self) -> Result<UserMemory> {
        // A wrong name is reported before a model is downloaded.
        self.user()?;
        self.memory_in(&self.engine().await?)
    }

    pub(crate) async fn memory_without_models(&self) -> Result<UserMemory> {
        self.memory_in(&self.engine_without_models().await?)
    }

    /// Returns the part of the engine's memories that the flags name.
    pub(crate) fn memory_in(&self, engine: &Engine) -> Result<UserMemory> {
        let memory = engine.memory_of(self.user()?).in_zone(self.zone());
        Ok(match self.scope()? {
            _ if self.flags.shared => memory.shared()?,
            Some(scope) => memory.in_scope(scope)?,
            None => memory,
        })
    }

    pub(crate) async fn accounts(&self) -> Result<Accounts> {
        Ok(Accounts::new(self.engine_without_models().await?, self.database().await?.accounts()))
    }

    /// Folds SQLite's log into its file, if a command opened one.
    pub(crate) async fn close(&self) {
        if let Some(sqlite) = self.database.get().and_then(Database::as_sqlite) {
            sqlite.close().await;
        }
    }
}
