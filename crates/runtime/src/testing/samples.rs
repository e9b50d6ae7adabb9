//! The files that a test gives its run, and those that it expects.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use baton_api::InputType;
use baton_engine::{Event, Outcome, Request, Run};
use baton_fx::File;
use baton_lang::Program;
use serde_json::{Map, Value};

use super::TestError;
use super::file::{WorkflowTest, text_of};
use crate::files::{LocalFiles, read_now, write_now};

pub(crate) struct Samples<'a> {
    /// The test's own. Without one, no path can be opened.
    folder: Option<&'a Path>,
    pub files: Arc<LocalFiles>,
}

impl<'a> Samples<'a> {
    pub fn new(folder: Option<&'a Path>) -> Self {
        let files = Arc::default();
        Self { folder, files }
    }

    /// The test with a record in place of each file that it names, and its message's files.
    pub fn load(
        &self,
        test: &WorkflowTest,
        program: Option<&Program>,
    ) -> Result<(WorkflowTest, Vec<File>), TestError> {
        let mut test = test.clone();
        for (name, value) in &mut test.inputs {
            let mut declared = program.iter().flat_map(|program| &program.inputs);
            let is_file =
                declared.any(|field| field.name == *name && field.value_type == InputType::File);
            if is_file && (value.is_string() || value.get("file").is_some()) {
                *value = self.add(value)?.to_value().to_json();
            }
        }
        let answers = test.answers.values_mut().flatten();
        for answer in answers.filter(|answer| answer.get("file").is_some()) {
            *answer = self.add(answer)?.to_answer().into();
        }
        let attached: Result<_, _> = test.files.iter().map(|file| self.add(file)).collect();
        Ok((test, attached?))
    }

    /// It is a path, `{file: PATH}`, or `{file: NAME, text: ...}`.
    fn add(&self, written: &Value) -> Result<File, TestError> {
        let name = text_of(written.get("file").unwrap_or(written));
        let added = match written.get("text") {
            Some(text) => {
                (self.files.add(&name, text_of(text).into())).map_err(std::io::Error::other)
            }
            None => {
                beside(self.folder, Path::new(&name)).and_then(|path| self.files.add_path(&path))
            }
        };
        added.map_err(|cause| TestError::Sample(name, cause))
    }

    /// Files are really read and written, as that reaches nothing outside the test.
    pub fn settle_next(&self, run: &Run, now: i64) -> Option<Event> {
        run.pending().into_iter().find_map(|(_, pending)| {
            let outcome = match &pending.request {
                Request::ReadFile(request) => {
                    let found = self.files.get(&request.file.id);
                    read_now(request.clone(), found, run.setup().time_zone.clone())
                }
                Request::WriteFile(name) => (run.file_content(pending.key, now))
                    .and_then(|content| write_now(name, &content))
                    .map(|(file, bytes)| {
                        self.files.put(&file, bytes);
                        Outcome::Written(file)
                    }),
                _ => return None,
            };
            (run.settle(pending.key, outcome.unwrap_or_else(Outcome::Failed), now)).ok()
        })
    }

    /// Each of the run's files by its name: as rows where rows are expected, and otherwise as text.
    pub fn contents(&self, run: &Run, expected: &Map<String, Value>) -> Value {
        let content = |(file, _): (File, bool)| {
            let (_, bytes) = self.files.get(&file.id)?;
            let read = match expected.get(&*file.name) {
                Some(Value::Array(_)) => {
                    baton_documents::table(&file.name, &bytes, Default::default())
                        .map(|rows| baton_fx::Value::from(rows.into_table()).to_json())
                }
                _ => baton_documents::text(&file.name, &bytes).map(|text| text.trim().into()),
            };
            let content = read.unwrap_or_else(|cause| cause.to_string().into());
            Some((file.name.to_string(), content))
        };
        run.files().into_iter().filter_map(content).collect()
    }
}

/// An author can run a test or an evaluation on a server, whose other files are not theirs to read.
pub(crate) fn beside(folder: Option<&Path>, path: &Path) -> std::io::Result<PathBuf> {
    let outside = || {
        std::io::Error::other(
            "it must be beside the file that names it or below that, and not hidden",
        )
    };
    let is_plain = |part| matches!(part, Component::Normal(name) if !name.as_encoded_bytes().starts_with(b"."));
    let parts = path.strip_prefix(".").unwrap_or(path).components();
    let folder = folder.filter(|_| parts.clone().all(is_plain));
    let folder = Path::new(".")
        .join(folder.ok_or_else(outside)?)
        .canonicalize()?;
    let path = folder.join(path);
    let is_inside = path.canonicalize()?.starts_with(&folder) && path.is_file();
    is_inside.then_some(path).ok_or_else(outside)
}
