//! Copying files, and passing a workflow on with all that it needs. `GET /api/archives/{file id}`
//! gives such an archive.

use crate::EntryKind;

wire! {
    /// `POST /api/copies` gives the id of a copy. An agent is copied alone. An example is copied
    /// with agents of its own, and with its tests.
    pub struct NewCopy {
        pub id: String,
        /// Whether `id` is that of a bundled example, and not of a file.
        #[serde(default)]
        pub example: bool,
        #[serde(default)]
        pub name: String,
    }

    /// What `POST /api/archives?action=` is to do with the archive that is its body.
    #[derive(Copy, Default)]
    #[serde(rename_all = "snake_case")]
    pub enum ImportAction {
        #[default]
        Preview,
        /// A clash gets 409.
        Import,
        /// Imports every file under a new id, and under a new name if its own is taken.
        KeepBoth,
        /// A file takes the place of the one with its id, whose text is kept as a version.
        Replace,
    }

    pub struct Import {
        /// The id of the workflow that the archive is of.
        pub workflow: String,
        pub files: Vec<ImportedFile>,
        /// Of the files that were in their places. Sent as `seen` with `replace`, it gets 409 if
        /// one has changed since.
        pub revision: String,
    }

    pub struct ImportedFile {
        pub id: String,
        pub name: String,
        /// Absent for a test.
        pub kind: Option<EntryKind>,
        pub fate: Fate,
        /// Whether it has a schedule or a webhook, which is written switched off.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub has_triggers: bool,
    }

    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum Fate {
        New,
        /// It is there already, with the same text.
        Same,
        /// Another text has its id.
        Differs,
        /// The file with this id goes by the same name.
        NameTaken { by: String },
    }
}

impl Fate {
    pub fn is_clash(&self) -> bool {
        matches!(self, Self::Differs | Self::NameTaken { .. })
    }
}
