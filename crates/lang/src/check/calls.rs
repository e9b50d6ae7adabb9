//! The arguments of functions, MCP tools and invoked workflows.

use std::collections::{HashMap, HashSet};

use baton_api::{Severity, Span};
use baton_fx::shape::{Constant, Kind, RecordShape, Strictness, ValueShape};

use super::choices;
use crate::problems::{Problems, quoted};
use crate::shapes::{Budget, Evaluator, signature_of};
use crate::{ActionIx, CheckContext, Document, Expr, Op, Program, Shapes};

#[derive(Clone, Copy, PartialEq)]
enum Callee {
    /// It converts each input to its type, and refuses to start if that fails.
    Workflow,
    Function,
    /// Its server holds the arguments to their types as they are.
    McpTool,
}

struct Call<'a> {
    step: ActionIx,
    callee: Callee,
    name: &'a str,
    takes: &'a RecordShape,
    /// Whether its arguments are written out, and not the result of one formula.
    is_written: bool,
    /// For a mistake that is sure to fail the step.
    certain: Severity,
    at: Span,
    /// By step and name, where an argument's name and its value are.
    places: &'a HashMap<(ActionIx, &'a str), (Span, Span)>,
}

pub(super) fn check(
    document: &Document,
    program: &Program,
    shapes: &Shapes,
    check_context: &CheckContext,
    problems: &mut Problems,
) {
    let places = (document.facts.arguments.iter())
        .map(|found| ((found.action, &*found.name), (found.name_span, found.span)))
        .collect();
    let (budget, faulty) = (Budget::new(document), problems.steps_with_errors());
    for (step, action) in program.each_action() {
        let (callee, name, arguments) = match &action.op {
            Op::Invoke(call) => (Callee::Workflow, Some(&*call.workflow), &call.inputs),
            Op::Tool(tool) => (
                tool.server
                    .as_ref()
                    .map_or(Callee::Function, |_| Callee::McpTool),
                tool.name.as_literal().and_then(|name| name.as_text()),
                &tool.arguments,
            ),
            _ => continue,
        };
        let takes = signature_of(&action.op, program, check_context)
            .and_then(|found| found.takes.as_record());
        let (Some(name), Some(takes), Some(scope)) = (name, takes, shapes.reached(step)) else {
            continue;
        };
        let given = match (Evaluator {
            scope,
            budget: &budget,
        })
        .shape(arguments)
        {
            // A formula that does not compile stands as a blank too, and has been reported.
            given if given.is_vacant() && !faulty.contains(&step) => ValueShape::record([], false),
            given => given,
        };
        let cost = takes
            .fields
            .values()
            .map(|field| 1 + choices::cost(&field.shape))
            .sum();
        let Some(given) = given.as_record().filter(|_| budget.spend(cost)) else {
            continue;
        };
        let mut around = program
            .enclosing(action.place.lane)
            .filter_map(|lane| program[lane].owner)
            .chain([step]);
        let is_handled = around.any(|step| program.handler(step).is_some());
        let call = Call {
            step,
            callee,
            name,
            takes,
            is_written: !matches!(arguments, Expr::Formula(_)),
            certain: match callee == Callee::Workflow && !is_handled {
                true => Severity::Error,
                false => Severity::Note,
            },
            at: action.kind_span,
            places: &places,
        };
        problems.action = Some(step);
        call.check(given, arguments, problems);
    }
}

fn is_required(shape: &ValueShape) -> bool {
    !shape.is_unknown() && !shape.may_be(Kind::Blank)
}

impl Call<'_> {
    fn noun(&self) -> &'static str {
        match self.callee {
            Callee::Workflow => "input",
            Callee::Function | Callee::McpTool => "argument",
        }
    }

    fn check(&self, given: &RecordShape, arguments: &Expr, problems: &mut Problems) {
        let (callee, noun) = (self.name, self.noun());
        let left_out = || {
            self.takes
                .names()
                .filter(|name| !given.fields.contains_key(*name))
        };
        let needs = |name: &str| {
            self.takes
                .get(name)
                .is_some_and(|field| is_required(&field.shape))
        };
        let formulas: HashSet<&str> = match arguments {
            Expr::Record(fields) => (fields.iter())
                .filter_map(|(name, value)| value.as_literal().is_none().then_some(&**name))
                .collect(),
            _ => HashSet::new(),
        };
        let mut misspelt = Vec::new();
        for (name, value) in &given.fields {
            let place = self
                .places
                .get(&(self.step, &**name))
                .filter(|_| self.is_written);
            let (name_span, span) = place.copied().unwrap_or((self.at, self.at));
            if let Some(wanted) = self.takes.get(name) {
                let is_literal = place.is_some() && !formulas.contains(&**name);
                self.value(
                    name,
                    &wanted.shape,
                    &value.shape,
                    is_literal,
                    span,
                    problems,
                );
            } else if !self.takes.is_open {
                let nearest = problems.nearest(name, left_out());
                let severity = if nearest.is_some_and(needs) && !given.is_open {
                    self.certain
                } else {
                    Severity::Note
                };
                misspelt.extend(nearest.filter(|_| place.is_some()));
                problems
                    .add(
                        severity,
                        name_span,
                        format!("`{callee}` has no {noun} `{name}`"),
                    )
                    .instead(nearest.filter(|_| place.is_some()))
                    .hint(format!("It takes {}.", quoted(self.takes.names())));
            }
        }
        let mut missing = left_out()
            .filter(|name| needs(name) && !misspelt.contains(name))
            .peekable();
        if missing.peek().is_some() && !given.is_open {
            let message = format!("`{callee}` needs the {noun} {}", quoted(missing));
            problems.add(self.certain, self.at, message);
        }
    }

    fn value(
        &self,
        name: &str,
        wanted: &ValueShape,
        given: &ValueShape,
        is_literal: bool,
        span: Span,
        problems: &mut Problems,
    ) {
        let called = format!("the {} `{name}` of `{}`", self.noun(), self.name);
        let constant = given.constant().filter(|_| is_literal);
        let stray = constant.and_then(|constant| {
            choices::stray(
                || called.clone(),
                wanted,
                constant,
                self.callee == Callee::Workflow,
                problems,
            )
        });
        if let Some(stray) = stray {
            // A workflow also matches a choice through outer spaces and the way that accents are encoded.
            let is_plain = |constant: &Constant| {
                constant
                    .as_text()
                    .is_none_or(|text| text.is_ascii() && text.trim() == text)
            };
            let is_sure = wanted.choices().is_some_and(|choices| {
                choices.strictness == Strictness::Only
                    && choices.values.iter().chain(constant).all(is_plain)
            });
            let severity = if is_sure {
                self.certain
            } else {
                Severity::Note
            };
            problems
                .add(severity, span, stray.message)
                .instead_of_scalar(stray.nearest)
                .hint(stray.hint);
        } else if !self.fits(wanted, given, constant) {
            problems.note(
                span,
                format!("{called} must be {wanted}, but this is {given}"),
            );
        }
    }

    fn fits(&self, wanted: &ValueShape, given: &ValueShape, constant: Option<&Constant>) -> bool {
        let is_moment = [Kind::Date, Kind::Time, Kind::DateTime]
            .iter()
            .any(|kind| given.may_be(*kind));
        let is_same = [Kind::Text, Kind::Number, Kind::Boolean]
            .iter()
            .any(|kind| wanted.may_be(*kind) && given.may_be(*kind))
            || wanted.may_be(Kind::Text) && is_moment
            || wanted.as_record().and(given.as_record()).is_some()
            || wanted.as_table().and(given.as_table()).is_some();
        let is_a_word = constant
            .and_then(Constant::as_text)
            .is_some_and(|text| !text.trim().is_empty() && !text.contains(char::is_numeric));
        match self.callee {
            _ if is_same || wanted.is_unknown() || given.is_unknown() || given.is_vacant() => true,
            Callee::McpTool => false,
            _ if wanted.is_only(Kind::Number) && is_a_word => false,
            Callee::Function => wanted.has_scalars() && given.has_scalars(),
            Callee::Workflow => {
                let converts_all = wanted.may_be(Kind::Text) || wanted.as_table().is_some();
                converts_all
                    || given.may_be(Kind::Text)
                    || wanted.is_only(Kind::Boolean) && given.may_be(Kind::Number)
            }
        }
    }
}
