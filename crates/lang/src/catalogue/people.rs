//! Kinds that talk to people, and that keep conversations.

use baton_api::Category::{Input, Message as Talk};

use super::Shape::*;
use super::{Field, Kind, field};
use crate::Entity;

/// Each name is followed by `PrebuiltEntity` in a file.
pub const ENTITIES: &[(Entity, &[&str])] = &[
    (
        Entity::Text,
        &[
            "String",
            "City",
            "Color",
            "Continent",
            "CountryOrRegion",
            "Event",
            "Language",
            "PhoneNumber",
            "PointOfInterest",
            "State",
            "StreetAddress",
        ],
    ),
    (Entity::Number, &["Number"]),
    (Entity::Boolean, &["Boolean"]),
    (Entity::Date, &["Date"]),
    (Entity::DateTime, &["DateTime"]),
    (Entity::DateTimeAsWritten, &["DateTimeNoTimeZone"]),
    (Entity::Duration, &["Duration"]),
    (Entity::Email, &["Email"]),
    (Entity::Url, &["URL"]),
    (Entity::File, &["File"]),
    (
        Entity::Quantity,
        &[
            "Age",
            "Money",
            "Percentage",
            "Speed",
            "Temperature",
            "Weight",
        ],
    ),
];

const CONVERSATION: Field = field(
    "conversationId",
    "Conversation",
    Line,
    "A conversation's id, such as `=System.ConversationId`.",
)
.required();
pub(super) const ANSWER: Field = field(
    "variable",
    "Store the answer in",
    Path,
    "The variable that gets the answer.",
)
.also(&["output.property", "property"]);
pub(super) const DEFAULT: Field = field(
    "default",
    "Default",
    Value,
    "Is suggested, and stands in for an empty answer.",
)
.also(&["defaultValue"]);
pub(super) const ASSIGNEE: Field = field(
    "assignee",
    "Who answers",
    Value,
    "An email or a group, or several with commas between. It goes to their inbox, and only they or an admin may answer.",
)
.extension();
const JOINS: Field = field(
    "autoSend",
    "Add to the conversation",
    Flag(true),
    "Whether the answer joins the main conversation.",
)
.rare();
const CHOICE: &[Field] = &[
    field("value", "Value", Line, "What is stored.").required(),
    field(
        "label",
        "Label",
        Line,
        "What is shown; the value by default.",
    ),
];
const PART: &[Field] = &[
    field(
        "type",
        "Type",
        Word(&["Text", "ImageUrl", "ImageFile"]),
        "`Text` by default.",
    ),
    field(
        "value",
        "Value",
        Template,
        "The text, or the image's address.",
    ),
    field("mediaType", "Media type", Text, "Such as `image/png`.").rare(),
];

pub const KINDS: &[Kind] = &[
    Kind::new("SendActivity", "Send a message", Talk, "Sends text to the user. It joins no conversation.")
        .aliases(&["SendMessage"])
        .fields(&[field("activity", "Message", Message, "What to say. It may hold data and Markdown. A file alone is sent as a download.").also(&["message"]).required()])
        .example("activity: Hello!"),
    Kind::new("CreateConversation", "Start a conversation", Talk, "Makes an empty conversation for agents to share.")
        .fields(&[field("conversationId", "Store its id in", Path, "The variable that gets the new id.").required()])
        .example("conversationId: Local.talk"),
    Kind::new("AddConversationMessage", "Add to a conversation", Talk, "Appends one message. An agent's text in the main conversation is also sent to the user.")
        .fields(&[
            CONVERSATION,
            field("role", "Role", Word(&["User", "Agent"]), "Who says it; `User` by default."),
            field("content", "Content", Rows(PART), "Each part has a `type` and a `value`, and may have a `mediaType`.").required(),
            field("metadata", "Metadata", ValueMap, "Kept with the message.").rare(),
            field("message", "Store it in", Path, "Gets the message, with its new `Id`."),
        ])
        .example("conversationId: =System.ConversationId\ncontent:\n  - type: Text\n    value: Keep it short."),
    Kind::new("CopyConversationMessages", "Copy messages", Talk, "Appends messages to a conversation.")
        .fields(&[CONVERSATION, field("messages", "Messages", Value, "A message, a table of them, or text.").required()])
        .example("conversationId: =System.ConversationId\nmessages: =Agent.messages"),
    Kind::new("RetrieveConversationMessage", "Read one message", Talk, "Finds a message by its id, and fails if there is none.")
        .fields(&[
            CONVERSATION,
            field("messageId", "Message id", Line, "The message's `Id`.").required(),
            field("message", "Store it in", Path, "Gets the message.").required(),
        ])
        .example("conversationId: =System.ConversationId\nmessageId: =System.LastMessageId\nmessage: Local.found"),
    Kind::new("RetrieveConversationMessages", "Read messages", Talk, "Stores a conversation's messages as a table.")
        .fields(&[
            CONVERSATION,
            field("messages", "Store them in", Path, "Gets the table.").required(),
            field("limit", "Limit", Line, "20 by default, and 100 at most."),
            field("messageAfter", "After", Line, "Only those after the message with this id.").rare(),
            field("messageBefore", "Before", Line, "Only those before the message with this id.").rare(),
            field("sortOrder", "Order", Word(&["OldestFirst", "NewestFirst"]), "`OldestFirst` by default."),
        ])
        .example("conversationId: =System.ConversationId\nmessages: Local.history"),
    Kind::new("Question", "Ask a question", Input, "Pauses the run until somebody answers.")
        .fields(&[
            field("question", "Question", Message, "What to ask. It may hold data and Markdown.").also(&["text", "prompt"]).required(),
            ANSWER.required(),
            field("choices", "Choices", Rows(CHOICE), "Each is text, or has a `value` and a `label`."),
            field("allowFreeText", "Allow any answer", Flag(true), "Without this, only the choices and the default are accepted."),
            DEFAULT,
            ASSIGNEE,
            field("entity", "Kind of answer", Other, "Checks the answer, and stores it as a number, a date or the like. It is `NumberPrebuiltEntity`, and likewise `String`, `Boolean`, `Date`, `DateTime`, `Duration`, `Email`, `URL`, `File`, `Money` and others.").rare(),
            field("repeatCount", "Times to ask", Number, "With `entity`: after this many bad answers, 2 by default, the default is stored.").rare(),
            field("invalidPrompt", "After a bad answer", Message, "Sent before asking again.").rare(),
            field("unrecognizedPrompt", "After an empty answer", Message, "Sent before asking again.").rare(),
            field("defaultValueResponse", "On giving up", Message, "Sent when the default is stored.").rare(),
            field("alwaysPrompt", "Always ask", Flag(false), "With `entity`, a question whose variable has a value is skipped on the first visit, unless this is true.").rare(),
            field(
                "skipQuestionMode",
                "Skip",
                Word(&["AlwaysAsk", "AlwaysSkipIfVariableHasValue", "SkipOnFirstExecutionIfVariableHasValue"]),
                "When not to ask.",
            )
            .rare(),
            JOINS,
            field("timeoutInMilliseconds", "Time limit (ms)", Number, "After this long the default is taken; without one, the step fails.").extension().rare(),
        ])
        .example("question: What is your name?\nvariable: Local.answer\nallowFreeText: true"),
    Kind::new("RequestExternalInput", "Wait for input", Input, "Pauses the run until a person or a program sends text. It is stored in `Local.externalInput` by default.")
        .fields(&[
            field("prompt", "Prompt", Message, "What is wanted.").also(&["message"]),
            ANSWER,
            DEFAULT,
            ASSIGNEE,
            JOINS,
            field("requestType", "Request type", Line, "Passed to the client.").rare(),
            field("requiredFields", "Required fields", Other, "Passed to the client, and not enforced.").rare(),
            field("metadata", "Metadata", ValueMap, "Passed to the client.").rare(),
            field("timeout", "Timeout", Line, "Passed to the client, and not enforced.").rare(),
        ])
        .example("prompt: Paste the text to work on.\nvariable: Local.text"),
];
