//! Which of the operator's models an agent's `model.id` means.

use serde::{Deserialize, Serialize};

use crate::problems::quoted;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ModelNames {
    /// Each model's name here, and its name at the provider. The default model is the first.
    pub configured: Vec<(String, String)>,
    /// Every name that a model has had here.
    pub ever_used: Vec<String>,
    /// The names of those that lack a price.
    pub unpriced: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum UnknownModel {
    #[error("the model `{name}` has been renamed or removed; {ADVICE} (configured: {configured})")]
    Gone { name: String, configured: String },
    #[error("the model {wanted} is not configured; {ADVICE} (configured: {configured})")]
    NotConfigured { wanted: String, configured: String },
}

const ADVICE: &str = "name another, or add it under Settings";

impl ModelNames {
    /// The position of the first of these that is configured, or nothing for the default model.
    /// It is an error where the default might be another provider than the author meant.
    pub fn choose(&self, wanted: &[String]) -> Result<Option<usize>, UnknownModel> {
        let models = || self.configured.iter();
        let position = |wanted: &String| {
            models()
                .position(|(name, _)| name == wanted)
                .or_else(|| models().position(|(_, at_provider)| at_provider == wanted))
        };
        if let Some(found) = wanted.iter().find_map(position) {
            return Ok(Some(found));
        }
        let configured = || quoted(models().map(|(name, _)| name.as_str()));
        match wanted.iter().find(|name| self.ever_used.contains(name)) {
            Some(name) => Err(UnknownModel::Gone {
                name: name.clone(),
                configured: configured(),
            }),
            None if wanted.is_empty() || self.configured.len() <= 1 => Ok(None),
            None => Err(UnknownModel::NotConfigured {
                wanted: quoted(wanted.iter().map(String::as_str)),
                configured: configured(),
            }),
        }
    }
}
