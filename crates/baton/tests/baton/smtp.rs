//! A real mail server on loopback: that of `../smtp`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::json;

use crate::harness::{PATIENCE, http_client};
use crate::npm;

pub struct Smtp {
    /// With the right password.
    pub url: String,
    process: Child,
    controls: String,
}

#[derive(Debug, Deserialize)]
pub struct Mail {
    /// This and `from` are those of the envelope.
    pub to: Vec<String>,
    pub from: String,
    pub id: String,
    pub subject: String,
    pub text: String,
    /// Their names, in lower case.
    pub headers: Vec<String>,
    /// Each one's name and content.
    pub attachments: Vec<(String, String)>,
}

#[derive(Debug, Deserialize)]
pub struct Seen {
    pub mails: Vec<Mail>,
    pub connections: u32,
    pub logins: u32,
}

#[derive(serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Mood {
    Up,
    /// It breaks off every connection.
    Down,
    /// It takes a mail, and never says so.
    Stalling,
}

impl Mail {
    /// The path of the link that it ends with.
    pub fn page(&self) -> String {
        let link: url::Url = self.text.lines().last().unwrap().parse().unwrap();
        link.path().to_owned()
    }
}

impl Smtp {
    pub fn start() -> Self {
        let mut process = Command::new("node")
            .current_dir(npm::installed("smtp"))
            .arg(npm::source("smtp").join("server.mjs"))
            .arg("hush/hush")
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(process.stdout.as_mut().unwrap()).lines();
        let line = lines.next().unwrap().unwrap();
        let (port, controls) = line.split_once(' ').unwrap();
        Self {
            url: format!("smtp://baton:hush%2Fhush@127.0.0.1:{port}"),
            controls: format!("http://127.0.0.1:{controls}"),
            process,
        }
    }

    /// The settings that send Baton's mail here, and let `send_email` reach example.com.
    pub fn env(&self) -> Vec<(&'static str, &str)> {
        vec![
            ("BATON_SMTP_URL", &self.url),
            ("BATON_MAIL_FROM", "Baton <baton@example.com>"),
            ("BATON_MAIL_ALLOWED_DOMAINS", "example.com"),
        ]
    }

    pub async fn set(&self, mood: Mood) {
        let request = http_client().put(&self.controls);
        request.json(&json!({"mood": mood})).send().await.unwrap();
    }

    pub async fn seen(&self) -> Seen {
        let response = http_client().get(&self.controls).send().await.unwrap();
        response.json().await.unwrap()
    }

    /// All that it has had, in order, once there are at least so many.
    pub async fn mails(&self, count: usize) -> Vec<Mail> {
        let start = Instant::now();
        loop {
            let seen = self.seen().await;
            if seen.mails.len() >= count {
                return seen.mails;
            }
            assert!(start.elapsed() < PATIENCE, "it has only had {seen:?}");
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }
}

impl Drop for Smtp {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
