//! The files that somebody has chosen. Each is uploaded at once, so that sending them is quick.

use baton_api::{Created, LARGEST_UPLOAD, Upload};
use leptos::prelude::*;
use web_sys::File;

use crate::browser::unique_id;
use crate::client::uploads::{UPLOADS, Uploading, upload};

#[derive(Clone, PartialEq)]
pub enum Progress {
    /// From 0 to 1.
    Sending(f64),
    /// It has the upload's id.
    Stored(String),
    Failed(String),
}

#[derive(Clone, PartialEq)]
pub struct Attachment {
    pub key: String,
    pub name: String,
    pub progress: Progress,
}

#[derive(Clone, Copy)]
pub struct Attachments {
    pub list: RwSignal<Vec<Attachment>>,
    uploads: StoredValue<Vec<(String, Uploading)>, LocalStorage>,
}

impl Attachments {
    /// Each of `stored` is an upload's id, and its name.
    pub fn new(stored: Vec<(String, String)>) -> Self {
        let attachment = |(id, name)| Attachment {
            key: unique_id(),
            name,
            progress: Progress::Stored(id),
        };
        Self {
            list: RwSignal::new(stored.into_iter().map(attachment).collect()),
            uploads: StoredValue::new_local(Vec::new()),
        }
    }

    pub fn add(self, file: &File) {
        let key = unique_id();
        self.list.write().push(Attachment {
            key: key.clone(),
            name: file.name(),
            progress: Progress::Sending(0.0),
        });
        let own = key.clone();
        let set = move |progress| {
            self.list.try_update(|list| {
                let found = list.iter_mut().find(|one| one.key == own);
                found.map(|found| found.progress = progress)
            });
        };
        if file.size() > LARGEST_UPLOAD as f64 {
            return set(Progress::Failed(
                "It is larger than the limit of 50 MB.".to_owned(),
            ));
        }
        let (on_progress, on_end) = (set.clone(), set.clone());
        let uploading = upload(
            UPLOADS,
            file,
            move |part| on_progress(Progress::Sending(part)),
            move |answer| match answer {
                Ok(Created { id }) => on_end(Progress::Stored(id)),
                Err(failure) => on_end(Progress::Failed(failure.message)),
            },
        );
        match uploading {
            Some(uploading) => self.uploads.write_value().push((key, uploading)),
            None => set(Progress::Failed("It could not be sent.".to_owned())),
        }
    }

    /// Its upload is broken off. The page may be gone by now.
    pub fn remove(self, is_removed: &dyn Fn(&Attachment) -> bool) {
        self.list.try_update(|list| {
            list.retain(|one| !is_removed(one));
            let is_kept = |(key, _): &(String, _)| list.iter().any(|one| one.key == *key);
            self.uploads
                .try_update_value(|uploads| uploads.retain(is_kept));
        });
    }

    /// The id and the name of each that the server has.
    pub fn stored(self) -> Vec<(String, String)> {
        let stored = |one: &Attachment| match &one.progress {
            Progress::Stored(id) => Some((id.clone(), one.name.clone())),
            _ => None,
        };
        self.list.read().iter().filter_map(stored).collect()
    }

    /// Nothing while one is on its way, or has failed.
    pub fn ready(self) -> Option<Vec<Upload>> {
        let stored = self.stored().into_iter();
        (stored.len() == self.list.read().len())
            .then(|| stored.map(|(upload, _)| Upload { upload }).collect())
    }
}
