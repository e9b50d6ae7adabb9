//! Whether mail is set up, and what has not been sent.

use baton_api::{MailSetup, MailStatus, UnsentMail};
use leptos::prelude::*;

use crate::browser::brief_time;
use crate::client;
use crate::model::format::{ago, count};
use crate::state::{AppState, Remote};
use crate::ui::{Button, Tone, icons, notice, placeholder};

pub(super) fn page(app: AppState, is_shown: Signal<bool>) -> AnyView {
    let status = Remote::<MailStatus>::new(move || is_shown.get().then(client::settings::mail));
    let setup = Memo::new(move |_| Some(status.value.read().as_ref()?.setup.clone()));
    let outbox = move || {
        let MailStatus {
            setup,
            count: total,
            outbox,
        } = status.value.get()?;
        let summary = match total {
            0 => setup.map(|_| "The outbox is empty.".to_owned())?,
            _ if total > outbox.len() as u64 => {
                format!(
                    "{} in the outbox. These are the oldest.",
                    count(total, "mail")
                )
            }
            _ => format!("{} in the outbox.", count(total, "mail")),
        };
        Some(view! {
            <p class="mail-summary">{summary}</p>
            <ol class="audit">{outbox.into_iter().map(|mail| row(app, mail)).collect_view()}</ol>
        })
    };
    view! {
        <div class="settings-lead">
            <p class="muted">"Mail tells people of the questions that are assigned to them."</p>
            <Button label="Refresh" icon=icons::LuRotateCw on_press=move || status.reload() />
        </div>
        {placeholder(status)}
        {move || status.failure.get().filter(|_| setup.read().is_some()).map(|failure| notice(Tone::Danger, failure.message))}
        {move || setup.get().map(facts)}
        <div aria-live="polite">{outbox}</div>
    }
    .into_any()
}

fn facts(setup: Option<MailSetup>) -> AnyView {
    let Some(setup) = setup else {
        let text = "Mail is not set up, so questions are only in the inbox. To send mail, start Baton with `BATON_SMTP_URL` and `BATON_MAIL_FROM`.";
        return notice(Tone::Neutral, text.to_owned());
    };
    let encryption = if setup.is_encrypted {
        "encrypted"
    } else {
        "not encrypted"
    };
    let domains = match setup.allowed_domains.is_empty() {
        true => "Nobody. BATON_MAIL_ALLOWED_DOMAINS names the domains.".to_owned(),
        false => setup.allowed_domains.join(", "),
    };
    view! {
        <div class="outputs">
            <dl>
                <dt>"Mail server"</dt> <dd>{format!("{}, {encryption}", setup.server)}</dd>
                <dt>"From"</dt> <dd>{setup.from}</dd>
                <dt>"Workflows may mail"</dt> <dd>{domains}</dd>
            </dl>
        </div>
    }
    .into_any()
}

fn row(app: AppState, mail: UnsentMail) -> AnyView {
    let what = if mail.is_question {
        "A question's link"
    } else {
        "A mail"
    };
    let state = match mail.problem {
        None => "waiting to be sent".to_owned(),
        Some(_) => format!(
            "{} · next at {}",
            count(mail.attempts, "attempt"),
            brief_time(mail.next_attempt_at)
        ),
    };
    view! {
        <li>
            <p>{what} " to " <strong>{mail.to.join(", ")}</strong></p>
            {mail.problem.map(|problem| view! { <p class="mail-problem">"Not sent: " {problem}</p> })}
            <p class="muted">{move || ago(mail.created_at, app.session.now.get())} " · " {state}</p>
        </li>
    }
    .into_any()
}
