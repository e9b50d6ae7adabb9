//! The variables that a person changes for a rerun.

use baton_engine::Run;
use baton_fx::{Name, Value};
use baton_lang::{Path, namespace};
use serde_json::Map;

use crate::error::{Error, Result};

/// A name that the run does not have and its files never use is refused, as it would change nothing.
pub(super) fn read_edits(
    run: &Run,
    thread: u32,
    edits: &Map<String, serde_json::Value>,
) -> Result<Vec<(Path, Value)>> {
    let edit = |(written, json): (&String, _)| {
        let path = Path::parse(written).map_err(Error::invalid)?;
        let variable = Path::new(path.namespace(), &path.segments()[1..2]);
        if run.value_at(thread, &variable).is_blank() && !is_used(run, &variable) {
            let reason = format!("this workflow has no variable `{variable}`");
            return Err(Error::Invalid(reason));
        }
        Ok((path, Value::from_json(json)))
    };
    edits.iter().map(edit).collect()
}

fn is_used(run: &Run, variable: &Path) -> bool {
    run.latest_plan().documents().iter().any(|document| {
        let mut written = document.facts.writes.iter().map(|write| &write.path);
        let mut read = document.facts.reads.iter().map(|read| path_of(&read.names));
        written.any(|path| path.segments().starts_with(variable.segments()))
            || read.any(|path| path.overlaps(variable))
    })
}

fn path_of(names: &[Name]) -> Path {
    match namespace::of(names) {
        Some((space, used)) => Path::new(space, &names[used..]),
        None => Path::new(namespace::LOCAL, names),
    }
}
