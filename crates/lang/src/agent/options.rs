//! An agent's `model.options`.

use crate::read::{Fields, Reader};
use crate::yaml::{Entry, Node};

/// Only what the author set is ever sent, as reasoning models refuse most of these.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ModelOptions {
    pub temperature: Option<f64>,
    pub top_p: Option<f64>,
    pub max_output_tokens: Option<i64>,
    pub frequency_penalty: Option<f64>,
    pub presence_penalty: Option<f64>,
    pub seed: Option<i64>,
    pub stop: Vec<String>,
    pub parallel_tool_calls: Option<bool>,
    /// `auto`, `none` or `required`.
    pub tool_choice: Option<&'static str>,
    pub reasoning_effort: Option<String>,
    pub verbosity: Option<String>,
}

const OPTIONS: [&str; 11] = [
    "temperature",
    "topP",
    "maxOutputTokens",
    "frequencyPenalty",
    "presencePenalty",
    "seed",
    "stopSequences",
    "allowMultipleToolCalls",
    "chatToolMode",
    "reasoningEffort",
    "verbosity",
];

impl Reader<'_> {
    pub(super) fn model_options(&mut self, fields: &Fields) -> ModelOptions {
        let mut options = ModelOptions::default();
        for Entry {
            key,
            key_span,
            value,
        } in self.entries(fields.get("model.options"), "model.options")
        {
            let whole = |number: f64| number as i64;
            match key.replace(['_', '-'], "").to_ascii_lowercase().as_str() {
                _ if value.is_null() => {}
                "temperature" => options.temperature = self.number(value, key),
                "topp" => options.top_p = self.number(value, key),
                "maxoutputtokens" | "maxtokens" => {
                    options.max_output_tokens = self.number(value, key).map(whole)
                }
                "frequencypenalty" => options.frequency_penalty = self.number(value, key),
                "presencepenalty" => options.presence_penalty = self.number(value, key),
                "seed" => options.seed = self.number(value, key).map(whole),
                "stopsequences" if value.list().is_some() => {
                    options.stop = self.names(Some(value), key)
                }
                "stopsequences" => options.stop.extend(value.text().map(str::to_owned)),
                "allowmultipletoolcalls" => {
                    options.parallel_tool_calls = self
                        .word_among(value, key, &["true", "false"])
                        .map(|word| word == "true");
                }
                "chattoolmode" => {
                    let mode = self.word_among(
                        value,
                        key,
                        &["auto", "none", "require_any", "RequireAny", "required"],
                    );
                    options.tool_choice = mode.map(|mode| {
                        if matches!(mode, "auto" | "none") {
                            mode
                        } else {
                            "required"
                        }
                    });
                }
                "effort" | "reasoningeffort" => {
                    let levels = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];
                    options.reasoning_effort =
                        self.word_among(value, key, &levels).map(str::to_owned);
                }
                "verbosity" | "textverbosity" => {
                    options.verbosity = self
                        .word_among(value, key, &["low", "medium", "high"])
                        .map(str::to_owned);
                }
                plain => {
                    let nearest = self
                        .problems
                        .nearest(key, OPTIONS)
                        .filter(|_| plain != "topk");
                    let message =
                        format!("the option `{key}` is not supported, so it does nothing");
                    self.problems.note(*key_span, message).instead(nearest);
                }
            }
        }
        options
    }

    fn number(&mut self, node: &Node, key: &str) -> Option<f64> {
        let number = node
            .text()
            .and_then(|text| text.parse().ok())
            .filter(|number: &f64| number.is_finite());
        if number.is_none() {
            self.wrong_shape(node, key, "a number");
        }
        number
    }
}
