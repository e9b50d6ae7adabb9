//! What a formula does with a value that its shape speaks against.
//!
//! These are notes. A missing field reads as blank and a failure may be handled, so a file with one
//! of them can still run as its author means.

use std::collections::HashSet;
use std::ops::Range;

use baton_fx::shape::{
    Comparison, Identifier, Kind, Lookup, Observation, Observer, Operand, RowScope, ValueShape,
    infer,
};
use baton_fx::{format_slip, meant_by, spelled};

use super::choices::{self, Stray};
use crate::problems::{Problems, quoted};
use crate::shapes::{Budget, Evaluator};
use crate::{ActionIx, Document, FormulaText, Op, Program, Shapes};

/// Each compares a name with all that a record has.
const MOST_NOTES: usize = 100;
const LONGEST_QUOTED: usize = 60;

struct Finding<'a> {
    formula: &'a FormulaText,
    span: Range<usize>,
    message: String,
    fix: Option<String>,
    hint: Option<String>,
    /// It is dropped if the file tests this for being blank, anywhere.
    unless_tested: Option<&'a str>,
}

struct Checker<'a, 'p> {
    program: &'a Program,
    shapes: &'a Shapes,
    evaluator: Evaluator<'a>,
    step: ActionIx,
    formula: &'a FormulaText,
    /// The variables that each step writes.
    written: &'p HashSet<(ActionIx, &'a str, &'a str)>,
    problems: &'p Problems,
    findings: &'p mut Vec<Finding<'a>>,
    tested: &'p mut HashSet<&'a str>,
}

pub(super) fn check(
    document: &Document,
    program: &Program,
    shapes: &Shapes,
    problems: &mut Problems,
) {
    let (budget, mut findings, mut tested) = (Budget::new(document), Vec::new(), HashSet::new());
    let written = (document.facts.writes.iter())
        .filter_map(|write| {
            Some((
                write.action,
                write.path.namespace(),
                &**write.path.segments().get(1)?,
            ))
        })
        .collect();
    for formula in &document.facts.formulas {
        let Some((step, scope)) = formula
            .action
            .and_then(|step| Some((step, shapes.reached(step)?)))
        else {
            continue;
        };
        let mut checker = Checker {
            program,
            shapes,
            evaluator: Evaluator {
                scope,
                budget: &budget,
            },
            step,
            formula,
            written: &written,
            problems,
            findings: &mut findings,
            tested: &mut tested,
        };
        infer(formula.text(), &mut checker);
    }
    findings.retain(|found| {
        found
            .unless_tested
            .is_none_or(|path| !tested.contains(path))
    });
    let (source, mut spans) = (&document.source, Vec::new());
    // Those in one scalar are located at once, as that takes a pass over its text.
    for group in findings.chunk_by(|a, b| a.formula.node.span == b.formula.node.span) {
        let ranges: Vec<_> = group
            .iter()
            .map(|found| found.formula.in_scalar(&found.span))
            .collect();
        spans.extend(group[0].formula.node.locate(source, &ranges));
    }
    for (found, span) in findings.into_iter().zip(spans) {
        problems.action = found.formula.action;
        let problem = problems.note(span, found.message);
        problem.instead_in(&found.formula.node, source, found.fix);
        if let Some(hint) = found.hint {
            problem.hint(hint);
        }
    }
}

impl Observer for Checker<'_, '_> {
    fn read(&mut self, path: &[Identifier], may_be_column: bool) -> Option<(ValueShape, usize)> {
        let (space, used) = self.evaluator.scope.namespace_of(path, may_be_column)?;
        if let Some(name) = path.get(used) {
            self.unwritten(space, &name.name, path[0].span.start..name.span.end);
        }
        self.evaluator.read(path, may_be_column)
    }

    fn observe(&mut self, observation: Observation<'_>) {
        match observation {
            Observation::BlankTest(span) => {
                let path = self.text(&span);
                let outer = path.match_indices('.').take(8).map(|(end, _)| &path[..end]);
                self.tested.extend(outer.chain([path]));
            }
            _ if self.findings.len() >= MOST_NOTES => {}
            Observation::Field {
                owner,
                name,
                is_column,
                is_caught,
            } => self.field(&owner, name, is_column, is_caught),
            Observation::Column {
                name,
                found: None,
                scopes: scopes @ [_, ..],
                is_certain: true,
            } => self.column(name, scopes),
            Observation::Comparison {
                left,
                right,
                how,
                is_caught,
            } => {
                if !is_caught && how != Comparison::In {
                    self.unlike(&left, &right);
                }
                self.outside_choices(&left, &right, how);
                self.outside_choices(&right, &left, how);
            }
            Observation::Format(format, span) => self.format(format, span),
            Observation::Column { .. } | Observation::Call(_) => {}
        }
    }

    fn spend(&mut self, work: usize) -> bool {
        self.evaluator.spend(work)
    }
}

impl<'a> Checker<'a, '_> {
    fn text(&self, span: &Range<usize>) -> &'a str {
        &self.formula.text()[span.clone()]
    }

    /// A part of the formula, as a message calls it.
    fn called(&self, span: &Range<usize>) -> String {
        match self.text(span) {
            text if text.len() > LONGEST_QUOTED || text.contains(['\n', '`']) => {
                "this value".to_owned()
            }
            text => format!("`{text}`"),
        }
    }

    fn note(&mut self, span: Range<usize>, message: String) -> &mut Finding<'a> {
        self.findings.push_mut(Finding {
            formula: self.formula,
            span,
            message,
            fix: None,
            hint: None,
            unless_tested: None,
        })
    }

    /// A step that writes the variable itself is taken to start it from blank, as a counter does.
    fn unwritten(&mut self, space: &str, name: &str, span: Range<usize>) {
        if !self.evaluator.scope.is_unwritten(space, name)
            || self.written.contains(&(self.step, space, name))
            || self.findings.len() >= MOST_NOTES
        {
            return;
        }
        let variable = self.shapes.at(None).variable(space, name);
        let Some(writer) = variable.and_then(|variable| variable.writers.first().copied()) else {
            return;
        };
        let (path, writer) = (self.text(&span), &self.program[writer].id);
        let hint = format!("The step `{writer}` writes it, but no path leads from there to here.");
        let message = format!(
            "`{space}.{name}` is read before anything can have written it, so it is blank here"
        );
        let finding = self.note(span, message);
        (finding.hint, finding.unless_tested) = (Some(hint), Some(path));
    }

    fn field(&mut self, owner: &Operand, field: &Identifier, is_column: bool, is_caught: bool) {
        let (name, shape) = (&field.name, owner.shape);
        let lookup = shape.lookup(name);
        if matches!(lookup, Lookup::Found(_) | Lookup::Unknown) && !shape.is_prose() {
            return;
        }
        let called = self.called(&owner.span);
        let (message, hint, nearest) = match (lookup, shape.as_record()) {
            (Lookup::Missing, Some(record)) => {
                let message = match is_column {
                    true => format!("{called} has no column `{name}`"),
                    false => format!("{called} has no field `{name}`, so this is blank"),
                };
                let hint = format!("It has {}.", quoted(record.names()));
                (message, hint, self.problems.nearest(name, record.names()))
            }
            _ if is_caught => return,
            _ if shape.is_prose() => (
                format!(
                    "{called} is the reply of an agent with no output schema, so it is likely text, which has no field `{name}`"
                ),
                format!("Give the agent an `outputSchema` with the property `{name}`."),
                None,
            ),
            _ => (
                format!("{called} is {shape}, which has no field `{name}`, so this fails"),
                self.advice(owner, name),
                None,
            ),
        };
        let is_bare = self.text(&field.span) == &**name && is_column;
        let fix = nearest.map(|name| {
            if is_bare {
                name.to_owned()
            } else {
                spelled(name)
            }
        });
        let path = self.text(&(owner.span.start..field.span.end));
        let may_be_meant = fix.is_none() && shape.as_record().is_some();
        let finding = self.note(field.span.clone(), message);
        (finding.fix, finding.hint) = (fix, Some(hint));
        finding.unless_tested = may_be_meant.then_some(path);
    }

    /// For a field of something that is no record.
    fn advice(&self, owner: &Operand, name: &str) -> String {
        let path: Vec<&str> = self.text(&owner.span).split('.').collect();
        let scope = self.evaluator.scope;
        let variable = (scope.namespace_of(&path, false))
            .and_then(|(space, used)| scope.variable(space, path.get(used)?));
        let is_reply = variable.is_some_and(|variable| {
            let is_agent = |step: &ActionIx| matches!(self.program[*step].op, Op::Agent(_));
            variable.writers.iter().any(is_agent)
                || variable.path.namespace() == crate::namespace::AGENT
        });
        let is_size = ["length", "count", "size"].contains(&&*name.to_lowercase());
        match owner.shape.as_table() {
            Some(_) if is_size => "`CountRows(…)` counts a table's rows.",
            None if is_size => "`Len(…)` gives the length of text.",
            Some(row) if !is_reply || matches!(row.lookup(name), Lookup::Found(_)) => {
                "Take one row first, with `First(…)`, `Last(…)` or `LookUp(…)`."
            }
            _ if is_reply => "For fields, give the agent an `outputSchema`, and store its reply with `output.responseObject`.",
            _ => "Only a record has fields. `ParseValue` makes one of text that is JSON.",
        }
        .to_owned()
    }

    fn column(&mut self, Identifier { name, span }: &Identifier, scopes: &[RowScope]) {
        // Under `As` there are no columns to go by, and the check of names has reported it.
        let rows = scopes.iter().rev().filter(|scope| scope.alias.is_none());
        let columns = rows
            .filter_map(|scope| scope.row.as_record())
            .flat_map(|row| row.names());
        if columns.clone().next().is_none() {
            return;
        }
        let nearest = self.problems.nearest(name, columns.clone()).map(spelled);
        let finding = self.note(
            span.clone(),
            format!("`{name}` is not a column here, nor a variable"),
        );
        finding.fix = nearest.or_else(|| meant_by(name));
        finding.hint = Some(format!("The columns are {}.", quoted(columns)));
    }

    /// An answer is text unless its question has an entity, and comparing converts nothing.
    fn unlike(&mut self, left: &Operand, right: &Operand) {
        let is_text = |operand: &&Operand| operand.shape.is_only(Kind::Text);
        let is_other = |operand: &&Operand| {
            operand.shape.is_only(Kind::Number) || operand.shape.is_only(Kind::Boolean)
        };
        let pair = [left, right];
        let Some((text, other)) = pair
            .into_iter()
            .find(is_text)
            .zip(pair.into_iter().find(is_other))
        else {
            return;
        };
        let (what, function) = match other.shape.is_only(Kind::Number) {
            true => ("a number", "Value"),
            false => ("true or false", "Boolean"),
        };
        let (called, written) = (self.called(&text.span), self.text(&text.span));
        let fix = match text.is_literal {
            true => Some(written.trim_matches('"').to_owned()).filter(|bare| {
                bare.parse::<f64>().is_ok_and(f64::is_finite) || bare == "true" || bare == "false"
            }),
            false => Some(format!("{function}({written})")).filter(|_| called.starts_with('`')),
        };
        self.note(
            text.span.clone(),
            format!("{called} is text, so comparing it with {what} fails"),
        )
        .fix = fix;
    }

    fn outside_choices(&mut self, subject: &Operand, other: &Operand, how: Comparison) {
        let Some(constant) = other
            .shape
            .constant()
            .filter(|_| other.is_literal && how != Comparison::Order)
        else {
            return;
        };
        if !self.spend(choices::cost(subject.shape)) {
            return;
        }
        let called = || self.called(&subject.span);
        if let Some(Stray {
            message,
            nearest,
            hint,
        }) = choices::stray(
            called,
            subject.shape,
            constant,
            how == Comparison::In,
            self.problems,
        ) {
            let finding = self.note(other.span.clone(), message);
            (finding.fix, finding.hint) = (nearest.map(ToString::to_string), Some(hint));
        }
    }

    fn format(&mut self, format: &str, span: Range<usize>) {
        if let Some((reason, meant)) = format_slip(format) {
            let finding = self.note(
                span,
                format!("`{format}` is not a format that `Text` knows: {reason}"),
            );
            finding.fix = meant.map(|format| format!("\"{format}\""));
            finding.hint = Some(
                "A format is a pattern, such as `$#,##0.00` or `yyyy-mm-dd`. Join other words to the result with `&`.".to_owned(),
            );
        }
    }
}
