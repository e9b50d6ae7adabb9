//! The controls that narrow the list. The address holds what they say.

use std::time::Duration;

use baton_api::{EntryKind, Graph, RunStatus};
use leptos::html;
use leptos::prelude::*;

use crate::browser::unique_id;
use crate::model::format;
use crate::model::route::{Route, RunFilter, parse_status};
use crate::state::{AppState, Remote};
use crate::ui::form::{Choices, check_box};
use crate::ui::{icon, icons};

/// The list follows once typing has paused for this long.
const PAUSE: Duration = Duration::from_millis(250);

/// One of the filter's texts.
type Part = fn(&mut RunFilter) -> &mut Option<String>;

#[derive(Clone, Copy)]
struct Filters {
    app: AppState,
    filter: Memo<RunFilter>,
}

pub fn bar(app: AppState, filter: Memo<RunFilter>, graph: Remote<Graph>) -> AnyView {
    let filters = Filters { app, filter };
    let workflows = Signal::derive(move || {
        let library = app.library.files.value.read();
        let entries = library.iter().flat_map(|library| &library.entries);
        let entries = entries.filter(|entry| entry.kind == EntryKind::Workflow);
        entries
            .map(|entry| (entry.id.clone(), entry.name.clone()))
            .collect()
    });
    let statuses = RunStatus::ALL.into_iter();
    let statuses = statuses.filter(|&status| status != RunStatus::Rejected);
    let statuses = statuses.map(|status| (status.as_str().into(), format::status(status).into()));
    let steps = Signal::derive(move || {
        let graph = graph.current().unwrap_or_default();
        graph
            .walk()
            .map(|node| (node.id.clone(), node.label.clone()))
            .collect()
    });
    let choose_workflow =
        move |workflow| filters.change(|filter| (filter.workflow, filter.step) = (workflow, None));
    let choose_status = move |name: Option<String>| {
        filters.change(|filter| filter.status = name.as_deref().and_then(parse_status))
    };
    let show_tests = Callback::new(move |tests| filters.change(|filter| filter.tests = tests));
    let has_workflow = Memo::new(move |_| filter.read().workflow.is_some());
    let step = move || {
        let (chosen, choose) = (filters.part(|filter| &mut filter.step), move |step| {
            filters.change(|filter| filter.step = step)
        });
        (has_workflow.get())
            .then(|| select("Reached", "Any step", steps, chosen, Callback::new(choose)))
    };
    let status = Signal::derive(move || Some(filter.read().status?.as_str().to_owned()));
    view! {
        <div class="filters" role="search">
            <div class="filter filter-search">
                {filters.typed("Search", "search", |filter| &mut filter.search)} {icon(icons::LuSearch)}
            </div>
            {select("Workflow", "All", workflows, filters.part(|filter| &mut filter.workflow), Callback::new(choose_workflow))}
            {step}
            {select("Status", "All", Signal::stored(statuses.collect()), status, Callback::new(choose_status))}
            <div class="filter-days">
                <div class="filter">{filters.typed("From", "date", |filter| &mut filter.from)}</div>
                <div class="filter">{filters.typed("To", "date", |filter| &mut filter.to)}</div>
            </div>
            <Show when=move || app.viewer.is_author()>
                {check_box("Test runs", Signal::derive(move || filter.read().tests), show_tests)}
            </Show>
        </div>
    }
    .into_any()
}

impl Filters {
    fn change(self, change: impl FnOnce(&mut RunFilter)) {
        let mut filter = self.filter.get_untracked();
        change(&mut filter);
        self.app.navigation.go_to(Route::Runs(filter));
    }

    fn part(self, part: Part) -> Signal<Option<String>> {
        Memo::new(move |_| part(&mut self.filter.get()).take()).into()
    }

    /// `kind` is the input's type.
    fn typed(self, label: &'static str, kind: &'static str, part: Part) -> AnyView {
        let (id, input, value) = (unique_id(), NodeRef::<html::Input>::new(), self.part(part));
        // Only a change from elsewhere is written into the box, as writing disturbs the typing.
        Effect::new(move |_| {
            let (input, value) = (input.get()?, value.get().unwrap_or_default());
            (input.value() != value).then(|| input.set_value(&value))
        });
        let apply = move || {
            let typed = input.try_get_untracked()??.value();
            let mut filter = self.filter.try_get_untracked()?;
            let before = std::mem::replace(
                part(&mut filter),
                Some(typed).filter(|text| !text.is_empty()),
            );
            // Back undoes a search, and not each of its letters.
            match before {
                Some(_) => self.app.navigation.replace_with(Route::Runs(filter)),
                None => self.app.navigation.go_to(Route::Runs(filter)),
            }
            Some(())
        };
        let mut apply_soon = debounce(PAUSE, move |()| _ = apply());
        let is_search = kind == "search";
        view! {
            <label for=id.clone()>{label}</label>
            <input
                node_ref=input
                id=id
                class="field"
                type=kind
                autocomplete="off"
                maxlength=is_search.then_some("200")
                max=(!is_search).then_some("9999-12-31")
                placeholder=is_search.then_some("Messages, answers, outputs")
                on:input=move |_| apply_soon(())
            />
        }
        .into_any()
    }
}

/// What the address names is always among the choices, as runs outlive their files and steps.
fn select(
    label: &'static str,
    nothing: &'static str,
    choices: Signal<Choices>,
    chosen: Signal<Option<String>>,
    on_choose: Callback<Option<String>>,
) -> AnyView {
    let all = move || {
        let mut all = [vec![(String::new(), nothing.to_owned())], choices.get()].concat();
        let gone = chosen
            .get()
            .filter(|id| all.iter().all(|(known, _)| known != id));
        all.extend(gone.map(|id| (id.clone(), id)));
        all
    };
    let id = unique_id();
    let choose = move |event| {
        on_choose.run(Some(event_target_value(&event)).filter(|value| !value.is_empty()))
    };
    view! {
        <div class="filter">
            <label for=id.clone()>{label}</label>
            <select id=id class="field" on:change=choose>
                <For each=all key=Clone::clone let((value, name))>
                    <option value=value.clone() prop:selected=move || chosen.get().unwrap_or_default() == value>
                        {name}
                    </option>
                </For>
            </select>
        </div>
    }
    .into_any()
}
