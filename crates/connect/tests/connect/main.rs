mod functions;
mod mcp;
mod providers;

fn arguments(json: serde_json::Value) -> baton_runtime::Arguments {
    json.as_object().unwrap().clone()
}
