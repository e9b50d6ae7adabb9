//! Names that formulas read.

use std::collections::BTreeSet;

use baton_api::{Severity, Span};

use crate::namespace::{self, ENV, INPUTS, LOCAL, OUTPUTS, SYSTEM};
use crate::problems::{Problems, quoted};
use crate::shapes::built_in;
use crate::{Document, Policy, Program, Read};

pub(super) fn check(document: &Document, policy: &Policy, problems: &mut Problems) {
    let no_program = Program::default();
    let program = document.program().map_or(&no_program, |program| program);
    let written: BTreeSet<(&str, &str)> = (document.facts.writes.iter())
        .filter_map(|write| Some((write.path.namespace(), &**write.path.segments().get(1)?)))
        .collect();
    let mut checker = Checker {
        source: &document.source,
        program,
        policy,
        written,
        problems,
    };
    for read in &document.facts.reads {
        checker.problems.action = read.action;
        checker.read(read);
    }
}

/// A blank that is read on purpose does no harm. One that is a slip gives a wrong result.
fn severity(is_misspelt: bool) -> Severity {
    if is_misspelt {
        Severity::Error
    } else {
        Severity::Note
    }
}

struct Checker<'a> {
    source: &'a str,
    program: &'a Program,
    policy: &'a Policy,
    written: BTreeSet<(&'a str, &'a str)>,
    problems: &'a mut Problems,
}

impl Checker<'_> {
    fn read(&mut self, read: &Read) {
        let Some(root) = read.names.first() else {
            return;
        };
        let custom = self
            .program
            .names
            .custom_namespaces
            .contains(root)
            .then_some((&**root, 1));
        let Some((space, used)) = namespace::of(&read.names).or(custom) else {
            return self.bare_name(read, root);
        };
        let Some(name) = read.names.get(used) else {
            return;
        };
        let span = self.span_of(read, used);
        let path = format!("{space}.{name}");
        if let Some(known) = built_in(space).and_then(|shape| shape.as_record()) {
            if known.get(name).is_none() && (!read.in_row_scope || space == SYSTEM) {
                let nearest = self.problems.nearest(name, known.names());
                let hint = format!("`{space}` has {}.", quoted(known.names()));
                let message = format!("`{path}` does not exist, so it is blank");
                self.problems
                    .add(severity(nearest.is_some()), span, message)
                    .instead(nearest)
                    .hint(hint);
            }
        } else if space == ENV {
            if !self
                .policy
                .env_allowed
                .iter()
                .any(|allowed| **allowed == **name)
            {
                self.problems.error(
                    read.span,
                    format!("`{path}` cannot be read, as `{name}` is not in WORKFLOW_ENV_ALLOWED"),
                );
            }
        } else if space == INPUTS {
            let declared = || self.program.inputs.iter().map(|input| input.name.as_str());
            if declared().next().is_some()
                && &**name != "input"
                && !declared().any(|input| input == &**name)
            {
                let nearest = self.problems.nearest(name, declared());
                self.problems
                    .note(span, format!("`{path}` is not among the declared inputs"))
                    .instead(nearest);
            }
        } else if !self.written.contains(&(space, name)) {
            let siblings = self
                .written
                .iter()
                .filter(|(other, _)| *other == space)
                .map(|(_, name)| *name);
            let nearest = self.problems.nearest(name, siblings);
            // Another workflow in the same chat may have written a global.
            let is_own = [LOCAL, OUTPUTS].contains(&space) || custom.is_some();
            if is_own || nearest.is_some() {
                let message = format!("nothing writes `{path}`, so it is always blank");
                self.problems
                    .add(severity(is_own && nearest.is_some()), span, message)
                    .instead(nearest);
            }
        }
    }

    fn bare_name(&mut self, read: &Read, name: &str) {
        if read.in_row_scope || self.program.names.locals.contains(name) {
            return;
        }
        let names = &self.program.names;
        let known = names
            .locals
            .iter()
            .chain(&names.custom_namespaces)
            .map(|name| &**name);
        let input = self
            .program
            .inputs
            .iter()
            .find(|input| input.name == name)
            .map(|_| format!("{INPUTS}.{name}"));
        let nearest = input.or_else(|| {
            self.problems
                .nearest(name, known.chain(namespace::ROOTS))
                .map(str::to_owned)
        });
        let nearest = nearest.or_else(|| baton_fx::meant_by(name));
        let span = self.span_of(read, 0);
        self.problems
            .error(span, format!("`{name}` is not a variable or a namespace"))
            .instead(nearest)
            .hint("A variable is written as `Local.name`, and text in a formula goes in double quotes.");
    }

    /// Where one name of a dotted path is written.
    fn span_of(&self, read: &Read, place: usize) -> Span {
        let written = self
            .source
            .get(read.span.start..read.span.end)
            .unwrap_or("");
        let mut end = 0;
        for name in &read.names[..=place] {
            let Some(found) = written[end..].find(&**name) else {
                return read.span;
            };
            end += found + name.len();
        }
        Span {
            start: read.span.start + end - read.names[place].len(),
            end: read.span.start + end,
        }
    }
}
