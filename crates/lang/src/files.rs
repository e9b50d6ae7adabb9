//! What the checker knows of the other files, by id and by name.

use std::collections::BTreeMap;

use baton_api::EntryKind;
use baton_fx::shape::ValueShape;
use serde::{Deserialize, Serialize};

use crate::Signature;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FileFacts {
    pub id: String,
    pub name: String,
    pub kind: EntryKind,
    /// Its first blocking problem.
    pub problem: Option<String>,
    /// The workflows that it invokes, as it names them.
    pub invokes: Vec<String>,
    pub signature: Signature,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(from = "Vec<FileFacts>", into = "Vec<FileFacts>")]
pub struct Files {
    list: Vec<FileFacts>,
    /// The places of the files that have a text as their id or their name.
    places: BTreeMap<String, Vec<usize>>,
}

impl Files {
    /// The files with this id or this name, each with its place in the list.
    pub fn called(
        &self,
        reference: &str,
    ) -> impl Iterator<Item = (usize, &FileFacts)> + Clone + use<'_> {
        let places = self.places.get(reference).into_iter().flatten();
        places.map(|place| (*place, &self.list[*place]))
    }

    /// The files of one kind that a reference means: the one with that id, or else all of that name.
    pub fn find(&self, reference: &str, kind: EntryKind) -> Vec<&FileFacts> {
        let called = self.called(reference).map(|(_, file)| file);
        let of_kind = called.filter(|file| file.kind == kind);
        match of_kind.clone().find(|file| file.id == reference) {
            Some(file) => vec![file],
            None => of_kind.collect(),
        }
    }

    pub fn set_problem(&mut self, place: usize, problem: Option<String>) {
        self.list[place].problem = problem;
    }

    pub fn set_outputs(&mut self, place: usize, outputs: ValueShape) {
        self.list[place].signature.gives = outputs;
    }
}

impl std::ops::Deref for Files {
    type Target = [FileFacts];

    fn deref(&self) -> &[FileFacts] {
        &self.list
    }
}

impl FromIterator<FileFacts> for Files {
    fn from_iter<I: IntoIterator<Item = FileFacts>>(files: I) -> Self {
        Vec::from_iter(files).into()
    }
}

impl From<Vec<FileFacts>> for Files {
    fn from(list: Vec<FileFacts>) -> Self {
        let mut places = BTreeMap::<String, Vec<usize>>::new();
        for (place, file) in list.iter().enumerate() {
            let name = Some(&file.name).filter(|name| **name != file.id);
            for reference in name.into_iter().chain([&file.id]) {
                places.entry(reference.clone()).or_default().push(place);
            }
        }
        Self { list, places }
    }
}

impl From<Files> for Vec<FileFacts> {
    fn from(files: Files) -> Self {
        files.list
    }
}
