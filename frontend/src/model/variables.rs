//! Finding a run's variables by their paths.

use baton_api::{Namespace, Variables};
use serde_json::Value;

const READ_ONLY: [&str; 5] = ["Workflow.Inputs", "System", "Agent", "Conversation", "Env"];

/// The path of each variable that a person may change.
pub fn writable(variables: &Variables) -> Vec<String> {
    let mut paths = Vec::new();
    for Namespace { name, value } in &variables.namespaces {
        let fields = value.as_object().filter(|_| !READ_ONLY.contains(&&**name));
        let fields = fields.into_iter().flatten();
        paths.extend(fields.map(|(field, _)| format!("{name}.{field}")));
    }
    paths
}

/// A name by itself is a `Local`'s.
pub fn value_at<'a>(variables: &'a Variables, path: &str) -> Option<&'a Value> {
    let path = path.trim();
    variables.namespaces.iter().find_map(|space| {
        let inside = match path.strip_prefix(&space.name) {
            _ if space.name == "Local" && !path.contains('.') => path,
            rest => rest?.strip_prefix('.')?,
        };
        let mut names = inside.split('.');
        names.try_fold(&space.value, |value, name| value.get(name))
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_path_leads_to_its_value_and_only_some_can_be_written() {
        let spaces = ["Local", "Workflow.Outputs", "System"].map(|name| Namespace {
            name: name.to_owned(),
            value: json!({"a": {"b": name}}),
        });
        let variables = Variables {
            namespaces: spaces.into(),
        };
        assert_eq!(writable(&variables), ["Local.a", "Workflow.Outputs.a"]);
        let found = ["a", "Workflow.Outputs.a.b", "Local."].map(|path| value_at(&variables, path));
        let expected = [json!({"b": "Local"}), json!("Workflow.Outputs")];
        assert_eq!(found, [Some(&expected[0]), Some(&expected[1]), None]);
    }
}
