//! The files that `baton run` is given, and those that it saves.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result};
use baton_api::RunFile;
use baton_fx::File;
use baton_runtime::{Launch, LocalFiles};

pub fn open(files: &LocalFiles, path: &str) -> Result<File> {
    let opened = files.add_path(Path::new(path));
    opened.with_context(|| format!("{path} cannot be used"))
}

/// `NAME=PATH` is an input, and a path alone is attached to the message.
pub fn give(files: &LocalFiles, arguments: &[String], launch: &mut Launch) -> Result<()> {
    for argument in arguments {
        match (argument.split_once('=')).filter(|_| !Path::new(argument).is_file()) {
            Some((name, path)) => {
                let value = open(files, path)?.to_value().to_json();
                launch.inputs.insert(name.to_owned(), value);
            }
            None => launch.files.push(open(files, argument)?),
        }
    }
    Ok(())
}

/// Of two with the same name, the later gets a number.
pub fn save(files: &LocalFiles, made: &[RunFile], folder: &Path) -> Result<()> {
    let unwritable = |path: &Path| format!("{} cannot be written", path.display());
    std::fs::create_dir_all(folder).with_context(|| unwritable(folder))?;
    let mut taken = HashSet::new();
    for (file, bytes) in made.iter().filter_map(|file| files.get(&file.id)) {
        let (stem, extension) =
            (file.name).split_at(file.name.rfind('.').unwrap_or(file.name.len()));
        let (mut name, mut number) = (file.name.to_string(), 1);
        while !taken.insert(name.to_lowercase()) {
            number += 1;
            name = format!("{stem} ({number}){extension}");
        }
        let path = folder.join(name);
        std::fs::write(&path, &*bytes).with_context(|| unwritable(&path))?;
    }
    Ok(())
}
