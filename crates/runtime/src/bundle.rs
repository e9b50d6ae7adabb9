//! The sources that a run starts with. A run keeps them, so editing a file never disturbs it.

use std::collections::BTreeMap;
use std::sync::Arc;

use baton_engine::Plan;
use baton_fx::{Formula, Host, Name, Record, Value};
use baton_lang::{Document, namespace};
use serde::{Deserialize, Serialize};

/// The values that files may read as `Env.NAME`.
pub type Env = BTreeMap<String, String>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Bundle {
    /// Each file's id and text. The first is the workflow that runs.
    pub files: Vec<(String, Arc<str>)>,
    pub env: Env,
    /// What a rerun's inherited steps ran under, the oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier: Vec<Bundle>,
}

impl Bundle {
    pub fn plan(&self) -> Option<Plan> {
        let own = |bundle: &Self| {
            Plan::new(
                bundle
                    .files
                    .iter()
                    .map(|(id, text)| Arc::new(read_document(id, text, &bundle.env)))
                    .collect(),
            )
        };
        self.earlier
            .iter()
            .chain([self])
            .map(own)
            .reduce(|earlier, later| Some(later?.after(earlier?)))?
    }

    /// Makes this the bundle of a rerun that leaves the old run in this generation.
    pub fn follow_with(&mut self, next: Self, generation: usize) {
        let mut last = std::mem::replace(self, next);
        self.earlier = std::mem::take(&mut last.earlier);
        self.earlier.push(last);
        self.earlier.truncate(generation + 1);
    }
}

pub fn env_record(env: &Env) -> Record {
    env.iter()
        .map(|(name, value)| (name.as_str().into(), value.as_str().into()))
        .collect()
}

pub fn read_document(id: &str, text: &str, env: &Env) -> Document {
    Document::read(id, text, &|formula: &Formula| {
        formula
            .evaluate(&OnlyEnv(env))
            .map_err(|error| error.to_string())
    })
}

/// What a formula in an agent's file can see.
struct OnlyEnv<'a>(&'a Env);

impl Host for OnlyEnv<'_> {
    fn read(&self, path: &[Name]) -> Option<(Value, usize)> {
        (&**path.first()? == namespace::ENV).then(|| (env_record(self.0).into(), 1))
    }

    fn now(&self) -> jiff::Timestamp {
        jiff::Timestamp::now()
    }

    fn random(&self) -> u64 {
        fastrand::u64(..)
    }
}
