//! The runs that fit a filter as a CSV file, written as it is sent.

use baton_store::{AnswerRecord, ListedRun, RunFilter, Status, Store};
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::Value as Json;

use super::limited::limit_error;
use super::mask::Mask;
use super::summary::cell;
use super::{RunQuery, View};
use crate::access::{Member, is_author};
use crate::error::{Error, Result};

const RUNS_AT_ONCE: u32 = 500;
/// Of outputs, and of answers.
const MOST_COLUMNS: usize = 200;
/// Without it, Excel takes the file for another encoding than UTF-8.
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const FIXED: [&str; 9] = [
    "Run",
    "Workflow",
    "Status",
    "Started",
    "Ended",
    "Tokens",
    "Message",
    "Waiting question",
    "Error",
];
/// A spreadsheet rounds a number with more.
const MOST_DIGITS: usize = 15;

impl View {
    /// The runs are read twice, as the heading must name every output and answer.
    pub async fn runs_as_csv(
        &self,
        member: &Member,
        query: RunQuery,
    ) -> Result<impl Stream<Item = Result<Vec<u8>>> + Send + use<>> {
        let mut sheet = Sheet {
            zone: query.zone()?,
            names_people: member.has_company(),
            has_causes: is_author(member),
            has_releases: false,
            has_costs: false,
            outputs: Vec::new(),
            answers: Vec::new(),
        };
        let filter = self.filter(member, query)?;
        let mut first_pass = std::pin::pin!(pages(self.store.clone(), filter.clone()));
        while let Some(runs) = first_pass.try_next().await? {
            runs.iter().for_each(|run| sheet.add_columns(run));
        }
        let heading = [BYTE_ORDER_MARK, &written([sheet.heading()])?].concat();
        let rows = pages(self.store.clone(), filter)
            .map(move |runs| written(runs?.iter().map(|run| sheet.row(run))));
        Ok(stream::iter([Ok(heading)]).chain(rows))
    }
}

fn pages(store: Store, filter: Option<RunFilter>) -> impl Stream<Item = Result<Vec<ListedRun>>> {
    stream::try_unfold((store, filter), async |(store, filter)| {
        let Some(mut filter) = filter else {
            return Ok(None);
        };
        filter.limit = RUNS_AT_ONCE;
        let page = store.runs(&filter).await?;
        filter.before = page.next;
        Ok(Some((page.runs, (store, page.next.map(|_| filter)))))
    })
}

fn written(rows: impl IntoIterator<Item = Vec<String>>) -> Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new()
        .quote_style(csv::QuoteStyle::NonNumeric)
        .terminator(csv::Terminator::CRLF)
        .from_writer(Vec::new());
    for row in rows {
        writer.write_record(row).map_err(Error::internal)?;
    }
    writer.into_inner().map_err(Error::internal)
}

struct Sheet {
    zone: TimeZone,
    names_people: bool,
    has_causes: bool,
    has_releases: bool,
    has_costs: bool,
    outputs: Vec<String>,
    answers: Vec<String>,
}

impl Sheet {
    fn add_columns(&mut self, run: &ListedRun) {
        let add = |names: &mut Vec<String>, name: &String| {
            if names.len() < MOST_COLUMNS && !names.contains(name) {
                names.push(name.clone());
            }
        };
        self.has_releases |= run.record.release.is_some();
        self.has_costs |= run.cost.is_some_and(|cost| cost > 0);
        (run.results.outputs.keys()).for_each(|name| add(&mut self.outputs, name));
        (run.results.answers.iter()).for_each(|given| add(&mut self.answers, &given.name));
    }

    fn heading(&self) -> Vec<String> {
        let mut names: Vec<String> = FIXED.map(str::to_owned).into();
        names.extend(self.names_people.then(|| "Started by".to_owned()));
        names.extend(self.outputs.iter().map(|name| format!("Output: {name}")));
        for name in &self.answers {
            names.extend([format!("Question: {name}"), format!("Answer: {name}")]);
            names.extend(self.names_people.then(|| format!("Answered by: {name}")));
        }
        names.extend(self.has_releases.then(|| "Release".to_owned()));
        names.extend(self.has_costs.then(|| "Cost".to_owned()));
        names.iter().map(|name| as_text(name)).collect()
    }

    fn row(&self, run: &ListedRun) -> Vec<String> {
        let (record, results) = (&run.record, &run.results);
        let waiting = results.asking.as_deref();
        let waiting = waiting.filter(|_| run.status == Status::Waiting);
        let mut error = results.error.clone();
        if let (Some(error), false) = (&mut error, self.has_causes) {
            limit_error(record, error);
        }
        let mut row = vec![
            as_text(record.id.as_str()),
            as_text(&record.name),
            run.status.as_str().to_owned(),
            self.time(Some(record.created_at)),
            self.time(run.ended_at),
            run.tokens.to_string(),
            as_text(&Mask::default().text(&record.message)),
            as_text(waiting.unwrap_or_default()),
            as_text(&error.unwrap_or_default()),
        ];
        let starter = record.started_by.as_deref().unwrap_or_default();
        row.extend(self.names_people.then(|| as_text(starter)));
        row.extend(
            self.outputs
                .iter()
                .map(|name| match results.outputs.get(name) {
                    Some(Json::Number(number)) => number.to_string(),
                    other => as_text(&other.map(cell).unwrap_or_default()),
                }),
        );
        for name in &self.answers {
            let lines = |part: fn(&AnswerRecord) -> &str| {
                let own = results.answers.iter().filter(|given| given.name == *name);
                as_text(&own.map(part).collect::<Vec<_>>().join("\n"))
            };
            row.extend([lines(|given| &given.question), lines(|given| &given.answer)]);
            row.extend(
                self.names_people
                    .then(|| lines(|given| given.by.as_deref().unwrap_or_default())),
            );
        }
        let number = |text: Option<String>| text.unwrap_or_default();
        row.extend((self.has_releases).then(|| number(record.release.map(|own| own.to_string()))));
        row.extend(
            (self.has_costs)
                .then(|| number(run.cost.map(|cost| baton_api::Cost(cost).to_string()))),
        );
        row
    }

    fn time(&self, at: Option<i64>) -> String {
        let at = at.and_then(|at| Timestamp::from_millisecond(at).ok());
        let local = at.map(|at| self.zone.to_datetime(at).strftime("%F %T").to_string());
        local.unwrap_or_default()
    }
}

/// Puts an apostrophe before what a spreadsheet would take for a formula, or for a number that it
/// would change.
fn as_text(text: &str) -> String {
    let mark = if would_change(text) { "'" } else { "" };
    format!("{mark}{}", baton_documents::without_formulas(text))
}

/// A plain number and an ISO date come out as they went in. Other figures are read as one of those.
fn would_change(text: &str) -> bool {
    let is_part = |letter: char| letter.is_ascii_digit() || "-/,.:eE".contains(letter);
    let is_figure =
        text.starts_with(|first: char| first.is_ascii_digit()) && text.chars().all(is_part);
    let is_plain = text.len() <= MOST_DIGITS
        && (text.parse::<f64>()).is_ok_and(|number| number.to_string() == text);
    let is_date = (text.parse::<jiff::civil::Date>()).is_ok_and(|date| date.to_string() == text);
    is_figure && !is_plain && !is_date
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_stays_text() {
        for (text, cell) in [
            ("=1+1", "'=1+1"),
            (" @SUM(A1)", "' @SUM(A1)"),
            ("\t+1", "\t'+1"),
            ("a;-2\n＝3", "a;'-2\n'＝3"),
            ("00123", "'00123"),
            ("12e3", "'12e3"),
            ("1234567890123456", "'1234567890123456"),
            ("0123.5", "'0123.5"),
            ("12-03", "'12-03"),
            ("3/4", "'3/4"),
            ("1,000", "'1,000"),
            ("2026-03-01", "2026-03-01"),
            ("0", "0"),
            ("120", "120"),
            ("a = b - c", "a = b - c"),
            ("", ""),
        ] {
            assert_eq!(super::as_text(text), cell);
        }
    }
}
