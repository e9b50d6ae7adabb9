//! Ties a control to its field of the file.

use baton_edit::Target;
use baton_frontend::browser::unique_id;
use baton_ide::forms::Wording;
use leptos::prelude::*;

use super::super::state::Editor;

#[derive(Clone, Copy)]
pub struct Binding {
    pub editor: Editor,
    pub target: StoredValue<Target>,
    /// As the file has it.
    pub value: Memo<String>,
    /// As the control has it. While one types, `count` stands for the file's `Local.count`.
    pub typed: RwSignal<String>,
    /// How the one becomes the other.
    pub wording: RwSignal<Wording>,
    /// Whether the control shows the file's own text, in place of chips or rows.
    pub is_raw: RwSignal<bool>,
    /// What the file had just after the control last wrote to it.
    echo: StoredValue<String>,
    pub refusal: RwSignal<Option<String>>,
    pub id: StoredValue<String>,
}

impl Binding {
    pub fn new(editor: Editor, target: Target) -> Self {
        let target = StoredValue::new(target);
        let value = Memo::new(move |_| {
            let draft = editor.document.last_parsed.read();
            draft.field_text(&target.read_value())
        });
        let binding = Self {
            editor,
            target,
            value,
            typed: RwSignal::default(),
            wording: RwSignal::new(Wording::Verbatim),
            is_raw: RwSignal::new(false),
            echo: StoredValue::default(),
            refusal: RwSignal::new(None),
            id: StoredValue::new(unique_id()),
        };
        binding.settle();
        Effect::new(move |_| {
            if value.get() != binding.echo.get_value() {
                binding.settle();
            }
        });
        binding
    }

    pub fn write(self, typed: &str) {
        if self.wording.get_untracked().is_spent(typed) {
            self.wording.set(self.usual_wording());
        }
        self.typed.set(typed.to_owned());
        let (target, id) = (self.target.get_value(), self.id.get_value());
        let written = self.wording.get_untracked().written(typed);
        let outcome = self.editor.type_in(&target, &written, &id);
        if outcome.is_ok() {
            self.echo.set_value(self.value.get_untracked());
        }
        self.refusal.set(outcome.err());
    }

    /// Shows what the file has. A control may lose the focus by being removed, hence the care.
    pub fn settle(self) {
        if let Some(value) = self.value.try_get_untracked() {
            let (typed, fitting) = (
                self.typed.get_untracked(),
                self.usual_wording().keeping(&value),
            );
            let wording = match self.wording.get_untracked() {
                _ if self.is_raw.get_untracked() => Wording::Verbatim,
                // Half a sum keeps its chips while the rest is fetched.
                sum @ Wording::Sum { .. }
                    if sum.written(&typed) == value
                        && fitting.is_formula(&fitting.shown(&value)) =>
                {
                    sum
                }
                _ => fitting,
            };
            if wording != self.wording.get_untracked() {
                self.wording.set(wording);
            }
            // The file lacks a space after a lone chip, though more may be about to follow it.
            if wording.chips(&typed).is_empty() || wording.written(&typed) != value {
                self.typed.set(wording.shown(&value));
            }
            self.echo.set_value(value);
            self.refusal.set(None);
        }
    }

    /// Writes what the control has, taken in another way.
    pub fn reword(self, wording: Wording) {
        self.wording.set(wording);
        self.write(&self.typed.get_untracked());
    }

    pub fn is_formula(self) -> bool {
        self.wording.get().is_formula(&self.typed.read())
    }

    pub fn usual_wording(self) -> Wording {
        let draft = self.editor.document.last_parsed.read_untracked();
        Wording::usual(&draft, &self.target.read_value())
    }

    pub fn show_raw(self, is_raw: bool) {
        self.is_raw.set(is_raw);
        self.settle();
    }

    pub fn help_id(self) -> String {
        format!("{}-help", self.id.get_value())
    }
}
