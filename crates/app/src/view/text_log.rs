//! A whole run as a text file.

use std::fmt::Write;

use baton_api::{LogBody, LogEntry};
use baton_store::RunRecord;

use super::View;
use super::log::step_logs;
use super::mask::mask_of;
use super::run::stored_view;
use crate::access::Authorized;
use crate::error::Result;
use crate::run_log::RunLog;

impl View {
    pub async fn text_log(&self, run: &Authorized<RunRecord>) -> Result<String> {
        text_log(&self.logs.load(run).await?)
    }
}

fn text_log(stored: &RunLog) -> Result<String> {
    let view = stored_view(stored);
    let time = |at: i64| jiff::Timestamp::from_millisecond(at).unwrap_or_default();
    let indented = |text: &str| text.replace('\n', "\n    ");
    let (info, mut logs) = (&view.info, step_logs(stored, None)?);
    let mut lines = vec![
        format!("{} ({}), run {}", info.name, info.workflow, info.id),
        format!("Started {}", time(info.created_at)),
    ];
    let mask = mask_of(stored, &stored.current()?);
    lines.push(format!("Message: {}", indented(&mask.text(&info.message))));
    for step in &view.steps {
        let mut heading = format!(
            "\n{} {}: {:?}",
            time(step.started_at),
            step.action,
            step.state
        );
        let _ = step
            .ended_at
            .map(|ended| write!(heading, " after {} ms", ended - step.started_at));
        lines.push(heading);
        let Some(log) = logs.remove(&step.index) else {
            continue;
        };
        for LogEntry { title, body, .. } in log.entries {
            let body = match body {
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
            };
            lines.push(format!("  {title}: {}", indented(&body)));
        }
        lines.extend(
            log.changes
                .iter()
                .map(|change| format!("  {}: {} → {}", change.path, change.before, change.after)),
        );
    }
    lines.push(format!("\nStatus: {}", view.status.as_str()));
    lines.extend(
        view.error
            .iter()
            .map(|error| format!("Error: {}", mask.text(&error.message))),
    );
    Ok(lines.join("\n") + "\n")
}
