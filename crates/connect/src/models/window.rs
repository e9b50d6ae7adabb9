//! A chat that has outgrown its model's window. Providers count tokens each in their own way, so
//! only their answer says what is too much.

use std::borrow::Cow;

use baton_engine::{PromptMessage, Reply};
use baton_fx::Role;
use baton_runtime::{ModelRequest, OnText};

use super::ModelConfig;
use super::call::Caller;
use super::error::ModelError;

/// Asks again with fewer earlier turns while the request is refused, or leaves its reply no room.
pub(super) async fn call_within(
    caller: &Caller,
    config: &ModelConfig,
    request: &ModelRequest,
    on_text: OnText<'_>,
) -> Result<Reply, ModelError> {
    let (mut request, mut left_out) = (Cow::Borrowed(request), 0);
    // It has the tokens of all the attempts.
    let mut last: Option<Reply> = None;
    let mut longest = 0;
    loop {
        // What has been shown of a reply cannot be taken back, so another comes only when it is whole.
        let on_text = if last.is_some() {
            &|_: &str| ()
        } else {
            on_text
        };
        let outcome = caller.call(config, &request, on_text).await;
        let needs_room = match &outcome {
            // At a limit on the reply alone, it gets no further with a shorter prompt.
            Ok(reply) => is_crowded_out(reply, &request) && reply.output_tokens > longest,
            Err(cause) => cause.is_past_the_window(),
        };
        let outcome = outcome.map(|mut reply| {
            longest = reply.output_tokens;
            if let Some(earlier) = &last {
                reply.input_tokens = reply.input_tokens.saturating_add(earlier.input_tokens);
                reply.output_tokens = reply.output_tokens.saturating_add(earlier.output_tokens);
            }
            Reply { left_out, ..reply }
        });
        let dropped = match needs_room {
            true => drop_older_half(&mut request.to_mut().messages),
            false => 0,
        };
        if dropped == 0 {
            // An attempt that was cut off has been paid for, and must be counted.
            return outcome.or_else(|cause| match last {
                Some(cut) => {
                    tracing::warn!(
                        "asked again with less of its chat, {}",
                        config.failure(&cause)
                    );
                    Ok(cut)
                }
                None => Err(cause),
            });
        }
        left_out += dropped;
        last = outcome.ok().or(last);
    }
}

/// Whether it was cut off short of any limit on the reply alone, with the prompt as the larger part.
fn is_crowded_out(reply: &Reply, request: &ModelRequest) -> bool {
    let chosen = request.agent.options.max_output_tokens;
    // A provider's own limit is a round number, and what a prompt leaves over seldom is.
    let is_round = [128, 500]
        .iter()
        .any(|unit| reply.output_tokens.is_multiple_of(*unit));
    reply.cut
        && !is_round
        && reply.output_tokens < reply.input_tokens
        && chosen.is_none_or(|limit| reply.output_tokens < limit.unsigned_abs())
}

/// Leaves out the older half of a chat's earlier turns, and says how many messages that is.
fn drop_older_half(messages: &mut Vec<PromptMessage>) -> usize {
    // The last is what the model is to answer.
    let earlier = &messages[..messages.len().saturating_sub(1)];
    let Some(first) = earlier.iter().position(|message| message.is_recalled) else {
        return 0;
    };
    let recalled = &earlier[first..];
    let recalled = &recalled[..recalled.partition_point(|message| message.is_recalled)];
    let mut later = (recalled.iter().enumerate()).skip(recalled.len().div_ceil(2));
    let next_turn = later.find(|(_, message)| message.role == Role::User);
    let count = next_turn.map_or(recalled.len(), |(place, _)| place);
    messages.drain(first..first + count);
    count
}
