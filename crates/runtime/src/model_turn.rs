//! One turn of an agent's model, held to the same rules whichever [`Models`](crate::Models) answers.

use std::sync::{Arc, Mutex, PoisonError};

use baton_api::Usage;
use baton_engine::{PromptMessage, Reply};
use baton_lang::Agent;

use crate::reasoning::{self, Sieve};
use crate::{CallError, ModelRequest, OnText, Services, reply_schema, toolbox};

/// Is told of each model's call as it ends.
pub type OnUsage = Arc<dyn Fn(Usage) + Send + Sync>;

/// Offers the agent's tools, and enforces its output schema. `on_text` is given the reply as it is
/// written, without the reasoning. `spent` grows by each call that is answered, even if this fails.
pub async fn ask_agent(
    services: &Services,
    agent: Arc<Agent>,
    messages: Vec<PromptMessage>,
    on_text: OnText<'_>,
    spent: &mut Usage,
) -> Result<Reply, CallError> {
    let mut images = messages.iter().flat_map(|message| &message.image_urls);
    images.try_for_each(|image| check_image(image))?;
    let (tools, targets): (Vec<_>, Vec<_>) = toolbox::tools_of(services, &agent)
        .await?
        .into_iter()
        .unzip();
    let request = ModelRequest {
        agent,
        messages,
        tools,
    };
    let mut reply = match request.agent.output.is_some() && !request.tools.is_empty() {
        true => call_or_fit(services, &request, on_text, spent).await?,
        false => complete(services, &request, on_text, spent).await?,
    };
    for call in &mut reply.calls {
        let found = request
            .tools
            .iter()
            .zip(&targets)
            .find(|(tool, _)| tool.name == call.name);
        call.target = found.map(|(_, target)| target.clone());
        call.needs_approval = found.is_some_and(|(tool, _)| tool.needs_approval);
    }
    check_fit(&reply, &request.agent).map(|()| reply)
}

/// Refuses an image that is given as anything but an address, such as a provider's id of a file.
pub fn check_image(image: &str) -> Result<(), CallError> {
    let start = image[..image.floor_char_boundary(16)].to_ascii_lowercase();
    let schemes = ["https://", "http://", "data:image/"];
    match schemes.iter().any(|scheme| start.starts_with(scheme)) {
        true => Ok(()),
        false => Err(CallError::Image(image.to_owned())),
    }
}

/// Many servers cannot enforce a schema while tools are on offer. So an answer that does not fit is
/// asked for once more with the tools barred, and is not shown until it is known to be the last.
async fn call_or_fit(
    services: &Services,
    request: &ModelRequest,
    on_text: OnText<'_>,
    spent: &mut Usage,
) -> Result<Reply, CallError> {
    let first = complete(services, request, &|_| (), spent).await?;
    if check_fit(&first, &request.agent).is_ok() {
        if first.calls.is_empty() {
            on_text(&first.text);
        }
        return Ok(first);
    }
    let mut again = request.clone();
    Arc::make_mut(&mut again.agent).options.tool_choice = Some("none");
    let mut second = complete(services, &again, on_text, spent).await?;
    second.input_tokens = second.input_tokens.saturating_add(first.input_tokens);
    second.output_tokens = second.output_tokens.saturating_add(first.output_tokens);
    second.cost = baton_api::Cost::sum([first.cost, second.cost]);
    let remark = "The first answer did not fit the outputSchema, so the model was asked again.";
    second.remarks.push(remark.to_owned());
    Ok(second)
}

async fn complete(
    services: &Services,
    request: &ModelRequest,
    on_text: OnText<'_>,
    spent: &mut Usage,
) -> Result<Reply, CallError> {
    let sieve = Mutex::new(Sieve::default());
    let sieve = || sieve.lock().unwrap_or_else(PoisonError::into_inner);
    let show = |piece: &str| {
        if !piece.is_empty() {
            on_text(piece);
        }
    };
    let sift = |piece: &str| show(sieve().add(piece));
    let mut reply = (services.models.complete(request, &sift).await).map_err(CallError::Service)?;
    *spent += reply.usage();
    let written = std::mem::take(&mut reply.text);
    let (thought, text) = reasoning::split(&written);
    reply.reasoning.push_str(thought);
    reply.text.push_str(text);
    check_cut(&reply, &request.agent)?;
    show(sieve().rest_of(text));
    Ok(reply)
}

/// Only plain text, cut at a length that the author chose, is of use.
fn check_cut(reply: &Reply, agent: &Agent) -> Result<(), CallError> {
    if !reply.cut {
        return Ok(());
    }
    let (chosen, has_schema) = (agent.options.max_output_tokens, agent.output.is_some());
    let limit = match chosen {
        Some(tokens) => format!("its `maxOutputTokens` of {tokens}"),
        None => "the model's own limit of tokens".to_owned(),
    };
    let agent = agent.name.clone();
    Err(match () {
        () if !reply.calls.is_empty() => CallError::CallCut { agent, limit },
        () if reply.text.trim().is_empty() => CallError::OnlyThought { agent, limit },
        () if has_schema => CallError::ObjectCut { agent, limit },
        () if chosen.is_some() => return Ok(()),
        () => CallError::ReplyCut { agent, limit },
    })
}

fn check_fit(reply: &Reply, agent: &Agent) -> Result<(), CallError> {
    let Some(output) = agent.output.as_ref().filter(|_| reply.calls.is_empty()) else {
        return Ok(());
    };
    reply_schema::check(&reply.text, output).map_err(|fault| CallError::Unfit {
        agent: agent.name.clone(),
        fault: fault.to_string(),
        reply: reply.text.clone(),
    })
}
