//! Plain text that was meant to be worked out.

use std::collections::HashMap;

use baton_api::Span;
use baton_fx::shape::ValueShape;
use baton_fx::{Dialect, Formula, Name, spelled};

use crate::namespace::{self, AGENT, CONVERSATION, ENV, SYSTEM};
use crate::problems::Problems;
use crate::yaml::{Data, escaped};
use crate::{Document, PlainText, Scope, Shapes};

/// How deep in a variable, and among how many fields in all, a name in braces is looked for.
const DEEPEST_FIELD: usize = 3;
const MOST_FIELDS: usize = 20_000;
/// So many variables with a field of one name are tried.
const MOST_OWNERS: usize = 16;

pub(super) fn check(document: &Document, shapes: &Shapes, problems: &mut Problems) {
    for text in &document.facts.texts {
        if let Some(scope) = shapes.reached(text.action) {
            problems.action = Some(text.action);
            plain_text(text, &document.source, scope, problems);
        }
    }
    if document.facts.braced.is_empty() {
        return;
    }
    let paths = paths_by_last_name(shapes.at(None));
    for braced in &document.facts.braced {
        let (Some(scope), Some(first)) = (shapes.reached(braced.action), braced.names.first())
        else {
            continue;
        };
        let is_there = |path: &&Vec<Name>| {
            let variable = scope
                .variable(&path[0], &path[1])
                .map(|variable| variable.shape);
            let holds =
                |shape: ValueShape, name: &Name| Some(shape.as_record()?.get(name)?.shape.clone());
            variable
                .and_then(|shape| path[2..].iter().try_fold(shape, holds))
                .is_some()
        };
        let found = paths
            .get(&first.to_lowercase())
            .into_iter()
            .flatten()
            .filter(is_there);
        if let Some(path) = found.min_by_key(|path| path.len()) {
            let names = path[1..]
                .iter()
                .chain(&braced.names[1..])
                .map(|name| spelled(name));
            let meant = names.fold(path[0].to_string(), |path, name| path + "." + &name);
            problems.action = Some(braced.action);
            let message = format!("this is sent as it is written, as `{first}` is not a variable");
            (problems.note(braced.span, message)).instead_in(
                &braced.node,
                &document.source,
                Some(format!("{{{meant}}}")),
            );
        }
    }
}

/// The file's own variables and their fields. `System` has fields with names as common as `Text`.
fn paths_by_last_name(scope: Scope) -> HashMap<String, Vec<Vec<Name>>> {
    let own = scope
        .variables()
        .filter(|found| ![SYSTEM, AGENT, CONVERSATION, ENV].contains(&found.path.namespace()));
    let mut pending: std::collections::VecDeque<_> = own
        .map(|found| (found.path.segments().to_vec(), found.shape))
        .collect();
    let (mut paths, mut count) = (HashMap::<_, Vec<_>>::new(), 0);
    while let Some((path, shape)) = pending.pop_front() {
        let record = shape
            .as_record()
            .filter(|_| path.len() < 2 + DEEPEST_FIELD && count < MOST_FIELDS);
        for (name, field) in record.into_iter().flat_map(|record| &record.fields) {
            pending.push_back((
                [&path[..], std::slice::from_ref(name)].concat(),
                field.shape.clone(),
            ));
            count += 1;
        }
        let known = paths
            .entry(path[path.len() - 1].to_lowercase())
            .or_default();
        if known.len() < MOST_OWNERS {
            known.push(path);
        }
    }
    paths
}

/// Whether it compiles, and does something: every name in it is a variable's whole path, and it has
/// one, or else calls a function. So `inputs.json` and `Date(s)` are only text.
fn is_formula(text: &str, scope: Scope) -> bool {
    let is_variable = |reference: &baton_fx::Reference| match namespace::of(&reference.path) {
        Some((space, used)) => {
            (reference.path.get(used)).is_some_and(|name| scope.knows(space, name))
        }
        None => reference.in_row_scope,
    };
    Formula::compile(text, Dialect::Workflow).is_ok_and(|formula| {
        let references = formula.references();
        references.iter().all(is_variable) && (formula.has_calls() || !references.is_empty())
    })
}

fn plain_text(
    PlainText {
        node, is_template, ..
    }: &PlainText,
    source: &str,
    scope: Scope,
    problems: &mut Problems,
) {
    let text = node.text().unwrap_or("").trim_end();
    if is_formula(text, scope) {
        let start = node.locate(source, std::slice::from_ref(&(0..0)))[0].start;
        problems
            .note(
                node.span,
                "this is taken as plain text, as it does not start with `=`",
            )
            .fix(Span { start, end: start }, "=")
            .hint("Put `=` before it to make it a formula.");
        return;
    }
    let contents = || {
        text.split('{')
            .skip(1)
            .map(|rest| Some(rest.split_once('}')?.0))
    };
    let is_hole = |content: &&str| !is_template && is_formula(content, scope);
    let Some(hole) = contents().flatten().find(is_hole) else {
        return;
    };
    let message = format!(
        "`{{{hole}}}` stays as it is written, as braces are filled in only in messages and prompts"
    );
    let problem = problems.note(node.span, message);
    problem.hint("Here it takes a formula, such as `=$\"Hello, {Local.name}\"`.");
    // Quotes and other braces would each need care in the formula's text.
    let is_simple = !text.contains('"')
        && contents().all(|content| content.is_some_and(|content| is_hole(&content)))
        && text.matches('}').count() == contents().count();
    let formula = match text.len() == hole.len() + 2 {
        true => format!("={hole}"),
        false => format!("=$\"{text}\""),
    };
    let raw = source.get(node.span.start..node.span.end).unwrap_or("");
    if !is_simple || raw.trim_end().contains(['\n', '\r']) || text.contains('\n') {
        return;
    }
    let span = Span {
        end: node.span.start + raw.trim_end().len(),
        ..node.span
    };
    let is_block =
        matches!(node.data, Data::Scalar { plain: false, .. }) && node.quote(source).is_none();
    match is_block {
        true => problem.fix(span, formula),
        false => problem.fix(span, format!("'{}'", escaped(Some('\''), &formula))),
    };
}
