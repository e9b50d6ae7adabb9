//! Which of the operator's models an agent's `model.id` means.

use serde::{Deserialize, Serialize};

use crate::problems::quoted;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ModelNames {
    /// Each model's name here, and its name at the provider. The default model is the first.
    pub configured: Vec<(String, String)>,
    /// Every name that a model has had here.
    pub ever_used: Vec<String>,
}

impl ModelNames {
    /// The position of the first of these that is configured, or nothing for the default model.
    /// It is an error where the default might be another provider than the author meant.
    pub fn choose(&self, wanted: &[String]) -> Result<Option<usize>, String> {
        let models = || self.configured.iter();
        let position = |wanted: &String| {
            models()
                .position(|(name, _)| name == wanted)
                .or_else(|| models().position(|(_, at_provider)| at_provider == wanted))
        };
        if let Some(found) = wanted.iter().find_map(position) {
            return Ok(Some(found));
        }
        let problem = match wanted.iter().find(|name| self.ever_used.contains(name)) {
            Some(gone) => format!("the model `{gone}` has been renamed or removed"),
            None if wanted.is_empty() || self.configured.len() <= 1 => return Ok(None),
            None => format!(
                "the model {} is not configured",
                quoted(wanted.iter().map(String::as_str))
            ),
        };
        Err(format!(
            "{problem}; name another, or add it under Settings (configured: {})",
            quoted(models().map(|(name, _)| name.as_str()))
        ))
    }
}
