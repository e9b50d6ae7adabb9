//! Releases. Once a workflow has one, that is what runs, and its file is the draft.

wire! {
    /// `POST /api/releases` gives the new [`Release`], which is then live.
    pub struct NewRelease {
        pub workflow: String,
        #[serde(default)]
        pub note: Option<String>,
        /// That of the draft's [`ReleaseFiles`]. If it is no longer so, the request gets 409.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub revision: Option<String>,
    }

    pub struct Release {
        pub number: u32,
        pub note: String,
        /// The name of whoever published it, on a server where people sign in.
        pub author: Option<String>,
        pub at: i64,
    }

    /// `GET /api/releases?workflow=`
    pub struct ReleaseList {
        /// The latest first.
        pub releases: Vec<Release>,
        /// The number of the live one. Without one, the file runs as it stands.
        pub current: Option<u32>,
    }

    /// `PUT /api/releases/current`. `DELETE` there, with `?workflow=`, lets the file run again.
    pub struct CurrentRelease {
        pub workflow: String,
        pub number: u32,
    }

    /// `GET /api/releases/files?workflow=&number=`. Without a number, what publishing would pin.
    pub struct ReleaseFiles {
        /// The workflow first.
        pub files: Vec<PinnedFile>,
        pub revision: String,
        /// The workflow's problems, among today's models and tools.
        pub diagnostics: Vec<crate::Diagnostic>,
    }

    pub struct PinnedFile {
        pub id: String,
        pub text: String,
    }

    #[derive(Copy)]
    pub struct LiveRelease {
        pub number: u32,
        /// Whether the file, or one that it names, is no longer as the release has it.
        pub has_changes: bool,
    }
}
