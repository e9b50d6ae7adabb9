//! A model on loopback that answers every Chat Completions request at once, with the same word.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;

use anyhow::Result;
use serde_json::{Value, json};

pub const REPLY: &str = "Noted";

pub struct Model {
    pub url: String,
    calls: Arc<AtomicU32>,
}

impl Model {
    /// It serves until the process ends.
    pub fn start() -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let model = Self {
            url: format!("http://{}/v1", listener.local_addr()?),
            calls: Arc::default(),
        };
        let calls = model.calls.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let calls = calls.clone();
                // A failure here fails the caller's run, which is reported.
                thread::spawn(move || serve(&stream, &calls));
            }
        });
        Ok(model)
    }

    /// How many calls there have been since this was last asked.
    pub fn take_calls(&self) -> u32 {
        self.calls.swap(0, Ordering::SeqCst)
    }
}

fn serve(mut stream: &TcpStream, calls: &AtomicU32) -> Result<()> {
    stream.set_nodelay(true)?;
    let mut reader = BufReader::new(stream);
    while let Some(request) = read_request(&mut reader)? {
        calls.fetch_add(1, Ordering::SeqCst);
        let (media_type, body) = match request["stream"].as_bool() {
            Some(true) => {
                let chunk = completion("chat.completion.chunk", "delta");
                let events = format!("data: {chunk}\n\ndata: [DONE]\n\n");
                ("text/event-stream", events)
            }
            _ => ("application/json", completion("chat.completion", "message")),
        };
        let response = format!(
            "HTTP/1.1 200 OK\r\nContent-Type: {media_type}\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        stream.write_all(response.as_bytes())?;
    }
    Ok(())
}

/// Nothing once the caller has hung up.
fn read_request(reader: &mut BufReader<&TcpStream>) -> Result<Option<Value>> {
    let mut length = 0;
    loop {
        let Some(line) = reader.lines().next().transpose()? else {
            return Ok(None);
        };
        if line.is_empty() {
            break;
        }
        if let Some(number) = line.to_ascii_lowercase().strip_prefix("content-length:") {
            length = number.trim().parse()?;
        }
    }
    let mut body = vec![0; length];
    reader.read_exact(&mut body)?;
    Ok(Some(serde_json::from_slice(&body)?))
}

fn completion(object: &str, part: &str) -> String {
    let message = json!({"role": "assistant", "content": REPLY});
    let choice = json!({"index": 0, part: message, "finish_reason": "stop"});
    json!({"id": "1", "object": object, "created": 0, "model": "mock", "choices": [choice]})
        .to_string()
}
