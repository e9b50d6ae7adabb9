//! Constants that are not among a value's choices.

use baton_fx::shape::{Constant, Strictness, ValueShape};

use crate::problems::{Problems, quoted};
use crate::shapes::{Budget, Evaluator};
use crate::{Document, Expr, Op, Program, Shapes, Test, namespace};

pub(super) struct Stray<'a> {
    pub message: String,
    pub nearest: Option<&'a Constant>,
    pub hint: String,
}

/// The work that [`stray`] may take.
pub(super) fn cost(shape: &ValueShape) -> usize {
    shape
        .declared_choices()
        .map_or(0, |choices| choices.values.len())
}

/// Where other values are possible too, only a near miss counts.
pub(super) fn stray<'a>(
    called: impl FnOnce() -> String,
    shape: &'a ValueShape,
    constant: &Constant,
    ignores_case: bool,
    problems: &Problems,
) -> Option<Stray<'a>> {
    let choices = shape.declared_choices()?;
    let text = constant.as_text();
    let texts = choices.values.iter().filter_map(Constant::as_text);
    let is_alike =
        |choice: &str| text.is_some_and(|text| text.to_lowercase() == choice.to_lowercase());
    let is_same_kind = |choice: &Constant| choice.as_text().is_some() == text.is_some();
    if choices.values.contains(constant)
        || text == Some("")
        || !choices.values.iter().any(is_same_kind)
        || ignores_case && texts.clone().any(is_alike)
    {
        return None;
    }
    let nearest = text.and_then(|text| problems.nearest(text, texts));
    let nearest = nearest.and_then(|text| choices.values.get(&Constant::Text(text.into())));
    let message = match choices.strictness {
        Strictness::Only => format!("{} can never be `{constant}`", called()),
        _ => nearest.map(|_| format!("`{constant}` is not among the choices of {}", called()))?,
    };
    let spelt: Vec<String> = choices
        .values
        .iter()
        .take(31)
        .map(ToString::to_string)
        .collect();
    Some(Stray {
        message,
        nearest,
        hint: format!(
            "Its choices are {}.",
            quoted(spelt.iter().map(String::as_str))
        ),
    })
}

/// The cases of a `Switch`, and the `equals` of the minimal `if`.
pub(super) fn check(
    document: &Document,
    program: &Program,
    shapes: &Shapes,
    problems: &mut Problems,
) {
    let budget = Budget::new(document);
    for case in &document.facts.cases {
        let (Op::Choose { subject, tests }, Some(scope)) =
            (&program[case.action].op, shapes.reached(case.action))
        else {
            continue;
        };
        let (shape, value) = match (tests.get(case.index), subject) {
            (Some(Test::Matches(Expr::Literal(value))), Some(subject)) => (
                Evaluator {
                    scope,
                    budget: &budget,
                }
                .shape(subject),
                value.clone(),
            ),
            (Some(Test::TextEquals { name, text }), _) => {
                let held =
                    [namespace::LOCAL, namespace::INPUTS].map(|space| scope.variable(space, name));
                let shapes = held.into_iter().flatten().map(|variable| variable.shape);
                (
                    ValueShape::any_of(shapes),
                    baton_fx::Value::Text(text.clone()),
                )
            }
            _ => continue,
        };
        if !budget.spend(cost(&shape)) {
            return;
        }
        let (value, called) = (ValueShape::of(&value), || "the value".to_owned());
        if let Some(found) = value
            .constant()
            .and_then(|constant| stray(called, &shape, constant, false, problems))
        {
            problems.action = Some(case.action);
            (problems.note(case.span, found.message))
                .instead_of_scalar(found.nearest)
                .hint(found.hint);
        }
    }
}
