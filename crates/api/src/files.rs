//! Editing the files of the agents folder. The checker's view of everything else is at
//! `GET /api/surroundings`.

use serde_json::{Map, Value};

/// The file id that a workflow is test-run under until it has a file.
pub const UNSAVED_WORKFLOW: &str = "untitled";

wire! {
    /// `GET /api/files/{file id}`. `DELETE` there removes the file, and keeps a version of it.
    /// `GET /api/examples` lists the bundled examples in this shape.
    pub struct FileText {
        pub id: String,
        pub text: String,
        /// Changes whenever the text does.
        pub revision: String,
        /// After a save that renamed it, the names of the workflows that were changed to follow.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub followed_by: Vec<String>,
    }

    /// `POST /api/files` makes a file, and gives its [`FileText`]. Its id is made from `name`, with
    /// a number added if that is taken.
    pub struct NewFile {
        pub name: String,
        pub text: String,
        /// The ids of runs that were made as `untitled`. They become this file's.
        #[serde(default)]
        pub test_runs: Vec<String>,
    }

    /// `PUT /api/files/{file id}` gives the new [`FileText`]. It is refused with 409 unless the file
    /// on disk has the revision `base`, or, without `base`, does not exist.
    pub struct SaveFile {
        pub text: String,
        pub base: Option<String>,
    }

    /// `GET /api/versions?file=` lists a file's versions, the latest first; without `file`, the
    /// last version of each deleted file. `GET /api/versions/{number}` gives one as a [`FileText`].
    pub struct FileVersion {
        pub number: i64,
        pub file: String,
        pub cause: VersionCause,
        pub at: i64,
        /// The name of whoever saved or deleted it, on a server where people sign in.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub by: Option<String>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum VersionCause {
        Saved,
        /// The file as a save found it, when no version had that text.
        Replaced,
        Deleted,
    }

    /// `POST /api/test-runs` runs text that need not be saved, and gives the run's id. An agent's
    /// text answers the message.
    #[derive(Default)]
    #[serde(default)]
    pub struct TestRun {
        /// The file id that the text has, or would have.
        pub workflow: String,
        pub text: String,
        pub message: String,
        #[cfg_attr(feature = "openapi", schema(value_type = Object))]
        pub inputs: Map<String, Value>,
        /// Lets the offline stand-in answer in place of a model.
        pub offline: bool,
        /// The ids of the steps to stop before. A stop is a question, on whether to go on.
        pub breakpoints: Vec<String>,
        /// Whether to stop before the first step, to go on one step at a time.
        pub stepping: bool,
        /// A past run, whose replies and answers are given again to the steps with the same ids.
        pub pinned: Option<String>,
    }
}
