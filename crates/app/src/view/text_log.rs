//! A whole run as a text file, written as it is sent. It is in the order of time, so a step that
//! others interrupt has a heading each time that it goes on.

use baton_api::{LogBody, LogEntry, RunView, Step};
use baton_engine::{Event, Run};
use baton_store::RunRecord;
use futures_util::{Stream, stream};

use super::View;
use super::entries::apply_and_log;
use super::fold::{Fold, Pass};
use super::mask::Mask;
use super::prompts::ShownPrompts;
use super::replay::Replay;
use super::run::{empty_view, run_info};
use super::updates::is_of_a_step;
use crate::access::Authorized;
use crate::error::Result;
use crate::sync::off_thread;

impl View {
    pub async fn text_log(
        &self,
        run: &Authorized<RunRecord>,
    ) -> Result<impl Stream<Item = Result<String>> + Send + use<>> {
        let fresh = self.logs.fresh(run.to_inspect()?).await?;
        let first = (
            Replay::new(fresh.clone()),
            empty_view(run_info(run, None), fresh.latest_plan()),
        );
        let start = |(mut replay, view): (Replay, _)| Ok(TextLog::new(fresh, replay.mask(), view));
        let log = Pass::new(&self.store, run).fold(first, start).await?;
        let pass = Pass::new(&self.store, run).up_to(log.view.cursor);
        Ok(stream::try_unfold(Some((pass, log)), next_piece))
    }
}

type Unsent = Option<(Pass, TextLog)>;

async fn next_piece(unsent: Unsent) -> Result<Option<(String, Unsent)>> {
    let Some((mut pass, mut log)) = unsent else {
        return Ok(None);
    };
    let add_page = pass.next_page().await?;
    off_thread(move || {
        add_page(&mut log)?;
        Ok(Some(match pass.is_over() {
            true => (log.finish(), None),
            false => (std::mem::take(&mut log.text), Some((pass, log))),
        }))
    })
    .await?
}

struct TextLog {
    run: Run,
    mask: Mask,
    /// As it is after the last event, so that a heading can say how its step ended.
    view: RunView,
    prompts: ShownPrompts,
    /// The step of the last heading.
    step: Option<u32>,
    /// What has not been sent yet.
    text: String,
}

impl TextLog {
    fn new(run: Run, mask: Mask, view: RunView) -> Self {
        let info = &view.info;
        let mut text = format!(
            "{} ({}), run {}\nStarted {}\nMessage: {}\n",
            info.name,
            info.workflow,
            info.id,
            time(info.created_at),
            indented(&mask.text(&info.message))
        );
        for (name, value) in run.setup().inputs.iter() {
            let value = mask.value(std::slice::from_ref(name), value);
            text += &format!("Input {name}: {value}\n");
        }
        Self {
            run,
            mask,
            view,
            prompts: ShownPrompts::default(),
            step: None,
            text,
        }
    }

    fn finish(mut self) -> String {
        self.text += &format!("\nStatus: {}\n", self.view.status.as_str());
        if let Some(error) = &self.view.error {
            self.text += &format!("Error: {}\n", self.mask.text(&error.message));
        }
        self.text
    }
}

impl Fold for TextLog {
    fn add(&mut self, event: &Event) -> Result<()> {
        let step = self.view.steps.get(event.step as usize);
        let Some(step) = step.filter(|_| is_of_a_step(event)) else {
            return Ok(self.run.apply(event)?);
        };
        let log = apply_and_log(&self.mask, &mut self.run, event, Some(&mut self.prompts))?;
        let is_silent = log.entries.is_empty() && log.changes.is_empty();
        if event.start.is_some() || !is_silent && self.step != Some(step.index) {
            self.step = Some(step.index);
            self.text += &heading(step, event);
        }
        for LogEntry { title, body, .. } in log.entries {
            self.text += &format!("  {title}: {}\n", indented(&plain(body)));
        }
        for change in log.changes {
            self.text += &format!("  {}: {} → {}\n", change.path, change.before, change.after);
        }
        Ok(())
    }
}

fn heading(step: &Step, event: &Event) -> String {
    let passes: String = step
        .passes
        .iter()
        .map(|pass| format!(" #{}", pass + 1))
        .collect();
    let state = match step.ended_at {
        _ if event.start.is_none() => "continued".to_owned(),
        Some(end) => format!("{:?} after {} ms", step.state, end - step.started_at),
        None => format!("{:?}", step.state),
    };
    format!("\n{} {}{passes}: {state}\n", time(event.at), step.action)
}

fn plain(body: LogBody) -> String {
    match body {
        LogBody::Text { text } | LogBody::Code { text } | LogBody::Error { text } => text,
        LogBody::Data { value } => value.to_string(),
        LogBody::Messages { messages } => messages
            .iter()
            .map(|message| format!("\n{}: {}", message.role, message.text))
            .collect(),
        LogBody::Reply {
            text,
            model,
            input_tokens,
            output_tokens,
        } => format!("({model}, {input_tokens} tokens in, {output_tokens} out)\n{text}"),
    }
}

fn time(at: i64) -> jiff::Timestamp {
    jiff::Timestamp::from_millisecond(at).unwrap_or_default()
}

fn indented(text: &str) -> String {
    text.replace('\n', "\n    ")
}
