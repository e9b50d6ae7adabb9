//! Going back into a past run: rerunning it from a step, and trying a formula there.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State};
use baton_api::{Created, ErrorBody, Preview, PreviewFormula, Rerun, RerunSource, RunInfo};
use baton_engine::{Event, Run};
use baton_fx::{Dialect, Formula, Value};
use baton_runtime::{SourceFile, now};
use utoipa_axum::routes;

use super::Routes;
use super::runs::{Started, started};
use crate::app::{AppState, new_id};
use crate::error::{ApiError, ApiResult, Body};
use crate::inspect::{mask_of, refuse_to_repeat};
use crate::launch;
use crate::replay::Stored;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(rerun_from_step))
        .routes(routes!(preview_formula))
}

/// Make a new run that starts from the state before a step of this one, which stays as it is.
#[utoipa::path(post, path = "/api/runs/{id}/rerun", params(("id" = String, Path)), request_body = Rerun,
    responses((status = 201, body = Created), (status = 404, body = ErrorBody), (status = 409, body = ErrorBody), (status = 422, body = ErrorBody)))]
async fn rerun_from_step(
    State(app): AppState,
    Path(id): Path<String>,
    Body(request): Body<Rerun>,
) -> ApiResult<Started> {
    let old = Stored::load(&app, &id).await?;
    let cut = old.start_of(request.step)?;
    let mut bundle = app.store.bundle(&old.bundle).await?;
    let mut info = RunInfo {
        id: new_id(),
        origin: Some(id),
        created_at: now(),
        ..old.info.clone()
    };
    let mut next = baton_runtime::Bundle {
        earlier: Vec::new(),
        ..bundle.clone()
    };
    if request.source != RerunSource::Original {
        let library = app.library();
        let entry = match request.source {
            RerunSource::Draft { text } => {
                super::files::writable_folder(&app)?;
                &library.check_apart(SourceFile::new(&info.workflow, text))
            }
            _ if info.plain_chat => &launch::plain_chat(&library, &info.workflow),
            _ => launch::workflow(&library, &info.workflow)?,
        };
        next = library
            .plan(entry)
            .filter(|_| entry.is_runnable())
            .ok_or_else(|| ApiError::cannot_start(entry.diagnostics.clone()))?
            .1;
        info.offline = launch::choose_stand_in(
            &app,
            &library,
            entry,
            info.offline && app.connections.models.list().is_empty(),
        )?;
    }
    // The inherited steps are moved up to now, so that the new run's times have no gap in them.
    let delay = info.created_at - old.events[cut].at;
    let mut events: Vec<Event> = old.events[..cut]
        .iter()
        .map(|event| Event {
            at: event.at + delay,
            ..event.clone()
        })
        .collect();
    bundle.follow_with(next, old.after(cut)?.generation());
    let plan = bundle
        .plan()
        .ok_or_else(|| ApiError::unacceptable("the new source is not a workflow"))?;
    let mut run = Run::new(Arc::new(plan), old.fresh.setup().clone());
    events.iter().try_for_each(|event| run.apply(event))?;
    let edit = |(path, json): (&String, &serde_json::Value)| {
        Ok((baton_lang::Path::parse(path)?, Value::from_json(json)))
    };
    let edits = request
        .variables
        .iter()
        .map(edit)
        .collect::<Result<Vec<_>, String>>()
        .map_err(ApiError::unacceptable)?;
    let switch = run
        .rerun(old.events[cut].thread, edits, info.created_at)
        .map_err(ApiError::unacceptable)?;
    run.apply(&switch)?;
    events.push(switch);
    if !request.confirmed {
        refuse_to_repeat(&old, cut)?;
    }
    launch::accept(&app, info, bundle, old.steering, run, events)
        .await
        .map(started)
}

/// Work out a formula with the variables that a step started with.
#[utoipa::path(post, path = "/api/runs/{id}/preview", params(("id" = String, Path)), request_body = PreviewFormula,
    responses((status = 200, body = Preview), (status = 422, body = ErrorBody)))]
async fn preview_formula(
    State(app): AppState,
    Path(id): Path<String>,
    Body(request): Body<PreviewFormula>,
) -> ApiResult<Json<Preview>> {
    let stored = Stored::load(&app, &id).await?;
    let place = stored.start_of(request.step)?;
    let compiled = Formula::compile(
        request.formula.trim().trim_start_matches('='),
        Dialect::Workflow,
    );
    let formula = compiled.map_err(|problems| {
        ApiError::unacceptable(problems.first().map_or("", |problem| &problem.message))
    })?;
    let (event, mask) = (&stored.events[place], mask_of(&stored, &stored.current()?));
    let value = stored
        .after(place)?
        .preview(event.thread, &formula, &mask.0, event.at)
        .map_err(|cause| ApiError::unacceptable(mask.text(&cause)))?;
    Ok(Json(Preview {
        value: mask.value(&[], &value),
    }))
}
