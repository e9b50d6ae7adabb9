//! A delivery as it came.

pub struct Envelope<'a> {
    /// Their names are in lower case.
    pub headers: Vec<(String, String)>,
    pub query: Vec<(String, String)>,
    pub body: &'a [u8],
}

impl Envelope<'_> {
    pub(super) fn header(&self, name: &str) -> Option<&str> {
        let (_, value) = self.headers.iter().find(|(own, _)| own == name)?;
        Some(value.as_str()).filter(|value| !value.is_empty())
    }
}

/// What its body holds.
#[derive(Default)]
pub struct Delivered {
    pub body: serde_json::Value,
    /// The parts of a form that have a file's name. They are not in `body`.
    pub files: Vec<FilePart>,
}

pub struct FilePart {
    pub field: String,
    pub name: String,
    pub bytes: Vec<u8>,
}
