//! The server's mail. It goes into the outbox first, so no run waits for a mail server.

mod sender;

use std::sync::Arc;

use async_trait::async_trait;
use baton_api::{MailStatus, UnsentMail};
use baton_connect::mail::{Mailer, Outbox};
use baton_engine::Pending;
use baton_runtime::{Letter, now};
use baton_store::{NewMail, Recipients, RunRecord, Store};
use tokio::sync::Notify;

use crate::access::Admin;
use crate::error::{Error, Result};
use crate::ids::new_id;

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

    /// A mail to go into a run's commit, whose last line is the link to a page of this server.
    /// There is none where mail is not set up, nor for a test run.
    pub(crate) fn about(
        &self,
        run: &RunRecord,
        to: Recipients,
        subject: String,
        text: &str,
        page: &str,
    ) -> Option<NewMail> {
        self.mailer.as_ref().filter(|_| !run.test)?;
        let letter = Letter {
            subject,
            text: format!("{text}\n\n{}{page}\n", self.address.as_ref()?),
            attachments: Vec::new(),
        };
        Some(new_mail(to, letter))
    }

    /// The link to a new question, for its assignees. It holds nothing that was said in the run:
    /// that may be private, and whoever typed it could speak in the server's name.
    pub(crate) fn of_question(&self, run: &RunRecord, pending: &Pending) -> Option<NewMail> {
        // Whoever is asked again has just answered, and is still there.
        let asked = (pending.request.inquiry())
            .filter(|asked| !asked.assignees.is_empty() && asked.misses == 0)?;
        let name = format!("{:.100}", run.name);
        let mail = self.about(
            run,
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
