//! The schemas of each server's tools, as it last listed them. They are kept in a file, so that a
//! workflow can be checked against them with no server started.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use baton_lang::Signature;
use baton_runtime::ToolInfo;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::operator_file::write_atomically;

#[derive(PartialEq, Serialize, Deserialize)]
struct Tool {
    input: Value,
    output: Option<Value>,
}

type ByServer = BTreeMap<String, BTreeMap<String, Tool>>;

pub(super) struct Schemas {
    path: PathBuf,
    known: Mutex<ByServer>,
}

impl Schemas {
    pub fn open(path: PathBuf) -> Self {
        let schemas = Self {
            path,
            known: Mutex::default(),
        };
        schemas.reload();
        schemas
    }

    fn known(&self) -> MutexGuard<'_, ByServer> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// It is only a cache, so a file that cannot be read or written is passed over.
    pub fn reload(&self) {
        let bytes = std::fs::read(&self.path).unwrap_or_default();
        if let Ok(stored) = serde_json::from_slice(&bytes) {
            *self.known() = stored;
        }
    }

    pub fn remember(&self, server: &str, tools: &[ToolInfo]) {
        let tool = |info: &ToolInfo| {
            let (input, output) = (info.parameters.clone(), info.output.clone());
            (info.name.clone(), Tool { input, output })
        };
        let (tools, mut known) = (tools.iter().map(tool).collect(), self.known());
        if known.get(server) != Some(&tools) {
            known.insert(server.to_owned(), tools);
            if let Ok(bytes) = serde_json::to_vec(&*known) {
                _ = write_atomically(&self.path, &bytes, None);
            }
        }
    }

    pub fn signatures(
        &self,
        server: &str,
        wanted: &BTreeSet<String>,
    ) -> BTreeMap<String, Signature> {
        let known = self.known();
        let tools = known.get(server).into_iter().flatten();
        tools
            .filter(|(name, _)| wanted.contains(*name))
            .map(|(name, tool)| {
                (
                    name.clone(),
                    Signature::of_tool(&tool.input, tool.output.as_ref()),
                )
            })
            .collect()
    }
}
