//! What each action does when it starts, and when one of its requests is settled.

pub(crate) mod agent;
mod choose;
mod conversation;
mod files;
mod http;
mod invoke;
mod knowledge;
mod question;
mod table;
mod tool;
mod wait;

use baton_fx::{Record, Table, Value};
use baton_lang::{ActionIx, Arguments, Op};

use crate::builder::{Attempt, EventBuilder};
use crate::convert::convert;
use crate::thread::Frame;
use crate::{Exit, Outcome, Request, Transition};

/// What a plain kind does. Its fields have been read by their shapes in the catalogue.
type Behaviour = fn(&mut EventBuilder, &Arguments) -> Attempt<()>;

fn behaviour_of(kind: &str) -> Option<Behaviour> {
    let mut known = [conversation::KINDS].into_iter().flatten();
    known.find_map(|(name, behaviour)| (*name == kind).then_some(*behaviour))
}

impl EventBuilder<'_> {
    pub(crate) fn begin(&mut self, index: ActionIx) -> Attempt<Transition> {
        let action = self.action(index);
        match &action.op {
            Op::Nothing => {}
            Op::Set(assignments) => {
                for (path, expr) in assignments {
                    let value = self.eval(expr)?;
                    self.assign(path, value)?;
                }
            }
            Op::Clear(namespace) => self.set(namespace, Record::new().into())?,
            Op::Parse {
                variable,
                value,
                into,
            } => {
                let value = convert(self.eval(value)?, into, &self.run.setup.zone())?;
                self.assign(variable, value)?;
            }
            Op::EditTable(edit) => self.edit_table(edit)?,
            Op::Send(message) => self.send(message)?,
            Op::Plain(kind, arguments) => {
                let unknown = || format!("this program cannot run `{kind}`");
                behaviour_of(kind).ok_or_else(unknown)?(self, arguments)?
            }
            Op::Choose { subject, tests } => return self.choose(subject, tests),
            Op::Foreach(each) => {
                let items = match self.eval(&each.source)? {
                    Value::Table(items) => items,
                    Value::Blank => Table::new(),
                    other => {
                        return Err(format!(
                            "the loop is given {} and not a list",
                            other.type_name()
                        )
                        .into());
                    }
                };
                let total = items.len() as u32;
                return Ok(if each.parallelism.is_some() {
                    Transition::Fork {
                        total,
                        items: Some(items),
                    }
                } else {
                    Transition::Loop(items)
                });
            }
            Op::Parallel { .. } => {
                let total = self
                    .thread
                    .program
                    .handler(index)
                    .unwrap_or(action.lanes.len());
                return Ok(Transition::Fork {
                    total: total as u32,
                    items: None,
                });
            }
            Op::Wait(time) => return self.wait(action, time),
            Op::Break => return Ok(Transition::leave(Exit::Break)),
            Op::Continue => return Ok(Transition::leave(Exit::Continue)),
            Op::Goto(target) => return Ok(Transition::leave(Exit::Goto(target.clone()))),
            Op::End { whole_run: false } => return Ok(Transition::leave(Exit::End)),
            Op::End { whole_run: true } => return Ok(Transition::leave(Exit::EndRun)),
            Op::Agent(call) => return self.call_agent(action, call),
            Op::Ask(ask) => return self.begin_question(index, ask),
            Op::Tool(tool) => return self.use_tool(action, tool),
            Op::Http(call) => return self.send_http(action, call),
            Op::Invoke(call) => return self.invoke(action, call),
            Op::ReadFile(read) => return self.read_file(read),
            Op::WriteFile(write) => return self.write_file(write),
            Op::Search(search) => return self.search(action, search),
        }
        Ok(Transition::DONE)
    }

    pub(crate) fn resume(
        &mut self,
        frame: &Frame,
        request: &Request,
        outcome: &Outcome,
    ) -> Attempt<Transition> {
        let action = self.action(frame.action);
        match (&action.op, request, outcome) {
            (_, Request::Delay, _)
                if self
                    .thread
                    .exchange()
                    .is_some_and(|exchange| !exchange.replied) =>
            {
                self.request(Request::Model(None), action.timeout_ms);
                Ok(Transition::Stay)
            }
            (_, Request::Delay | Request::Breakpoint(_), _) => self.begin(frame.action),
            (_, Request::Wait { .. }, _) => Ok(Transition::DONE),
            (_, Request::Held(_, call), Outcome::Answer(answer)) => {
                self.release(call, answer);
                Ok(Transition::Stay)
            }
            (Op::Ask(ask), Request::Question(inquiry), _) => {
                self.resume_question(action, ask, inquiry, outcome)
            }
            (_, _, Outcome::Failed(cause) | Outcome::Unsent(cause)) => {
                self.give_up(&action.op, cause.clone())
            }
            (_, _, Outcome::Elapsed) => self.give_up(
                &action.op,
                format!(
                    "it took longer than its time limit of {} ms",
                    action.timeout_ms.unwrap_or(0)
                ),
            ),
            (_, Request::Tool(call), Outcome::NeedsApproval) => {
                self.ask_approval(action, call.clone())?;
                Ok(Transition::Stay)
            }
            (_, Request::Approval(_, call), Outcome::Answer(answer))
                if answer == crate::APPROVE =>
            {
                self.request(
                    Request::Tool(crate::ToolCall {
                        approved: true,
                        ..call.clone()
                    }),
                    action.timeout_ms,
                );
                Ok(Transition::Stay)
            }
            (Op::Agent(call), ..) => self.resume_agent(action, call, request, outcome),
            (Op::Tool(tool), _, Outcome::Tool(output)) => self.take_tool_output(tool, output),
            (Op::Tool(tool), _, Outcome::Answer(_)) => self.take_rejection(tool),
            (Op::Http(call), _, Outcome::Http(response)) => self.take_response(call, response),
            (Op::ReadFile(read), _, Outcome::Read { content, .. }) => {
                self.set(&read.variable, content.clone())?;
                Ok(Transition::DONE)
            }
            (Op::WriteFile(write), _, Outcome::Written(file)) => self.take_written(write, file),
            (Op::Search(search), _, Outcome::Found(found)) => {
                self.set(&search.variable, crate::Hit::table(&found.hits))?;
                Ok(Transition::DONE)
            }
            _ => Err(agent::UNEXPECTED.to_owned().into()),
        }
    }

    fn give_up(&mut self, op: &Op, cause: String) -> Attempt<Transition> {
        if let (Op::Agent(_), Some(exchange)) = (op, self.thread.exchange()) {
            self.set_agent(exchange, None, &[], cause.as_str().into())?;
        }
        Err(cause.into())
    }
}

#[test]
fn every_kind_in_the_catalogue_does_something() {
    for kind in baton_lang::catalogue::kinds() {
        let source = format!("actions: [{{kind: {}}}]", kind.name);
        let document = baton_lang::Document::read("test", &source, &|_| Err(String::new()));
        if let Op::Plain(name, _) = document.program().unwrap().actions[0].op {
            assert!(behaviour_of(name).is_some(), "{name}");
        }
    }
}
