//! The files of the built app, named so that browsers may cache them for ever.

use std::fs;
use std::hash::{DefaultHasher, Hasher};
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use flate2::Compression;
use flate2::write::GzEncoder;

#[derive(Default)]
pub struct Site {
    files: Vec<(String, Vec<u8>)>,
}

impl Site {
    /// Gives the asset's address, which changes whenever its content does.
    pub fn add_asset(&mut self, name: &str, content: impl Into<Vec<u8>>) -> String {
        let content = content.into();
        let mut hasher = DefaultHasher::new();
        hasher.write(&content);
        let path = format!("assets/{:016x}-{name}", hasher.finish());
        let address = format!("/{path}");
        self.files.push((path, content));
        address
    }

    pub fn add_page(&mut self, name: &str, html: String) {
        self.files.push((format!("{name}.html"), html.into_bytes()));
    }

    /// With `compress`, each file also comes as `.br`, and as `.gz` for plain HTTP, where browsers
    /// do not take Brotli.
    pub fn write(&self, folder: &Path, compress: bool) -> Result<()> {
        if folder.exists() {
            fs::remove_dir_all(folder)?;
        }
        fs::create_dir_all(folder.join("assets"))?;
        for (path, content) in &self.files {
            fs::write(folder.join(path), content)?;
            if compress {
                let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
                encoder.write_all(content)?;
                fs::write(folder.join(format!("{path}.gz")), encoder.finish()?)?;
                // Browsers unpack a cached file at each load, and Brotli would open the editor 20 ms later.
                if path.ends_with("editor.wasm") {
                    continue;
                }
                let mut encoder = brotli::CompressorWriter::new(Vec::new(), 1 << 16, 11, 22);
                encoder.write_all(content)?;
                fs::write(folder.join(format!("{path}.br")), encoder.into_inner())?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    #[test]
    fn an_address_follows_the_content() {
        let mut site = Site::default();
        let first = site.add_asset("app.js", "one");
        assert_eq!(first, site.add_asset("app.js", "one"));
        assert_ne!(first, site.add_asset("app.js", "two"));
    }

    #[test]
    fn writing_compresses_and_drops_stale_files() -> Result<()> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("stale.html"), "old")?;
        let mut site = Site::default();
        site.add_page("app", "new".to_owned());
        site.write(folder.path(), true)?;

        let mut text = String::new();
        let packed = fs::File::open(folder.path().join("app.html.gz"))?;
        flate2::read::GzDecoder::new(packed).read_to_string(&mut text)?;
        let packed = fs::File::open(folder.path().join("app.html.br"))?;
        brotli::Decompressor::new(packed, 64).read_to_string(&mut text)?;
        assert_eq!(text, "newnew");
        assert!(!folder.path().join("stale.html").exists());
        Ok(())
    }
}
