//! Kinds that call agents, tools, services and other workflows.

use baton_api::Category::{Agent, Control, Tool};

use super::Shape::*;
use super::people::ASSIGNEE;
use super::{Field, Kind, KindStatus, field, ignored};
use crate::CallClass;

const ATTEMPTS: Field = field(
    "retry.attempts",
    "Attempts",
    Number,
    "How many times to try, counting the first. By default once, or 3 times if any other setting of the retry is given.",
)
.extension()
.rare();
const DELAY: Field = field(
    "retry.delayInMilliseconds",
    "Wait (ms)",
    Number,
    "The wait before the second attempt; 1000 by default.",
)
.extension()
.rare();
const BACKOFF: Field = field(
    "retry.backoff",
    "Backoff",
    Number,
    "What each wait is multiplied by; 2 by default.",
)
.extension()
.rare();
const IDEMPOTENT: Field = field(
    "retry.idempotent",
    "Safe to repeat",
    Flag(false),
    "Try again even after a call that may have taken effect, such as a POST that timed out.",
)
.extension()
.rare();
const TIMEOUT: Field = field(
    "timeoutInMilliseconds",
    "Time limit (ms)",
    Number,
    "An attempt that takes longer fails.",
)
.extension()
.rare();

const ARGUMENTS: Field = field(
    "arguments",
    "Arguments",
    ValueMap,
    "The tool's arguments, by name.",
);
const APPROVAL: Field = field(
    "requireApproval",
    "Ask for approval",
    Flag(false),
    "Pauses before the call, showing its arguments.",
);
const APPROVER: Field = Field {
    label: "Who approves",
    help: "An email or a group, or several with commas between. Only they or an admin may approve.",
    ..ASSIGNEE
};
const FOR_AN_AGENT: Field = Field {
    help: "Who approves the agent's calls of tools, and replies while it keeps talking: an email or a group, or several.",
    ..ASSIGNEE.rare()
};
const APPEND_TO: Field = field(
    "conversationId",
    "Add to conversation",
    Line,
    "The result is appended to this conversation.",
)
.rare();
const RESULT: Field = field(
    "output.result",
    "Store the result in",
    Path,
    "Gets the result. With it, a tool's error is stored and the run goes on.",
)
.also(&["output.responseObject"]);
const MESSAGES: Field = field(
    "output.messages",
    "Store as messages in",
    Path,
    "Gets the result as a table of messages.",
)
.rare();
const AUTO_SEND: Field = field(
    "output.autoSend",
    "Show to the user",
    Flag(true),
    "Whether the result is sent to the user.",
);
const OPERATORS: &str = "credentials come from the server's own configuration";

pub const KINDS: &[Kind] = &[
    Kind::new("InvokeAzureAgent", "Ask an agent", Agent, "Calls a Prompt agent, on any model. With no input and no conversation, it reads the main conversation.")
        .fields(&[
            field("agent.name", "Agent", AgentName, "Who is asked. It is a Prompt agent's file id or name.").also(&["agent", "agentName", "agent.agentName"]).required(),
            field("input.messages", "Input", Value, "Text or messages for the agent. With neither these nor arguments, it reads the chat.").also(&["input"]),
            field("input.arguments", "Arguments", ValueMap, "Each fills `{{name}}` in the agent's instructions, or else goes ahead of the input."),
            field("conversationId", "Conversation", Line, "The conversation that the agent reads and adds to.").rare(),
            field("output.autoSend", "Show to the user", Flag(true), "Whether the reply is sent to the user."),
            field("output.property", "Store the text in", Path, "Gets the reply's text.").also(&["resultProperty", "output.response", "output.result"]),
            field("output.responseObject", "Store the data in", Path, "Gets the reply's fields: the JSON found in it."),
            MESSAGES,
            field("input.externalLoop.when", "Keep talking while", Condition, "While this is true after a reply, the user answers and the agent is called again.").rare(),
            field("input.externalLoop.maxIterations", "Most answers", Number, "Ends that exchange after so many answers; 100 by default.").rare(),
            FOR_AN_AGENT, TIMEOUT, ATTEMPTS, DELAY, BACKOFF, IDEMPOTENT,
        ])
        .example("agent:\n  name: CORE"),
    Kind::new("InvokeFunctionTool", "Call a function", Tool, "Calls one of the functions that agents have.")
        .needs(CallClass::Function)
        .fields(&[
            field("functionName", "Function", Line, "The function's name.").required(),
            ARGUMENTS, APPROVAL, APPROVER, RESULT, AUTO_SEND, MESSAGES, APPEND_TO, TIMEOUT, ATTEMPTS, DELAY, BACKOFF, IDEMPOTENT,
        ])
        .example("functionName: current_time\noutput:\n  result: Local.now"),
    Kind::new("InvokeMcpTool", "Call an MCP tool", Tool, "Calls a tool that the operator has set up on an MCP server, such as one that sends email.")
        .needs(CallClass::Mcp)
        .fields(&[
            field("serverLabel", "Server", Line, "The server's name."),
            field("serverUrl", "Server address", Line, "In place of its name: the address that it is set up with.").rare(),
            field("toolName", "Tool", Line, "The tool's name, or `tools/list`.").required(),
            ARGUMENTS, APPROVAL, APPROVER, RESULT, AUTO_SEND, MESSAGES, APPEND_TO, TIMEOUT, ATTEMPTS, DELAY, BACKOFF, IDEMPOTENT,
            ignored("headers", OPERATORS),
            ignored("connection", OPERATORS),
        ])
        .example("serverLabel: docs\ntoolName: search"),
    Kind::new("HttpRequestAction", "Call a web service", Tool, "Sends an HTTP request to an allowed host. Any status but 2xx fails, and redirects are not followed.")
        .needs(CallClass::Http)
        .fields(&[
            field("connection.name", "Connection", Text, "Adds the credential that an admin has stored under Settings. It goes only to that connection's own server.").also(&["connection"]),
            field("url", "Address", Line, "An absolute http or https address. With a connection it may be a path, such as `/orders`, which follows the connection's address.").required(),
            field("method", "Method", Line, "`GET` by default."),
            field("headers", "Headers", ValueMap, "Empty ones are dropped."),
            field("queryParameters", "Query", ValueMap, "Added to the address; blank ones are dropped."),
            field("body", "Body", Value, "Text is sent as it is, and a group of fields as JSON. The YAML also takes `{kind: json, content}` or `{kind: raw, content, contentType}`."),
            field("response", "Store the response in", Path, "Gets the body, parsed if it is JSON."),
            field("responseHeaders", "Store its headers in", Path, "Gets them by lower-case name, even after a bad status.").rare(),
            field("requestTimeoutInMilliseconds", "Request timeout (ms)", Line, "At most the operator's limit.").rare(),
            APPEND_TO, TIMEOUT, ATTEMPTS, DELAY, BACKOFF, IDEMPOTENT,
            ignored("errorHandling", "use `retry` or `onError`"),
            ignored("responseSchema", "use `ParseValue` on the response"),
        ])
        .example("url: https://example.com/status\nresponse: Local.response"),
    Kind::new("InvokeWorkflow", "Run another workflow", Control, "Runs a workflow with variables of its own. Its steps count towards this run's limit.")
        .status(KindStatus::Extension)
        .fields(&[
            field("workflow", "Workflow", WorkflowName, "The one to run. It is a file id or a name.").required(),
            field("inputs", "Inputs", ValueMap, "Its inputs, by name. One that is called `input` is its message, and fills no other."),
            field("output.result", "Store its outputs in", Path, "Gets its `Workflow.Outputs`."),
            field("output.autoSend", "Show to the user", Flag(true), "Whether its messages are sent to the user."),
            TIMEOUT, ATTEMPTS, DELAY, BACKOFF, IDEMPOTENT,
        ])
        .example("workflow: greeting"),
];
