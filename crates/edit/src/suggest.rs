//! What could be typed next: variables, functions, kinds and keys.

use std::collections::BTreeSet;

use baton_fx::FunctionInfo;
use baton_lang::catalogue::{self, Field, Shape};
use baton_lang::{FIXED_NAMES, namespace};

use crate::EditableDocument;

#[derive(Debug, Clone, PartialEq)]
pub struct Suggestion {
    pub label: String,
    /// What accepting it writes.
    pub text: String,
    pub help: String,
}

fn suggestion(label: &str, suffix: &str, help: &str) -> Suggestion {
    Suggestion {
        label: label.to_owned(),
        text: format!("{label}{suffix}"),
        help: help.to_owned(),
    }
}

/// The variables that the file uses or declares, each with exactly one namespace before it.
pub fn variables(draft: &EditableDocument, for_writing: bool) -> Vec<Suggestion> {
    let (facts, program) = (&draft.document.facts, &draft.program);
    let written = facts
        .writes
        .iter()
        .filter_map(|write| Some((write.path.namespace(), &**write.path.segments().get(1)?)));
    let read = facts.reads.iter().filter_map(|read| {
        let (space, used) = namespace::of(&read.names).filter(|_| for_writing)?;
        Some((space, &**read.names.get(used)?))
    });
    let mut names: BTreeSet<(&str, &str)> = written.chain(read).collect();
    names.retain(|(space, _)| {
        [namespace::LOCAL, namespace::GLOBAL, namespace::OUTPUTS].contains(space)
    });
    names.extend(
        program
            .outputs
            .iter()
            .map(|name| (namespace::OUTPUTS, name.as_str())),
    );
    if !for_writing {
        names.extend(
            program
                .inputs
                .iter()
                .map(|input| (namespace::INPUTS, input.name.as_str())),
        );
        let fixed = FIXED_NAMES
            .iter()
            .filter(|(space, _)| *space != namespace::WORKFLOW);
        names.extend(fixed.flat_map(|(space, names)| names.iter().map(|name| (*space, *name))));
    }
    let named = |(space, name): (&str, &str)| match name
        .chars()
        .all(|letter| letter.is_alphanumeric() || letter == '_')
    {
        true => suggestion(&format!("{space}.{name}"), "", ""),
        false => suggestion(&format!("{space}.'{name}'"), "", ""),
    };
    names.into_iter().map(named).collect()
}

/// The part of a formula that `before` ends in: after a leading `=`, or in an open `{` hole.
fn open_formula(shape: Shape, before: &str) -> Option<&str> {
    match (shape, before.strip_prefix('=')) {
        (Shape::Text | Shape::Path, _) => None,
        (_, Some(formula)) => Some(formula),
        (Shape::Condition, _) => Some(before),
        (Shape::Template | Shape::Message, _) => before
            .rsplit_once('{')
            .map(|(_, hole)| hole)
            .filter(|hole| !hole.contains('}')),
        _ => None,
    }
}

/// Where the dotted name that `before` ends in starts.
pub fn word_start(before: &str) -> usize {
    before
        .trim_end_matches(|letter: char| letter.is_alphanumeric() || "_.".contains(letter))
        .len()
}

/// For a field of this shape, whose text up to the caret is `before`.
pub fn in_field(draft: &EditableDocument, shape: Shape, before: &str) -> Vec<Suggestion> {
    match (shape, open_formula(shape, before)) {
        (_, Some(formula)) if formula.matches('"').count() % 2 == 0 => {
            let functions = baton_fx::functions().map(|function| {
                suggestion(
                    function.name,
                    "(",
                    &format!("{}\n{}", function.signature, function.summary),
                )
            });
            variables(draft, false)
                .into_iter()
                .chain(functions)
                .collect()
        }
        (Shape::Path, _) => {
            let mut names = variables(draft, true);
            // The name being typed is in the file already, but is no news.
            names.retain(|name| name.label != crate::fields::qualified(before));
            names
        }
        (Shape::Word(words), None) => words.iter().map(|word| suggestion(word, "", "")).collect(),
        (Shape::Flag(_), None) => vec![suggestion("true", "", ""), suggestion("false", "", "")],
        (Shape::ActionId, None) => draft
            .jump_targets(&[])
            .iter()
            .map(|(id, label)| suggestion(id, "", label))
            .collect(),
        _ => Vec::new(),
    }
}

/// The function whose brackets the caret is in.
pub fn signature(shape: Shape, before: &str) -> Option<FunctionInfo> {
    let formula = open_formula(shape, before)?;
    let (mut open, mut in_string) = (Vec::new(), false);
    for (at, letter) in formula.char_indices() {
        match letter {
            '"' => in_string = !in_string,
            '(' if !in_string => open.push(&formula[word_start(&formula[..at])..at]),
            ')' if !in_string => _ = open.pop(),
            _ => {}
        }
    }
    open.iter()
        .rev()
        .find_map(|name| baton_fx::functions().find(|function| function.name == *name))
}

/// The fields of the map that the last line of `before` is in. Indentation decides, since the text
/// seldom parses halfway through a key.
fn fields_around(before: &str) -> Vec<&'static Field> {
    let content = |line: &str| line.trim_start_matches([' ', '-']).len();
    let mut lines = before.split('\n').rev();
    let own = lines.next().unwrap_or("");
    let mut column = own.len() - content(own);
    if column == 0 {
        return catalogue::WORKFLOW.iter().collect();
    }
    if own.trim_start().starts_with('-') {
        return catalogue::COMMON.iter().take(1).collect();
    }
    for line in lines.filter(|line| content(line) > 0) {
        let depth = line.len() - content(line);
        column = column.min(depth);
        let kind = line[depth..]
            .strip_prefix("kind:")
            .filter(|_| depth == column);
        if let Some(kind) = kind.and_then(|name| catalogue::kind(name.trim())) {
            return kind.all_fields();
        }
    }
    Vec::new()
}

/// The shape of the value that `before`, the file up to the caret, ends in; and that value so far.
pub fn value_in_file(before: &str) -> Option<(Shape, &str)> {
    let line = before.rsplit('\n').next()?;
    let (key, value) = line.trim_start_matches([' ', '-']).split_once(": ")?;
    let is_it = |field: &&Field| {
        field
            .spellings()
            .any(|spelling| spelling.rsplit('.').next() == Some(key))
    };
    let otherwise = if key == "condition" {
        Shape::Condition
    } else {
        Shape::Value
    };
    let shape = fields_around(before)
        .into_iter()
        .find(is_it)
        .map_or(otherwise, |field| field.shape);
    Some((shape, value.trim_start_matches([' ', '"', '\''])))
}

/// For the file, whose text up to the caret is `before`.
pub fn in_file(draft: &EditableDocument, before: &str) -> Vec<Suggestion> {
    let line = before
        .rsplit('\n')
        .next()
        .unwrap_or("")
        .trim_start_matches([' ', '-']);
    if line.starts_with("kind: ") {
        return catalogue::kinds()
            .filter(|kind| kind.is_offered())
            .map(|kind| suggestion(kind.name, "", kind.help))
            .collect();
    }
    if let Some((shape, value)) = value_in_file(before) {
        return in_field(draft, shape, value);
    }
    let fields = fields_around(before)
        .into_iter()
        .filter(|field| word_start(line) == 0 && (field.is_offered() || field.key == "kind"));
    let mut keys: Vec<_> = fields
        .map(|field| suggestion(field.key.split('.').next().unwrap_or(""), ": ", field.help))
        .collect();
    keys.dedup_by(|a, b| a.label == b.label);
    keys
}
