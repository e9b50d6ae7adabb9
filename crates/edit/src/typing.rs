//! Typing in a form. What a field held on the way, such as nothing at all, leaves no trace.

use std::sync::Arc;

use crate::patch::Patched;
use crate::{EditableDocument, Refusal, Target};

#[derive(Clone)]
struct FieldEdit {
    before: Arc<EditableDocument>,
    target: Target,
    typed: String,
}

/// The latest edits of fields, back to the first that left one empty.
#[derive(Default)]
pub struct Typing {
    edits: Vec<FieldEdit>,
    /// What they gave. Any other change of the text ends them.
    text: String,
}

impl Typing {
    /// As [`EditableDocument::set_field`], but in place of the field's last edit, if that is the
    /// latest of all or emptied it. So its comments, its place and its quotes come back.
    pub fn set_field(
        &mut self,
        current: &Arc<EditableDocument>,
        target: &Target,
        typed: &str,
    ) -> Result<EditableDocument, Refusal> {
        let edited = |before: &EditableDocument, target: &Target, typed: &str| {
            let Patched { text, root } = before.with_field(target, typed)?;
            let id = &current.document.id;
            Ok::<_, Refusal>(EditableDocument::of_yaml(id, &text, Ok(root)))
        };
        let mut edits = match current.text() == self.text {
            true => self.edits.clone(),
            false => Vec::new(),
        };
        let last = edits.iter().rposition(|edit| edit.target == *target);
        let replaced = last.filter(|&at| at + 1 == edits.len() || edits[at].typed.is_empty());
        let mut undone = edits.split_off(replaced.unwrap_or(edits.len())).into_iter();
        let mut before = undone.next().map_or(current.clone(), |edit| edit.before);
        for edit in undone {
            let after = Arc::new(edited(&before, &edit.target, &edit.typed)?);
            edits.push(FieldEdit { before, ..edit });
            before = after;
        }
        let after = edited(&before, target, typed)?;
        let emptied = edits.iter().position(|edit| edit.typed.is_empty());
        edits.drain(..emptied.unwrap_or(edits.len()));
        edits.push(FieldEdit {
            before,
            target: target.clone(),
            typed: typed.to_owned(),
        });
        (self.edits, self.text) = (edits, after.text().to_owned());
        Ok(after)
    }
}
