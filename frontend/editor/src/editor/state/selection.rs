//! The selected step, and the diagram's view of it.

use baton_frontend::browser::focus_soon;
use baton_frontend::diagram::Camera;
use baton_lang::ActionIx;
use leptos::prelude::*;

use super::document::OpenDocument;

#[derive(Clone, Copy)]
pub struct Selection {
    /// Without one, the form is the workflow's own, or that of its triggers.
    pub step: RwSignal<Option<ActionIx>>,
    pub shows_triggers: RwSignal<bool>,
    pub camera: Camera,
    document: OpenDocument,
}

impl Selection {
    pub(super) fn new(document: OpenDocument) -> Self {
        let (step, outline) = (RwSignal::new(None::<ActionIx>), document.outline);
        let camera = Camera::new(Signal::derive(move || outline.read().0.clone()));
        let key = Memo::new(move |_| outline.read().1.get(step.get()?.0).cloned());
        Effect::new(move || camera.selected.set(key.get()));
        Self {
            step,
            shows_triggers: RwSignal::new(false),
            camera,
            document,
        }
    }

    /// Selects a step, unfolds what hides it, and brings it into view.
    pub fn select(self, step: Option<ActionIx>) {
        if self.step.get_untracked() != step {
            self.step.set(step);
        }
        let (draft, ids) = (
            self.document.last_parsed.get_untracked(),
            self.document.outline.with_untracked(|(_, ids)| ids.clone()),
        );
        let Some((action, key)) =
            step.and_then(|step| draft.program.actions.get(step.0).zip(ids.get(step.0)))
        else {
            return;
        };
        let owners = draft
            .program
            .enclosing(action.place.lane)
            .filter_map(|lane| ids.get(draft.program[lane].owner?.0));
        for id in owners {
            if self.camera.collapsed.read_untracked().contains(id) {
                self.camera.set_collapsed(id, false);
            }
        }
        self.camera.reveal(key);
    }

    pub fn show_workflow(self) {
        self.shows_triggers.set(false);
        self.select(None);
    }

    pub fn show_triggers(self) {
        self.shows_triggers.set(true);
        self.select(None);
        focus_soon(".triggers-form h2");
        // On a narrow screen the form is below the diagram.
        request_animation_frame(|| {
            if let Ok(Some(form)) = document().query_selector(".editor-form") {
                form.scroll_into_view();
            }
        });
    }

    pub fn focus_diagram(self) {
        let has_card = self.step.get_untracked().is_some();
        focus_soon(if has_card {
            ".node-card[aria-pressed='true']"
        } else {
            ".diagram-scene [tabindex='0']"
        });
    }
}
