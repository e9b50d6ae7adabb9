mod agents;
mod approvals;
mod assignees;
mod calls;
mod control;
mod encoding;
mod extensions;
mod growth;
mod inputs;
mod json;
mod properties;
mod questions;
mod rerun;
mod retries;
mod secrets;
mod shapes;
mod values;
mod waits;

use std::sync::Arc;

use baton_api::Report;
use baton_engine::*;
use baton_lang::{CallClass, CheckContext, Document, McpServerFacts};

/// A run under test, with its log.
#[derive(Clone)]
struct Play {
    run: Run,
    log: Vec<Event>,
    /// Whether to rebuild the run from its stored log after every event.
    restarts: bool,
}

/// The workflow, beside the agents `Echo` and `Greeter` and these other files.
fn plan(source: &str, others: &[(&str, &str)]) -> Plan {
    let agents = [
        ("Echo", "instructions: Repeat."),
        ("Greeter", "instructions: Greet {{ name }} in {{language}}."),
    ];
    let read =
        |(id, text): &(&str, &str)| Arc::new(Document::read(id, text, &|_| Err(String::new())));
    let documents: Vec<_> = [("test", source)]
        .iter()
        .chain(&agents)
        .chain(others)
        .map(read)
        .collect();
    let mut check_context = CheckContext {
        files: documents
            .iter()
            .map(|document| document.file_facts(&[]))
            .collect(),
        ..CheckContext::default()
    };
    check_context.policy.enabled = CallClass::ALL.into();
    check_context.policy.connections = [("billing".into(), None)].into();
    check_context.policy.functions = vec!["lookup".into()];
    check_context.policy.mcp_servers = vec![McpServerFacts {
        label: "docs".into(),
        url: None,
        tools: vec!["search".into()],
    }];
    let errors: Vec<_> = documents[0]
        .check(&check_context)
        .into_iter()
        .filter(|found| found.is_blocking())
        .collect();
    assert_eq!(errors, [], "{source}");
    Plan::new(documents).unwrap()
}

/// Starts a workflow given as its list of actions, restarting it after every event.
fn play(actions: &str) -> Play {
    Play::new(plan(&format!("actions:\n{actions}"), &[]), true)
}

fn reply(text: &str) -> Outcome {
    Outcome::Reply(Reply {
        text: text.into(),
        ..Reply::default()
    })
}

impl Play {
    fn new(plan: Plan, restarts: bool) -> Self {
        let setup = Setup {
            message: "hello".into(),
            seed: 1,
            detail: true,
            ..Setup::default()
        };
        let mut play = Self {
            run: Run::new(Arc::new(plan), Arc::new(setup)),
            log: Vec::new(),
            restarts,
        };
        play.advance();
        play
    }

    fn record(&mut self, event: Event) {
        self.run.apply(&event).unwrap();
        self.log
            .push(serde_json::from_str(&serde_json::to_string(&event).unwrap()).unwrap());
        if self.restarts {
            self.run = Run::new(self.run.latest_plan().clone(), self.run.setup().clone());
            self.log
                .iter()
                .for_each(|event| self.run.apply(event).unwrap());
        }
    }

    fn advance(&mut self) {
        while let Some(event) = self.run.next(0) {
            self.record(event);
        }
    }

    fn pending(&self) -> Vec<Pending> {
        self.run
            .pending()
            .into_iter()
            .map(|(_, pending)| pending.clone())
            .collect()
    }

    fn request(&self) -> Request {
        self.pending().remove(0).request
    }

    /// Settles the open request at this place in branch order.
    fn settle_at(&mut self, place: usize, outcome: Outcome) -> &mut Self {
        self.record(
            self.run
                .settle(self.pending()[place].key, outcome, 0)
                .unwrap(),
        );
        self.advance();
        self
    }

    fn settle(&mut self, outcome: Outcome) -> &mut Self {
        self.settle_at(0, outcome)
    }

    fn answer(&mut self, text: &str) -> &mut Self {
        self.settle(Outcome::Answer(text.into()))
    }

    /// Each message of the first open model request, as `role: text`.
    fn prompt(&self) -> Vec<String> {
        let prompt = self.run.prompt(self.pending()[0].key).unwrap();
        prompt
            .messages
            .iter()
            .map(|message| format!("{}: {}", message.role.as_str(), message.text))
            .collect()
    }

    fn report(&self) -> Report {
        self.run.report()
    }

    fn messages(&self) -> Vec<String> {
        self.report().messages
    }

    fn local(&self) -> serde_json::Value {
        self.report().variables["Local"].clone()
    }

    #[track_caller]
    fn error(&self) -> String {
        let error = self.report().error.expect("the run did not fail");
        format!("{}: {}", error.action.unwrap(), error.message)
    }
}
