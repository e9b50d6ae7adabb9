//! Schedules and webhooks.

use baton_api::{FailureMail, HookSecret, NewHookSecret, ScheduleTimes, TriggerStatus};

use super::http::{self, Request};
use crate::model::route::query;

pub fn status(workflow: &str) -> Request<TriggerStatus> {
    http::get(&format!(
        "/api/triggers{}",
        query(&[("workflow", Some(workflow))])
    ))
}

pub fn make_secret(workflow: String) -> Request<HookSecret> {
    http::post("/api/hook-secrets")
        .with(&NewHookSecret { workflow })
        .giving()
}

pub fn set_failure_mail(workflow: String, wanted: bool) -> Request<()> {
    http::put("/api/failure-mail")
        .with(&FailureMail { workflow, wanted })
        .giving_nothing()
}

pub fn next_times(cron: &str, time_zone: Option<&str>) -> Request<ScheduleTimes> {
    let rule = query(&[("cron", Some(cron)), ("time_zone", time_zone)]);
    http::get(&format!("/api/schedule-times{rule}"))
}
