//! Knowledge bases: folders of documents that workflows and agents search.

/// In characters.
pub const LONGEST_PASSAGE: usize = 1_500;
/// Of one search, unless it says otherwise.
pub const USUAL_HITS: usize = 5;
pub const MOST_HITS: usize = 100;

wire! {
    /// A part of a document.
    pub struct Passage {
        /// The document's path in its base.
        pub source: String,
        /// Counted from 1. Only a PDF has pages.
        pub page: Option<u32>,
        pub text: String,
    }

    /// `GET /api/knowledge/{name}/search`, and what `baton search --json` prints.
    pub struct Hits {
        /// The best first.
        pub hits: Vec<Hit>,
        /// What was not searched, and why.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub notes: Vec<String>,
    }

    pub struct Hit {
        pub source: String,
        pub page: Option<u32>,
        pub text: String,
        /// Above 0, and 1 for the best of its search.
        pub score: f64,
    }

    /// `GET /api/knowledge`
    pub struct KnowledgeList {
        pub names: Vec<String>,
        /// Why nothing can be added or deleted, if that is so.
        pub read_only: Option<String>,
    }

    /// `GET /api/knowledge/{name}`
    pub struct KnowledgeBase {
        /// The first 200 that fit the filter: those that cannot be read whole, those that wait, and the rest.
        pub documents: Vec<KnowledgeDocument>,
        /// How many fit the filter.
        pub matching: u32,
        pub total: u32,
        pub waiting: u32,
        /// In whole or in part.
        pub unreadable: u32,
        /// Absent without an embeddings model.
        pub embedding: Option<EmbeddingProgress>,
        /// The id and the name of each workflow and agent that names it.
        pub used_by: Vec<(String, String)>,
    }

    pub struct KnowledgeDocument {
        pub source: String,
        /// In bytes.
        pub size: u64,
        pub changed_at: i64,
        pub state: DocumentState,
    }

    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum DocumentState {
        Unreadable { problem: String },
        /// Some of its pages cannot be read. The others are indexed.
        Partial { problem: String },
        Waiting,
        Indexed { pages: Option<u32>, passages: u32 },
    }

    pub struct EmbeddingProgress {
        pub model: String,
        /// How many passages have no vector yet.
        pub waiting: u32,
        /// Why the model's last call failed.
        pub problem: Option<String>,
    }
}

impl Passage {
    /// Such as `handbook.pdf, page 3`.
    pub fn place(&self) -> String {
        match self.page {
            Some(page) => format!("{}, page {page}", self.source),
            None => self.source.clone(),
        }
    }
}

impl From<Hit> for Passage {
    fn from(
        Hit {
            source, page, text, ..
        }: Hit,
    ) -> Self {
        Self { source, page, text }
    }
}
