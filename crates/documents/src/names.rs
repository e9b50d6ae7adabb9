//! What a file's name and first bytes say of it.

const LONGEST_STEM: usize = 180;
const LONGEST_EXTENSION: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Pdf,
    Docx,
    Xlsx,
    Html,
    Json,
    Text,
}

impl Format {
    pub fn of(name: &str, bytes: &[u8]) -> Self {
        match &*extension(name) {
            _ if bytes.starts_with(b"%PDF-") => Self::Pdf,
            "pdf" => Self::Pdf,
            "docx" => Self::Docx,
            "xlsx" | "xlsm" => Self::Xlsx,
            "html" | "htm" | "xhtml" => Self::Html,
            "json" => Self::Json,
            _ => Self::Text,
        }
    }
}

/// In lower case, and without its dot.
pub(crate) fn extension(name: &str) -> String {
    let (_, extension) = name.rsplit_once('.').unwrap_or_default();
    extension.to_ascii_lowercase()
}

/// It goes by the name, as what a sender claims differs from one system to the next.
pub fn media_type(name: &str) -> &'static str {
    let known = mime_guess::from_ext(&extension(name)).first_raw();
    known.unwrap_or("application/octet-stream")
}

/// A name that any system can save, which leads to no other folder and hides nothing.
pub fn safe_name(name: &str) -> String {
    let is_unsafe = |letter: char| {
        let turns_text = matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        letter.is_control() || turns_text || "/\\:*?\"<>|".contains(letter)
    };
    let name = name.trim().replace(is_unsafe, "_");
    let name = name.trim_end_matches(['.', ' ']);
    let dot = (name.rfind('.')).filter(|dot| name.len() - dot <= LONGEST_EXTENSION);
    let (stem, extension) = name.split_at(dot.unwrap_or(name.len()));
    let stem = stem.trim_start_matches('.');
    match &stem[..stem.floor_char_boundary(LONGEST_STEM)] {
        "" => format!("file{extension}"),
        stem => format!("{stem}{extension}"),
    }
}
