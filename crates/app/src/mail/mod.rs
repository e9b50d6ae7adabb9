//! The server's mail. It goes into the outbox first, so no run waits for a mail server.

mod sender;

use std::sync::Arc;

use async_trait::async_trait;
use baton_api::{MailStatus, UnsentMail};
use baton_connect::mail::{Mailer, Outbox};
use baton_engine::Pending;
use baton_runtime::{Letter, now};
use baton_store::{NewMail, Recipients, RunRecord, Store, UserId};
use tokio::sync::Notify;

use crate::access::Admin;
use crate::error::{Error, Result};
use crate::ids::{in_a_path, new_id};

const MAILS_LISTED: u32 = 50;

pub struct Mail {
    /// Absent if mail is not set up.
    mailer: Option<Arc<Mailer>>,
    /// Where people reach the server, with no slash at its end.
    address: Option<String>,
    queue: Queue,
}

#[derive(Clone)]
struct Queue {
    store: Store,
    added: Arc<Notify>,
}

fn new_mail(to: Recipients, letter: Letter) -> NewMail {
    NewMail {
        id: new_id(),
        to,
        letter,
        question: None,
        created_at: now(),
    }
}

#[async_trait]
impl Outbox for Queue {
    async fn add(&self, to: Vec<String>, letter: Letter) -> std::result::Result<(), String> {
        let mail = new_mail(Recipients::Addresses(to), letter);
        let added = self.store.add_mail(&mail).await;
        self.added.notify_one();
        added.map_err(|error| Error::from(error).to_string())
    }
}

impl Mail {
    pub(crate) fn new(store: &Store, mailer: Option<Arc<Mailer>>, address: Option<String>) -> Self {
        let queue = Queue {
            store: store.clone(),
            added: Arc::default(),
        };
        if let Some(mailer) = &mailer {
            mailer.use_outbox(queue.clone());
        }
        Self {
            mailer,
            address,
            queue,
        }
    }

    pub(crate) fn is_set_up(&self) -> bool {
        self.mailer.is_some() && self.address.is_some()
    }

    /// Its last line is the link to a page of this server. There is none where mail is not set up.
    fn with_link(
        &self,
        to: Recipients,
        subject: String,
        text: &str,
        page: &str,
    ) -> Option<NewMail> {
        let address = self.mailer.as_ref().and(self.address.as_ref())?;
        let letter = Letter {
            subject,
            text: format!("{text}\n\n{address}{page}\n"),
            attachments: Vec::new(),
        };
        Some(new_mail(to, letter))
    }

    /// For the watchers. The cause stays out of it, as that may quote what a sender delivered.
    fn of_trouble(&self, workflow: &str, name: &str, what: &str, page: &str) -> Option<NewMail> {
        let text = format!(
            "“{name:.100}”: {what}. You asked to hear of this under its Triggers, and get at most one such mail in ten minutes. See why here:"
        );
        let to = Recipients::Watchers(workflow.to_owned());
        self.with_link(to, format!("{name:.100}: {what}"), &text, page)
    }

    pub(crate) fn of_failure(&self, run: &RunRecord) -> Option<NewMail> {
        let page = format!("/runs/{}", run.id);
        (run.owner == UserId::trigger()).then(|| {
            self.of_trouble(
                &run.workflow,
                &run.name,
                "a triggered run has failed",
                &page,
            )
        })?
    }

    pub(crate) async fn tell_of_refusal(&self, workflow: &str, name: &str) -> Result<()> {
        let page = format!("/edit/{}?pane=triggers", in_a_path(workflow));
        if let Some(mail) =
            self.of_trouble(workflow, name, "a scheduled run could not start", &page)
        {
            self.queue.store.add_mail(&mail).await?;
            self.announce();
        }
        Ok(())
    }

    /// The link to a new question, for its assignees. It holds nothing that was said in the run:
    /// that may be private, and whoever typed it could speak in the server's name.
    pub(crate) fn of_question(&self, run: &RunRecord, pending: &Pending) -> Option<NewMail> {
        // Whoever is asked again has just answered, and is still there.
        let asked = (pending.request.inquiry())
            .filter(|asked| !asked.assignees.is_empty() && asked.misses == 0 && !run.test)?;
        let name = format!("{:.100}", run.name);
        let mail = self.with_link(
            Recipients::People(asked.assignees.clone()),
            format!("{name}: a question waits for your answer"),
            &format!("The workflow “{name}” has a question for you. Read and answer it here:"),
            &format!("/inbox/{}/{}", run.id, pending.key),
        )?;
        let question = Some((run.id.clone(), pending.key));
        Some(NewMail { question, ..mail })
    }

    /// To be called after a commit that has added some.
    pub(crate) fn announce(&self) {
        self.queue.added.notify_one();
    }

    pub async fn status(&self, _: &Admin) -> Result<MailStatus> {
        let (count, oldest) = self.queue.store.unsent_mail(MAILS_LISTED).await?;
        let shown = |mail: baton_store::UnsentMail| UnsentMail {
            to: match mail.to {
                Recipients::Addresses(names) | Recipients::People(names) => names,
                Recipients::Watchers(workflow) => vec![format!("the watchers of {workflow}")],
            },
            is_question: mail.is_question,
            created_at: mail.created_at,
            attempts: mail.attempts,
            next_attempt_at: mail.due_at,
            problem: mail.problem,
        };
        Ok(MailStatus {
            setup: self.mailer.as_ref().map(|mailer| mailer.setup()),
            count,
            outbox: oldest.into_iter().map(shown).collect(),
        })
    }
}
