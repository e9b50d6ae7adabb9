//! A search of a knowledge base, and what it finds. These are stored in events.

use baton_api::Passage;
use baton_fx::{Table, Value};
use serde::{Deserialize, Serialize};

use crate::convert::record;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Search {
    pub knowledge: String,
    pub query: String,
    pub limit: usize,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Found {
    /// The best first.
    pub hits: Vec<Hit>,
    /// What was not searched, and why.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    pub source: String,
    pub page: Option<u32>,
    pub text: String,
    pub score: f64,
}

impl Hit {
    pub fn table(hits: &[Self]) -> Value {
        let row = |hit: &Self| {
            let page = hit.page.map(|page| i64::from(page).into());
            record([
                ("Source", hit.source.as_str().into()),
                ("Page", page.unwrap_or_default()),
                ("Text", hit.text.as_str().into()),
                ("Score", Value::from_json(&hit.score.into())),
            ])
        };
        hits.iter().map(row).collect::<Table>().into()
    }

    /// From a row of such a table.
    pub(crate) fn from_row(row: &Value) -> Option<Self> {
        let Value::Record(row) = row else {
            return None;
        };
        Some(Self {
            source: row.get("Source")?.as_text()?.to_owned(),
            page: row.get("Page")?.as_f64().map(|page| page as u32),
            text: row.get("Text")?.as_text()?.to_owned(),
            score: row.get("Score")?.as_f64()?,
        })
    }

    pub fn passage(&self) -> Passage {
        Passage {
            source: self.source.clone(),
            page: self.page,
            text: self.text.clone(),
        }
    }
}

impl Found {
    pub(crate) fn for_a_model(&self) -> String {
        let quoted = |hit: &Hit| format!("From {}:\n{}", hit.passage().place(), hit.text);
        match self.hits.is_empty() {
            true => {
                "No passage has these words. Try others, or say that the documents do not tell."
                    .to_owned()
            }
            false => self
                .hits
                .iter()
                .map(quoted)
                .collect::<Vec<_>>()
                .join("\n\n"),
        }
    }
}

impl From<Found> for baton_api::Hits {
    fn from(Found { hits, notes }: Found) -> Self {
        let wire = |hit: Hit| baton_api::Hit {
            source: hit.source,
            page: hit.page,
            text: hit.text,
            score: hit.score,
        };
        let hits = hits.into_iter().map(wire).collect();
        Self { hits, notes }
    }
}
