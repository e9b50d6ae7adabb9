//! The outputs and answers that the list of runs shows.

use baton_api::RunSummary;
use serde_json::Value;

use super::format::plain;

/// The rest are in the CSV file, and on each run's page.
const MOST_COLUMNS: usize = 12;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Column {
    Answer(String),
    Output(String),
}

/// Those that any of these runs has.
pub fn columns<'a>(runs: impl IntoIterator<Item = &'a RunSummary>) -> Vec<Column> {
    let mut columns = Vec::new();
    for run in runs {
        let answers = run
            .answers
            .iter()
            .map(|given| Column::Answer(given.name.clone()));
        for column in answers.chain(run.outputs.keys().cloned().map(Column::Output)) {
            if columns.len() < MOST_COLUMNS && !columns.contains(&column) {
                columns.push(column);
            }
        }
    }
    // A column keeps its place as runs come and go.
    columns.sort();
    columns
}

impl Column {
    pub fn name(&self) -> &str {
        let (Self::Answer(name) | Self::Output(name)) = self;
        name
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Answer(_) => "Answer",
            Self::Output(_) => "Output",
        }
    }

    /// What the cell says, and the same at more length.
    pub fn cell(&self, run: &RunSummary) -> (String, String) {
        match self {
            Self::Output(name) => {
                let text = run.outputs.get(name).map(in_words).unwrap_or_default();
                (text.clone(), text)
            }
            Self::Answer(name) => {
                let own = run.answers.iter().filter(|given| given.name == *name);
                let (short, long): (Vec<_>, Vec<_>) = own
                    .map(|given| {
                        (
                            &*given.answer,
                            match &given.by {
                                Some(by) => format!("{}\n{} · {by}", given.question, given.answer),
                                None => format!("{}\n{}", given.question, given.answer),
                            },
                        )
                    })
                    .unzip();
                (short.join(", "), long.join("\n\n"))
            }
        }
    }
}

/// A value on one line, without the punctuation of JSON.
pub fn in_words(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Bool(flag) => if *flag { "Yes" } else { "No" }.to_owned(),
        Value::Array(items) => {
            let between = if items.iter().any(Value::is_object) {
                "; "
            } else {
                ", "
            };
            items.iter().map(in_words).collect::<Vec<_>>().join(between)
        }
        Value::Object(fields) => {
            let field = |(name, value)| format!("{name}: {}", in_words(value));
            fields.iter().map(field).collect::<Vec<_>>().join(", ")
        }
        other => plain(other),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn a_value_reads_without_brackets() {
        let value = json!([{"item": "Pen", "tags": ["a", "b"]}, {"paid": true}]);
        assert_eq!(super::in_words(&value), "item: Pen, tags: a, b; paid: Yes");
    }
}
