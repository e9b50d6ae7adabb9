//! Cases, from tables and as they are written.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use baton_api::{InputField, InputType};
use baton_documents::TableOptions;
use baton_fx::{Name, Record, Value};
use baton_lang::Program;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use super::checks::{check_columns, check_sought};
use super::file::{CaseSource, Definition, Lists};
use super::{EvaluationError, short_hash};
use crate::LocalFiles;
use crate::testing::beside;

pub(super) const MOST: usize = 2_000;
pub(super) const MESSAGE: &str = "message";
/// What a message calls the cases that are in the file itself.
const WRITTEN: &str = "cases";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Case {
    pub(super) fields: Record,
    /// What a table has in the cells that were read as numbers, dates or the like.
    #[serde(default, skip_serializing_if = "Record::is_empty")]
    as_written: Record,
    /// These two go ahead of the evaluation's own, step by step.
    pub(super) answers: Lists,
    pub(super) replies: Lists,
}

impl Case {
    fn of_json(mut fields: Map<String, Json>) -> Result<Self, String> {
        let mut lists = |key: &str| match fields.get(key).is_some_and(Json::is_object) {
            true => serde_json::from_value(fields.shift_remove(key).unwrap_or_default())
                .map_err(|_| format!("a case's `{key}` has a list for each step")),
            false => Ok(Lists::new()),
        };
        let (answers, replies) = (lists("answers")?, lists("replies")?);
        let field = |(name, json): (&String, _)| (name.as_str().into(), Value::from_json(json));
        let fields = fields.iter().map(field).collect();
        Ok(Self {
            fields,
            as_written: Record::new(),
            answers,
            replies,
        })
    }

    /// What starts a run as text is read as it is written, even if it looks like a date or a number.
    fn of_row((mut fields, as_written): (Record, Record), texts: &[&str]) -> Self {
        for (column, text) in as_written.iter() {
            if texts.iter().any(|name| is_alike(column, name)) {
                fields.set(column.clone(), text.clone());
            }
        }
        Self {
            fields,
            as_written,
            ..Self::default()
        }
    }

    /// A spreadsheet's heading may have capitals that the name lacks.
    fn heading(&self, name: &str) -> Option<&Name> {
        let headings = || self.fields.iter().map(|(own, _)| own);
        (headings().find(|own| &***own == name))
            .or_else(|| headings().find(|own| is_alike(own, name)))
    }

    pub(super) fn column(&self, name: &str) -> Option<&Value> {
        self.fields.get(self.heading(name)?)
    }

    pub(super) fn text_of(&self, name: &str) -> Option<&Value> {
        self.as_written.get(self.heading(name)?)
    }

    /// By which two results know it for the same case, however its cells are formatted.
    pub(super) fn key(&self) -> String {
        short_hash(&Self {
            as_written: Record::new(),
            ..self.clone()
        })
    }

    pub(super) fn message(&self) -> String {
        self.column(MESSAGE).map(Value::render).unwrap_or_default()
    }

    /// Its message, or else its inputs that are no secrets.
    pub(super) fn title(&self, declared: &[InputField]) -> String {
        let named = |InputField { name, .. }: &InputField| {
            let given = self.column(name).filter(|value| !value.is_blank())?;
            Some(format!("{name}: {}", given.render()))
        };
        let shown = declared.iter().filter(|input| !input.secret);
        match self.message() {
            message if !message.is_empty() => message,
            _ => shown.filter_map(named).collect::<Vec<_>>().join(" · "),
        }
    }

    pub(super) fn inputs(&self, declared: &[InputField]) -> Map<String, Json> {
        let input = |InputField { name, .. }: &InputField| {
            let given = self.column(name).filter(|value| !value.is_blank())?;
            Some((name.clone(), given.to_json()))
        };
        declared.iter().filter_map(input).collect()
    }
}

pub(super) fn is_alike(heading: &str, name: &str) -> bool {
    heading.to_lowercase() == name.to_lowercase()
}

#[derive(Default)]
pub struct CaseTable {
    pub cases: Vec<Case>,
    pub notes: Vec<String>,
}

impl CaseTable {
    pub fn read(
        name: &str,
        bytes: &[u8],
        options: &TableOptions,
        declared: &[InputField],
    ) -> Result<Self, EvaluationError> {
        let table = match name.to_lowercase().ends_with(".jsonl") {
            true => Self::of_lines(name, bytes),
            false => {
                Self::of_rows(name, bytes, options, declared).map_err(|cause| cause.to_string())
            }
        };
        let table = table.map_err(|cause| EvaluationError::Table(name.to_owned(), cause))?;
        match check(&table.cases, declared) {
            // They may say why, as when another sheet was read than was meant.
            Err(error) if !table.notes.is_empty() => {
                let cause = format!("{error}. {}", table.notes.join(" "));
                let cause = cause.trim_end_matches('.').to_owned();
                Err(EvaluationError::Table(name.to_owned(), cause))
            }
            checked => checked.map(|()| table),
        }
    }

    pub fn columns(&self) -> Vec<String> {
        columns(&self.cases)
    }

    fn of_lines(name: &str, bytes: &[u8]) -> Result<Self, String> {
        let text = baton_documents::text(name, bytes).map_err(|cause| cause.to_string())?;
        let case = |(line, number): (&str, u32)| {
            let fields = serde_json::from_str(line).map_err(|_| "it is no JSON object".to_owned());
            (fields.and_then(Case::of_json)).map_err(|cause| format!("line {number}: {cause}"))
        };
        let lines = text
            .lines()
            .zip(1..)
            .filter(|(line, _)| !line.trim().is_empty());
        Ok(Self {
            cases: lines.take(MOST + 1).map(case).collect::<Result<_, _>>()?,
            notes: Vec::new(),
        })
    }

    fn of_rows(
        name: &str,
        bytes: &[u8],
        options: &TableOptions,
        declared: &[InputField],
    ) -> Result<Self, baton_documents::Error> {
        let table = baton_documents::written_table(name, bytes, options.clone())?;
        let texts = (declared.iter()).filter(|input| input.value_type == InputType::String);
        let texts: Vec<_> = texts.map(|input| &*input.name).chain([MESSAGE]).collect();
        let rows = table.rows.into_iter().take(MOST + 1);
        Ok(Self {
            cases: rows.map(|row| Case::of_row(row, &texts)).collect(),
            notes: table.notes,
        })
    }
}

pub(super) fn columns<'a>(cases: impl IntoIterator<Item = &'a Case>) -> Vec<String> {
    let mut seen = HashSet::new();
    let names = cases
        .into_iter()
        .flat_map(|case| case.fields.iter())
        .map(|(name, _)| name);
    names
        .filter(|name| seen.insert(*name))
        .map(ToString::to_string)
        .collect()
}

fn check(cases: &[Case], declared: &[InputField]) -> Result<(), EvaluationError> {
    let starters = || {
        [MESSAGE]
            .into_iter()
            .chain(declared.iter().map(|input| &*input.name))
    };
    let starts = |case: &Case| {
        !case.answers.is_empty() || starters().any(|name| case.column(name).is_some())
    };
    match cases.len() {
        0 => Err(EvaluationError::NoCases),
        count if count > MOST => Err(EvaluationError::TooManyCases),
        _ if cases.iter().any(starts) => Ok(()),
        _ => Err(EvaluationError::NoInputs(
            starters().map(str::to_owned).collect(),
        )),
    }
}

/// Also gives the tables' notes.
pub(super) fn gather(
    definition: &Definition,
    folder: &Path,
    program: &Program,
) -> Result<(Vec<Case>, Vec<String>), EvaluationError> {
    let declared = &program.inputs;
    let options = TableOptions {
        time_zone: definition.time_zone(program),
        ..definition.table_options.clone()
    };
    let (mut cases, mut written, mut notes) = (Vec::new(), Vec::new(), Vec::new());
    let mut first_tables = HashMap::new();
    for (place, source) in definition.cases.iter().enumerate() {
        match source {
            CaseSource::Written(fields) => {
                let case = Case::of_json(fields.clone())
                    .map_err(|cause| EvaluationError::Table(WRITTEN.to_owned(), cause))?;
                written.push(cases.len());
                cases.push(case);
            }
            CaseSource::Table(name) => {
                let files = LocalFiles::default();
                let file =
                    beside(Some(folder), Path::new(name)).and_then(|path| files.add_path(&path));
                let file =
                    file.map_err(|cause| EvaluationError::Table(name.clone(), cause.to_string()))?;
                let bytes = files
                    .get(&file.id)
                    .map(|(_, bytes)| bytes)
                    .unwrap_or_default();
                let table = CaseTable::read(name, &bytes, &options, declared)?;
                check_columns(&definition.checks, name, table.cases.iter())?;
                // Within one table, a case may be repeated in order to see how much its results vary.
                let mut own = table.cases;
                let count = own.len();
                own.retain(|case| *first_tables.entry(short_hash(case)).or_insert(place) == place);
                if own.len() < count {
                    let repeated = count - own.len();
                    notes.push(format!("{name}: An earlier table has {repeated} of these cases, and each counts once."));
                }
                cases.extend(own);
                notes.extend(table.notes.iter().map(|note| format!("{name}: {note}")));
            }
        }
        if cases.len() > MOST {
            break;
        }
    }
    check(&cases, declared)?;
    if !written.is_empty() {
        check_columns(
            &definition.checks,
            WRITTEN,
            written.iter().map(|place| &cases[*place]),
        )?;
    }
    check_sought(&definition.checks, &cases)?;
    Ok((cases, notes))
}
