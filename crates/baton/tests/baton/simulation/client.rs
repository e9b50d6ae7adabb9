//! A client that sends each request to any server, and checks each run against what it was told.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::harness::{PATIENCE, http_client};

const PAUSE: Duration = Duration::from_millis(20);
const STEPS_OF_A_PASS: [&str; 7] = ["begin", "both", "left", "call", "right", "effect", "keep"];

/// Of the servers that are up.
pub type Addresses = Arc<Mutex<Vec<String>>>;

pub struct Client {
    addresses: Addresses,
    http: reqwest::Client,
    random: fastrand::Rng,
}

pub struct Finished {
    pub tag: String,
    pub was_cancelled: bool,
    pub answers: usize,
    /// Those that the run says it has had.
    pub effects: Vec<String>,
}

/// What the client has seen of a run, and what it has sent.
#[derive(Default)]
struct Story {
    cursor: u64,
    /// The texts of the open questions, by key.
    open: BTreeMap<String, String>,
    /// The answer that each question took, by the question's key.
    taken: HashMap<String, (String, String)>,
    /// By key: each answer, with its status if one came back.
    sent: HashMap<String, Vec<(String, Option<u16>)>>,
    asked_to_cancel: bool,
    ending: Option<String>,
}

impl Client {
    pub fn new(addresses: Addresses, seed: u64) -> Self {
        let (http, random) = (http_client(), fastrand::Rng::with_seed(seed));
        Self {
            addresses,
            http,
            random,
        }
    }

    /// Gives the run's id, if it was acknowledged.
    pub async fn start(&mut self, tag: &str) -> Option<String> {
        let url = self.address("/api/runs").await;
        let body = json!({"workflow": "work", "message": tag});
        let response = self.http.post(url).json(&body).send().await.ok()?;
        assert_eq!(response.status(), 201);
        let made: Value = response.json().await.ok()?;
        Some(made["id"].as_str().unwrap().to_owned())
    }

    pub async fn see_through(&mut self, id: &str, tag: &str) -> Finished {
        let (run, mut story) = (format!("/api/runs/{id}"), Story::default());
        let cancel_after = (self.random.u8(..8) == 0).then(|| self.random.u64(..30));
        let (mut last_news, mut is_cancelled) = (Instant::now(), false);
        while story.ending.is_none() {
            let cursor = story.cursor;
            self.read_events(&run, &mut story).await;
            if story.cursor > cursor {
                last_news = Instant::now();
            } else {
                assert!(
                    last_news.elapsed() < PATIENCE,
                    "{run} is stuck after event {cursor}"
                );
                tokio::time::sleep(PAUSE).await;
            }
            if !is_cancelled && cancel_after.is_some_and(|event| story.cursor >= event) {
                story.asked_to_cancel = true;
                is_cancelled = self.cancel(&run).await;
            }
            for (key, question) in story.unanswered() {
                self.answer(&run, &key, &question, &mut story).await;
            }
        }
        story.check(tag, &self.report(&run).await)
    }

    async fn address(&mut self, path: &str) -> String {
        loop {
            let choice = self
                .random
                .choice(self.addresses.lock().unwrap().iter())
                .cloned();
            match choice {
                Some(address) => return address + path,
                None => tokio::time::sleep(PAUSE).await,
            }
        }
    }

    /// Until there is something to answer, or the stream ends or breaks.
    async fn read_events(&mut self, run: &str, story: &mut Story) -> Option<()> {
        let url = self
            .address(&format!("{run}/events?after={}", story.cursor))
            .await;
        let mut stream = self.http.get(url).send().await.ok()?;
        assert_eq!(stream.status(), 200);
        let mut text = String::new();
        loop {
            text.push_str(&String::from_utf8_lossy(&stream.chunk().await.ok()??));
            while let Some(end) = text.find("\n\n") {
                story.take_in(text.drain(..end + 2).as_str());
            }
            if !story.unanswered().is_empty() {
                return None;
            }
        }
    }

    /// Now and then two people answer at once.
    async fn answer(&mut self, run: &str, key: &str, question: &str, story: &mut Story) {
        let (sent, mut sending) = (story.sent.entry(key.to_owned()).or_default(), Vec::new());
        for rival in 0..1 + usize::from(self.random.u8(..4) == 0) {
            let text = match question.starts_with("Allow") {
                true => "approve".to_owned(),
                false => format!("answer {key}.{}", sent.len() + rival),
            };
            let url = self.address(&format!("{run}/answer")).await;
            let request = self
                .http
                .post(url)
                .json(&json!({"key": key, "text": text}))
                .send();
            sending.push(async { (text, request.await.ok().map(|got| got.status().as_u16())) });
        }
        sent.extend(futures_util::future::join_all(sending).await);
    }

    /// Whether it was acknowledged.
    async fn cancel(&mut self, run: &str) -> bool {
        let url = self.address(&format!("{run}/cancel")).await;
        let Ok(response) = self.http.post(url).send().await else {
            return false;
        };
        if response.status() != 202 {
            assert_eq!(response.status(), 204);
            let status = self.report(run).await["status"].take();
            assert!(
                status == "cancelled" || status == "completed",
                "{run} is {status}"
            );
        }
        true
    }

    async fn report(&mut self, run: &str) -> Value {
        loop {
            let url = self.address(run).await;
            if let Ok(response) = self.http.get(url).send().await
                && let Ok(report) = response.json().await
            {
                return report;
            }
        }
    }
}

impl Story {
    /// An answer that got any status is never sent again.
    fn unanswered(&self) -> Vec<(String, String)> {
        let is_heard = |key: &String| {
            let mut sent = self.sent.get(key).into_iter().flatten();
            sent.any(|(_, status)| status.is_some())
        };
        let open = self.open.iter().filter(|(key, _)| !is_heard(key));
        open.map(|(key, text)| (key.clone(), text.clone()))
            .collect()
    }

    fn take_in(&mut self, event: &str) {
        let field = |name| event.lines().find_map(|line| line.strip_prefix(name));
        let Some(number) = field("id: ") else { return };
        self.cursor += 1;
        assert_eq!(number, self.cursor.to_string());
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        for update in serde_json::from_str::<Vec<Value>>(field("data: ").unwrap()).unwrap() {
            match update["type"].as_str().unwrap() {
                "asked" => {
                    let question = &update["question"];
                    self.open
                        .insert(text(&question["key"]), text(&question["text"]));
                }
                "answered" if !update["answer"].is_null() => {
                    let key = text(&update["key"]);
                    let question = self.open.remove(&key).expect("it was answered twice");
                    self.taken.insert(key, (question, text(&update["answer"])));
                }
                "ended" => {
                    self.open.clear();
                    self.ending = Some(text(&update["status"]));
                }
                _ => {}
            }
        }
    }

    fn check(&self, tag: &str, report: &Value) -> Finished {
        assert_eq!(report["status"].as_str(), self.ending.as_deref());
        let was_cancelled = report["status"] == "cancelled";
        assert!(
            report["status"] == "completed" || was_cancelled && self.asked_to_cancel,
            "{report}"
        );
        for (key, sent) in &self.sent {
            let taken = self.taken.get(key).map(|(_, answer)| answer);
            let got = |status| {
                sent.iter()
                    .filter(move |(_, got)| *got == status)
                    .map(|(text, _)| text)
            };
            let is_right = match got(Some(204)).collect::<Vec<_>>()[..] {
                [acknowledged] => taken == Some(acknowledged),
                [] if taken.is_none() => was_cancelled,
                [] => got(None)
                    .chain(got(Some(202)))
                    .any(|text| Some(text) == taken),
                _ => false,
            };
            let is_expected = |status: &Option<u16>| matches!(status, None | Some(202 | 204 | 409));
            let is_right = is_right && sent.iter().all(|(_, status)| is_expected(status));
            assert!(is_right, "{tag} took {taken:?} of {sent:?}");
        }
        let steps = report["steps"].as_array().unwrap().iter();
        let steps: Vec<_> = steps.filter(|step| *step != "interrupted").collect();
        let expected = [&["each"][..], &STEPS_OF_A_PASS, &STEPS_OF_A_PASS].concat();
        assert!(was_cancelled || steps == expected, "{report}");

        let rows = report["outputs"]["rows"].as_array().into_iter().flatten();
        let mut effects = Vec::new();
        for (row, pass) in rows.zip(1..) {
            assert_eq!(row["reply"], format!("re:flaky {tag}/{pass}"));
            for side in ["left", "right"] {
                let mut taken = self.taken.values();
                let taken = taken.find(|(question, _)| *question == format!("{side} {pass}"));
                assert_eq!(row[side], taken.unwrap().1, "{report}");
            }
            effects.extend((row["done"] == true).then(|| format!("{tag}/{pass}")));
        }
        Finished {
            tag: tag.to_owned(),
            was_cancelled,
            answers: self.taken.len(),
            effects,
        }
    }
}
