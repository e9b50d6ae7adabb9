//! Where a name comes from, where else it is used, and giving it another.

use baton_api::{EntryKind, Span};
use baton_edit::{Refusal, Symbol, Use};
use baton_lang::{Linked, OwnAgent, Write};

use crate::Ide;
use crate::mentions::{Mention, touches};

#[derive(Debug, Clone, PartialEq)]
pub enum Definition {
    Here(Span),
    /// Another file, by its id.
    File(String, EntryKind),
}

impl Ide<'_> {
    /// For a variable that a formula reads, these are the writes that can reach it there.
    pub fn definitions(self, offset: usize) -> Vec<Definition> {
        if let Some(file) = self.linked_file(offset) {
            return vec![file];
        }
        let mut spans = self.reaching_writes(offset).unwrap_or_default();
        if spans.is_empty() {
            let defining = self
                .references(offset)
                .into_iter()
                .filter(|found| found.defines);
            spans.extend(defining.map(|found| found.span));
        }
        spans.into_iter().map(Definition::Here).collect()
    }

    fn reaching_writes(self, offset: usize) -> Option<Vec<Span>> {
        let document = &self.draft.document;
        let mention = self.mention_at(&document.shapes(self.check_context), offset)?;
        let (
            _,
            Mention::Value {
                variable: Some(variable),
                ..
            },
        ) = mention
        else {
            return None;
        };
        let reaches = |write: &&Write| {
            variable.writers.contains(&write.action) && write.path.overlaps(&variable.path)
        };
        Some(
            document
                .facts
                .writes
                .iter()
                .filter(reaches)
                .map(|write| write.span)
                .collect(),
        )
    }

    fn linked_file(self, offset: usize) -> Option<Definition> {
        let mut links = self.draft.document.facts.links.iter();
        let (name, kind) = links.find_map(|link| match &link.to {
            _ if !touches(link.span, offset) => None,
            Linked::Agent(name) => Some((name, EntryKind::Prompt)),
            Linked::Workflow(name) => Some((name, EntryKind::Workflow)),
            _ => None,
        })?;
        let id = match (
            self.check_context.files.find(name, kind).first(),
            self.draft.program.agents.get(name),
        ) {
            (Some(file), _) => &file.id,
            (None, Some(OwnAgent::File(id))) => id,
            (None, _) => return None,
        };
        Some(Definition::File(id.clone(), kind))
    }

    /// Every use of the variable or the id at this place, in the order of the file.
    pub fn references(self, offset: usize) -> Vec<Use> {
        let symbol = self.draft.symbol_at(offset);
        symbol
            .map(|symbol| self.draft.uses_of(&symbol))
            .unwrap_or_default()
    }

    /// What a rename at this place would rename, and where its name is written there.
    pub fn renamable(self, offset: usize) -> Option<(Symbol, Span)> {
        let here = self
            .references(offset)
            .into_iter()
            .find(|found| touches(found.span, offset))?;
        Some((here.symbol, here.name_span))
    }

    /// The whole text afterwards.
    pub fn rename(self, offset: usize, new_name: &str) -> Result<String, Refusal> {
        let (symbol, _) = self
            .renamable(offset)
            .ok_or("Only a variable or an id can be renamed.")?;
        self.draft.rename(&symbol, new_name)
    }
}
