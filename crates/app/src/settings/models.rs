//! The models. A key comes in, and never goes out.

use std::sync::Arc;
use std::time::{Duration, Instant};

use baton_api::{ModelEntry, ModelList, ModelTest};
use baton_connect::models::{ModelConfig, ModelSet};
use baton_engine::PromptMessage;
use baton_fx::Role;
use baton_lang::{Agent, MASK, shown_address};
use baton_runtime::{Embedder, Services, ask_agent};

use super::Settings;
use crate::access::Admin;
use crate::error::{Error, Result};

const TEST_LIMIT: Duration = Duration::from_secs(60);

async fn in_time<T>(
    call: impl Future<Output = std::result::Result<T, impl ToString>>,
) -> Result<T> {
    (tokio::time::timeout(TEST_LIMIT, call).await)
        .map_err(|_| Error::invalid("the model did not answer within a minute"))?
        .map_err(Error::invalid)
}

async fn test_embeddings(embedder: &dyn Embedder) -> Result<ModelTest> {
    let start = Instant::now();
    let vectors = in_time(embedder.embed(vec!["Hello.".to_owned()])).await?;
    Ok(ModelTest {
        reply: format!("a vector of {} numbers", vectors.concat().len()),
        milliseconds: start.elapsed().as_millis() as u64,
        remarks: Vec::new(),
    })
}

impl Settings {
    pub async fn models(&self, _: &Admin) -> Result<ModelList> {
        self.catch_up().await?;
        Ok(self.listed_models())
    }

    /// Replaces the models that can be edited, unless they have changed since they were listed.
    pub async fn replace_models(&self, admin: &Admin, list: ModelList) -> Result<ModelList> {
        let (lock, models) = (self.lock().await?, &self.integrations.models);
        if list.revision.is_some() && list.revision != self.listed_models().revision {
            let reason = "somebody else has changed the models meanwhile; save once more";
            return Err(Error::Conflict(reason.to_owned()));
        }
        let mut configs: Vec<ModelConfig> = Vec::new();
        for entry in list.models.into_iter().filter(|entry| !entry.fixed) {
            let config = self.config_of(entry)?;
            let mut others = configs.iter().chain(models.from_env());
            if others.any(|other| other.name == config.name) {
                let name = config.name;
                return Err(Error::invalid(format!("two models are named `{name}`")));
            }
            configs.push(config);
        }
        let store = || {
            if models
                .store(configs)
                .map_err(|why| Error::Conflict(why.to_string()))?
            {
                return Ok(());
            }
            self.read_again();
            let reason = "the file of models has been edited meanwhile, and is now read again; save once more";
            Err(Error::Conflict(reason.to_owned()))
        };
        self.write(lock, store).await?;
        self.audit
            .record(
                admin,
                "settings.models",
                "models",
                &Vec::from_iter(models.all().into_iter().map(|model| model.name)).join(", "),
            )
            .await;
        Ok(self.listed_models())
    }

    /// Asks a model for a word just as plain chat would, tools and all, to see that it answers.
    pub async fn test_model(&self, _: &Admin, entry: ModelEntry) -> Result<ModelTest> {
        let models = Arc::new(ModelSet::only(self.config_of(entry)?));
        if let Some(embedder) = models.embedder() {
            return test_embeddings(&*embedder).await;
        }
        let services = Services {
            models,
            ..self.integrations.services(None)
        };
        let (agent, start) = (Arc::new(Agent::core()), Instant::now());
        let instructions = format!("{} Answer in one word.", agent.instructions);
        let messages = vec![
            PromptMessage::new(Role::System, instructions),
            PromptMessage::new(Role::User, "Say hello."),
        ];
        let mut spent = Default::default();
        let asking = ask_agent(&services, agent, messages, &|_| (), &mut spent);
        let reply = in_time(asking).await?;
        Ok(ModelTest {
            reply: match reply.calls.first() {
                Some(call) if reply.text.trim().is_empty() => {
                    format!("a call of {:.200}", call.name)
                }
                _ => format!("{:.200}", reply.text),
            },
            milliseconds: start.elapsed().as_millis() as u64,
            remarks: reply.remarks,
        })
    }

    fn listed_models(&self) -> ModelList {
        let set = &self.integrations.models;
        let entry = |(place, config): (usize, ModelConfig)| ModelEntry {
            stored_as: Some(config.name.clone()),
            name: config.name,
            base_url: shown_address(&config.base_url),
            model: config.model,
            protocol: config.protocol,
            input_price: config.input_price,
            output_price: config.output_price,
            api_key: None,
            has_key: !config.api_key.is_empty(),
            fixed: place < set.from_env().len(),
        };
        let models: Vec<_> = set.all().into_iter().enumerate().map(entry).collect();
        let revision = Some(baton_store::hash(&serde_json::json!(models).to_string()));
        ModelList { models, revision }
    }

    /// A stored key is only ever sent to the address that it was stored with.
    fn config_of(&self, entry: ModelEntry) -> Result<ModelConfig> {
        let [name, base_url, model] =
            [&entry.name, &entry.base_url, &entry.model].map(|text| text.trim().to_owned());
        let schemes = ["http://", "https://"];
        if model.is_empty() || !schemes.iter().any(|scheme| base_url.starts_with(scheme)) {
            return Err(Error::invalid(
                "a model needs an address that starts with http:// or https://, and the provider's name for it",
            ));
        }
        if entry.input_price.is_some() != entry.output_price.is_some() {
            return Err(Error::invalid("give both prices, or neither"));
        }
        let known = match entry.fixed {
            true => self.integrations.models.all(),
            false => self.integrations.models.stored(),
        };
        let stored =
            (known.into_iter()).find(|stored| Some(&stored.name) == entry.stored_as.as_ref());
        let unmasked = stored
            .as_ref()
            .and_then(|stored| stored.unmask_address(&base_url));
        let is_moved = unmasked.is_none();
        let base_url = unmasked.unwrap_or(base_url);
        let stored_key = stored.map(|stored| stored.api_key).unwrap_or_default();
        if is_moved
            && (base_url.contains(MASK) || entry.api_key.is_none() && !stored_key.is_empty())
        {
            return Err(Error::invalid(
                "the address has changed, so enter the key again",
            ));
        }
        Ok(ModelConfig {
            name: if name.is_empty() { model.clone() } else { name },
            base_url,
            api_key: entry
                .api_key
                .map_or(stored_key, |key| key.trim().to_owned()),
            model,
            protocol: entry.protocol,
            input_price: entry.input_price,
            output_price: entry.output_price,
        })
    }
}
