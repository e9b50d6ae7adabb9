//! The agent form's edits. They are made here so that the app need not download the checker.

use baton_api::{AgentEdit, AgentFields, AgentForm};
use baton_edit::{EditableDocument, Target};
use baton_lang::catalogue::AGENT;
use baton_runtime::SourceFile;

use super::Files;
use crate::access::Author;
use crate::error::{Error, Result};

fn target(key: &str) -> Option<Target> {
    let field = AGENT.iter().find(|field| field.key == key)?;
    Some(Target::Field {
        base: Vec::new(),
        field,
        siblings: AGENT,
    })
}

impl Files {
    /// Changes one field of an agent's text, leaving the rest as it is written, and checks it.
    pub fn edit_agent(&self, _: &Author, edit: AgentEdit) -> Result<AgentForm> {
        let AgentEdit {
            id,
            mut text,
            change,
        } = edit;
        if let Some(change) = change {
            let field = target(&change.key)
                .ok_or_else(|| Error::Invalid(format!("an agent has no field `{}`", change.key)))?;
            text = EditableDocument::read(&id, &text)
                .set_field(&field, &change.text)
                .map_err(Error::Invalid)?;
        }
        let (entry, draft) = (
            self.sources
                .library()
                .check_unsaved(SourceFile::new(&id, &text)),
            EditableDocument::read(&id, &text),
        );
        let written = |key| {
            target(key)
                .map(|field| draft.field_text(&field))
                .unwrap_or_default()
        };
        let data = |key| {
            target(key)
                .and_then(|field| Some(draft.node(&draft.locate(&field))?.value().to_json()))
                .unwrap_or_default()
        };
        let document = &entry.document;
        let has_form = document.parsed && !document.is_export && document.agent().is_some();
        let fields = has_form.then(|| AgentFields {
            name: written("name"),
            description: written("description"),
            instructions: written("instructions"),
            model: written("model.id"),
            options: data("model.options"),
            output_schema: data("outputSchema"),
            tools: data("tools"),
        });
        Ok(AgentForm {
            text,
            fields,
            diagnostics: entry.diagnostics,
        })
    }
}
