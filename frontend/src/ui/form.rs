//! Labelled controls, each bound to a signal of text.

use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use super::button::Button;
use super::dialog::Dialog;
use crate::browser::{focus_soon, recall_in_tab, remember_in_tab, unique_id};

/// A value, and what it is shown as.
pub type Choices = Vec<(String, String)>;

pub fn choices(pairs: &[(&str, &str)]) -> Choices {
    pairs
        .iter()
        .map(|(value, label)| ((*value).to_owned(), (*label).to_owned()))
        .collect()
}

/// A signal whose later values are reported.
pub fn watched<T: Send + Sync + 'static>(initial: T, report: impl Fn(&T) + 'static) -> RwSignal<T> {
    let signal = RwSignal::new(initial);
    Effect::watch(
        move || signal.track(),
        move |(), _, _| signal.with_untracked(&report),
        false,
    );
    signal
}

/// Text that outlasts a reload but not its tab.
pub fn text_of_this_tab(key: String, initial: String) -> RwSignal<String> {
    let text = recall_in_tab(&key).unwrap_or(initial);
    watched(text, move |text| remember_in_tab(&key, Some(text)))
}

/// The control with its label above it, and its help below.
pub fn form_row(label: &str, help: &str, control: AnyView) -> AnyView {
    let (id, help_id) = (unique_id(), unique_id());
    let attributes = view! { <{..} id=id.clone() aria-describedby=help_id.clone() /> };
    view! {
        <div class="form-row">
            <label class="form-label" for=id>
                {label.to_owned()}
            </label>
            {control.add_any_attr(attributes)}
            <p class="muted" id=help_id>
                {help.to_owned()}
            </p>
        </div>
    }
    .into_any()
}

/// `kind` is the input's type.
pub fn text_box(kind: &'static str, text: RwSignal<String>) -> AnyView {
    view! { <input class="field" type=kind autocomplete="off" bind:value=text /> }.into_any()
}

/// A password that is typed twice, and a way to read it that fails if the two differ.
pub fn new_password_rows(label: &str) -> (AnyView, Callback<(), Result<String, String>>) {
    let [first, second] = [(); 2].map(|()| RwSignal::new(String::new()));
    let field = |text: RwSignal<String>| {
        view! { <input class="field" type="password" autocomplete="new-password" bind:value=text /> }.into_any()
    };
    let rows = view! {
        {form_row(label, "At least 8 characters. Several words make a good one.", field(first))}
        {form_row("Once more", "", field(second))}
    };
    let read = move |()| match first.get_untracked() {
        typed if typed == second.get_untracked() => Ok(typed),
        _ => Err("The two passwords differ.".to_owned()),
    };
    (rows.into_any(), Callback::new(read))
}

pub fn drop_down(choices: Choices, chosen: RwSignal<String>) -> AnyView {
    let option = move |(value, label): (String, String)| {
        let own = value.clone();
        view! {
            <option value=value prop:selected=move || *chosen.read() == own>
                {label}
            </option>
        }
    };
    view! {
        <select class="field" on:change=move |event| chosen.set(event_target_value(&event))>
            {choices.into_iter().map(option).collect_view()}
        </select>
    }
    .into_any()
}

/// Whatever the file says is among the choices, so that the form never hides it.
pub fn open_drop_down(mut choices: Choices, chosen: RwSignal<String>) -> AnyView {
    let written = chosen.get_untracked();
    if choices.iter().all(|(value, _)| *value != written) {
        choices.push((written.clone(), written));
    }
    drop_down(choices, chosen)
}

pub fn check_box(label: &str, is_checked: Signal<bool>, on_change: Callback<bool>) -> AnyView {
    view! {
        <label class="check">
            <input
                type="checkbox"
                prop:checked=is_checked
                on:change=move |event| on_change.run(event_target_checked(&event))
            />
            {label.to_owned()}
        </label>
    }
    .into_any()
}

/// A dialog that is one form. Its first field gets the focus.
#[component]
pub fn FormDialog(
    #[prop(into)] title: String,
    /// The label of the button that submits it.
    action: &'static str,
    #[prop(into)] on_submit: Callback<()>,
    #[prop(into)] on_close: Callback<()>,
    /// While it is true, the form cannot be submitted. Its button keeps the focus.
    #[prop(optional, into)]
    is_busy: Signal<bool>,
    /// More buttons.
    #[prop(optional, into)]
    tools: ViewFn,
    children: Children,
) -> impl IntoView {
    let id = unique_id();
    focus_soon(format!("#{id} .field"));
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        if !is_busy.get_untracked() {
            on_submit.run(());
        }
    };
    view! {
        <Dialog title on_close>
            <form class="job-form" id=id on:submit=submit>
                <div class="dialog-body">{children()}</div>
                <div class="dialog-foot">
                    {tools.run()} <Button label="Cancel" on_press=on_close />
                    <button type="submit" class="button primary" aria-disabled=move || is_busy.get().to_string()>
                        {action}
                    </button>
                </div>
            </form>
        </Dialog>
    }
}
