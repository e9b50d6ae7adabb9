//! The app's pages and their addresses.

use baton_api::RunStatus;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

#[derive(Debug, Clone, PartialEq)]
pub enum Route {
    /// A chat that is stored only once it has a message.
    NewChat,
    Chat(String),
    Inbox,
    /// With its run's id, and its key.
    Question(String, String),
    /// With a base's name. Without, it shows the first.
    Knowledge(Option<String>),
    Runs(RunFilter),
    Run(String),
    /// A run that was opened from a filtered list, whose other runs its page leads to.
    RunAmong(String, RunFilter),
}

#[derive(Debug, Clone, PartialEq, Default)]
pub struct RunFilter {
    pub workflow: Option<String>,
    pub status: Option<RunStatus>,
    /// Test runs, in place of real ones.
    pub tests: bool,
    pub search: Option<String>,
    /// The id of a step that they reached.
    pub step: Option<String>,
    /// The first and the last day, such as `2026-03-31`.
    pub from: Option<String>,
    pub to: Option<String>,
}

impl Route {
    /// Takes a path with its query. The server sends the app for no other paths than these.
    pub fn parse(address: &str) -> Self {
        let (path, query) = address.split_once('?').unwrap_or((address, ""));
        match path
            .split('/')
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()[..]
        {
            ["chats", id] => Self::Chat(decode(id)),
            ["inbox"] => Self::Inbox,
            ["inbox", run, key] => Self::Question(decode(run), decode(key)),
            ["knowledge"] => Self::Knowledge(None),
            ["knowledge", name] => Self::Knowledge(Some(decode(name))),
            ["runs", id] => Self::run_among(decode(id), RunFilter::parse(query)),
            ["runs"] => Self::Runs(RunFilter::parse(query)),
            _ => Self::NewChat,
        }
    }

    pub fn run_among(id: String, filter: RunFilter) -> Self {
        match filter == RunFilter::default() {
            true => Self::Run(id),
            false => Self::RunAmong(id, filter),
        }
    }

    pub fn address(&self) -> String {
        match self {
            Self::NewChat => "/".to_owned(),
            Self::Chat(id) => format!("/chats/{}", encode(id)),
            Self::Inbox => "/inbox".to_owned(),
            Self::Question(run, key) => format!("/inbox/{}/{}", encode(run), encode(key)),
            Self::Knowledge(None) => "/knowledge".to_owned(),
            Self::Knowledge(Some(name)) => format!("/knowledge/{}", encode(name)),
            Self::Runs(filter) => format!("/runs{}", query(&filter.parameters())),
            Self::Run(id) => format!("/runs/{}", encode(id)),
            Self::RunAmong(id, filter) => {
                format!("/runs/{}{}", encode(id), query(&filter.parameters()))
            }
        }
    }
}

impl RunFilter {
    fn parse(query: &str) -> Self {
        let value = |name: &str| {
            let mut pairs = query.split('&').filter_map(|pair| pair.split_once('='));
            pairs
                .find(|(key, value)| *key == name && !value.is_empty())
                .map(|(_, value)| decode(value))
        };
        Self {
            workflow: value("workflow"),
            status: value("status").and_then(|name| parse_status(&name)),
            tests: value("tests").is_some_and(|tests| tests == "true"),
            search: value("search"),
            step: value("step"),
            from: value("from"),
            to: value("to"),
        }
    }

    pub fn parameters(&self) -> [(&'static str, Option<&str>); 7] {
        [
            ("workflow", self.workflow.as_deref()),
            ("status", self.status.map(RunStatus::as_str)),
            ("tests", self.tests.then_some("true")),
            ("search", self.search.as_deref()),
            ("step", self.step.as_deref()),
            ("from", self.from.as_deref()),
            ("to", self.to.as_deref()),
        ]
    }
}

pub fn parse_status(name: &str) -> Option<RunStatus> {
    RunStatus::ALL
        .into_iter()
        .find(|status| status.as_str() == name)
}

/// The parameters that have a value, from the `?` on; empty if none has.
pub fn query(parameters: &[(&str, Option<&str>)]) -> String {
    let mut query = String::new();
    for (name, value) in parameters {
        if let Some(value) = value {
            let separator = if query.is_empty() { '?' } else { '&' };
            query += &format!("{separator}{name}={}", encode(value));
        }
    }
    query
}

pub fn encode(part: &str) -> String {
    utf8_percent_encode(part, RESERVED).to_string()
}

/// The editor's page for a file id, whose slashes stay.
pub fn editor_address(id: &str) -> String {
    format!("/edit/{}", encode_path(id))
}

pub fn evaluations_address(id: &str) -> String {
    format!("/evaluations/{}", encode_path(id))
}

pub fn encode_path(id: &str) -> String {
    id.split('/').map(encode).collect::<Vec<_>>().join("/")
}

pub fn decode(part: &str) -> String {
    percent_decode_str(part).decode_utf8_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_leads_back_to_its_page() {
        let filter = RunFilter {
            workflow: Some("a/b & c".to_owned()),
            status: Some(RunStatus::Waiting),
            tests: true,
            search: Some("5% = é".to_owned()),
            step: Some("ask".to_owned()),
            from: Some("2026-03-01".to_owned()),
            to: Some("2026-03-31".to_owned()),
        };
        for route in [
            Route::NewChat,
            Route::Chat("1/2".to_owned()),
            Route::Inbox,
            Route::Knowledge(None),
            Route::Knowledge(Some("HR & pay".to_owned())),
            Route::Question("1/2".to_owned(), "3".to_owned()),
            Route::Runs(RunFilter::default()),
            Route::RunAmong("1".to_owned(), filter.clone()),
            Route::Runs(filter),
            Route::Run("é?".to_owned()),
        ] {
            assert_eq!(Route::parse(&route.address()), route);
        }
    }

    #[test]
    fn a_filter_that_makes_no_sense_is_dropped() {
        assert_eq!(
            Route::parse("/runs?status=odd&workflow=&x").address(),
            "/runs"
        );
    }
}
