//! The server that is measured, and its workflows.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use reqwest::Response;
use reqwest::header::{COOKIE, HeaderMap, SET_COOKIE};
use serde_json::{Value, json};

use crate::model::Model;

/// On a real disk, which the system's temporary folder may not be.
pub const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");
const PASSWORD: &str = "for the benchmark";
const AGENT: &str = "- {kind: InvokeAzureAgent, agent: CORE}\n";

fn workflows() -> [(&'static str, String); 10] {
    let add = |n| format!("- {{kind: SetVariable, variable: total, value: =total + {n}}}\n");
    let ten = |first: &str| {
        let sums: String = (2..=8).map(add).collect();
        format!(
            "{first}- {{kind: SetVariable, variable: total, value: 1}}\n{sums}- {{kind: SendActivity, activity: 'total {{total}}'}}"
        )
    };
    let add_row = "{kind: EditTableV2, table: rows, item: '={n: item, note: \"row \" & item}'}";
    let pages = "=Sequence(Value(System.LastMessage.Text) / 1000)";
    let each = |more: &str, step: &str| {
        format!(
            "- {{kind: Foreach, source: =Sequence(Value(System.LastMessage.Text)), {more} actions: [{step}]}}"
        )
    };
    let grow = |formula| {
        each(
            "",
            &format!("{{kind: SetVariable, variable: t, value: '={formula}'}}"),
        )
    };
    let private = "- {kind: InvokeAzureAgent, agent: CORE, input: now}\n";
    [
        (
            "three-agents",
            private.repeat(3) + "- {kind: SendActivity, activity: total 36}",
        ),
        (
            "growing-table",
            grow(r#"Table(Local.t, {id: Local.item, s: "abcdefghij"})"#),
        ),
        ("growing-text", grow(r#"Local.t & "abcdefghij""#)),
        (
            "conversation",
            each(
                "",
                "{kind: InvokeAzureAgent, agent: CORE, conversationId: =System.ConversationId, input: 'Go on, please.'}",
            ),
        ),
        (
            "questions",
            each(
                "mode: Parallel, maxParallelism: 10000,",
                "{kind: Question, question: Proceed?, variable: answer}",
            ),
        ),
        ("ten", ten("- {kind: SendActivity, activity: hello}\n")),
        ("ten-with-agent", ten(AGENT)),
        ("agent", AGENT.to_owned()),
        (
            "question",
            "- {kind: Question, question: Proceed?, variable: answer}".to_owned(),
        ),
        (
            "table",
            format!(
                "- {{kind: Foreach, source: {pages}, actions: [{{kind: Foreach, source: =Sequence(1000), actions: [{add_row}]}}]}}"
            ),
        ),
    ]
}

pub struct Server {
    folder: tempfile::TempDir,
    model_url: String,
    process: Option<Child>,
    url: String,
    client: reqwest::Client,
}

impl Server {
    pub async fn start_fresh(model: &Model) -> Result<Self> {
        Self::start_with_files(model, 0).await
    }

    /// Agents that nothing uses bring the folder up to this many files.
    pub async fn start_with_files(model: &Model, count: usize) -> Result<Self> {
        let folder = tempfile::tempdir_in(SCRATCH)?;
        std::fs::create_dir_all(folder.path().join("agents/extra"))?;
        let mut server = Self {
            folder,
            model_url: model.url.clone(),
            process: None,
            url: String::new(),
            client: baton_connect::http_client().no_proxy().build()?,
        };
        for (id, actions) in workflows() {
            server.write_file(id, &format!("actions:\n{actions}"))?;
        }
        for number in 0..count.saturating_sub(workflows().len()) {
            server.write_file(&format!("extra/{number}"), "instructions: Be brief.")?;
        }
        server.restart()?;
        server.get("/api/library").await?;
        // Files that have only just been written are read again at each request.
        tokio::time::sleep(Duration::from_millis(2500)).await;
        Ok(server)
    }

    /// Adds an account, and makes every later request as that person. The first is `admin`.
    pub async fn act_as_new(&mut self, name: &str, role: &str) -> Result<()> {
        let account =
            json!({"email": format!("{name}@example.com"), "role": role, "password": PASSWORD});
        if name != "admin" {
            self.act_as("admin").await?;
        }
        self.post("/api/users", account).await?;
        self.act_as(name).await
    }

    pub async fn act_as(&mut self, name: &str) -> Result<()> {
        let signed_in = self
            .try_password(name, PASSWORD)
            .await?
            .error_for_status()?;
        let cookie = signed_in.headers()[SET_COOKIE].to_str()?.split(';').next();
        let headers = HeaderMap::from_iter([(COOKIE, cookie.unwrap_or_default().parse()?)]);
        self.client = baton_connect::http_client()
            .no_proxy()
            .default_headers(headers)
            .build()?;
        Ok(())
    }

    pub async fn try_password(&self, name: &str, password: &str) -> Result<Response> {
        let body = json!({"email": format!("{name}@example.com"), "password": password});
        let request = self.client.post(format!("{}/api/session", self.url));
        Ok(request.json(&body).send().await?)
    }

    pub fn agents(&self) -> std::path::PathBuf {
        self.folder.path().join("agents")
    }

    pub fn write_file(&self, id: &str, text: &str) -> Result<()> {
        Ok(std::fs::write(
            self.agents().join(format!("{id}.yaml")),
            text,
        )?)
    }

    fn command(&self) -> Command {
        let own = env!("CARGO_BIN_EXE_baton");
        let mut command = Command::new(std::env::var_os("BATON_BIN").unwrap_or(own.into()));
        command
            .env_clear()
            .env("BATON_DATA_DIR", self.folder.path());
        command
    }

    /// Returns once the new server has printed its address.
    pub fn restart(&mut self) -> Result<()> {
        self.kill();
        let settings = [
            ("OPENAI_BASE_URL", self.model_url.as_str()),
            ("OPENAI_MODEL", "scripted"),
            ("BATON_MAX_JOBS", "1000"),
            ("WORKFLOW_MAX_ITERATIONS", "1000000"),
        ];
        let mut command = self.command();
        command
            .args(["--port", "0"])
            .envs(settings)
            .stdout(Stdio::piped());
        let output = self.process.insert(command.spawn()?).stdout.take();
        let line = output.and_then(|output| BufReader::new(output).lines().next());
        let line = line.context("the server did not start")??;
        self.url = line.rsplit(' ').next().unwrap_or_default().to_owned();
        Ok(())
    }

    fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            let _ = process.kill().and_then(|()| process.wait());
        }
    }

    /// Gives the size of the answer.
    pub async fn get(&self, path: &str) -> Result<usize> {
        Ok(self.open(path).await?.bytes().await?.len())
    }

    pub async fn open(&self, path: &str) -> Result<Response> {
        let response = self
            .client
            .get(format!("{}{path}", self.url))
            .send()
            .await?;
        Ok(response.error_for_status()?)
    }

    pub fn posting(&self, path: &str) -> reqwest::RequestBuilder {
        self.client.post(format!("{}{path}", self.url))
    }

    pub async fn post(&self, path: &str, body: Value) -> Result<Value> {
        Ok(self.posting(path).json(&body).send().await?.json().await?)
    }

    /// Starts a run, and gives the stream of its events.
    pub async fn start(&self, workflow: &str, message: &str) -> Result<Response> {
        let body = json!({"workflow": workflow, "message": message});
        let created = self.post("/api/runs", body).await?;
        let id = created["id"]
            .as_str()
            .with_context(|| created.to_string())?;
        Ok(self
            .client
            .get(format!("{}/api/runs/{id}/events", self.url))
            .send()
            .await?)
    }

    fn about_its_process(&self, file: &str) -> Result<String> {
        let process = self.process.as_ref().context("the server has stopped")?;
        Ok(std::fs::read_to_string(format!(
            "/proc/{}/{file}",
            process.id()
        ))?)
    }

    /// What all its threads have used so far, to a hundredth of a second.
    pub fn processor_time(&self) -> Result<Duration> {
        let stat = self.about_its_process("stat")?;
        let (_, fields) = stat.rsplit_once(") ").context("no fields")?;
        let ticks = fields.split(' ').skip(11).take(2).map(str::parse::<u64>);
        Ok(Duration::from_millis(10 * ticks.sum::<Result<u64, _>>()?))
    }

    /// `VmRSS` is its memory now, and `VmHWM` the most that it has had.
    pub fn megabytes(&self, field: &str) -> Result<f64> {
        let status = self.about_its_process("status")?;
        let line = status.lines().find(|line| line.starts_with(field));
        let kilobytes = line.and_then(|line| line.split_whitespace().nth(1));
        Ok(kilobytes.context("no such field")?.parse::<f64>()? / 1024.0)
    }

    /// The size of a backup, which has no log and no free pages.
    pub fn stored_bytes(&self) -> Result<u64> {
        let folder = tempfile::tempdir_in(SCRATCH)?;
        let copy = folder.path().join("copy.db");
        ensure!(
            self.command()
                .arg("backup")
                .arg(&copy)
                .output()?
                .status
                .success()
        );
        Ok(copy.metadata()?.len())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

pub async fn read_until(stream: &mut Response, words: &str) -> Result<()> {
    let mut text = Vec::new();
    while !String::from_utf8_lossy(&text).contains(words) {
        text.extend(
            stream
                .chunk()
                .await?
                .with_context(|| format!("no `{words}` came"))?,
        );
    }
    Ok(())
}
