//! What an editor asks about a workflow or an agent's file. The browser's editor and the language
//! server are both thin layers over it. It does no I/O, and places are bytes of the file.

mod caret;
mod completion;
mod fixes;
pub mod forms;
mod formula;
mod hover;
mod keys;
mod lines;
mod mentions;
mod navigation;

use baton_api::Diagnostic;
use baton_edit::EditableDocument;
use baton_lang::CheckContext;

pub use completion::{Completions, Suggestion, SuggestionKind};
pub use fixes::{QuickFix, apply_fix, quick_fixes};
pub use formula::signature_in_field;
pub use hover::{FieldSummary, Hover};
pub use lines::{LineIndex, Position};
pub use navigation::Definition;

/// One state of one file, among the others.
#[derive(Clone, Copy)]
pub struct Ide<'a> {
    pub draft: &'a EditableDocument,
    pub check_context: &'a CheckContext,
}

impl Ide<'_> {
    pub fn diagnostics(self) -> Vec<Diagnostic> {
        self.draft.document.check(self.check_context)
    }
}
