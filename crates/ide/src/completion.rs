//! What could be typed next: variables, fields, choices, functions, kinds and keys.

use std::collections::BTreeSet;

use baton_api::{EntryKind, Span};
use baton_edit::EditableDocument;
use baton_fx::{FunctionInfo, spelled};
use baton_lang::catalogue::{self, Shape};
use baton_lang::{ActionIx, Budget, Evaluator, HTTP_METHODS, Path, Scope, namespace, yaml};

use crate::caret::{Caret, repaired};
use crate::formula::{dotted_name, expected, open_formula, signature_in_field};
use crate::hover::{spelled_path, written_by};
use crate::{Ide, keys};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Completions {
    /// What an accepted suggestion replaces.
    pub span: Span,
    /// The most fitting come first.
    pub suggestions: Vec<Suggestion>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Suggestion {
    pub kind: SuggestionKind,
    pub label: String,
    /// What accepting it writes.
    pub text: String,
    /// A few words to show beside it, such as its type.
    pub detail: String,
    pub help: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SuggestionKind {
    /// One of the values that fit here.
    Choice,
    Field,
    /// One that the file writes or declares.
    Variable,
    /// One that every run has.
    BuiltIn,
    Function,
    Key,
}

fn suggestion(kind: SuggestionKind, label: impl Into<String>, help: &str) -> Suggestion {
    let label = label.into();
    Suggestion {
        kind,
        text: label.clone(),
        label,
        detail: String::new(),
        help: help.to_owned(),
    }
}

fn choices<S: Into<String>>(labels: impl IntoIterator<Item = S>) -> Vec<Suggestion> {
    let choice = |label| suggestion(SuggestionKind::Choice, label, "");
    labels.into_iter().map(choice).collect()
}

impl Ide<'_> {
    /// For the caret at a byte of the file, which need not be valid YAML.
    pub fn complete(self, offset: usize) -> Completions {
        let (source, document) = (self.draft.text(), &self.draft.document);
        let offset = source.floor_char_boundary(offset);
        let caret = Caret::in_file(self.draft, offset);
        // A word that is alone on its line may be taken for the value of the key above.
        let is_in_text = caret.as_ref().is_some_and(|caret| {
            caret.quote.is_some()
                || open_formula(caret.shape, &caret.before(source, offset)).is_some()
        });
        let root = document
            .agent()
            .map_or(catalogue::WORKFLOW, |_| catalogue::AGENT);
        if let Some((keys, typed)) = keys::at(&source[..offset], root).filter(|_| !is_in_text) {
            let key = |(key, help)| Suggestion {
                text: format!("{key}: "),
                ..suggestion(SuggestionKind::Key, key, help)
            };
            return Completions {
                span: Span {
                    start: offset - typed,
                    end: offset,
                },
                suggestions: keys.into_iter().map(key).collect(),
            };
        }
        let in_repaired = || {
            let draft = &EditableDocument::read(&document.id, &repaired(source, offset)?);
            Some(Ide { draft, ..self }.in_value(&Caret::in_file(draft, offset)?, source, offset))
        };
        match caret {
            Some(caret) => self.in_value(&caret, source, offset),
            None if document.parsed => Completions::default(),
            None => in_repaired().unwrap_or_default(),
        }
    }

    /// The function whose brackets the caret is in.
    pub fn signature(self, offset: usize) -> Option<FunctionInfo> {
        let caret = Caret::in_file(self.draft, offset)?;
        signature_in_field(caret.shape, &caret.before(self.draft.text(), offset))
    }

    fn in_value(self, caret: &Caret, source: &str, offset: usize) -> Completions {
        let (before, step) = (caret.before(source, offset), caret.step(self.draft));
        let is_word = open_formula(caret.shape, &before).is_none();
        let (typed, mut suggestions) = match (caret.key, step) {
            ("kind", None) => (&*before, choices(["Workflow", "Prompt"])),
            _ => self.for_field(step, caret.key, caret.shape, &before),
        };
        for Suggestion { text, .. } in &mut suggestions {
            let is_plain = text
                .chars()
                .all(|letter| letter.is_alphanumeric() || " _-./'".contains(letter));
            *text = match caret.quote {
                None if is_word && !is_plain => format!("\"{}\"", yaml::escaped(Some('"'), text)),
                quote => yaml::escaped(quote, text),
            };
        }
        let typed = yaml::escaped(caret.quote, typed);
        let start = source.floor_char_boundary(offset.saturating_sub(typed.len()));
        let quote = yaml::escaped(caret.quote, "\"");
        let end = offset + rest_of_text(&typed, &source[offset..], &quote);
        Completions {
            span: Span { start, end },
            suggestions,
        }
    }

    /// For a form's field, whose text need not be in the file yet. The span is in that text.
    pub fn complete_in_field(
        self,
        step: Option<ActionIx>,
        shape: Shape,
        text: &str,
        caret: usize,
    ) -> Completions {
        let (before, after) = text.split_at(text.floor_char_boundary(caret));
        let (typed, suggestions) = self.for_field(step, "", shape, before);
        let span = Span {
            start: before.len() - typed.len(),
            end: before.len() + rest_of_text(typed, after, "\""),
        };
        Completions { span, suggestions }
    }

    /// The end of `before` that they replace, and the suggestions.
    fn for_field<'t>(
        self,
        step: Option<ActionIx>,
        key: &str,
        shape: Shape,
        before: &'t str,
    ) -> (&'t str, Vec<Suggestion>) {
        if let Some(formula) = open_formula(shape, before) {
            return self.in_formula(step, formula);
        }
        let (policy, own_agents) = (&self.check_context.policy, self.draft.program.agents.keys());
        let files = |kind| {
            let others = self
                .check_context
                .files
                .iter()
                .filter(|file| file.id != self.draft.document.id);
            others
                .filter(move |file| file.kind == kind)
                .map(|file| &file.name)
        };
        let described = |label: &str, help: &str| suggestion(SuggestionKind::Choice, label, help);
        let suggestions = match (shape, key) {
            (Shape::Path, _) => self.writable(before),
            (Shape::Word(words), _) => choices(words.iter().copied()),
            (Shape::Flag(_), _) => choices(["true", "false"]),
            (Shape::AgentName, _) => choices(BTreeSet::from_iter(
                files(EntryKind::Prompt).chain(own_agents),
            )),
            (Shape::WorkflowName, _) => choices(BTreeSet::from_iter(files(EntryKind::Workflow))),
            (Shape::ActionId, _) => {
                let own = step.map(|step| &*self.draft.program[step].id);
                (self.draft.jump_targets(&[]).iter())
                    .filter(|(id, _)| Some(id.as_str()) != own)
                    .map(|(id, label)| described(id, label))
                    .collect()
            }
            (_, "kind") => {
                let offered = catalogue::kinds().filter(|kind| kind.is_offered());
                offered
                    .map(|kind| described(kind.name, kind.help))
                    .collect()
            }
            (_, "method") => choices(HTTP_METHODS),
            (_, "knowledge") => choices(policy.knowledge.iter().flatten()),
            (_, "functionName") => choices(&policy.functions),
            (_, "serverLabel") => choices(policy.mcp_servers.iter().map(|server| &server.label)),
            _ => Vec::new(),
        };
        (before, suggestions)
    }

    /// The variables that the file uses or declares, and that a step can write.
    fn writable(self, typed: &str) -> Vec<Suggestion> {
        let (facts, program) = (&self.draft.document.facts, &self.draft.program);
        let written = (facts.writes.iter())
            .filter_map(|write| Some((write.path.namespace(), &**write.path.segments().get(1)?)));
        let read = facts.reads.iter().filter_map(|read| {
            let (space, used) = namespace::of(&read.names)?;
            Some((space, &**read.names.get(used)?))
        });
        let declared = (program.outputs.iter()).map(|name| (namespace::OUTPUTS, name.as_str()));
        let names: BTreeSet<(&str, &str)> = written.chain(read).chain(declared).collect();
        // The name being typed is in the file already, but is no news.
        let own = Path::parse(typed).ok();
        (names.into_iter())
            .filter(|(space, _)| {
                [namespace::LOCAL, namespace::GLOBAL, namespace::OUTPUTS].contains(space)
            })
            .map(|(space, name)| Path::new(space, &[name]))
            .filter(|path| Some(path) != own.as_ref())
            .map(|path| suggestion(SuggestionKind::Variable, spelled_path(&path), ""))
            .collect()
    }

    fn in_formula(self, step: Option<ActionIx>, formula: &str) -> (&str, Vec<Suggestion>) {
        let document = &self.draft.document;
        let (shapes, budget) = (document.shapes(self.check_context), &Budget::new(document));
        let scope = shapes.at(step);
        let expected = expected(formula, Evaluator { scope, budget });
        let values = expected.choices.iter().flat_map(|choices| &choices.values);
        let mut found = choices(values.map(ToString::to_string));
        for record in expected
            .records
            .iter()
            .filter_map(|shape| shape.as_record())
        {
            found.extend(record.fields.iter().map(|(name, field)| Suggestion {
                detail: field.shape.to_string(),
                ..suggestion(
                    SuggestionKind::Field,
                    spelled(name),
                    field.description.as_deref().unwrap_or(""),
                )
            }));
        }
        let path = dotted_name(formula);
        let set = path.split_once('.').map(|(set, _)| set);
        let members = baton_fx::enumeration_members().filter(|(own, _)| Some(*own) == set);
        found.extend(choices(members.map(|(_, member)| member)));
        if !expected.wants_variable || expected.typed.starts_with('\'') {
            return (expected.typed, found);
        }
        found.extend(self.variables(scope, step.map(|step| shapes.after(step))));
        if set.is_none() {
            found.extend(baton_fx::functions().map(|function| Suggestion {
                text: format!("{}(", function.name),
                ..suggestion(
                    SuggestionKind::Function,
                    function.name,
                    &format!("{}\n{}", function.signature, function.summary),
                )
            }));
            let sets = BTreeSet::from_iter(baton_fx::enumeration_members().map(|(set, _)| set));
            found.extend(sets.into_iter().map(|set| Suggestion {
                text: format!("{set}."),
                ..suggestion(SuggestionKind::Function, set, "")
            }));
        }
        found.sort_by_key(|suggestion| suggestion.kind);
        (path, found)
    }

    /// A step's own variable is among them, as a counter reads what it writes.
    fn variables(self, scope: Scope, after: Option<Scope>) -> Vec<Suggestion> {
        let is_new = |path: &Path| {
            scope
                .variable(path.namespace(), &path.segments()[1])
                .is_none()
        };
        let own = after
            .into_iter()
            .flat_map(Scope::variables)
            .filter(|found| is_new(&found.path));
        let offer = |variable: baton_lang::Variable| {
            let is_built_in =
                variable.writers.is_empty() && variable.path.namespace() != namespace::INPUTS;
            let kind = if is_built_in {
                SuggestionKind::BuiltIn
            } else {
                SuggestionKind::Variable
            };
            let help = (variable.description.as_deref().map(str::to_owned))
                .or_else(|| written_by(&self.draft.program, &variable.writers));
            Suggestion {
                detail: variable.shape.to_string(),
                ..suggestion(
                    kind,
                    spelled_path(&variable.path),
                    &help.unwrap_or_default(),
                )
            }
        };
        scope.variables().chain(own).map(offer).collect()
    }
}

/// Inside quotes, how much of `after` is the rest of the same text, with its closing quote.
fn rest_of_text(typed: &str, after: &str, quote: &str) -> usize {
    let rest =
        after.trim_start_matches(|letter: char| letter.is_alphanumeric() || "_- ".contains(letter));
    match typed.starts_with(quote) && rest.starts_with(quote) {
        true => after.len() - rest.len() + quote.len(),
        false => 0,
    }
}
