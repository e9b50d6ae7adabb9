//! `/knowledge`: the knowledge bases, their documents, and a search to try.

mod adding;
mod base;
mod documents;
mod search;

use baton_api::KnowledgeList;
use leptos::prelude::*;

use crate::client;
use crate::model::route::Route;
use crate::state::{AppState, Remote};
use crate::ui::form::{FormDialog, form_row, text_box};
use crate::ui::{Button, EmptyState, PageHead, Submission, Tone, icons, notice, placeholder};

pub fn page(app: AppState) -> AnyView {
    let list = Remote::<KnowledgeList>::new(move || {
        app.session.stream.track_library();
        Some(client::knowledge::list())
    });
    let names = Memo::new(move |_| Some(list.value.get()?.names));
    let read_only = Memo::new(move |_| list.value.get()?.read_only);
    let can_write = Memo::new(move |_| names.read().is_some() && read_only.read().is_none());
    let chosen = Memo::new(move |_| match app.navigation.route.get() {
        Route::Knowledge(Some(name)) => Some(name),
        _ => names.get()?.into_iter().next(),
    });
    let is_naming = RwSignal::new(false);
    let link = move |name: String| {
        let (address, label) = (Route::Knowledge(Some(name.clone())).address(), name.clone());
        let current = move || (chosen.read().as_ref() == Some(&name)).then_some("page");
        view! { <a href=address aria-current=current>{label}</a> }
    };
    let pane = move || {
        match chosen.get() {
        Some(name) => untrack(|| base::pane(app, name, can_write, list)),
        None if names.read().is_none() => placeholder(list),
        None => view! {
            <EmptyState
                icon=icons::LuBookOpen
                title="No knowledge bases yet"
                text="Add your team's handbooks, policies and notes. Workflows and agents can then answer from them, and show their sources."
            />
        }
        .into_any(),
    }
    };
    view! {
        <div class="page">
            <PageHead title="Knowledge">
                <Button
                    label="New knowledge base"
                    icon=icons::LuPlus
                    look="small"
                    attr:id="new-base"
                    attr:hidden=move || !can_write.get()
                    on_press=move || is_naming.set(true)
                />
            </PageHead>
            <div class="history knowledge" tabindex="-1">
                {move || read_only.get().map(|reason| notice(Tone::Neutral, reason))}
                <nav class="bases" aria-label="Knowledge bases">
                    <For each=move || names.get().unwrap_or_default() key=String::clone children=link />
                </nav>
                {pane}
            </div>
        </div>
        {move || is_naming.get().then(|| untrack(|| name_form(app, list, is_naming)))}
    }
    .into_any()
}

fn name_form(app: AppState, list: Remote<KnowledgeList>, is_open: RwSignal<bool>) -> AnyView {
    let (name, saving) = (RwSignal::new(String::new()), Submission::default());
    let submit = move || {
        let name = name.get_untracked().trim().to_owned();
        saving.send(async move {
            if !name.starts_with(char::is_alphanumeric) {
                return Err("Give it a name that starts with a letter or a digit."
                    .to_owned()
                    .into());
            }
            client::knowledge::create(&name).await?;
            list.reload();
            if is_open.try_set(false).is_none() {
                app.navigation.go_to(Route::Knowledge(Some(name)));
            }
            Ok(())
        });
    };
    let help = "Workflows and agents name it so, such as “policies”.";
    view! {
        <FormDialog
            title="New knowledge base"
            action="Create"
            on_submit=submit
            on_close=move || is_open.set(false)
            is_busy=saving.is_busy
        >
            {form_row("Name", help, text_box("text", name))}
            {saving.notice()}
        </FormDialog>
    }
    .into_any()
}
