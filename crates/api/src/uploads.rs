//! The files that runs are given, and make.

/// In bytes.
pub const LARGEST_UPLOAD: u64 = 50 << 20;

wire! {
    /// A file value. `GET /api/runs/{id}/files/{file}` downloads it by its `Id`.
    #[serde(rename_all = "PascalCase")]
    pub struct RunFile {
        pub id: String,
        pub name: String,
        pub media_type: String,
        /// In bytes.
        pub size: u64,
    }

    /// It stands for a file, by the id that `POST /api/uploads` gave.
    pub struct Upload {
        pub upload: String,
    }
}
