use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use reqwest::header::HeaderMap;
use reqwest::{Method, RequestBuilder, Response};
use serde_json::{Value, json};

use crate::model::Model;

/// Only a test that is about to fail waits this long.
pub const PATIENCE: Duration = Duration::from_secs(120);
pub const BATON: &str = env!("CARGO_BIN_EXE_baton");

/// The binary, with nothing of this machine's settings.
pub fn baton(data: &Path) -> Command {
    let mut command = Command::new(BATON);
    command.env_clear().env("BATON_DATA_DIR", data);
    command
}

pub fn http_client() -> reqwest::Client {
    let builder = baton_connect::http_client().no_proxy();
    builder.timeout(PATIENCE).build().unwrap()
}

/// A server on a folder of its own, with a scripted model.
pub struct Site {
    pub folder: Arc<tempfile::TempDir>,
    pub model: Model,
    pub env: Vec<(&'static str, String)>,
    pub url: String,
    pub process: Option<Child>,
    client: reqwest::Client,
}

impl Site {
    pub async fn start(files: &[(&str, &str)]) -> Self {
        Self::with(files, &[]).await
    }

    pub async fn with(files: &[(&str, &str)], env: &[(&'static str, &str)]) -> Self {
        let model = Model::start().await;
        let env = [
            ("OPENAI_BASE_URL", model.url.as_str()),
            ("OPENAI_MODEL", "scripted"),
            ("BATON_SHUTDOWN_SECONDS", "0"),
        ]
        .iter()
        .chain(env)
        .map(|(name, value)| (*name, (*value).to_owned()))
        .collect();
        let mut site = Self {
            folder: Arc::new(tempfile::tempdir().unwrap()),
            model,
            env,
            url: String::new(),
            process: None,
            client: http_client(),
        };
        for (id, text) in files {
            let path = site.path(&format!("agents/{id}.yaml"));
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        site.restart();
        site
    }

    /// Another server with the same folder, settings and model.
    pub fn replica(&self) -> Self {
        let mut replica = self.unstarted_in(self.folder.clone());
        replica.restart();
        replica
    }

    /// With the same settings and model.
    pub fn unstarted_in(&self, folder: Arc<tempfile::TempDir>) -> Self {
        Self {
            folder,
            model: self.model.clone(),
            env: self.env.clone(),
            url: String::new(),
            process: None,
            client: self.client.clone(),
        }
    }

    /// The same server, called with this header. Dropping it leaves the server running.
    pub fn with_header(&self, name: &'static str, value: &str) -> Self {
        let headers = HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())]);
        let builder = baton_connect::http_client().no_proxy().timeout(PATIENCE);
        let mut site = self.unstarted_in(self.folder.clone());
        site.client = builder.default_headers(headers).build().unwrap();
        site.url.clone_from(&self.url);
        site
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Kills the server, giving it no chance to tidy up, and starts another.
    pub fn restart(&mut self) {
        self.restart_as(baton(self.folder.path()));
    }

    /// Restarts with no room for any file to grow past this many blocks.
    pub fn restart_on_a_small_disk(&mut self, blocks: u32) {
        let mut shell = Command::new("sh");
        shell
            .env_clear()
            .env("BATON_DATA_DIR", self.folder.path())
            .args([
                "-c",
                &format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" \"$@\""),
                BATON,
            ]);
        shell.stderr(Stdio::null());
        self.restart_as(shell);
    }

    pub fn restart_as(&mut self, mut command: Command) {
        self.kill();
        let mut process = command
            .args(["serve", "--port", "0"])
            .envs(self.env.clone())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let line = BufReader::new(process.stdout.take().unwrap())
            .lines()
            .next();
        self.process = Some(process);
        self.url = line
            .unwrap()
            .unwrap()
            .rsplit(' ')
            .next()
            .unwrap()
            .to_owned();
    }

    pub fn signal(&self, name: &str) {
        let command = format!("kill -{name} {}", self.process.as_ref().unwrap().id());
        let status = Command::new("sh").args(["-c", &command]).status();
        assert!(status.unwrap().success());
    }

    /// Asks the server to stop, and waits until it has.
    pub fn stop(&mut self) {
        self.signal("TERM");
        assert!(self.process.take().unwrap().wait().unwrap().success());
    }

    pub fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.kill().unwrap();
            process.wait().unwrap();
        }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.url))
    }

    /// The status, and the body as JSON or else as text.
    pub async fn send(&self, method: Method, path: &str, body: Value) -> (u16, Value) {
        let response = self.request(method, path).json(&body).send().await.unwrap();
        let (status, text) = (response.status().as_u16(), response.text().await.unwrap());
        (status, serde_json::from_str(&text).unwrap_or(text.into()))
    }

    pub async fn post(&self, path: &str, body: Value) -> (u16, Value) {
        self.send(Method::POST, path, body).await
    }

    pub async fn get(&self, path: &str) -> Value {
        let (status, body) = self.send(Method::GET, path, Value::Null).await;
        assert_eq!(status, 200, "{path}: {body}");
        body
    }

    /// Posts something that makes a run, and gives the run's path.
    pub async fn started(&self, path: &str, body: Value) -> String {
        let (status, body) = self.post(path, body).await;
        assert_eq!(status, 201, "{body}");
        format!(
            "/api/runs/{}",
            body["id"].as_str().or(body["info"]["id"].as_str()).unwrap()
        )
    }

    pub async fn run(&self, workflow: &str, message: &str) -> String {
        self.started(
            "/api/runs",
            json!({"workflow": workflow, "message": message}),
        )
        .await
    }

    pub async fn until(&self, path: &str, is_so: impl Fn(&Value) -> bool) -> Value {
        let start = std::time::Instant::now();
        loop {
            let body = self.get(path).await;
            if is_so(&body) {
                return body;
            }
            assert!(start.elapsed() < PATIENCE, "{path} is still {body}");
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    }

    /// The run's report, once it has ended or waits.
    pub async fn at_rest(&self, run: &str) -> Value {
        self.until(run, |report| {
            report["status"] != "queued" && report["status"] != "running"
        })
        .await
    }

    pub async fn answer(&self, run: &str, text: &str) -> u16 {
        let key = self.at_rest(run).await["question"]["key"].clone();
        self.post(&format!("{run}/answer"), json!({"key": key, "text": text}))
            .await
            .0
    }

    pub async fn open_stream(&self, path: &str) -> Response {
        self.request(Method::GET, path).send().await.unwrap()
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.kill();
    }
}

/// The paths of the runs on a page of the list.
pub fn runs_on(page: &Value) -> Vec<String> {
    let runs = page["runs"].as_array().unwrap().iter();
    runs.map(|run| format!("/api/runs/{}", run["info"]["id"].as_str().unwrap()))
        .collect()
}

/// Reads a stream until it has said these words, and gives all that it said.
pub async fn read_until(stream: &mut Response, words: &str) -> String {
    let mut text = String::new();
    while !text.contains(words) {
        text.push_str(&String::from_utf8_lossy(
            &stream
                .chunk()
                .await
                .unwrap()
                .unwrap_or_else(|| panic!("no `{words}` in {text}")),
        ));
    }
    text
}
