//! Calling an agent: its input, its tool calls, its reply, and the external loop.

use std::collections::HashSet;

use baton_fx::{Content, ContentKind, File, Message, Record, Role, Value};
use baton_lang::{Action, AgentCall, Op, Path, namespace};

use crate::builder::{Attempt, EventBuilder};
use crate::convert::{json_or_text, list, record};
use crate::json_in_reply;
use crate::memory::{last_message_changes, message_table};
use crate::prompt::placeholders;
use crate::thread::AgentExchange;
use crate::{AgentInput, Note, OpenQuestion, Outcome, REJECT, Reply, Request, Transition};

/// How many times a model may call tools before it must answer.
const MOST_TOOL_ROUNDS: usize = 10;
pub(super) const UNEXPECTED: &str = "the step was given an outcome that it did not ask for";

/// What the model is told of a call, once the call is over.
pub(crate) fn tool_result_for_model(outcome: &Outcome) -> Option<Message> {
    match outcome {
        Outcome::Tool(output) => {
            let mut message = output.to_message(Role::Tool);
            if output.failed {
                message.content.insert(0, Content::text("Error: "));
            }
            Some(message)
        }
        Outcome::Found(found) => Some(Message::new(Role::Tool, &found.for_a_model())),
        Outcome::Answer(answer) if answer == REJECT => Some(Message::new(
            Role::Tool,
            "Error: the user rejected this call.",
        )),
        _ => None,
    }
}

/// The metadata of a reply that was cut off has this field.
const TRUNCATED: &str = "truncated";

impl EventBuilder<'_> {
    pub(super) fn call_agent(&mut self, action: &Action, call: &AgentCall) -> Attempt<Transition> {
        let name = self.text(&call.agent)?;
        let agent = self
            .run
            .plan
            .agent(&self.thread.program, &name)
            .map_err(|unknown| unknown.to_string())?;
        let conversation = match self.optional_text(&call.conversation)? {
            Some(id) => id,
            None if call.messages.is_some() || call.arguments.is_some() => self.new_id("conv"),
            None => self.thread.memory.main.clone(),
        };
        let mut input = call
            .messages
            .as_ref()
            .map(|messages| self.messages(messages))
            .transpose()?
            .unwrap_or_default();
        let held = self.thread.memory.conversation(&conversation);
        if !input.is_empty() {
            let ids: HashSet<_> = held.iter().map(|message| &message.id).collect();
            input.retain(|message| !ids.contains(&message.id));
        }
        let given = call
            .arguments
            .as_ref()
            .map(|arguments| self.record(arguments, "input.arguments"))
            .transpose()?
            .unwrap_or_default();
        // A file goes along whole, and its argument names it.
        let mut files = Vec::new();
        let named = |(name, value): (&baton_fx::Name, &Value)| match File::from_value(value) {
            Some(file) => {
                files.push(file.clone());
                (name.clone(), file.name.into())
            }
            None => (name.clone(), value.clone()),
        };
        let given: Record = given.iter().map(named).collect();
        let mut arguments = Record::new();
        for (_, written, name) in
            placeholders(&agent.instructions).filter(|(.., name)| !name.is_empty())
        {
            match given.get(name) {
                Some(value) => arguments.set(name.into(), value.clone()),
                None => self.remark(|| {
                    format!("No argument fills `{written}`, so it stays in the instructions.")
                }),
            }
        }
        // With nothing else to read, the agent is given even those that its instructions hold.
        let is_alone = input.is_empty() && held.is_empty();
        let lines = |is_wanted: &dyn Fn(&str) -> bool| {
            let wanted = given.iter().filter(|(name, _)| is_wanted(name));
            let lines = wanted.map(|(name, value)| format!("{name}: {}", value.render()));
            lines.collect::<Vec<_>>().join("\n")
        };
        match lines(&|name| arguments.get(name).is_none()) {
            unplaced if unplaced.is_empty() && is_alone => {
                self.put_ahead(&lines(&|_| true), &mut input)
            }
            unplaced => self.put_ahead(&unplaced, &mut input),
        }
        if !files.is_empty() {
            input.push(self.identified(Message::new(Role::User, "").with_files(files)));
        }
        if input.is_empty() && held.is_empty() {
            if call.messages.is_some() || call.arguments.is_some() {
                return Err("the agent has nothing to read, as its `input` is blank"
                    .to_owned()
                    .into());
            }
            let last = self
                .thread
                .memory
                .variable(namespace::SYSTEM, "LastMessageText")
                .map(Value::render);
            input.push(self.identified(Message::new(Role::User, &last.unwrap_or_default())));
        }
        self.request(
            Request::Model(Some(AgentInput {
                agent: name.into(),
                conversation,
                input,
                arguments,
            })),
            action.timeout_ms,
        );
        Ok(Transition::Stay)
    }

    /// Puts lines ahead of the new user text, or, if there is none, in a message of their own.
    fn put_ahead(&self, lines: &str, input: &mut Vec<Message>) {
        match input.iter_mut().rfind(|message| message.role == Role::User) {
            _ if lines.is_empty() => {}
            Some(message) => {
                let value = format!("{lines}\n{}", message.text()).into();
                message
                    .content
                    .retain(|part| part.kind != ContentKind::Text);
                message.content.insert(
                    0,
                    Content {
                        kind: ContentKind::Text,
                        value,
                        media_type: None,
                    },
                );
            }
            None => input.push(self.identified(Message::new(Role::User, lines))),
        }
    }

    pub(super) fn resume_agent(
        &mut self,
        action: &Action,
        call: &AgentCall,
        request: &Request,
        outcome: &Outcome,
    ) -> Attempt<Transition> {
        let exchange = self
            .thread
            .exchange()
            .ok_or_else(|| UNEXPECTED.to_owned())?;
        if let Outcome::Reply(reply) = outcome {
            for remark in &reply.remarks {
                self.remark(|| remark.clone());
            }
        }
        match (request, outcome) {
            (_, Outcome::Reply(reply)) if reply.calls.is_empty() => {
                return self.take_reply(action, call, exchange, reply);
            }
            (Request::Question(_), Outcome::Answer(answer)) => {
                return self.continue_exchange(action, call, exchange, answer);
            }
            (_, Outcome::Reply(reply)) => self.start_calls(action, exchange, reply)?,
            (Request::Tool(tool) | Request::Approval(_, tool), _) => {
                let failed = match outcome {
                    Outcome::Tool(output) => output.failed,
                    other => !matches!(other, Outcome::Found(_)),
                };
                self.event.notes.push(Note::ToolCalled {
                    name: tool.target.to_string(),
                    failed,
                });
            }
            _ => return Err(UNEXPECTED.to_owned().into()),
        }
        if self.event.opened.is_empty() && self.thread.open().len() == 1 {
            self.request(Request::Model(None), action.timeout_ms);
        }
        Ok(Transition::Stay)
    }

    fn start_calls(
        &mut self,
        action: &Action,
        exchange: &AgentExchange,
        reply: &Reply,
    ) -> Attempt<()> {
        if exchange.rounds.len() >= MOST_TOOL_ROUNDS {
            return Err(format!(
                "the agent was still calling tools after the limit of {MOST_TOOL_ROUNDS} rounds"
            )
            .into());
        }
        for (slot, wish) in reply.calls.iter().enumerate() {
            match wish.to_call(slot) {
                Ok(call) if wish.needs_approval => self.ask_approval(action, call)?,
                Ok(call) => self.request(Request::Tool(call), action.timeout_ms),
                Err(told) => self.remark(|| told),
            }
        }
        Ok(())
    }

    fn take_reply(
        &mut self,
        action: &Action,
        call: &AgentCall,
        exchange: &AgentExchange,
        reply: &Reply,
    ) -> Attempt<Transition> {
        let (name, text, is_cut) = (self.agent_name(exchange), reply.text.as_str(), reply.cut);
        let sources = [&exchange.sources[..], &reply.sources].concat();
        let reply = Message {
            author: Some(name.as_str().into()),
            metadata: if is_cut {
                record([(TRUNCATED, true.into())])
            } else {
                Value::Blank
            },
            ..self.identified(Message::new(Role::Assistant, text))
        };
        let is_sent = self.flag(&call.auto_send)?;
        self.set_agent(exchange, Some(&reply), &sources, Value::Blank)?;
        self.store(&call.store_messages, || message_table([&reply]))?;
        self.store(&call.store_text, || text.into())?;
        if let Some(path) = &call.store_object {
            // What parses in a reply that was cut off may be any part of what was meant.
            match json_in_reply(text).filter(|_| !is_cut) {
                Some(json) => self.set(path, Value::from_json(&json))?,
                None if call.store_messages == call.store_object => {}
                None if text.trim().is_empty() => self.set(path, Value::Blank)?,
                None => self.set(path, text.into())?,
            }
        }
        let (conversation, main) = (&exchange.brief.conversation, &self.thread.memory.main);
        self.append(
            conversation,
            exchange
                .brief
                .input
                .iter()
                .chain([&reply])
                .cloned()
                .collect(),
        );
        if is_sent {
            self.say(text);
            self.show_sources(sources);
            if conversation != main {
                self.append(main, vec![reply]);
            }
        }
        let Some(external) = &call.external_loop else {
            return Ok(Transition::DONE);
        };
        if !self.condition(&external.when)? {
            return Ok(Transition::DONE);
        }
        if exchange.answers >= external.max_answers {
            self.remark(|| {
                format!(
                    "The exchange ended at its limit of {} answers.",
                    external.max_answers
                )
            });
            return Ok(Transition::DONE);
        }
        let inquiry = OpenQuestion {
            action: action.id.clone(),
            text: format!("Reply to {name}"),
            allow_free_text: true,
            assignees: self.assignees(action)?,
            ..OpenQuestion::default()
        };
        self.request(Request::Question(inquiry), None);
        Ok(Transition::Stay)
    }

    fn continue_exchange(
        &mut self,
        action: &Action,
        call: &AgentCall,
        exchange: &AgentExchange,
        answer: &str,
    ) -> Attempt<Transition> {
        let message = self.answer_message(answer);
        self.event.changes.extend(last_message_changes(&message));
        self.set(&Path::local("userInput"), answer.into())?;
        if !call
            .external_loop
            .as_ref()
            .map_or(Ok(false), |external| self.condition(&external.when))?
        {
            return Ok(Transition::DONE);
        }
        self.check_cap(&action.id)?;
        self.request(
            Request::Model(Some(AgentInput {
                input: vec![message],
                ..exchange.brief.clone()
            })),
            action.timeout_ms,
        );
        Ok(Transition::Stay)
    }

    fn agent_name(&self, exchange: &AgentExchange) -> String {
        self.run
            .plan
            .agent(&self.thread.program, &exchange.brief.agent)
            .map(|agent| agent.name.clone())
            .unwrap_or_default()
    }

    pub(super) fn set_agent(
        &mut self,
        exchange: &AgentExchange,
        reply: Option<&Message>,
        sources: &[crate::Hit],
        error: Value,
    ) -> Attempt<()> {
        let text = reply.map_or(Value::Blank, |reply| reply.text().into());
        let calls = exchange
            .rounds
            .iter()
            .flat_map(|round| &round.calls)
            .map(|(call, result)| {
                let result = result
                    .as_ref()
                    .map_or(Value::Blank, |said| said.text().into());
                record([
                    ("name", call.name.as_str().into()),
                    ("arguments", json_or_text(&call.arguments)),
                    ("result", result),
                ])
            });
        let mut agent = record([
            ("name", self.agent_name(exchange).into()),
            ("text", text.clone()),
            ("response", text),
            ("messages", message_table(reply)),
            ("toolCalls", list(calls)),
            ("error", error),
            (
                TRUNCATED,
                reply.is_some_and(|reply| !reply.metadata.is_blank()).into(),
            ),
        ]);
        if let Value::Record(fields) = &mut agent
            && !sources.is_empty()
        {
            fields.set("sources".into(), crate::Hit::table(sources));
        }
        self.set(&Path::whole(namespace::AGENT), agent)
    }

    pub(crate) fn will_show_reply(&mut self) -> bool {
        let op = self
            .thread
            .frames
            .last()
            .map(|frame| &self.action(frame.action).op);
        !self.thread.lineage.muted
            && matches!(op, Some(Op::Agent(call)) if self.flag(&call.auto_send).unwrap_or(false))
    }
}
