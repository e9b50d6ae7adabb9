//! The values that the workflow's last run ended with. They are fetched when a form first needs them.

use baton_api::{RunPage, Variables};
use baton_frontend::browser::now;
use baton_frontend::client::{self, runs::VariablesAt};
use baton_frontend::model::route::RunFilter;
use baton_frontend::state::Remote;
use baton_fx::Value;
use baton_ide::forms::Datum;
use leptos::prelude::*;

use super::super::state::Editor;

#[derive(Clone, Copy)]
pub struct Samples {
    is_wanted: RwSignal<bool>,
    variables: Remote<Variables>,
}

impl Samples {
    pub fn provide(editor: Editor) {
        let (is_wanted, test_run) = (RwSignal::new(false), editor.test_run);
        let own = Memo::new(move |_| {
            test_run
                .id
                .get()
                .or(test_run.started.read().last().cloned())
        });
        let stored = [false, true].map(|tests| {
            Remote::<RunPage>::new(move || {
                (is_wanted.get() && own.read().is_none()).then_some(())?;
                let filter = RunFilter {
                    workflow: Some(editor.document.file.read().as_ref()?.id.clone()),
                    tests,
                    ..RunFilter::default()
                };
                Some(client::runs::list(&filter, None, 1))
            })
        });
        let variables = Remote::new(move || {
            is_wanted.get().then_some(())?;
            // A run that has waited or ended has more to show.
            test_run.run.get().and_then(|run| run.status.try_get());
            let newest = || {
                let runs = stored
                    .iter()
                    .filter_map(|page| page.value.get()?.runs.pop());
                Some(runs.max_by_key(|run| run.info.created_at)?.info.id.clone())
            };
            let id = own.get().or_else(newest)?;
            Some(client::runs::variables(&id, VariablesAt::Now))
        });
        provide_context(Self {
            is_wanted,
            variables,
        });
    }

    pub fn wanted() -> Self {
        let samples = expect_context::<Self>();
        if !samples.is_wanted.get_untracked() {
            samples.is_wanted.set(true);
        }
        samples
    }

    pub fn value(self, datum: &Datum) -> Option<Value> {
        let ((space, names), variables) = (datum.variable()?, self.variables.value.read());
        let space = (variables.as_ref()?.namespaces.iter()).find(|own| own.name == space)?;
        let found = (names.iter()).try_fold(&space.value, |value, name| value.get(&**name))?;
        (!found.is_null()).then(|| Value::from_json(found))
    }

    /// What the datum would have read as.
    pub fn shown(self, datum: &Datum) -> Option<String> {
        datum.shown(self.value(datum).as_ref(), &local_now())
    }
}

/// As ISO text, with no zone.
pub fn local_now() -> String {
    let behind = js_sys::Date::new_0().get_timezone_offset() * 60_000.0;
    let shifted = js_sys::Date::new(&(now() as f64 - behind).into());
    String::from(shifted.to_iso_string())
        .chars()
        .take(19)
        .collect()
}
