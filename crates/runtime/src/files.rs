//! The bytes of a run's files, and what steps and models make of them.

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use async_trait::async_trait;
use base64::Engine;
use baton_documents::{Error, LARGEST_FILE, TableOptions};
use baton_engine::{FileToRead, Outcome, PromptMessage, Setup};
use baton_fx::{File, Value};
use sha2::{Digest, Sha256};
use tokio::sync::Semaphore;

/// The kinds that providers take.
const IMAGES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const MOST_FOR_MODEL: usize = 64 << 20;
const LARGEST_IMAGE: usize = 20 << 20;
/// More than this would fill a model's whole context.
const LONGEST_TEXT_FOR_MODEL: usize = 1 << 20;
const NOT_GIVEN: &str = "this run was not given that file";

/// Each may take a gigabyte.
static AT_ONCE: Semaphore = Semaphore::const_new(2);

pub type Bytes = Arc<Vec<u8>>;

/// The files of one run. An error is a sentence for the step's log.
#[async_trait]
pub trait Files: Send + Sync {
    /// Nothing for a file that the run was not given, and has not made.
    async fn open(&self, id: &str) -> Result<Option<(File, Bytes)>, String>;

    async fn keep(&self, file: &File, bytes: Bytes) -> Result<(), String>;
}

/// Makes a file's record as its bytes pass. The same name and bytes always give the same `Id`.
pub struct NewFile {
    name: String,
    digest: Sha256,
    size: usize,
}

impl NewFile {
    pub fn named(name: &str) -> Self {
        let name = baton_documents::safe_name(name);
        Self {
            digest: Sha256::new().chain_update(&name).chain_update([0]),
            name,
            size: 0,
        }
    }

    pub fn add(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.size += bytes.len();
        if self.size > LARGEST_FILE {
            return Err(Error::TooLarge);
        }
        self.digest.update(bytes);
        Ok(())
    }

    pub fn finish(self) -> File {
        File {
            id: format!("file_{:.32x}", self.digest.finalize()).into(),
            media_type: baton_documents::media_type(&self.name).into(),
            name: self.name.into(),
            size: self.size as u64,
        }
    }
}

/// Files in memory, for a run that is not stored.
#[derive(Default)]
pub struct LocalFiles(Mutex<HashMap<Arc<str>, (File, Bytes)>>);

impl LocalFiles {
    /// Gives the record to hand to the run.
    pub fn add(&self, name: &str, bytes: Vec<u8>) -> Result<File, Error> {
        let file = described(name, &bytes)?;
        self.put(&file, bytes.into());
        Ok(file)
    }

    pub fn add_path(&self, path: &Path) -> std::io::Result<File> {
        let (mut bytes, source) = (Vec::new(), std::fs::File::open(path)?);
        (source.take(LARGEST_FILE as u64 + 1)).read_to_end(&mut bytes)?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        self.add(&name, bytes).map_err(std::io::Error::other)
    }

    pub fn get(&self, id: &str) -> Option<(File, Bytes)> {
        let files = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        files.get(id).cloned()
    }

    pub(crate) fn put(&self, file: &File, bytes: Bytes) {
        let mut files = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        files.insert(file.id.clone(), (file.clone(), bytes));
    }
}

#[async_trait]
impl Files for LocalFiles {
    async fn open(&self, id: &str) -> Result<Option<(File, Bytes)>, String> {
        Ok(self.get(id))
    }

    async fn keep(&self, file: &File, bytes: Bytes) -> Result<(), String> {
        self.put(file, bytes);
        Ok(())
    }
}

fn described(name: &str, bytes: &[u8]) -> Result<File, Error> {
    let mut file = NewFile::named(name);
    file.add(bytes).map(|()| file.finish())
}

fn unread(file: &File, cause: impl std::fmt::Display) -> String {
    format!("`{:.200}` cannot be read: {cause}", file.name)
}

/// `found` is what the run holds under the file's id.
pub(crate) fn read_now(
    request: FileToRead,
    found: Option<(File, Bytes)>,
    time_zone: Option<String>,
) -> Result<Outcome, String> {
    let (file, bytes) = found.ok_or_else(|| unread(&request.file, NOT_GIVEN))?;
    let read = || {
        if !request.is_table {
            let text = baton_documents::text(&file.name, &bytes)?;
            return Ok((text.into(), Vec::new()));
        }
        let options = TableOptions {
            sheet: request.sheet.as_deref().map(str::to_owned),
            columns: request.columns,
            time_zone,
        };
        let mut rows = baton_documents::table(&file.name, &bytes, options)?;
        let notes = std::mem::take(&mut rows.notes);
        Ok((rows.into_table().into(), notes))
    };
    let (content, notes) = read().map_err(|cause: Error| unread(&file, cause))?;
    Ok(Outcome::Read { content, notes })
}

pub(crate) fn write_now(name: &str, content: &Value) -> Result<(File, Bytes), String> {
    let name = baton_documents::safe_name(name);
    let written = baton_documents::write(&name, content)
        .and_then(|bytes| Ok((described(&name, &bytes)?, bytes.into())));
    written.map_err(|cause| format!("`{name}` cannot be written: {cause}"))
}

/// Waits for a place, and only then fetches the bytes that the work is to have.
async fn in_turn<T: Send + 'static, R: Send + 'static>(
    fetch: impl Future<Output = Result<T, String>>,
    work: impl FnOnce(T) -> Result<R, String> + Send + 'static,
) -> Result<R, String> {
    let place = AT_ONCE.acquire().await;
    let fetched = fetch.await?;
    // The work goes on if its run is stopped, and so keeps its place.
    let done = tokio::task::spawn_blocking(move || (work(fetched), drop(place)).0);
    (done.await).unwrap_or_else(|error| Err(format!("the step broke down: {error}")))
}

pub(crate) async fn read(files: &dyn Files, request: FileToRead, setup: &Setup) -> Outcome {
    let (id, zone) = (request.file.id.clone(), setup.time_zone.clone());
    let read = in_turn(files.open(&id), |found| read_now(request, found, zone));
    read.await.unwrap_or_else(Outcome::Failed)
}

pub(crate) async fn write(
    files: &dyn Files,
    name: String,
    content: Result<Value, String>,
) -> Outcome {
    let written = async {
        let work = move |content| write_now(&name, &content);
        let (file, bytes) = in_turn(async { content }, work).await?;
        files.keep(&file, bytes).await?;
        Ok(Outcome::Written(file))
    };
    written.await.unwrap_or_else(Outcome::Failed)
}

enum ForModel {
    Image(String),
    Text(String),
}

fn for_model(wanted: &File, found: Option<(File, Bytes)>) -> Result<ForModel, String> {
    let (file, bytes) = found.ok_or_else(|| unread(wanted, NOT_GIVEN))?;
    let refusal = |cause| format!("`{}` cannot be given to a model: {cause}", file.name);
    let kind = &*file.media_type;
    if IMAGES.contains(&kind) {
        if bytes.len() > LARGEST_IMAGE {
            return Err(refusal("an image has a limit of 20 MiB"));
        }
        let data = base64::engine::general_purpose::STANDARD.encode(&*bytes);
        return Ok(ForModel::Image(format!("data:{kind};base64,{data}")));
    }
    match baton_documents::text(&file.name, &bytes) {
        Ok(text) if text.len() > LONGEST_TEXT_FOR_MODEL => Err(refusal(
            "its text is past the limit of 1 MiB; read it with `ReadFile`, and send it in parts",
        )),
        Ok(text) => Ok(ForModel::Text(format!(
            "\n\n<file name=\"{}\">\n{text}\n</file>",
            file.name
        ))),
        Err(Error::NotText) if kind.starts_with("image/") => {
            Err(refusal("an image must be PNG, JPEG, GIF or WebP"))
        }
        Err(cause) => Err(unread(&file, cause)),
    }
}

/// Puts each message's files into it: an image as an image, and anything else as its text.
pub(crate) async fn put_into(
    messages: &mut [PromptMessage],
    files: &dyn Files,
    setup: &Setup,
) -> Result<(), String> {
    let mut room = MOST_FOR_MODEL;
    // The latest first, so that it is an earlier turn's file that finds no room.
    for message in messages.iter_mut().rev() {
        for file in std::mem::take(&mut message.files) {
            let wanted = file.clone();
            let work = move |found| for_model(&wanted, found);
            let part = match room {
                0 => Err(format!(
                    "`{}` cannot be given to a model: the files of one call have a limit of 64 MiB",
                    file.name
                )),
                _ => in_turn(files.open(&file.id), work).await,
            };
            if let Ok(ForModel::Image(sent) | ForModel::Text(sent)) = &part {
                room = room.saturating_sub(sent.len());
            }
            match part {
                Ok(ForModel::Image(address)) => message.image_urls.push(address),
                Ok(ForModel::Text(text)) => message.text.push_str(&text),
                // Or it would fail every later turn of its chat.
                Err(cause) if setup.had_earlier(&file) => message.text += &format!("\n[{cause}]"),
                Err(cause) => return Err(cause),
            }
        }
    }
    Ok(())
}

/// Puts its name and its bytes in place of each file value among a mail's attachments.
pub(crate) async fn attach(
    arguments: &mut crate::Arguments,
    files: &dyn Files,
) -> Result<(), String> {
    let Some(given) = arguments.get_mut("attachments") else {
        return Ok(());
    };
    if File::from_value(&Value::from_json(given)).is_some() {
        *given = vec![given.take()].into();
    }
    let mut room = crate::LARGEST_MAIL;
    for row in given.as_array_mut().into_iter().flatten() {
        let Some(wanted) = File::from_value(&Value::from_json(row)) else {
            continue;
        };
        let found = files.open(&wanted.id).await?;
        // Whoever approves the call has seen the name.
        let found = found.filter(|(file, _)| file.name == wanted.name);
        let (file, bytes) = found.ok_or_else(|| unread(&wanted, NOT_GIVEN))?;
        room =
            (room.checked_sub(bytes.len())).ok_or("the mail is larger than the limit of 10 MiB")?;
        let content = base64::engine::general_purpose::STANDARD.encode(&*bytes);
        *row = serde_json::json!({"name": &*file.name, "content": content, "base64Of": &*file.media_type});
    }
    Ok(())
}
