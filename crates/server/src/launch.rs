//! Starting a run: it is checked, stored, and only then set going.

use std::sync::Arc;

use baton_api::{RunInfo, Steering};
use baton_connect::models::NO_MODEL;
use baton_engine::{Event, Run, Secrets};
use baton_runtime::{Bundle, Entry, Launch, Library, SourceFile, now, refusal};
use baton_store::NewRun;

use crate::app::{App, new_id};
use crate::error::{ApiError, ApiResult};
use crate::feed::Change;
use crate::{is_bundled_example, work};

#[derive(Default)]
pub(crate) struct Occasion {
    pub chat: Option<String>,
    /// The agent, in plain chat.
    pub agent: Option<String>,
    pub origin: Option<String>,
    pub steering: Steering,
    /// Whether the user picked the stand-in.
    pub offline: bool,
}

pub(crate) fn workflow<'a>(library: &'a Library, id: &str) -> ApiResult<&'a Entry> {
    library
        .entry(id)
        .ok_or_else(|| ApiError::not_found(&format!("workflow, `{id}`,")))
}

/// Plain chat is a workflow of one step, so an agent behaves the same there as anywhere.
pub(crate) fn plain_chat(library: &Library, agent: &str) -> Entry {
    let step = serde_json::json!({"kind": "InvokeAzureAgent", "id": "reply", "displayName": "Reply", "agent": {"name": agent}});
    library.check_apart(SourceFile::new(
        ".chat",
        serde_json::json!({"actions": [step]}).to_string(),
    ))
}

/// Whether the stand-in would answer for this workflow's agents, unasked.
pub(crate) fn uses_stand_in(app: &App, library: &Library, entry: &Entry) -> bool {
    let is_as_shipped = || {
        library
            .closure(entry)
            .iter()
            .all(|entry| is_bundled_example(&entry.document))
    };
    library.needs_model(entry)
        && (app.config.offline || app.connections.models.list().is_empty() && is_as_shipped())
}

pub(crate) async fn start(
    app: &Arc<App>,
    library: &Library,
    entry: &Entry,
    launch: Launch,
    occasion: Occasion,
) -> ApiResult<String> {
    let (run, bundle) = library
        .launch(
            entry,
            Launch {
                detail: true,
                ..launch
            },
        )
        .map_err(ApiError::cannot_start)?;
    let offline = choose_stand_in(app, library, entry, occasion.offline)?;
    let agent_name = |id: &String| {
        library
            .entry(id)
            .map_or(id, |agent| &agent.document.name)
            .clone()
    };
    let info = RunInfo {
        id: new_id(),
        name: occasion
            .agent
            .as_ref()
            .map_or(entry.document.name.clone(), agent_name),
        plain_chat: occasion.agent.is_some(),
        workflow: occasion.agent.unwrap_or_else(|| entry.document.id.clone()),
        chat: occasion.chat,
        message: Secrets::of(&run, &[])
            .redactor()
            .words(&run.setup().message)
            .into_owned(),
        offline,
        origin: occasion.origin,
        created_at: now(),
    };
    accept(app, info, bundle, occasion.steering, run, Vec::new()).await
}

/// Refuses a run that would need a model when there is none.
pub(crate) fn choose_stand_in(
    app: &App,
    library: &Library,
    entry: &Entry,
    is_picked: bool,
) -> ApiResult<bool> {
    let needs_model = library.needs_model(entry);
    let offline = needs_model && is_picked || uses_stand_in(app, library, entry);
    match needs_model && !offline && app.connections.models.list().is_empty() {
        true => Err(ApiError::cannot_start(vec![refusal(NO_MODEL)])),
        false => Ok(offline),
    }
}

/// Stores the run and sets it going. That goes on even if the request is dropped half-way.
pub(crate) async fn accept(
    app: &Arc<App>,
    info: RunInfo,
    bundle: Bundle,
    steering: Steering,
    run: Run,
    events: Vec<Event>,
) -> ApiResult<String> {
    let app = app.clone();
    let accepting = tokio::spawn(async move {
        app.store
            .add_run(NewRun {
                info: &info,
                bundle: &bundle,
                steering: &steering,
                run: &run,
                events: &events,
            })
            .await?;
        app.metrics.runs_started.inc();
        app.feeds.tell(Change::History);
        if let Some(chat) = &info.chat {
            app.feeds.tell(Change::Chat(chat.clone()));
        }
        let id = info.id.clone();
        work::begin(
            &app,
            work::Committed {
                info,
                steering,
                run,
            },
        );
        Ok(id)
    });
    accepting.await.map_err(ApiError::internal)?
}
