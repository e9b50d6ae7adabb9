//! One turn of one model: asking until it accepts the request, and reading what it writes.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use baton_api::ModelProtocol;
use baton_engine::Reply;
use baton_runtime::{END_OF_THOUGHT, ModelRequest, OnText, end_of_thought};
use futures_util::FutureExt;
use serde_json::Value;

use super::error::ModelError;
use super::format::Asking;
use super::habits::{Habits, blames_tools, names_tools};
use super::stream::Chunks;
use super::transport::Transport;
use super::{ModelConfig, chat, responses, surrogates};

/// About a million tokens. A reply is held several times over while it is shown.
const LONGEST_REPLY: usize = 4 << 20;
/// Words in the names of models whose templates are known to open the `<think>` block themselves.
const THINKERS: [&str; 3] = ["r1", "qwq", "thinking"];

/// Makes a reply of one protocol's chunks.
pub(super) trait Reader: Send {
    /// False once no more is to be read.
    fn take(&mut self, chunk: &Value, reply: &mut Reply) -> Result<bool, ModelError>;

    /// Whether the provider has said that the reply is over.
    fn has_ended(&self) -> Result<bool, ModelError>;
}

#[derive(Default)]
pub(super) struct Caller {
    pub transport: Transport,
    /// By the model's name.
    learnt: Mutex<HashMap<String, Learnt>>,
}

struct Learnt {
    /// By agent and schema, since a provider may refuse one agent's request and take another's.
    habits: HashMap<(String, Option<String>), Habits>,
    /// Whether its text starts with reasoning that has no opening tag.
    thinks_aloud: bool,
}

impl Caller {
    pub fn forget(&self) {
        self.lock().clear();
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<String, Learnt>> {
        self.learnt.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with_learnt<T>(&self, config: &ModelConfig, work: impl FnOnce(&mut Learnt) -> T) -> T {
        let guess = || {
            let name = config.model.to_ascii_lowercase();
            let mut words = name.split(|c: char| !c.is_ascii_alphanumeric());
            Learnt {
                habits: HashMap::new(),
                thinks_aloud: words.any(|word| THINKERS.contains(&word)),
            }
        };
        work(self.lock().entry(config.name.clone()).or_insert_with(guess))
    }

    pub async fn call(
        &self,
        config: &ModelConfig,
        request: &ModelRequest,
        on_text: OnText<'_>,
    ) -> Result<Reply, ModelError> {
        let schema = request.agent.output.as_ref();
        let key = (
            request.agent.id.clone(),
            schema.map(|output| output.schema.to_string()),
        );
        let (known, thinks_aloud) = self.with_learnt(config, |learnt| {
            let habits = learnt.habits.get(&key).copied();
            (habits.unwrap_or_default(), learnt.thinks_aloud)
        });
        let (chunks, habits) = self.ask(config, request, known).await?;
        let reader: Box<dyn Reader> = match config.protocol {
            ModelProtocol::Responses => Box::<responses::Reader>::default(),
            _ => Box::<chat::Reader>::default(),
        };
        let shown = Shown {
            on_text,
            length: 0,
            is_held: thinks_aloud,
            searched: 0,
        };
        let mut reply = read(chunks, reader, shown).await?;
        reply.remarks = habits.remarks(request);
        self.with_learnt(config, |learnt| {
            if habits != known {
                learnt.habits.insert(key, habits);
            }
            if !reply.cut {
                learnt.thinks_aloud = end_of_thought(&reply.text).is_some();
            }
        });
        Ok(reply)
    }

    /// The reply's chunks, and the habits under which the provider took the request.
    async fn ask(
        &self,
        config: &ModelConfig,
        request: &ModelRequest,
        mut habits: Habits,
    ) -> Result<(Chunks, Habits), ModelError> {
        let body_with = |habits| {
            let asking = Asking {
                config,
                request,
                habits,
            };
            match config.protocol {
                ModelProtocol::Responses => responses::body(&asking),
                _ => chat::body(&asking),
            }
        };
        let (mut body, mut attempt) = (body_with(habits), 1);
        loop {
            let failure = match self.transport.post(config, &body).await {
                Ok(chunks) => return Ok((chunks, habits)),
                Err(failure) => failure,
            };
            let mut lessons = habits.lessons(&failure.complaint, request).into_iter();
            let changes =
                |lesson| Some((lesson, body_with(lesson))).filter(|(_, new)| *new != body);
            if let Some(learnt) = lessons.find_map(changes) {
                (habits, body) = learnt;
            } else if names_tools(request) && blames_tools(&failure.complaint) {
                return Err(ModelError::NoTools(
                    request.agent.name.clone(),
                    Box::new(failure.error),
                ));
            } else {
                let wait = self.transport.retries.wait_after(attempt, &failure);
                tokio::time::sleep(wait.ok_or(failure.error)?).await;
                attempt += 1;
            }
        }
    }
}

async fn read(
    mut chunks: Chunks,
    mut reader: Box<dyn Reader>,
    mut shown: Shown<'_>,
) -> Result<Reply, ModelError> {
    let mut reply = Reply::default();
    loop {
        // Whatever has come already is shown as one piece.
        let next = match chunks.next().now_or_never() {
            Some(next) => next,
            None => {
                shown.follow(&reply);
                chunks.next().await
            }
        };
        let goes_on = next.and_then(|chunk| match chunk {
            Some(chunk) => reader.take(&chunk, &mut reply),
            None => Ok(false),
        });
        let arguments = reply.calls.iter().map(|call| call.arguments.len());
        if reply.text.len() + reply.reasoning.len() + arguments.sum::<usize>() > LONGEST_REPLY {
            return Err(ModelError::TooLong("4 MiB"));
        }
        if goes_on != Ok(true) {
            shown.follow(&reply);
            goes_on?;
            break;
        }
    }
    if !reader.has_ended()? {
        return Err(ModelError::BrokeOff);
    }
    if reply.cut && shown.is_held {
        reply.reasoning = std::mem::take(&mut reply.text);
    }
    let arguments = reply.calls.iter_mut().map(|call| &mut call.arguments);
    for text in arguments.chain([&mut reply.text, &mut reply.reasoning]) {
        *text = surrogates::joined(text);
    }
    Ok(reply)
}

/// How much of a reply's text has been passed on.
struct Shown<'a> {
    on_text: OnText<'a>,
    length: usize,
    /// Nothing is passed on while the text may be reasoning that only a closing tag will mark.
    is_held: bool,
    searched: usize,
}

impl Shown<'_> {
    fn follow(&mut self, reply: &Reply) {
        let text = surrogates::without_open_half(&reply.text);
        if self.is_held {
            let from = text.floor_char_boundary(self.searched.saturating_sub(END_OF_THOUGHT.len()));
            self.is_held = reply.reasoning.is_empty() && !text[from..].contains(END_OF_THOUGHT);
            self.searched = text.len();
        }
        if !self.is_held && text.len() > self.length {
            (self.on_text)(&surrogates::joined(&text[self.length..]));
            self.length = text.len();
        }
    }
}
