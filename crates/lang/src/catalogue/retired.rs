//! Kinds that are read as other kinds: retired ones, and the minimal dialect.

use baton_api::Category::{self, Agent, Control, Input, Tool, Variable};

use super::Shape::*;
use super::control::{CASE, LANE_ACTIONS, LANE_ID, LANE_NAME, OTHERWISE, TARGET};
use super::people::{ANSWER, ASSIGNEE, DEFAULT};
use super::{Kind, KindStatus, legacy};
use crate::CallClass;

const fn retired(name: &'static str, category: Category, now: &'static str) -> Kind {
    Kind::new(name, name, category, "").status(KindStatus::Retired(now))
}

const fn minimal(name: &'static str, category: Category, like: &'static str) -> Kind {
    Kind::new(name, name, category, "").status(KindStatus::Minimal(like))
}

pub const KINDS: &[Kind] = &[
    retired("Switch", Control, "ConditionGroup").fields(&[
        legacy("conditions", Rows(CASE)),
        legacy("value", Value),
        legacy(
            "cases",
            Rows(&[legacy("match", Value), LANE_NAME, LANE_ID, LANE_ACTIONS]),
        ),
        OTHERWISE,
    ]),
    retired("Goto", Control, "GotoAction").fields(&[TARGET]),
    retired("AppendValue", Variable, "EditTableV2").fields(&[
        legacy("path", Path).also(&["variable"]).required(),
        legacy("value", Value),
    ]),
    retired("WaitForInput", Input, "RequestExternalInput").fields(&[
        legacy("prompt", Message).also(&["message"]),
        ANSWER,
        DEFAULT,
        ASSIGNEE,
    ]),
    retired("Confirmation", Input, "Question").fields(&[
        legacy("text", Message).also(&["message"]),
        legacy("yesLabel", Line),
        legacy("noLabel", Line),
        DEFAULT,
        ANSWER,
        ASSIGNEE,
    ]),
    retired("InvokeTool", Tool, "InvokeFunctionTool")
        .needs(CallClass::Function)
        .fields(&[
            legacy("tool", Line).also(&["toolName"]).required(),
            legacy("parameters", ValueMap),
            legacy("input", Value),
            legacy("resultProperty", Path).also(&["output.property"]),
            ASSIGNEE,
        ]),
    retired("Join", Control, "Join"),
    minimal("set", Variable, "SetTextVariable")
        .fields(&[legacy("var", Path).required(), legacy("value", Text)]),
    minimal("send", Category::Message, "SendActivity").fields(&[legacy("text", Text).required()]),
    minimal("if", Control, "If").fields(&[
        legacy("cond.var", Text),
        legacy("cond.equals", Text),
        legacy("then", Actions),
        legacy("else", Actions),
    ]),
    minimal("agent", Agent, "InvokeAzureAgent").fields(&[
        legacy("agent", AgentName).required(),
        legacy("input", Text),
        legacy("var", Path),
    ]),
];

pub const COPILOT_STUDIO: &[&str] = &[
    "ActivateExternalTrigger",
    "AdaptiveCardPrompt",
    "AnswerQuestionWithAI",
    "BeginDialog",
    "CSATQuestion",
    "CreateSearchQuery",
    "DeleteActivity",
    "DisableTrigger",
    "GetActivityMembers",
    "GetConversationMembers",
    "InvokeAIBuilderModelAction",
    "InvokeConnectorAction",
    "InvokeCustomModelAction",
    "InvokeFlowAction",
    "InvokeSkillAction",
    "LogCustomTelemetryEvent",
    "OAuthInput",
    "RecognizeIntent",
    "RepeatDialog",
    "ReplaceDialog",
    "SearchAndSummarizeContent",
    "SearchKnowledgeSources",
    "SignOutUser",
    "TransferConversation",
    "TransferConversationV2",
    "UpdateActivity",
    "WaitForConnectorTrigger",
];
