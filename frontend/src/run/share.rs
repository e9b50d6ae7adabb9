//! Letting the authors see a private run.

use baton_api::Sharing;
use leptos::prelude::*;

use crate::client;
use crate::state::Run;
use crate::ui::form::FormDialog;
use crate::ui::{IconButton, Submission, Tone, badge, icons, toast};

/// Nothing for a job, and on a server without accounts.
pub fn share_button(run: Run) -> AnyView {
    let sharing = Memo::new(move |_| run.view.read().info.sharing);
    let is_shared = Signal::derive(move || sharing.get() == Some(Sharing::Shared));
    let is_offered =
        move || run.rights().steer && sharing.get().is_some_and(|own| own != Sharing::Open);
    let is_open = RwSignal::new(false);
    view! {
        <Show when=is_offered>
            <IconButton
                label="Share with the authors"
                icon=icons::LuShare2
                look="small"
                pressed=is_shared
                on_press=move || is_open.set(true)
            />
        </Show>
        <Show when=move || is_shared.get()>{badge(Tone::Neutral, "Shared")}</Show>
        <Show when=move || is_open.get()>{dialog(run, !is_shared.get_untracked(), is_open)}</Show>
    }
    .into_any()
}

fn dialog(run: Run, will_share: bool, is_open: RwSignal<bool>) -> AnyView {
    let (title, action, text, sharing, told) = match will_share {
        true => (
            "Share this run with the authors?",
            "Share",
            "Authors and admins can then read all of it, rerun it and keep it as a test. That includes the chat's earlier messages, which the run was given. Later messages stay private.",
            Sharing::Shared,
            "Shared. The authors find it under Runs.",
        ),
        false => (
            "Make this run private again?",
            "Stop sharing",
            "The authors can no longer open it. A rerun or a test that one of them has made of it stays theirs.",
            Sharing::Private,
            "The run is private again.",
        ),
    };
    let submission = Submission::default();
    let submit = move || {
        let request = client::runs::set_shared(&run.id(), will_share);
        submission.send(async move {
            request.await?;
            is_open.try_set(false);
            run.view
                .try_update(|view| view.info.sharing = Some(sharing));
            toast(told);
            Ok(())
        });
    };
    view! {
        <FormDialog title action on_submit=submit on_close=move || is_open.set(false) is_busy=submission.is_busy>
            <p>{text}</p>
            {submission.notice()}
        </FormDialog>
    }
    .into_any()
}
