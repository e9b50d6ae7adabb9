//! Which runs a client asks for.

use baton_api::RunStatus;
use baton_store::{RunFilter, Status};
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::View;
use crate::access::{Member, is_author, visibility};
use crate::error::{Error, Result};

const LONGEST_SEARCH: usize = 200;

/// Empty text counts as none.
pub struct RunQuery {
    pub workflow: Option<String>,
    pub status: Option<RunStatus>,
    pub tests: bool,
    pub search: Option<String>,
    pub step: Option<String>,
    /// The first and the last day on which they started.
    pub from: Option<String>,
    pub to: Option<String>,
    /// That of the days. Without one, UTC.
    pub time_zone: Option<String>,
}

fn given(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.is_empty())
}

impl RunQuery {
    pub(super) fn zone(&self) -> Result<TimeZone> {
        given(self.time_zone.clone()).map_or(Ok(TimeZone::UTC), |name| {
            let unknown = || Error::invalid(format!("there is no time zone `{name:.80}`"));
            baton_fx::time_zone(&name).ok_or_else(unknown)
        })
    }
}

fn day(name: &str, written: Option<String>) -> Result<Option<Date>> {
    let refusal = |_| Error::invalid(format!("`{name}` must be a date, such as 2026-03-31"));
    let parsed = given(written).map(|text| text.parse().map_err(refusal));
    parsed.transpose()
}

impl View {
    /// Without one, no run can fit.
    pub(super) fn filter(&self, member: &Member, query: RunQuery) -> Result<Option<RunFilter>> {
        let zone = match query.from.is_some() || query.to.is_some() {
            true => query.zone()?,
            false => TimeZone::UTC,
        };
        // A day beyond the ends of time bounds nothing.
        let start = |day: Date| Some(zone.to_timestamp(day.into()).ok()?.as_millisecond());
        let filter = RunFilter {
            workflow: given(query.workflow),
            status: (query.status).and_then(|status| Status::named(status.as_str())),
            tests: query.tests,
            search: query.search.unwrap_or_default(),
            searches_errors: is_author(member),
            step: given(query.step),
            since: day("from", query.from)?.and_then(start),
            until: day("to", query.to)?.and_then(|last| start(last.tomorrow().ok()?)),
            ..RunFilter::new(visibility(member))
        };
        if filter.search.chars().count() > LONGEST_SEARCH {
            let reason = format!("a search may have {LONGEST_SEARCH} characters at most");
            return Err(Error::Invalid(reason));
        }
        if !filter.search.is_empty() || filter.step.is_some() {
            self.upkeep.searched.notify_one();
        }
        // No stored run is ever `rejected`, and only words are looked for.
        let has_no_word =
            !filter.search.trim().is_empty() && !filter.search.contains(char::is_alphanumeric);
        let fits_none = query.status.is_some() && filter.status.is_none() || has_no_word;
        Ok((!fits_none).then_some(filter))
    }
}
