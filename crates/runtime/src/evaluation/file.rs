//! An evaluation as it is written in a `*.eval.yaml` file.

use std::collections::BTreeMap;

use baton_api::CORE_AGENT;
use baton_documents::TableOptions;
use baton_engine::Plan;
use baton_fx::{Dialect, Formula};
use baton_lang::yaml::{self, Node};
use baton_lang::{ColumnType, Program};
use serde_json::{Map, Value};

use super::EvaluationError;
use super::quoted::Quotes;
use crate::testing::{TestError, as_meant};

const KEYS: [&str; 10] = [
    "cases",
    "sheet",
    "columns",
    "checks",
    "threshold",
    "answers",
    "replies",
    "live",
    "concurrency",
    "timeZone",
];
/// What a check's formula can read.
pub(super) const NAMES: [&str; 5] = ["Case", "Outputs", "Reply", "Local", "Steps"];
const USUAL_CONCURRENCY: usize = 4;
const MOST_CONCURRENCY: usize = 16;

pub(super) type Lists = BTreeMap<String, Vec<Value>>;

pub(super) enum CaseSource {
    Table(String),
    Written(Map<String, Value>),
}

pub(super) enum Check {
    Formula(Formula, Quotes),
    Judged { judge: String, criterion: String },
}

pub(super) struct Definition {
    pub cases: Vec<CaseSource>,
    pub table_options: TableOptions,
    pub checks: Vec<(String, Check)>,
    pub threshold: f64,
    pub answers: Lists,
    pub replies: Lists,
    /// The steps that may really call their tools and services.
    pub live: Vec<String>,
    pub concurrency: usize,
    time_zone: Option<String>,
}

/// What is wrong, and at which byte.
type Fault = (usize, String);

fn fault<T>(node: &Node, message: impl Into<String>) -> Result<T, Fault> {
    Err((node.span.start, message.into()))
}

fn one_or_more(node: Option<&Node>) -> &[Node] {
    node.map_or(&[], |node| {
        node.list().unwrap_or(std::slice::from_ref(node))
    })
}

fn parse_with<T>(text: &str, read: fn(&Node) -> Result<T, Fault>) -> Result<T, EvaluationError> {
    let root = yaml::parse(text).map_err(|error| (error.span.start, error.message));
    (root.and_then(|root| read(&root)))
        .map_err(|(at, message)| EvaluationError::AtLine(yaml::line_of(text, at), message))
}

/// How an evaluation's file, which may be unfinished, says that its tables are read.
pub fn table_options(text: &str) -> Result<TableOptions, EvaluationError> {
    parse_with(text, read_table_options)
}

fn read_table_options(root: &Node) -> Result<TableOptions, Fault> {
    let get = |key| root.get(key).filter(|node| !node.is_null());
    let sheet = |node: &Node| match node.text() {
        Some(name) => Ok(name.to_owned()),
        None => fault(node, "`sheet` is the name of one sheet"),
    };
    let column = |yaml::Entry { key, value, .. }: &yaml::Entry| match value
        .text()
        .and_then(ColumnType::named)
    {
        Some(into) => Ok(((**key).into(), into)),
        None => {
            let names = ColumnType::NAMES.map(|(name, _)| name).join("`, `");
            fault(value, format!("a column's type is one of `{names}`"))
        }
    };
    let columns = match get("columns") {
        None => Vec::new(),
        Some(node) => match node.map() {
            Some(entries) => entries.iter().map(column).collect::<Result<_, _>>()?,
            None => {
                return fault(
                    node,
                    "`columns` has a type for each, such as `{total: number}`",
                );
            }
        },
    };
    Ok(TableOptions {
        sheet: get("sheet").map(sheet).transpose()?,
        columns,
        ..TableOptions::default()
    })
}

impl Definition {
    pub fn parse(text: &str) -> Result<Self, EvaluationError> {
        parse_with(text, Self::read)
    }

    fn read(root: &Node) -> Result<Self, Fault> {
        let entries = root.map().unwrap_or_default();
        if let Some(entry) = entries.iter().find(|entry| !KEYS.contains(&&*entry.key)) {
            let message = format!(
                "an evaluation has no `{}`; it takes `{}`",
                entry.key,
                KEYS.join("`, `")
            );
            return Err((entry.key_span.start, message));
        }
        let get = |key| root.get(key).filter(|node| !node.is_null());
        let Some(checks) = get("checks")
            .and_then(Node::map)
            .filter(|all| !all.is_empty())
        else {
            return fault(
                get("checks").unwrap_or(root),
                "an evaluation needs `checks`, each under a name",
            );
        };
        let named = |entry: &yaml::Entry| Ok((entry.key.to_string(), check(&entry.value)?));
        let id = |node: &Node| {
            node.text().map_or_else(
                || fault(node, "`live` lists the ids of steps"),
                |id| Ok(id.to_owned()),
            )
        };
        Ok(Self {
            cases: one_or_more(get("cases"))
                .iter()
                .map(case_source)
                .collect::<Result<_, _>>()?,
            table_options: read_table_options(root)?,
            checks: checks.iter().map(named).collect::<Result<_, _>>()?,
            threshold: get("threshold").map_or(Ok(1.0), threshold)?,
            answers: get("answers").map_or(Ok(Lists::new()), |node| lists(node, "answers"))?,
            replies: get("replies").map_or(Ok(Lists::new()), |node| lists(node, "replies"))?,
            live: one_or_more(get("live"))
                .iter()
                .map(id)
                .collect::<Result<_, _>>()?,
            concurrency: get("concurrency").map_or(Ok(USUAL_CONCURRENCY), concurrency)?,
            time_zone: get("timeZone").and_then(Node::text).map(str::to_owned),
        })
    }

    /// The zone of a case's run, of its checks and of its table's times.
    pub fn time_zone(&self, program: &Program) -> Option<String> {
        (program.time_zone.clone()).or_else(|| self.time_zone.clone())
    }

    pub fn judges(&self) -> impl Iterator<Item = &str> {
        self.checks.iter().filter_map(|(_, check)| match check {
            Check::Judged { judge, .. } => Some(judge.as_str()),
            Check::Formula(..) => None,
        })
    }

    /// Refuses a step that the workflow lacks, before any model is paid.
    pub fn check_steps(&self, plan: &Plan) -> Result<(), TestError> {
        let named = self
            .answers
            .keys()
            .chain(self.replies.keys())
            .chain(&self.live);
        match named.into_iter().find(|name| plan.op_of(name).is_none()) {
            Some(name) => Err(TestError::NoStep(name.clone())),
            None => Ok(()),
        }
    }
}

fn case_source(node: &Node) -> Result<CaseSource, Fault> {
    let field = |entry: &yaml::Entry| {
        let value = match (&*entry.key, entry.value.text()) {
            (key @ ("answers" | "replies"), _) => as_meant(&entry.value, &format!(".{key}")),
            ("message", Some(text)) => text.into(),
            (_, Some(text)) if entry.value.is_respelt() => text.into(),
            _ => entry.value.json(),
        };
        (entry.key.to_string(), value)
    };
    match (node.text(), node.map()) {
        (Some(name), _) => Ok(CaseSource::Table(name.to_owned())),
        (_, Some(entries)) => Ok(CaseSource::Written(entries.iter().map(field).collect())),
        _ => fault(
            node,
            "`cases` takes the names of tables, and cases such as `{message: Hello}`",
        ),
    }
}

fn check(node: &Node) -> Result<Check, Fault> {
    if let Some(source) = node.text().and_then(|text| text.strip_prefix('=')) {
        let formula = match Formula::compile(source, Dialect::Workflow) {
            Ok(formula) => formula,
            Err(problems) => {
                return fault(
                    node,
                    problems
                        .first()
                        .map(ToString::to_string)
                        .unwrap_or_default(),
                );
            }
        };
        let mut free = formula
            .references()
            .iter()
            .filter(|found| !found.in_row_scope);
        return match free.find(|found| !NAMES.contains(&&*found.path[0])) {
            Some(found) => fault(
                node,
                format!(
                    "a check cannot read `{}`; it has `{}`",
                    found.path[0],
                    NAMES.join("`, `")
                ),
            ),
            None => Ok(Check::Formula(formula, Quotes::of(source))),
        };
    }
    let text = |key| {
        node.get(key)
            .and_then(Node::text)
            .map(str::trim)
            .filter(|text| !text.is_empty())
    };
    let mut keys = node
        .map()
        .unwrap_or_default()
        .iter()
        .map(|entry| &*entry.key);
    match text("criterion").filter(|_| keys.all(|key| ["judge", "criterion"].contains(&key))) {
        Some(criterion) => Ok(Check::Judged {
            judge: text("judge").unwrap_or(CORE_AGENT).to_owned(),
            criterion: criterion.to_owned(),
        }),
        None => fault(
            node,
            "a check is a formula that starts with `=`, or `{judge: AGENT, criterion: TEXT}`",
        ),
    }
}

fn threshold(node: &Node) -> Result<f64, Fault> {
    let text = node.text().unwrap_or_default();
    let share = match text.strip_suffix('%') {
        Some(percent) => percent.trim().parse().map(|percent: f64| percent / 100.0),
        None => text.parse(),
    };
    match share {
        Ok(share) if (0.0..=1.0).contains(&share) => Ok(share),
        _ => fault(
            node,
            "`threshold` is the share of the cases that must pass, such as 0.9 or 90%",
        ),
    }
}

fn concurrency(node: &Node) -> Result<usize, Fault> {
    match node.text().and_then(|text| text.parse().ok()) {
        Some(count @ 1..=MOST_CONCURRENCY) => Ok(count),
        _ => fault(
            node,
            format!("`concurrency` must be a whole number from 1 to {MOST_CONCURRENCY}"),
        ),
    }
}

fn lists(node: &Node, key: &str) -> Result<Lists, Fault> {
    serde_json::from_value(as_meant(node, &format!(".{key}"))).or_else(|_| {
        fault(
            node,
            format!("`{key}` has a list for each step, such as `{{ask: [yes]}}`"),
        )
    })
}
