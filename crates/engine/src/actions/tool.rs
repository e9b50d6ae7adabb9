//! Steps that call a function or an MCP tool.

use baton_api::{Choice, LaneRole};
use baton_fx::{Message, Role, Value};
use baton_lang::{Action, ToolUse};

use crate::builder::{Attempt, EventBuilder};
use crate::convert::{json_or_text, list, record};
use crate::memory::message_table;
use crate::{
    APPROVE, OpenQuestion, REJECT, Request, ToolCall, ToolItem, ToolOutput, ToolTarget, Transition,
};

const REJECTED: &str = "the user rejected this call";

impl EventBuilder<'_> {
    pub(super) fn use_tool(&mut self, action: &Action, tool: &ToolUse) -> Attempt<Transition> {
        let name = self.text(&tool.name)?;
        let target = match &tool.server {
            Some(server) => ToolTarget::Mcp {
                label: self.text(&server.label)?,
                url: self.text(&server.url)?,
                tool: name,
            },
            None => ToolTarget::Function(name),
        };
        let arguments = self
            .record(&tool.arguments, "arguments")?
            .iter()
            .map(|(name, value)| (name.to_string(), value.to_json()))
            .collect();
        let call = ToolCall {
            target,
            arguments,
            approved: false,
            slot: None,
        };
        match self.flag(&tool.require_approval)? {
            true => self.ask_approval(action, call)?,
            false => self.request(Request::Tool(call), action.timeout_ms),
        }
        Ok(Transition::Stay)
    }

    pub(super) fn ask_approval(&mut self, action: &Action, call: ToolCall) -> Attempt<()> {
        let choice = |value: &str, label: &str| Choice {
            value: value.to_owned(),
            label: label.to_owned(),
        };
        let inquiry = OpenQuestion {
            action: action.id.clone(),
            text: format!("Allow a call of `{}` with these arguments?", call.target),
            choices: vec![choice(APPROVE, "Approve"), choice(REJECT, "Reject")],
            details: Some(call.arguments.clone().into()),
            assignees: self.assignees(action)?,
            ..OpenQuestion::default()
        };
        self.request(Request::Approval(inquiry, call), None);
        Ok(())
    }

    pub(super) fn take_tool_output(
        &mut self,
        tool: &ToolUse,
        output: &ToolOutput,
    ) -> Attempt<Transition> {
        let joined = output.joined();
        if output.failed {
            let cause = output.to_message(Role::Tool).text();
            self.store_setback(tool, &cause, record([("error", cause.as_str().into())]))?;
            return match tool.store_result.is_some() && !self.failure_would_be_handled() {
                true => Ok(Transition::DONE),
                false => Err(format!("the tool reported an error: {cause}").into()),
            };
        }
        let row = |item: &ToolItem| match item {
            ToolItem::Text(text) => json_or_text(text),
            ToolItem::Uri(uri) => uri.as_str().into(),
        };
        let is_mcp = tool.server.is_some();
        let result = if is_mcp {
            list(output.items.iter().map(row))
        } else {
            json_or_text(&joined)
        };
        let is_all_text = output
            .items
            .iter()
            .all(|item| matches!(item, ToolItem::Text(_)));
        let text = if is_mcp && is_all_text {
            joined
        } else {
            result.render()
        };
        let (is_sent, conversation) = (
            self.flag(&tool.auto_send)?,
            self.optional_text(&tool.conversation)?,
        );
        let as_message = |role| match is_all_text {
            true => Message::new(role, &text),
            false => output.to_message(role),
        };
        let message = self.identified(as_message(Role::Tool));
        self.store(&tool.store_result, || result)?;
        self.store(&tool.store_messages, || message_table([&message]))?;
        if let Some(conversation) = conversation.filter(|_| !text.is_empty()) {
            self.append(
                &conversation,
                vec![self.identified(as_message(Role::Assistant))],
            );
        }
        if is_sent {
            self.say(&text);
        }
        Ok(Transition::DONE)
    }

    /// Whether the step has an attempt left, or an `onError` of its own or around it in its file.
    fn failure_would_be_handled(&self) -> bool {
        let (program, Some(frame)) = (&self.thread.program, self.thread.frames.last()) else {
            return false;
        };
        let action = &program[frame.action];
        let guarded = program.enclosing(action.place.lane).filter_map(|lane| {
            program[lane]
                .owner
                .filter(|_| program[lane].role != LaneRole::OnError)
        });
        action
            .retry
            .is_some_and(|retry| frame.failures + 1 < retry.attempts)
            || guarded
                .chain([frame.action])
                .any(|action| program.handler(action).is_some())
    }

    pub(super) fn take_rejection(&mut self, tool: &ToolUse) -> Attempt<Transition> {
        self.store_setback(
            tool,
            REJECTED,
            record([
                ("approved", false.into()),
                ("rejected", true.into()),
                ("reason", REJECTED.into()),
            ]),
        )
    }

    /// A function's step stores a record, and an MCP tool's step stores text.
    fn store_setback(
        &mut self,
        tool: &ToolUse,
        cause: &str,
        as_record: Value,
    ) -> Attempt<Transition> {
        self.store(&tool.store_result, || {
            if tool.server.is_some() {
                format!("Error: {cause}").into()
            } else {
                as_record
            }
        })?;
        Ok(Transition::DONE)
    }
}
