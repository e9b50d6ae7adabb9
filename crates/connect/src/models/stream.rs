//! A reply's events, read no faster than they are used, and within limits.
//!
//! async-openai reads a body as fast as it comes into a queue with no bound, and parses an
//! unfinished line again at each new byte. So it is handed whole lines, and only when asked.

use std::collections::VecDeque;
use std::io;
use std::time::Duration;

use async_openai::error::OpenAIError;
use async_openai::types::stream::StreamResponse;
use futures_util::{FutureExt, StreamExt};
use reqwest::{Body, Response};
use serde_json::Value;
use tokio::sync::watch;

use super::error::ModelError;
use super::surrogates;
use crate::meter::Meter;

/// Twice as many as the tokens in the longest reply of OpenAI's or Anthropic's.
const MOST_CHUNKS: usize = 250_000;
const MOST_BYTES: usize = 128 << 20;

/// What the two ends share.
#[derive(Clone, Default)]
pub(super) struct Pace {
    meter: Meter,
    is_wanted: watch::Sender<bool>,
}

struct Lines {
    response: Response,
    pace: Pace,
    whole: VecDeque<String>,
    unfinished: Vec<u8>,
    total: usize,
    event_has_data: bool,
}

impl Pace {
    pub fn applied_to(self, response: Response) -> Response {
        let lines = Lines {
            response,
            pace: self,
            whole: VecDeque::new(),
            unfinished: Vec::new(),
            total: 0,
            event_has_data: false,
        };
        let lines = futures_util::stream::try_unfold(lines, async |mut lines| {
            Ok::<_, io::Error>(lines.next().await?.map(|line| (line, lines)))
        });
        http::Response::new(Body::wrap_stream(lines)).into()
    }
}

impl Lines {
    async fn next(&mut self) -> io::Result<Option<String>> {
        while self.whole.is_empty() {
            // Lets the reader of the events run, and a cancellation be seen.
            tokio::task::yield_now().await;
            // It cannot fail, as the pace is a sender too.
            let _ = self.pace.is_wanted.subscribe().wait_for(|is| *is).await;
            let Some(bytes) = self.response.chunk().await.map_err(io::Error::other)? else {
                return Ok(None);
            };
            self.total += bytes.len();
            if self.total > MOST_BYTES {
                return Err(self
                    .pace
                    .meter
                    .trip("it sent more than the limit of 128 MiB"));
            }
            self.pace.meter.count(&bytes)?;
            let last_end = bytes.iter().rposition(|byte| *byte == b'\n');
            let (finished, rest) = bytes.split_at(last_end.map_or(0, |end| end + 1));
            if !finished.is_empty() {
                self.unfinished.extend_from_slice(finished);
                let lines = std::mem::take(&mut self.unfinished);
                self.queue(&String::from_utf8_lossy(&lines));
            }
            self.unfinished.extend_from_slice(rest);
        }
        Ok(self.whole.pop_front())
    }

    fn queue(&mut self, lines: &str) {
        for line in lines.split_inclusive('\n') {
            // The library's parser panics on a byte order mark.
            let line = line.trim_start_matches('\u{feff}');
            self.event_has_data |= line.starts_with("data:");
            if matches!(line, "\n" | "\r\n") && std::mem::take(&mut self.event_has_data) {
                self.pace.meter.reset();
            }
            self.whole
                .push_back(surrogates::protected(&line.replace('\r', "")));
        }
    }
}

pub(super) struct Chunks {
    stream: StreamResponse<Value>,
    pace: Pace,
    silence: Duration,
    count: usize,
    /// A chunk that has been looked at, and not yet given out.
    pub ahead: Option<Value>,
}

impl Chunks {
    pub fn new(stream: StreamResponse<Value>, pace: Pace, silence: Duration) -> Self {
        Self {
            stream,
            pace,
            silence,
            count: 0,
            ahead: None,
        }
    }

    /// It may be given up at any point, and no chunk is lost.
    pub async fn next(&mut self) -> Result<Option<Value>, ModelError> {
        if self.ahead.is_some() {
            return Ok(self.ahead.take());
        }
        // Under tokio's budget for a task, a queue that is full would look empty.
        let next = match tokio::task::unconstrained(self.stream.next()).now_or_never() {
            Some(next) => next,
            None => {
                self.pace.is_wanted.send_replace(true);
                let next = tokio::time::timeout(self.silence, self.stream.next()).await;
                next.map_err(|_| ModelError::Silent(self.silence))?
            }
        };
        self.pace.is_wanted.send_if_modified(std::mem::take);
        self.count += 1;
        match next {
            _ if self.count > MOST_CHUNKS => Err(ModelError::TooLong("250,000 pieces")),
            Some(Ok(chunk)) => {
                error_in(&chunk).map_or(Ok(Some(chunk)), |said| Err(ModelError::Reported(said)))
            }
            Some(Err(OpenAIError::JSONDeserialize(_, data))) if data.trim().is_empty() => {
                Ok(Some(Value::Null))
            }
            Some(Err(OpenAIError::JSONDeserialize(..))) => Err(ModelError::NotJson),
            Some(Err(_)) => {
                Err((self.pace.meter.excess()).map_or(ModelError::BrokeOff, ModelError::Flood))
            }
            None => Ok(None),
        }
    }
}

/// Gemini wraps an error in an array, some servers give it as plain text, and vLLM's has no wrapper.
pub(super) fn error_in(body: &Value) -> Option<String> {
    let body = body.get(0).unwrap_or(body);
    let error = match &body["error"] {
        Value::Null if body["object"] == "error" => body,
        Value::Null => return None,
        error => error,
    };
    let message = error["message"].as_str().or(error.as_str());
    Some(message.map_or_else(|| error.to_string(), str::to_owned))
}
