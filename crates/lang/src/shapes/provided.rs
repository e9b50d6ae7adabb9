//! The namespaces that a run fills by itself.

use std::sync::LazyLock;

use baton_api::{InputField, InputType};
use baton_fx::shape::{FieldShape, Kind, Strictness, ValueShape};
use baton_fx::{Name, Value};

use crate::namespace::{AGENT, CONVERSATION, ENV, INPUTS, SYSTEM, WORKFLOW};
use crate::{Policy, Program};

/// Those whose variables are offered.
pub(super) const NAMESPACES: [&str; 5] = [INPUTS, SYSTEM, AGENT, CONVERSATION, ENV];

/// A namespace that is the same in every workflow.
pub(crate) fn built_in(space: &str) -> Option<&'static ValueShape> {
    static SHAPES: LazyLock<[(&str, ValueShape); 4]> = LazyLock::new(|| {
        let whole = |name, description| (name, ValueShape::UNKNOWN, description);
        let workflow = [
            whole("Inputs", "The start values."),
            whole("Outputs", "The result."),
        ];
        let conversation = [
            ("messages", messages(), "The main conversation."),
            ("history", messages(), "The same as messages."),
        ];
        [
            (SYSTEM, system()),
            (AGENT, agent()),
            (CONVERSATION, ValueShape::described(conversation)),
            (WORKFLOW, ValueShape::described(workflow)),
        ]
    });
    SHAPES
        .iter()
        .find_map(|(name, shape)| (*name == space).then_some(shape))
}

fn text() -> ValueShape {
    Kind::Text.into()
}

fn messages() -> ValueShape {
    ValueShape::table(ValueShape::message())
}

/// What a search of a knowledge base finds.
#[rustfmt::skip]
pub(super) fn passages() -> ValueShape {
    ValueShape::table(ValueShape::described([
        ("Source", text(), "The document's path in its base."),
        ("Page", ValueShape::from(Kind::Number).or_blank(), "Its page, in a PDF."),
        ("Text", text(), "The passage."),
        ("Score", Kind::Number.into(), "Above 0, and 1 for the best of its search."),
    ]))
}

#[rustfmt::skip]
fn system() -> ValueShape {
    let conversation = ValueShape::described([
        ("Id", text(), "The main conversation's id."),
        ("LocalTimeZone", text(), "The run's time zone, such as Europe/Oslo."),
        ("LocalTimeZoneOffset", text(), "Its distance from UTC, such as 01:00:00."),
        ("InTestMode", Kind::Boolean.into(), "Always false."),
    ]);
    let error = ValueShape::described([
        ("Message", text(), "Why the step failed."),
        ("ActionId", text().or_blank(), "The id of the step that failed."),
    ]);
    let user = ValueShape::described([
        ("Id", text().or_blank(), "The id of their account."),
        ("Email", text().or_blank(), "Their email address, in lower case."),
        ("Name", text().or_blank(), "Their name."),
        ("Groups", ValueShape::table(ValueShape::described([("Value", text(), "A group's name.")])), "The groups that they are in."),
        ("Language", text(), "Always en."),
    ]);
    let kinds = ["chat", "job", "schedule", "webhook"].map(Value::from);
    let trigger = ValueShape::described([
        ("Kind", ValueShape::among(&kinds, Strictness::Only), "What started the run."),
        ("Id", text().or_blank(), "The schedule's id, or the one that a delivery's sender gave it."),
        ("ScheduledAt", ValueShape::from(Kind::DateTime).or_blank(), "The time that was due."),
        ("Body", ValueShape::UNKNOWN, "All that was delivered."),
        ("Headers", ValueShape::any_record(), "The delivery's headers, by their names in lower case."),
        ("Query", ValueShape::any_record(), "The parameters in the delivery's address."),
    ]);
    let unused = "Empty. It is here for files written for .NET.";
    ValueShape::described([
        ("LastMessageText", text(), "The user's latest words."),
        ("LastMessage", ValueShape::message(), "The user's latest message."),
        ("LastMessageId", text(), "The id of the user's latest message."),
        ("ConversationId", text(), "The main conversation's id."),
        ("Conversation", conversation, "The main conversation's id, and the time zone."),
        ("conversations", ValueShape::any_record(), "Each conversation's id and messages, under its id."),
        ("Error", error.or_blank(), "The latest failure that an onError caught."),
        ("User", user, "Who started the run, on a server with accounts."),
        ("Trigger", trigger, "The chat, job, schedule or delivery that started the run."),
        ("RunId", text(), "The run's id."),
        ("RunUrl", text().or_blank(), "The address of the run's page, on a server."),
        ("UserLanguage", text(), "Always en."),
        ("Activity", ValueShape::any_record(), unused),
        ("Bot", ValueShape::any_record(), unused),
        ("Recognizer", ValueShape::any_record(), unused),
    ])
}

#[rustfmt::skip]
fn agent() -> ValueShape {
    let call = ValueShape::described([
        ("name", text(), "The tool's name."),
        ("arguments", ValueShape::UNKNOWN, "What it was given."),
        ("result", text().or_blank(), "What it gave back."),
    ]);
    let fields = [
        ("name", text(), "The agent that was called last."),
        ("text", text(), "The latest agent's reply."),
        ("response", text(), "The same as text."),
        ("messages", messages(), "The latest agent's reply, as messages."),
        ("toolCalls", ValueShape::table(call), "The tools that the latest agent called."),
        ("sources", passages(), "The passages that the latest agent's searches found."),
        ("error", text(), "Why the latest agent failed."),
        ("truncated", Kind::Boolean.into(), "Whether the latest reply was cut off."),
    ];
    ValueShape::described(fields.map(|(name, shape, description)| (name, shape.or_blank(), description)))
}

pub(super) fn env(policy: &Policy) -> ValueShape {
    let field = |name: &String| (name.as_str().into(), text().or_blank().into());
    ValueShape::record(policy.env_allowed.iter().map(field), true)
}

/// A declared input, apart from whether it may be left out.
pub(super) fn input(field: &InputField) -> (Name, FieldShape) {
    let kind = |kind: Kind| {
        let allowed: Vec<Value> = field.choices.iter().map(Value::from_json).collect();
        Some(ValueShape::among(&allowed, Strictness::Only))
            .filter(|shape| shape.is_only(kind))
            .unwrap_or(kind.into())
    };
    let shape = match field.value_type {
        InputType::String => kind(Kind::Text),
        InputType::Integer | InputType::Number => kind(Kind::Number),
        InputType::Boolean => Kind::Boolean.into(),
        InputType::Array => ValueShape::table(ValueShape::UNKNOWN),
        InputType::Object => ValueShape::any_record(),
        InputType::File => ValueShape::file(),
    };
    let description = (!field.description.is_empty()).then(|| field.description.as_str().into());
    (
        field.name.as_str().into(),
        FieldShape { shape, description },
    )
}

/// Whoever starts a run may give more than is declared.
pub(super) fn inputs(program: &Program) -> ValueShape {
    let declared = program.inputs.iter().map(|field| {
        let (name, mut input) = input(field);
        if !field.required && field.default.is_none() {
            input.shape = input.shape.or_blank();
        }
        (name, input)
    });
    let message = FieldShape {
        shape: ValueShape::UNKNOWN,
        description: Some("The message that started the run, unless it was given by name.".into()),
    };
    ValueShape::record(
        [("input".into(), message)].into_iter().chain(declared),
        true,
    )
}
