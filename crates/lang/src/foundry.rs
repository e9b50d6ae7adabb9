//! What Microsoft Foundry exports, rewritten as the agent or workflow file that it stands for.
//! Every part keeps its place in the export, so problems are shown where they are written.

use baton_api::Span;

use crate::problems::Problems;
use crate::yaml::{self, Data, Entry, Node};

/// The keys of a prompt's definition that are read, or that need no reading.
const PROMPT_KEYS: [&str; 11] = [
    "kind",
    "model",
    "instructions",
    "temperature",
    "top_p",
    "reasoning",
    "text",
    "tools",
    "tool_choice",
    "rai_config",
    "structured_inputs",
];

/// The export's `definition`, if the file is an export.
pub(crate) fn definition(root: &Node) -> Option<&Node> {
    let is_plain = ["actions", "trigger", "instructions"]
        .iter()
        .any(|key| root.entry(key).is_some());
    root.get("definition")
        .filter(|definition| definition.map().is_some() && !is_plain)
}

/// Nothing if it cannot be read at all.
pub(crate) fn unwrap(
    root: &Node,
    definition: &Node,
    source: &str,
    problems: &mut Problems,
) -> Option<Node> {
    let kind = definition.get("kind");
    let word = kind.and_then(Node::text).unwrap_or("").to_ascii_lowercase();
    let mut entries = match word.as_str() {
        "prompt" => prompt(definition, problems),
        "workflow" => workflow(definition, source, problems)?,
        _ => {
            let message = format!(
                "a Foundry definition of kind `{word}` cannot run here; it must be `prompt` or `workflow`"
            );
            problems.error(kind.unwrap_or(definition).span, message);
            return None;
        }
    };
    for key in ["name", "description"] {
        if let Some(label) = root.get(key).filter(|label| label.text() != Some("")) {
            entries.retain(|entry| &*entry.key != key);
            entries.push(entry(key, label.clone()));
        }
    }
    Some(Node {
        span: root.span,
        data: Data::Map(entries),
    })
}

fn entry(key: &str, value: Node) -> Entry {
    Entry {
        key: key.into(),
        key_span: value.span,
        value,
    }
}

fn word(text: &str, span: Span) -> Node {
    Node {
        span,
        data: Data::Scalar {
            text: text.into(),
            plain: true,
        },
    }
}

/// The entries that have a value.
fn entries<const N: usize>(pairs: [(&str, Option<Node>); N]) -> Vec<Entry> {
    let present = |(key, value): (&str, Option<Node>)| Some(entry(key, value?));
    pairs.into_iter().filter_map(present).collect()
}

fn map(entries: Vec<Entry>, span: Span) -> Node {
    Node {
        span,
        data: Data::Map(entries),
    }
}

fn at<'n>(node: &'n Node, path: &str) -> Option<&'n Node> {
    path.split('.').try_fold(node, Node::get)
}

fn prompt(definition: &Node, problems: &mut Problems) -> Vec<Entry> {
    let (span, part) = (definition.span, |path| at(definition, path).cloned());
    let keys = definition.map().unwrap_or_default().iter();
    for other in keys.filter(|e| !PROMPT_KEYS.contains(&&*e.key) && !e.value.is_null()) {
        let message = format!(
            "Foundry's `{}` is not supported, so it does nothing",
            other.key
        );
        problems.note(other.key_span, message);
    }
    let inputs = definition.get("structured_inputs").and_then(Node::map);
    for input in inputs.unwrap_or_default() {
        if let Some(default) = input.value.get("default_value") {
            let message = format!(
                "this default is not used; pass `{}` in the step's `input.arguments`",
                input.key
            );
            problems.note(default.span, message);
        }
    }
    let options = entries([
        ("temperature", part("temperature")),
        ("top_p", part("top_p")),
        ("effort", part("reasoning.effort")),
        ("verbosity", part("text.verbosity")),
        ("chatToolMode", part("tool_choice")),
    ]);
    let model = entries([("id", part("model")), ("options", Some(map(options, span)))]);
    let tools = part("tools").map(|tools| match tools.list() {
        None => tools,
        Some(list) => {
            let data = Data::List(list.iter().filter_map(|one| tool(one, problems)).collect());
            Node { data, ..tools }
        }
    });
    entries([
        ("kind", Some(word("Prompt", span))),
        ("instructions", part("instructions")),
        ("model", Some(map(model, span))),
        (
            "outputSchema",
            at(definition, "text.format").and_then(output_schema),
        ),
        ("tools", tools),
    ])
}

fn output_schema(format: &Node) -> Option<Node> {
    let mut keywords = match format.get("type")?.text()? {
        "json_schema" => format.get("schema")?.map()?.to_vec(),
        "json_object" => Vec::new(),
        _ => return None,
    };
    keywords.extend(format.entry("strict").cloned());
    Some(map(keywords, format.span))
}

fn tool(tool: &Node, problems: &mut Problems) -> Option<Node> {
    let (kind, part) = (tool.get("type"), |path| at(tool, path).cloned());
    let name = kind.and_then(Node::text).unwrap_or("");
    let in_its_place = match name {
        "function" => {
            return Some(map(
                entries([("kind", part("type")), ("name", part("name"))]),
                tool.span,
            ));
        }
        "mcp" => return Some(mcp_server(tool, problems)),
        "file_search" => {
            let keys = entries([
                ("kind", part("type")),
                ("vectorStoreIds", part("vector_store_ids")),
                ("maximumResultCount", part("max_num_results")),
                ("filters", part("filters")),
            ]);
            return Some(map(keys, tool.span));
        }
        "azure_ai_search" => {
            "`file_search` on a knowledge base, or an MCP server that searches your documents"
        }
        "code_interpreter" => {
            "the shell function that CODING_ENABLED turns on, or an MCP server that runs code"
        }
        _ if name.starts_with("web_search") || name.starts_with("bing") => {
            "an MCP server that searches the web"
        }
        "openapi" => {
            "an `HttpRequestAction` step in the workflow, or an MCP server for that service"
        }
        _ => "an MCP server that does the same",
    };
    let message = format!(
        "the tool `{name}` exists only in Foundry; remove it, and in its place use {in_its_place}"
    );
    problems.error(kind.unwrap_or(tool).span, message);
    None
}

/// Foundry asks for approval unless it is told `never`. A rule by tool is taken as `always`.
fn mcp_server(tool: &Node, problems: &mut Problems) -> Node {
    let part = |path| at(tool, path).cloned();
    if let Some(filter) = at(tool, "allowed_tools.read_only") {
        let message = "tools cannot be chosen by `read_only`; list them under `tool_names`";
        problems.error(filter.span, message);
    }
    let approval = match tool.get("require_approval").and_then(Node::text) {
        Some("never") => "never",
        _ => "always",
    };
    let allowed = part("allowed_tools").filter(|names| names.list().is_some());
    let keys = entries([
        ("kind", part("type")),
        ("name", part("server_label")),
        ("url", part("server_url")),
        (
            "allowedTools",
            allowed.or_else(|| part("allowed_tools.tool_names")),
        ),
        ("approvalMode", Some(word(approval, tool.span))),
    ]);
    map(keys, tool.span)
}

fn workflow(definition: &Node, source: &str, problems: &mut Problems) -> Option<Vec<Entry>> {
    let holder = definition.get("workflow").unwrap_or(definition);
    let mut inner = match holder.text().map(yaml::parse) {
        Some(Ok(inner)) if inner.map().is_some() => inner,
        Some(Err(error)) => {
            let place = error.span.start..error.span.end;
            let span = holder.locate(source, std::slice::from_ref(&place))[0];
            problems.error(span, error.message);
            return None;
        }
        _ => {
            problems.error(
                holder.span,
                "`workflow` must hold a workflow's YAML, as text",
            );
            return None;
        }
    };
    let mut spans = Vec::new();
    gather_spans(&mut inner, &mut spans);
    let ranges: Vec<_> = spans.iter().map(|span| span.start..span.end).collect();
    for (span, outer) in spans.into_iter().zip(holder.locate(source, &ranges)) {
        *span = outer;
    }
    inner.map().map(<[Entry]>::to_vec)
}

fn gather_spans<'n>(node: &'n mut Node, spans: &mut Vec<&'n mut Span>) {
    spans.push(&mut node.span);
    match &mut node.data {
        Data::Scalar { .. } => {}
        Data::List(items) => items.iter_mut().for_each(|item| gather_spans(item, spans)),
        Data::Map(entries) => {
            for entry in entries {
                spans.push(&mut entry.key_span);
                gather_spans(&mut entry.value, spans);
            }
        }
    }
}
