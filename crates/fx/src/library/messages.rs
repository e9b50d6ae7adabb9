//! Chat messages, which only workflows have.

use std::sync::Arc;

use super::declaration::{Gives, Param, TEXT, takes};
use crate::error::Outcome;
use crate::eval::{Args, Context};
use crate::message::{self, Message, Role};
use crate::types::Type;
use crate::value::Value;

/// A message mixes freely with text and with the host's own messages, so it has no static type.
const MESSAGE: Gives = Gives::Fixed(|| Type::Any);

declare! { "Messages", Workflow:
    UserMessage "(text)", "A message from the user, or Blank if the text is empty.",
    r#"UserMessage("Hi").Role"# => r#""user""#,
    takes(&[Param::Any], MESSAGE), Eager(|context, args| new(context, args, Role::User));

    AgentMessage "(text)", "A message from the assistant, or Blank if the text is empty.",
    r#"AgentMessage("Hi").Role"# => r#""assistant""#,
    takes(&[Param::Any], MESSAGE), Eager(|context, args| new(context, args, Role::Assistant));

    AssistantMessage "(text)", "An older name for `AgentMessage`.",
    r#"AssistantMessage("Hi").Text"# => r#""Hi""#,
    takes(&[Param::Any], MESSAGE), Eager(|context, args| new(context, args, Role::Assistant));

    SystemMessage "(text)", "A system message, or Blank if the text is empty.",
    r#"SystemMessage("Be brief.").Role"# => r#""system""#,
    takes(&[Param::Any], MESSAGE), Eager(|context, args| new(context, args, Role::System));

    MessageText "(messages)", "The trimmed text of a message, or of a table of them with one to a line.",
    r#"MessageText(UserMessage(" Hi "))"# => r#""Hi""#,
    takes(&[Param::Any], TEXT), Eager(|context, args| Ok(rendered(context, args.get(0), message::text_of)?.into()));
}

/// Text as it is, and any other value through `render`, within the budget.
pub(super) fn rendered(
    context: &mut Context,
    value: &Value,
    render: fn(&Value) -> String,
) -> Outcome<Arc<str>> {
    if let Value::Text(text) = value {
        return Ok(text.clone());
    }
    context.budget.spend_on_steps(4)?;
    // Indentation makes deep JSON longer than the value itself.
    context
        .budget
        .spend_on_scan(value.size().saturating_mul(1 + value.depth() / 8))?;
    Ok(render(&value.settled(&mut context.budget)?).into())
}

fn new(context: &mut Context, args: Args, role: Role) -> Outcome {
    let text = rendered(context, args.get(0), Value::render)?;
    if text.is_empty() {
        return Ok(Value::Blank);
    }
    context.budget.spend_on_rows(8)?;
    context.budget.spend_on_text(text.len())?;
    Ok(Message::new(role, &text).to_value())
}
