//! Following the renaming of another file.

use baton_api::{EntryKind, Span};
use baton_lang::Linked;

use crate::{EditableDocument, Refusal, Tree};

impl EditableDocument {
    /// Each agent and workflow that it names, as written.
    pub fn references(&self) -> impl Iterator<Item = (EntryKind, &str, Span)> {
        let links = self.document.facts.links.iter();
        links.filter_map(|link| match &link.to {
            Linked::Agent(name) => Some((EntryKind::Prompt, &**name, link.span)),
            Linked::Workflow(name) => Some((EntryKind::Workflow, &**name, link.span)),
            _ => None,
        })
    }

    /// The text with each reference that `new` gives another for replaced.
    pub fn retarget(
        &self,
        new: impl Fn(EntryKind, &str) -> Option<String>,
    ) -> Result<String, Refusal> {
        let changes: std::collections::HashMap<_, _> = (self.references())
            .filter_map(|(kind, name, span)| Some(((span.start, span.end), new(kind, name)?)))
            .collect();
        if changes.is_empty() {
            return Ok(self.text().to_owned());
        }
        self.change(|tree| {
            tree.each_scalar(self.node(&[])?, &mut |scalar, node| {
                if let Some(name) = changes.get(&(node.span.start, node.span.end)) {
                    scalar.replace(Tree::text(name));
                }
            });
            Some(())
        })
    }

    pub fn with_name(&self, name: &str) -> Result<String, Refusal> {
        self.change(|tree| tree.set("name", Tree::text(name)))
    }

    /// For a workflow test, whose scripts name an invoked workflow's step as `workflow/id`.
    pub fn retarget_scripts(
        &self,
        new: impl Fn(&str) -> Option<String>,
    ) -> Result<String, Refusal> {
        self.change(|tree| {
            let scripts = tree.entries()?.iter_mut();
            for (_, script) in scripts.filter(|(key, _)| key == "replies" || key == "answers") {
                for (step, _) in script.entries()? {
                    let moved = step.rsplit_once('/');
                    let moved = moved.and_then(|(id, step)| Some(format!("{}/{step}", new(id)?)));
                    moved.into_iter().for_each(|moved| *step = moved);
                }
            }
            Some(())
        })
    }
}
