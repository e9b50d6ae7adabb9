//! An evaluation's file while it is edited.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use baton_api::CaseTable;
use baton_edit::{CheckRow, EditableDocument, EvaluationForm};
use baton_frontend::browser::unique_id;
use baton_frontend::model::format::count;
use baton_frontend::ui::toast;
use baton_lang::{Document, Op, namespace};
use leptos::prelude::*;

/// A check, as it is being typed.
#[derive(Clone)]
pub(super) struct Row {
    pub id: String,
    stored_as: Option<String>,
    pub name: RwSignal<String>,
    pub judge: Option<RwSignal<String>>,
    pub rule: RwSignal<String>,
}

/// The text is the truth. The form is read from it when it is shown, and written to it when it is left.
#[derive(Clone, Copy)]
pub(super) struct Setup {
    pub text: RwSignal<String>,
    pub tables: RwSignal<Vec<String>>,
    /// Of the saved cases, and of the tables that were added since.
    pub columns: RwSignal<Vec<String>>,
    pub written_cases: RwSignal<usize>,
    pub checks: RwSignal<Vec<Row>>,
    pub answers: RwSignal<BTreeMap<String, String>>,
    pub threshold: RwSignal<String>,
    pub workflow: Signal<Option<Arc<EditableDocument>>>,
    owner: StoredValue<Owner>,
}

/// A table's name without its ending, and without the number that a later upload of that name gets.
fn uploaded_name(table: &str) -> &str {
    let stem = table.rsplit_once('.').map_or(table, |(stem, _)| stem);
    match stem.rsplit_once('.') {
        Some((name, number)) if name.contains('.') && number.parse::<u32>().is_ok() => name,
        _ => stem,
    }
}

impl Setup {
    pub fn new(
        text: String,
        columns: Vec<String>,
        workflow: Signal<Option<Arc<EditableDocument>>>,
    ) -> Self {
        Self {
            text: RwSignal::new(text),
            tables: RwSignal::default(),
            columns: RwSignal::new(columns),
            workflow,
            written_cases: RwSignal::default(),
            checks: RwSignal::default(),
            answers: RwSignal::default(),
            threshold: RwSignal::default(),
            owner: StoredValue::new(Owner::new()),
        }
    }

    fn row(
        self,
        CheckRow {
            stored_as,
            name,
            judge,
            rule,
        }: CheckRow,
    ) -> Row {
        self.owner.get_value().with(|| Row {
            id: unique_id(),
            stored_as,
            name: RwSignal::new(name),
            judge: judge.map(RwSignal::new),
            rule: RwSignal::new(rule),
        })
    }

    pub fn read(self) -> Result<(), String> {
        let form = EvaluationForm::read(&self.text.read_untracked())?;
        self.tables.set(form.tables);
        self.written_cases.set(form.written_cases);
        self.checks.set(
            form.checks
                .into_iter()
                .map(|check| self.row(check))
                .collect(),
        );
        self.answers.set(form.answers);
        self.threshold.set(form.threshold);
        Ok(())
    }

    pub fn write(self) -> Result<(), String> {
        self.text
            .set(self.form().write(&self.text.get_untracked())?);
        self.read()
    }

    pub fn is_form_ahead_of_text(self) -> bool {
        EvaluationForm::read(&self.text.read_untracked()) != Ok(self.form())
    }

    fn form(self) -> EvaluationForm {
        let check = |row: Row| {
            let rule = row.rule.get_untracked();
            let lacks_sign = row.judge.is_none() && !rule.starts_with('=');
            CheckRow {
                stored_as: row.stored_as,
                name: row.name.read_untracked().trim().to_owned(),
                judge: row.judge.map(|judge| judge.get_untracked()),
                rule: if lacks_sign {
                    format!("={}", rule.trim())
                } else {
                    rule
                },
            }
        };
        EvaluationForm {
            tables: self.tables.get_untracked(),
            written_cases: self.written_cases.get_untracked(),
            checks: self.checks.get_untracked().into_iter().map(check).collect(),
            answers: self.answers.get_untracked(),
            threshold: self.threshold.read_untracked().trim().to_owned(),
        }
    }

    pub fn add_check(self, name: &str, judge: Option<String>, rule: String) -> String {
        let row = self.row(CheckRow {
            stored_as: None,
            name: name.to_owned(),
            judge,
            rule,
        });
        self.checks.write().push(row.clone());
        row.id
    }

    /// An upload takes the place of an earlier one of its name.
    pub fn leave_out_namesakes(self, table: &CaseTable) {
        (self.tables.write()).retain(|other| uploaded_name(other) != uploaded_name(&table.file));
    }

    pub fn add_table(self, table: CaseTable) {
        if self.tables.read_untracked().contains(&table.file) {
            return toast("These cases are there already.");
        }
        toast(format!("{} added.", count(table.cases.into(), "case")));
        self.tables.write().push(table.file);
        self.columns.update(|known| {
            known.retain(|column| !table.columns.contains(column));
            known.extend_from_slice(&table.columns);
        });
        let workflow = self.workflow.get_untracked();
        if let Some(workflow) = workflow.filter(|_| self.checks.read_untracked().is_empty()) {
            self.suggest_checks(&table.columns, &workflow.document);
        }
    }

    /// A column that is named as an output, or else as the reply, is what that should be.
    fn suggest_checks(self, columns: &[String], workflow: &Document) {
        let column_of = |name: &str| {
            let found = columns
                .iter()
                .find(|own| own.to_lowercase() == name.to_lowercase());
            found.map(|column| baton_fx::spelled(column))
        };
        let written = workflow.facts.writes.iter().map(|write| &write.path);
        let outputs = written.filter(|path| path.namespace() == namespace::OUTPUTS);
        for output in BTreeSet::from_iter(outputs.filter_map(|path| path.segments().get(1))) {
            if let Some(column) = column_of(output) {
                self.add_check(
                    output,
                    None,
                    format!("=Outputs.{} = Case.{column}", baton_fx::spelled(output)),
                );
            }
        }
        if let Some(column) = column_of("reply").filter(|_| self.checks.read_untracked().is_empty())
        {
            let mut steps = workflow
                .program()
                .into_iter()
                .flat_map(|program| &program.actions);
            // A model's words differ from run to run.
            match steps.any(|step| matches!(step.op, Op::Agent(_))) {
                true => self.add_check(
                    "reply",
                    Some(String::new()),
                    "The reply means the same as the case's reply.".to_owned(),
                ),
                false => self.add_check("reply", None, format!("=Reply = Case.{column}")),
            };
        }
    }
}
