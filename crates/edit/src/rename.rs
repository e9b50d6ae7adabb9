//! Renaming a variable or an id everywhere that the checker saw it used.

use std::collections::HashMap;
use std::ops::Range;

use baton_api::Span;
use baton_lang::{Linked, Path, Read, namespace, yaml::Node};

use crate::guards::follow_rename;
use crate::{Content, EditableDocument, Key, Refusal, Tree, child};

#[derive(Debug, Clone, PartialEq)]
pub enum Symbol {
    /// Of a step or a branch.
    Id(String),
    Variable {
        space: String,
        name: String,
    },
}

impl Symbol {
    pub fn name(&self) -> &str {
        match self {
            Self::Id(name) | Self::Variable { name, .. } => name,
        }
    }

    fn of(path: &Path) -> Option<Self> {
        Some(Self::Variable {
            space: path.namespace().to_owned(),
            name: path.segments().get(1)?.to_string(),
        })
    }
}

/// One mention of a symbol.
#[derive(Debug, Clone)]
pub struct Use {
    pub symbol: Symbol,
    /// For a variable, this is its whole path. It is empty where a step writes one by default.
    pub span: Span,
    pub name_span: Span,
    /// Whether it writes or declares the variable, or gives the id.
    pub defines: bool,
    /// The position of a variable's name among the dotted parts.
    segment: usize,
}

/// Where `name` is in a dotted path, if it is the part at `segment`.
fn name_in(path: &str, segment: usize, name: &str) -> Option<Range<usize>> {
    let mut parts = path.split('.');
    let start: usize = parts
        .by_ref()
        .take(segment)
        .map(|part| part.len() + 1)
        .sum();
    let part = parts.next()?;
    let is_whole = part.trim().trim_start_matches("init:").trim_matches('\'') == name;
    let start = start + part.rfind(name).filter(|_| is_whole)?;
    Some(start..start + name.len())
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name
            .chars()
            .all(|letter| letter.is_alphanumeric() || letter == '_')
}

impl EditableDocument {
    fn use_of(&self, symbol: Symbol, span: Span, segment: usize, defines: bool) -> Use {
        let written = self.text().get(span.start..span.end).unwrap_or("");
        let name_span = name_in(written, segment, symbol.name()).map_or(span, |name| Span {
            start: span.start + name.start,
            end: span.start + name.end,
        });
        Use {
            symbol,
            span,
            name_span,
            defines,
            segment,
        }
    }

    fn read_use(&self, read: &Read) -> Option<Use> {
        let (first, names) = (read.names.first()?, &self.program.names);
        let (space, segment) = match namespace::of(&read.names) {
            Some(
                found @ (
                    namespace::LOCAL | namespace::GLOBAL | namespace::INPUTS | namespace::OUTPUTS,
                    _,
                ),
            ) => found,
            None if names.custom_namespaces.contains(first) => (&**first, 1),
            // In a row scope a bare name may be a column, which must keep its name.
            None if names.locals.contains(first) && !read.in_row_scope => (namespace::LOCAL, 0),
            _ => return None,
        };
        let symbol = Symbol::Variable {
            space: space.to_owned(),
            name: read.names.get(segment)?.to_string(),
        };
        Some(self.use_of(symbol, read.span, segment, false))
    }

    fn uses(&self) -> Vec<Use> {
        let (facts, program) = (&self.document.facts, &self.program);
        let id = |defines| {
            move |(id, span): (&baton_fx::Name, Span)| {
                self.use_of(Symbol::Id(id.to_string()), span, 0, defines)
            }
        };
        let steps = program
            .actions
            .iter()
            .filter_map(|action| Some((&action.id, action.id_span?)));
        let lanes = program
            .lanes
            .iter()
            .filter_map(|lane| lane.id.as_ref().map(|(id, span)| (id, *span)));
        let jumps = facts.links.iter().filter_map(|link| match &link.to {
            Linked::Action(id) => Some((id, link.span)),
            _ => None,
        });
        let writes = facts.writes.iter().filter_map(|write| {
            let written = self.text().get(write.span.start..write.span.end)?;
            let symbol = Symbol::of(&write.path)?;
            let segment = written
                .split('.')
                .count()
                .saturating_sub(write.path.segments().len() - 1);
            Some(self.use_of(symbol, write.span, segment, true))
        });
        let declared = [
            ("inputs", namespace::INPUTS),
            ("outputs", namespace::OUTPUTS),
        ]
        .into_iter()
        .flat_map(|(key, space)| {
            let entries = self
                .node(&child(&[], key))
                .and_then(Node::map)
                .unwrap_or_default();
            entries.iter().map(move |entry| {
                let (space, name) = (space.to_owned(), entry.key.to_string());
                self.use_of(Symbol::Variable { space, name }, entry.key_span, 0, true)
            })
        });
        let reads = facts.reads.iter().filter_map(|read| self.read_use(read));
        steps
            .chain(lanes)
            .map(id(true))
            .chain(jumps.map(id(false)))
            .chain(writes)
            .chain(declared)
            .chain(reads)
            .collect()
    }

    /// In the order of the file.
    pub fn uses_of(&self, symbol: &Symbol) -> Vec<Use> {
        let mut uses = self.uses();
        uses.retain(|found| found.symbol == *symbol);
        uses.sort_by_key(|found| found.span.start);
        uses.dedup_by_key(|found| found.span);
        uses
    }

    pub fn symbol_at(&self, offset: usize) -> Option<Symbol> {
        let around = self
            .uses()
            .into_iter()
            .filter(|found| (found.span.start..=found.span.end).contains(&offset));
        around
            .min_by_key(|found| found.span.end - found.span.start)
            .map(|found| found.symbol)
    }

    /// The byte of the file for a byte of the text of the scalar at this address.
    pub fn offset_in(&self, address: &[Key], at: usize) -> Option<usize> {
        let node = self.node(address)?;
        let at = at.min(node.text()?.len().saturating_sub(1));
        Some(
            node.locate(self.text(), std::slice::from_ref(&(at..at)))
                .first()?
                .start,
        )
    }

    pub fn rename(&self, symbol: &Symbol, new: &str) -> Result<String, Refusal> {
        let (wanted, is_valid) = match symbol {
            Symbol::Id(_) => (Symbol::Id(new.to_owned()), !new.trim().is_empty()),
            Symbol::Variable { space, .. } => (
                Symbol::Variable {
                    space: space.clone(),
                    name: new.to_owned(),
                },
                is_identifier(new),
            ),
        };
        if !is_valid {
            return Err(
                "A name starts with a letter, and holds only letters, digits and `_`.".to_owned(),
            );
        }
        if wanted != *symbol && self.uses().iter().any(|found| found.symbol == wanted) {
            return Err(format!("`{new}` is already in use."));
        }
        let text = self.replace_uses(|found| (found == symbol).then_some(new))?;
        let renamed = Self::read("", &text);
        let leftover = |write: &&baton_lang::Write| {
            wanted != *symbol && Symbol::of(&write.path).as_ref() == Some(symbol)
        };
        let implied: Vec<_> = renamed
            .document
            .facts
            .writes
            .iter()
            .filter(leftover)
            .map(|write| write.action)
            .collect();
        let unnamed = renamed.program.each_action().find(|(_, action)| {
            action.id_span.is_none() && Symbol::Id(action.id.to_string()) == *symbol
        });
        // A step that relied on a default name now has to spell the new one out.
        renamed.change(|tree| {
            for step in implied {
                let is_loop = renamed.program[step].kind?.name == "Foreach";
                let key = if is_loop { "itemName" } else { "variable" };
                tree.at(renamed.address(step)?)?
                    .set(key, Tree::text(&format!("Local.{new}")))?;
            }
            unnamed.map_or(Some(()), |(step, _)| {
                tree.at(renamed.address(step)?)?.set("id", Tree::text(new))
            })
        })
    }

    pub(crate) fn rename_ids(&self, renamed: &HashMap<String, String>) -> Result<String, Refusal> {
        self.replace_uses(|symbol| match symbol {
            Symbol::Id(id) => renamed.get(id).map(String::as_str),
            Symbol::Variable { .. } => None,
        })
    }

    fn replace_uses<'a>(
        &self,
        new_name: impl Fn(&Symbol) -> Option<&'a str>,
    ) -> Result<String, Refusal> {
        let mut uses: Vec<_> = self
            .uses()
            .into_iter()
            .filter_map(|found| Some((new_name(&found.symbol)?, found)))
            .collect();
        // From the end, so that a replacement leaves the earlier offsets true.
        uses.sort_by_key(|(_, found)| std::cmp::Reverse(found.span.start));
        uses.dedup_by_key(|(_, found)| found.span);
        let mut visit = |tree: &mut Tree, node: &Node| {
            let inside = uses.iter().filter(|(_, found)| {
                node.span.start <= found.span.start && found.span.end <= node.span.end
            });
            for (new, found) in inside {
                let mut text = tree.scalar().unwrap_or_default().to_owned();
                let range = match found.symbol {
                    Symbol::Id(_) => Some(0..text.len()),
                    _ => self.range_in(node, found.span).and_then(|range| {
                        let name =
                            name_in(text.get(range.clone())?, found.segment, found.symbol.name())?;
                        follow_rename(&mut text, range.end, found.symbol.name(), new);
                        Some(range.start + name.start..range.start + name.end)
                    }),
                };
                if let Some(range) = range {
                    text.replace_range(range, new);
                    tree.content = Content::Text(text);
                }
            }
        };
        self.change(|tree| {
            tree.each_scalar(self.root.as_ref()?, &mut visit);
            Some(())
        })
    }
}
