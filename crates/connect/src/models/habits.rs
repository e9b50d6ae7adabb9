//! What servers that all speak OpenAI's protocol differ in. No address or name tells it reliably,
//! so it is learnt from their refusals: each lesson puts the same request in another way.

use baton_lang::ToolGrant;
use baton_runtime::ModelRequest;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Habits {
    pub format: Format,
    pub turns: Turns,
    pub echo: Echo,
    pub lacks_tools: bool,
    pub lacks_verbosity: bool,
    pub lacks_effort: bool,
    pub lacks_stream_options: bool,
    /// Whether the limit on length goes by the name that its address does not suggest.
    pub swaps_length_field: bool,
}

/// How a structured reply is asked for, beyond the instructions, which always spell the schema out.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub(super) enum Format {
    #[default]
    AsWritten,
    /// Strictly, and without constraints: all that Anthropic takes.
    ShapeOnly,
    /// All that DeepSeek takes.
    AnyObject,
    Unasked,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub(super) enum Turns {
    #[default]
    AsTheyAre,
    /// One system message, and then the user and the assistant by turns.
    Alternating,
    WithoutSystem,
}

/// Which assistant messages go back with their `reasoning_content`.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub(super) enum Echo {
    #[default]
    WithCalls,
    All,
    None,
}

/// Whether an error, in lower case, says that tools are what the model cannot take.
pub(super) fn blames_tools(error: &str) -> bool {
    mentions(error, &["tool", "function call"])
        && (is_unsupported(error) || mentions(error, &["enable", "--jinja"]))
}

fn mentions(error: &str, words: &[&str]) -> bool {
    words.iter().any(|word| error.contains(word))
}

fn is_unsupported(error: &str) -> bool {
    let words = [
        "support",
        "unrecognized",
        "unknown",
        "not permitted",
        "not allowed",
    ];
    mentions(error, &words)
}

/// Whether the agent's file asks for tools, as against taking whatever there is.
pub(super) fn names_tools(request: &ModelRequest) -> bool {
    let mut grants = request.agent.tools.iter();
    grants.any(|grant| *grant != ToolGrant::Everything)
}

impl Habits {
    /// What may be tried after this error, which is in lower case; the likeliest first. No lesson
    /// undoes another, so the tries come to an end.
    pub fn lessons(self, error: &str, request: &ModelRequest) -> Vec<Self> {
        let says = |words: &[&str]| mentions(error, words);
        let mut lessons = Vec::new();
        let mut learn = |applies: bool, change: &dyn Fn(&mut Self)| {
            let mut lesson = self;
            change(&mut lesson);
            lessons.extend(applies.then_some(lesson));
        };
        learn(says(&["stream_options"]), &|to| {
            to.lacks_stream_options = true
        });
        learn(says(&["verbosity"]), &|to| to.lacks_verbosity = true);
        let blames_length = says(&["max_tokens", "max_completion_tokens"]) && is_unsupported(error);
        learn(blames_length, &|to| to.swaps_length_field = true);
        let echo = if is_unsupported(error) {
            Echo::None
        } else {
            Echo::All
        };
        learn(says(&["reasoning_content"]) && echo > self.echo, &|to| {
            to.echo = echo
        });
        let effort = ["reasoning_effort", "reasoning.effort", "support thinking"];
        learn(says(&effort), &|to| to.lacks_effort = true);
        let blames_format = says(&[
            "response_format",
            "text.format",
            "schema",
            "json_object",
            "json mode",
            "grammar",
            "structured output",
            "response mime type",
        ]);
        for format in [Format::ShapeOnly, Format::AnyObject, Format::Unasked] {
            learn(blames_format && format > self.format, &|to| {
                to.format = format
            });
        }
        learn(blames_tools(error) && !names_tools(request), &|to| {
            to.lacks_tools = true
        });
        let blames_turns = says(&[
            "alternat",
            "successive",
            "consecutive",
            "role",
            "system message",
            "developer instruction",
        ]);
        for turns in [Turns::Alternating, Turns::WithoutSystem] {
            learn(blames_turns && turns > self.turns, &|to| to.turns = turns);
        }
        lessons
    }

    /// What the step's log should say of a request that was sent this way.
    pub fn remarks(self, request: &ModelRequest) -> Vec<String> {
        let (options, has_schema) = (&request.agent.options, request.agent.output.is_some());
        let remarks = [
            (
                self.lacks_tools && !request.tools.is_empty(),
                "The model takes no tools, so it was offered none.",
            ),
            (
                self.lacks_verbosity && options.verbosity.is_some(),
                "The model refuses this `verbosity`, so the instructions asked for it.",
            ),
            (
                self.lacks_effort && options.reasoning_effort.is_some(),
                "The model refuses this `reasoningEffort`, so it was asked without.",
            ),
            (
                self.format >= Format::AnyObject && has_schema,
                "The provider does not enforce this schema, so the instructions asked for it.",
            ),
        ];
        let made = remarks.into_iter().filter(|(applies, _)| *applies);
        made.map(|(_, remark)| remark.to_owned()).collect()
    }
}
