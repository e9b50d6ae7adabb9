//! Renaming a variable or an id everywhere that the checker saw it used.

use std::collections::HashMap;

use baton_api::Span;
use baton_lang::{Linked, Path, Read, namespace, yaml::Node};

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

/// One mention. For a variable, `segment` is the position of its name among the dotted parts.
struct Use {
    symbol: Symbol,
    span: Span,
    segment: usize,
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name
            .chars()
            .all(|letter| letter.is_alphanumeric() || letter == '_')
}

impl EditableDocument {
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
        Some(Use {
            symbol,
            span: read.span,
            segment,
        })
    }

    fn uses(&self) -> Vec<Use> {
        let (facts, program) = (&self.document.facts, &self.program);
        let id = |(id, span): (&baton_fx::Name, Span)| Use {
            symbol: Symbol::Id(id.to_string()),
            span,
            segment: 0,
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
            Some(Use {
                symbol,
                span: write.span,
                segment,
            })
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
            entries.iter().map(move |entry| Use {
                symbol: Symbol::Variable {
                    space: space.to_owned(),
                    name: entry.key.to_string(),
                },
                span: entry.key_span,
                segment: 0,
            })
        });
        let reads = facts.reads.iter().filter_map(|read| self.read_use(read));
        steps
            .chain(lanes)
            .chain(jumps)
            .map(id)
            .chain(writes)
            .chain(declared)
            .chain(reads)
            .collect()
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

    /// The symbol at a byte of the text of the scalar at this address.
    pub fn symbol_in(&self, address: &[Key], at: usize) -> Option<Symbol> {
        let node = self.node(address)?;
        let at = at.min(node.text()?.len().saturating_sub(1));
        self.symbol_at(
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
                        let mut parts = text.get(range.clone())?.split('.');
                        let start = range.start
                            + parts
                                .by_ref()
                                .take(found.segment)
                                .map(|part| part.len() + 1)
                                .sum::<usize>();
                        let part = parts.next()?;
                        let name = found.symbol.name();
                        let is_whole =
                            part.trim().trim_start_matches("init:").trim_matches('\'') == name;
                        let start = start + part.rfind(name).filter(|_| is_whole)?;
                        Some(start..start + name.len())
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
