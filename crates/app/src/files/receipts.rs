//! What the latest requests with a key gave, so that one that is sent again makes no second file.

use baton_store::{FileLock, hash};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Files;
use crate::access::Author;
use crate::error::Result;

const SETTING: &str = "file_receipts";
const MOST_KEPT: usize = 100;

impl Files {
    /// Does `work`, unless it has been done for this key. A key counts only for the same `wish`.
    pub(super) async fn once<T: Serialize + DeserializeOwned>(
        &self,
        author: &Author,
        _: &FileLock,
        key: Option<&str>,
        wish: Value,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let Some(key) = key else {
            return work.await;
        };
        let key = hash(&json!([author.owner(), key, wish]).to_string());
        let stored = self.store.setting(SETTING).await?.unwrap_or_default();
        let mut receipts: Vec<(String, Value)> = serde_json::from_str(&stored).unwrap_or_default();
        let earlier = receipts.iter().find(|(own, _)| *own == key);
        if let Some(outcome) = earlier.and_then(|(_, outcome)| T::deserialize(outcome).ok()) {
            return Ok(outcome);
        }
        let outcome = work.await?;
        receipts.insert(0, (key, json!(outcome)));
        receipts.truncate(MOST_KEPT);
        self.store
            .set_setting(SETTING, &json!(receipts).to_string())
            .await?;
        Ok(outcome)
    }
}
