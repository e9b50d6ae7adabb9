//! How a run differs from what its test expects.

use baton_api::{Piece, RunStatus};
use baton_engine::Run;
use baton_fx::Value;
use serde_json::Value as Json;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::file::{Expectation, text_of};

/// Shorter texts are shown whole, side by side.
const SHORTEST_MARKED: usize = 60;
const WORDS_AROUND: usize = 6;
/// Comparing costs the square of this.
const MOST_WORDS: usize = 2000;

#[derive(Debug, Clone, PartialEq)]
pub struct Difference(pub Vec<Piece>);

impl From<String> for Difference {
    fn from(remark: String) -> Self {
        Self(vec![Piece::Remark(remark)])
    }
}

/// Words are marked as `git diff --word-diff` marks them.
impl std::fmt::Display for Difference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.iter().try_for_each(|piece| match piece {
            Piece::Remark(text) => f.write_str(text),
            Piece::Same(text) => f.write_str(&text.replace('\n', "↵")),
            Piece::Missing(text) => write!(f, "[-{}-]", text.replace('\n', "↵")),
            Piece::Added(text) => write!(f, "{{+{}+}}", text.replace('\n', "↵")),
        })
    }
}

/// The first difference of each sort.
pub(super) fn compare(
    run: &Run,
    expect: &Expectation,
    samples: &super::Samples,
) -> Vec<Difference> {
    let (report, senders) = (run.report(), run.senders());
    let texts = |list: &Vec<Json>| -> Vec<Json> {
        let text = |item| text_of(item).trim().into();
        list.iter().map(text).collect()
    };
    let messages = expect.messages.as_ref().map(texts).and_then(|expected| {
        let actual = Json::from(report.messages.clone());
        (0..expected.len().max(senders.len())).find_map(|at| {
            let from = senders.get(at).map(|step| format!(", from `{step}`"));
            let place = format!("message {}{}", at + 1, from.unwrap_or_default());
            first_difference(&place, expected.get(at).unwrap_or(&Json::Null), &actual[at])
        })
    });
    let outputs = (expect.outputs.as_ref())
        .and_then(|expected| first_difference("outputs", expected, &report.outputs));
    let steps = expect.steps.as_ref().map(texts).and_then(|expected| {
        first_difference("steps", &expected.into(), &report.steps.clone().into())
    });
    let files = expect.files.as_ref().and_then(|expected| {
        let (actual, mut expected) = (samples.contents(run, expected), expected.clone());
        for content in expected.values_mut().filter(|content| !content.is_array()) {
            *content = text_of(content).trim().into();
        }
        first_difference("files", &expected.into(), &actual)
    });
    let sources = expect.sources.as_ref().map(texts).and_then(|expected| {
        let mut seen = std::collections::HashSet::new();
        let shown = report.sources.iter().map(|passage| passage.source.as_str());
        let shown: Json = shown.filter(|source| seen.insert(*source)).collect();
        first_difference("sources", &expected.into(), &shown)
    });
    let status = status_difference(&report, expect).map(Difference::from);
    let found: Vec<_> = [status, messages, outputs, files, sources, steps]
        .into_iter()
        .flatten()
        .collect();
    if !found.is_empty() {
        return found;
    }
    let unused =
        |step| format!("the step `{step}` did not use all that was scripted for it").into();
    run.unused_script().into_iter().map(unused).collect()
}

fn status_difference(report: &baton_api::Report, expect: &Expectation) -> Option<String> {
    let status = expect.status.unwrap_or(match expect.fails_at {
        Some(_) => RunStatus::Failed,
        None => RunStatus::Completed,
    });
    let failed_at = (report.error.as_ref()).and_then(|error| error.action.as_deref());
    let wanted = expect.fails_at.as_deref();
    if report.status == status && wanted.is_none_or(|step| Some(step) == failed_at) {
        return None;
    }
    let why = match (&report.error, &report.question) {
        (Some(error), _) => format!(" at `{}`: {}", failed_at.unwrap_or(""), error.message),
        (_, Some(question)) => format!(
            " at `{}`, which `answers` has no acceptable answer for",
            question.id
        ),
        _ => String::new(),
    };
    Some(format!(
        "status: expected {}{}, got {}{why}",
        status.as_str(),
        wanted.map_or(String::new(), |step| format!(" at `{step}`")),
        report.status.as_str()
    ))
}

fn first_difference(place: &str, expected: &Json, actual: &Json) -> Option<Difference> {
    let shown = |value: &Json| match value {
        Json::Null => "nothing".to_owned(),
        _ => value.to_string(),
    };
    match (expected, actual) {
        (Json::Array(a), Json::Array(b)) => (0..a.len().max(b.len()))
            .find_map(|at| first_difference(&format!("{place}[{at}]"), &expected[at], &actual[at])),
        (Json::Object(a), Json::Object(b)) => a.keys().chain(b.keys()).find_map(|key| {
            first_difference(&format!("{place}.{key}"), &expected[key], &actual[key])
        }),
        (Json::Number(_), Json::Number(_))
            if Value::from_json(expected) == Value::from_json(actual) =>
        {
            None
        }
        _ if expected == actual => None,
        (Json::String(a), Json::String(b)) if a.len().max(b.len()) >= SHORTEST_MARKED => {
            let remark = Piece::Remark(format!("{place}: "));
            Some(Difference([vec![remark], mark_words(a, b)].concat()))
        }
        _ => Some(
            format!(
                "{place}: expected {}, got {}",
                shown(expected),
                shown(actual)
            )
            .into(),
        ),
    }
}

/// A word is a run of letters and digits, or any one other character.
fn words(text: &str) -> Vec<&str> {
    let (mut words, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let end = rest
            .find(|c: char| !c.is_alphanumeric())
            .unwrap_or(rest.len());
        let word;
        (word, rest) = rest.split_at(end.max(first.len_utf8()));
        words.push(word);
    }
    words
}

fn mark_words(expected: &str, actual: &str) -> Vec<Piece> {
    let (expected, actual) = (words(expected), words(actual));
    let around = 2 * WORDS_AROUND;
    let alike = expected.iter().zip(&actual).take_while(|(a, b)| a == b);
    let start = alike.count().saturating_sub(around);
    let [expected, actual] =
        [&expected, &actual].map(|words| &words[start..words.len().min(start + MOST_WORDS)]);
    let changes = capture_diff_slices(Algorithm::Myers, expected, actual);
    let mut pieces = Vec::from_iter((start > 0).then(|| Piece::Same("…".to_owned())));
    for (place, change) in changes.iter().enumerate() {
        let (old, new) = (&expected[change.old_range()], &actual[change.new_range()]);
        if change.tag() != DiffTag::Equal {
            pieces.extend((!old.is_empty()).then(|| Piece::Missing(old.concat())));
            pieces.extend((!new.is_empty()).then(|| Piece::Added(new.concat())));
            continue;
        }
        let after = if place + 1 == changes.len() {
            0
        } else {
            around
        };
        pieces.push(Piece::Same(match old.len() > around + after {
            true => format!(
                "{}…{}",
                old[..around].concat(),
                old[old.len() - after..].concat()
            ),
            false => old.concat(),
        }));
    }
    pieces
}

#[test]
fn a_long_text_shows_the_words_that_differ() {
    let text = |word| {
        format!(
            "{}pay {word} now,\nplease{}",
            "a b ".repeat(50),
            " c".repeat(50)
        )
    };
    let found = first_difference("message 1", &text("10").into(), &text("1000").into());
    assert_eq!(
        found.unwrap().to_string(),
        "message 1: …b a b a b pay [-10-]{+1000+} now,↵please c c c …"
    );
}
