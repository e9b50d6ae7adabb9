//! A package as a zip file.

use std::io::{Cursor, Read, Write};

use baton_lang::limits::FILE_BYTES;
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::{Member, Package};
use crate::error::{Error, Result};
use crate::written_secrets::first_secret;

/// Packed or unpacked.
pub const LARGEST_ARCHIVE: usize = 8 << 20;
const MOST_FILES: usize = 500;
const MANIFEST: &str = "baton-archive.json";

fn past_the_limit() -> Error {
    Error::invalid("an archive has a limit of 500 files and 8 MiB, packed or unpacked")
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Invalid(format!(
        "this is not a zip archive that can be read: {cause}"
    ))
}

impl Package {
    /// Refuses if a file holds a secret, or if one that the workflow names is missing.
    pub fn to_zip(&self) -> Result<Vec<u8>> {
        let size: usize = self.members.iter().map(|member| member.text.len()).sum();
        if self.members.len() >= MOST_FILES || size > LARGEST_ARCHIVE {
            return Err(past_the_limit());
        }
        self.check_whole()?;
        let manifest = (
            MANIFEST.to_owned(),
            json!({"workflow": self.root}).to_string(),
        );
        let mut files = vec![manifest];
        for Member { id, text } in &self.members {
            if let Some(line) = first_secret(text) {
                return Err(Error::Invalid(format!(
                    "line {line} of `{id}` seems to hold a secret, which an archive may not; read it from `Env`, or keep it in the server's settings"
                )));
            }
            files.push((format!("{id}.yaml"), text.clone()));
        }
        let pack = || -> zip::result::ZipResult<_> {
            let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
            for (name, text) in &files {
                archive.start_file(name, SimpleFileOptions::default())?;
                archive.write_all(text.as_bytes())?;
            }
            Ok(archive.finish()?.into_inner())
        };
        pack().map_err(Error::internal)
    }

    /// It may have been unpacked and packed again, inside a folder and with a system's own files.
    pub fn from_zip(bytes: &[u8]) -> Result<Self> {
        let files = unpack(bytes)?;
        let is_manifest = |(name, _): &&(String, String)| name.rsplit('/').next() == Some(MANIFEST);
        let (name, manifest) = files.iter().find(is_manifest).ok_or_else(|| {
            Error::Invalid(format!(
                "this archive has no `{MANIFEST}`, so it is no export of Baton's"
            ))
        })?;
        let top = name.trim_end_matches(MANIFEST);
        let manifest: Value = serde_json::from_str(manifest.trim_start_matches('\u{feff}'))
            .map_err(|cause| Error::Invalid(format!("`{MANIFEST}` cannot be read: {cause}")))?;
        let root = manifest["workflow"].as_str().map(str::to_owned);
        let root =
            root.ok_or_else(|| Error::Invalid(format!("`{MANIFEST}` names no `workflow`")))?;
        let mut members = Vec::<Member>::new();
        for (name, text) in files.iter().filter(|file| !is_manifest(file)) {
            let inside = name
                .strip_prefix(top)
                .and_then(|name| name.rsplit_once('.'));
            let (id, _) =
                inside.ok_or_else(|| Error::Invalid(format!("`{name}` lies outside `{top}`")))?;
            // Many disks take these for one file.
            if members
                .iter()
                .any(|known| known.id.to_lowercase() == id.to_lowercase())
            {
                return Err(Error::Invalid(format!("the archive has `{id}` twice")));
            }
            let (id, text) = (id.to_owned(), text.clone());
            members.push(Member { id, text });
        }
        let package = Self { root, members };
        package.check_whole().map(|()| package)
    }

    /// A name that the package does not answer would be bound to whatever has it elsewhere.
    fn check_whole(&self) -> Result<()> {
        let library = self.library();
        if library.entry(&self.root).is_none() {
            return Err(Error::Invalid(format!(
                "the archive lacks its workflow, `{}`",
                self.root
            )));
        }
        for entry in library.entries() {
            let document = &entry.document;
            if !document.parsed || document.source.is_empty() {
                let cause = (entry.diagnostics.first())
                    .map(|own| format!(": line {}: {}", own.line, own.message));
                return Err(Error::Invalid(format!(
                    "`{}` cannot be read as YAML{}",
                    document.id,
                    cause.unwrap_or_default()
                )));
            }
            let own = |name: &str| {
                document
                    .program()
                    .is_some_and(|program| program.agents.contains_key(name))
            };
            let editable = baton_edit::EditableDocument::read(&document.id, &document.source);
            let missing = editable.references().find(|(kind, name, _)| {
                let files = &library.check_context().files;
                files.find(name, *kind).is_empty() && *name != baton_api::CORE_AGENT && !own(name)
            });
            if let Some((_, name, _)) = missing {
                return Err(Error::Invalid(format!(
                    "`{}` needs `{name}`, which is missing",
                    document.id
                )));
            }
        }
        Ok(())
    }
}

/// The name and text of the manifest and of each YAML file.
fn unpack(bytes: &[u8]) -> Result<Vec<(String, String)>> {
    if bytes.len() > LARGEST_ARCHIVE {
        return Err(past_the_limit());
    }
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let (mut files, mut room) = (Vec::new(), LARGEST_ARCHIVE);
    for place in 0..archive.len() {
        let file = archive.by_index(place).map_err(damaged)?;
        // Windows' own packer writes backslashes.
        let name = file.name().map_err(damaged)?.replace('\\', "/");
        let (lower, last) = (name.to_lowercase(), name.rsplit('/').next().unwrap_or(""));
        if last.starts_with('.')
            || !(lower.ends_with(".yaml") || lower.ends_with(".yml") || last == MANIFEST)
        {
            continue;
        }
        if file.is_symlink() {
            return Err(Error::Invalid(format!(
                "`{name}` is a link, and not a file"
            )));
        }
        let mut content = Vec::new();
        (file.take(FILE_BYTES as u64 + 1).read_to_end(&mut content)).map_err(damaged)?;
        if content.len() > FILE_BYTES {
            return Err(Error::Invalid(format!(
                "`{name}` is larger than the limit of 2 MiB"
            )));
        }
        room = room
            .checked_sub(content.len())
            .filter(|_| files.len() < MOST_FILES)
            .ok_or_else(past_the_limit)?;
        let text = String::from_utf8(content)
            .map_err(|_| Error::Invalid(format!("`{name}` is not UTF-8 text")))?;
        files.push((name, text));
    }
    Ok(files)
}
