//! The `tools` of an agent's file, as its form reads and changes them. Each change keeps whatever
//! the form does not show.

use serde_json::{Value, json};

pub const FUNCTION: &str = "function";
pub const MCP: &str = "mcp";
pub const FILE_SEARCH: &str = "file_search";
const MODE: &str = "approvalMode";
const ALLOWED: &str = "allowedTools";
const ASKING: &str = "alwaysRequireApprovalTools";

fn is_for(grant: &Value, kind: &str, name: &str) -> bool {
    let own_kind = grant["kind"].as_str().unwrap_or(FUNCTION);
    let named = match kind {
        FILE_SEARCH => &grant[bases_key(grant)],
        _ => grant.get("name").unwrap_or(grant),
    };
    let is_listed = named
        .as_array()
        .is_some_and(|names| names.contains(&name.into()));
    own_kind.eq_ignore_ascii_case(kind) && (named == name || is_listed)
}

/// Either has one knowledge base, or a list of them.
fn bases_key(grant: &Value) -> &'static str {
    if grant["vectorStoreIds"].is_null() || !grant["knowledge"].is_null() {
        "knowledge"
    } else {
        "vectorStoreIds"
    }
}

/// What is left of a grant that is no longer for this name.
fn without(grant: &Value, kind: &str, name: &str) -> Option<Value> {
    let mut rest = grant.clone();
    if is_for(grant, kind, name) {
        let names = rest.get_mut(bases_key(grant))?.as_array_mut()?;
        names.retain(|other| other != name);
        names.first()?;
    }
    Some(rest)
}

fn find<'a>(tools: &'a Value, kind: &str, name: &str) -> &'a Value {
    let mut grants = tools.as_array().into_iter().flatten();
    grants
        .find(|grant| is_for(grant, kind, name))
        .unwrap_or(&Value::Null)
}

fn put(tools: &mut Value, kind: &str, name: &str, key: &str, value: Value) {
    let mut grants = tools.as_array_mut().into_iter().flatten();
    if let Some(grant) = grants.find(|grant| is_for(grant, kind, name)) {
        if !grant.is_object() {
            *grant = json!({"kind": kind, "name": name});
        }
        grant[key] = value;
    }
}

fn has_mode(grant: &Value, wanted: &str) -> bool {
    let mode = grant[MODE].get("kind").unwrap_or(&grant[MODE]);
    mode.as_str()
        .is_some_and(|mode| mode.eq_ignore_ascii_case(wanted))
}

/// `listed`, or else `all`, with or without one name.
fn toggled(listed: Option<&Vec<Value>>, all: &[String], name: &str, is_in: bool) -> Vec<Value> {
    let all = || all.iter().map(|name| name.as_str().into()).collect();
    let mut names: Vec<Value> = listed.cloned().unwrap_or_else(all);
    names.retain(|other| other != name);
    names.extend(is_in.then(|| name.into()));
    names
}

pub fn has(tools: &Value, kind: &str, name: &str) -> bool {
    !find(tools, kind, name).is_null()
}

/// Each tool of a server that is granted here asks for approval.
pub fn set(tools: &mut Value, kind: &str, name: &str, is_granted: bool) {
    let grants = tools.as_array().into_iter().flatten();
    let others = grants.filter_map(|grant| without(grant, kind, name));
    let key = if kind == FILE_SEARCH {
        "knowledge"
    } else {
        "name"
    };
    let own = is_granted.then(|| json!({"kind": kind, key: name}));
    *tools = others.chain(own).collect();
    if kind == MCP {
        put(tools, kind, name, MODE, "always".into());
    }
}

/// Absent if the file leaves it to the function.
pub fn function_asks(tools: &Value, name: &str) -> Option<bool> {
    let grant = find(tools, FUNCTION, name);
    let asks = has_mode(grant, "always");
    (asks || has_mode(grant, "never")).then_some(asks)
}

pub fn set_function_asks(tools: &mut Value, name: &str, asks: bool) {
    let mode = if asks { "always" } else { "never" };
    put(tools, FUNCTION, name, MODE, mode.into());
}

pub fn allows(tools: &Value, server: &str, tool: &str) -> bool {
    let listed = find(tools, MCP, server)[ALLOWED].as_array();
    listed.is_none_or(|names| names.contains(&tool.into()))
}

/// `all` are the server's tools. One that is newly allowed asks for approval.
pub fn set_allowed(tools: &mut Value, server: &str, all: &[String], tool: &str, is_allowed: bool) {
    let names = toggled(
        find(tools, MCP, server)[ALLOWED].as_array(),
        all,
        tool,
        is_allowed,
    );
    put(tools, MCP, server, ALLOWED, names.into());
    if is_allowed && !asks(tools, server, tool) {
        set_asks(tools, server, all, tool, true);
    }
}

pub fn asks(tools: &Value, server: &str, tool: &str) -> bool {
    let grant = find(tools, MCP, server);
    let listed = grant[MODE][ASKING].as_array();
    has_mode(grant, "always") || listed.is_some_and(|names| names.contains(&tool.into()))
}

pub fn set_asks(tools: &mut Value, server: &str, all: &[String], tool: &str, asks: bool) {
    let (grant, none) = (find(tools, MCP, server), Vec::new());
    let listed =
        (!has_mode(grant, "always")).then(|| grant[MODE][ASKING].as_array().unwrap_or(&none));
    let names = toggled(listed, all, tool, asks);
    if all.iter().all(|name| names.contains(&name.as_str().into())) {
        return put(tools, MCP, server, MODE, "always".into());
    }
    // Otherwise a tool that the server gains later would need no approval.
    if listed.is_none() && grant[ALLOWED].is_null() {
        put(tools, MCP, server, ALLOWED, all.into());
    }
    put(
        tools,
        MCP,
        server,
        MODE,
        json!({"kind": "specify", ASKING: names}),
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_tools_keep_their_particulars() {
        let mut tools = json!(["clock", {"kind": "MCP", "name": "docs", "approvalMode": "always"}]);
        set(&mut tools, FUNCTION, "clock", false);
        assert!(has(&tools, MCP, "docs"));
        assert_eq!(
            tools,
            json!([{"kind": "MCP", "name": "docs", "approvalMode": "always"}])
        );
    }

    #[test]
    fn no_tool_goes_without_approval_unless_it_was_chosen_to() {
        let (mut tools, all) = (Value::Null, ["read".to_owned(), "erase".to_owned()]);
        set(&mut tools, MCP, "docs", true);
        let unasked = |tools: &Value| {
            ["read", "erase", "later"]
                .map(|tool| allows(tools, "docs", tool) && !asks(tools, "docs", tool))
        };
        assert_eq!(unasked(&tools), [false; 3]);
        set_asks(&mut tools, "docs", &all, "read", false);
        assert_eq!(unasked(&tools), [true, false, false]);
        set_allowed(&mut tools, "docs", &all, "read", false);
        set_allowed(&mut tools, "docs", &all, "read", true);
        assert_eq!(unasked(&tools), [false; 3]);
    }

    #[test]
    fn a_knowledge_base_is_found_and_taken_out_however_it_is_named() {
        let mut tools = json!([{"kind": "file_search", "vectorStoreIds": ["hr", "it"]}]);
        assert!(has(&tools, FILE_SEARCH, "it"));
        for (name, is_granted) in [("it", false), ("pay", true)] {
            set(&mut tools, FILE_SEARCH, name, is_granted);
        }
        assert_eq!(
            (&tools[0]["vectorStoreIds"], &tools[1]["knowledge"]),
            (&json!(["hr"]), &json!("pay"))
        );
        set(&mut tools, FILE_SEARCH, "hr", false);
        assert_eq!(tools.as_array().unwrap().len(), 1);
    }

    #[test]
    fn a_bare_function_is_spelt_out_to_take_its_approval() {
        let mut tools = json!(["clock"]);
        assert_eq!(function_asks(&tools, "clock"), None);
        set_function_asks(&mut tools, "clock", true);
        assert_eq!(function_asks(&tools, "clock"), Some(true));
    }
}
