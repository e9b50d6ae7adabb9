//! What is written from the catalogue. `UPDATE_DOCS=1` rewrites the stale files.

use baton_lang::catalogue;

#[test]
fn the_reference_and_the_schema_are_current() {
    for (name, current) in [
        ("actions.md", baton_lang::action_reference()),
        ("schema.json", format!("{}\n", baton_lang::json_schema())),
    ] {
        let path = format!("{}/../../docs/{name}", env!("CARGO_MANIFEST_DIR"));
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(&path, &current).unwrap();
        }
        assert!(
            std::fs::read_to_string(&path).unwrap() == current,
            "docs/{name} is stale; run the tests with UPDATE_DOCS=1"
        );
    }
}

#[test]
fn each_kinds_example_is_correct() {
    let mut check_context = crate::check_context();
    check_context.policy.enabled = baton_lang::CallClass::ALL.into();
    check_context.policy.functions = vec!["current_time".into()];
    check_context.policy.allowed_hosts = vec!["example.com".into()];
    check_context.policy.mcp_servers = vec![baton_lang::McpServerFacts {
        label: "docs".into(),
        url: None,
        tools: vec!["search".into()],
    }];
    for kind in catalogue::kinds().filter(|kind| kind.is_offered()) {
        let fields: String = kind
            .example
            .lines()
            .map(|line| format!("    {line}\n"))
            .collect();
        let source = format!(
            "actions:\n- kind: Foreach\n  id: start\n  source: []\n  actions:\n  - kind: {}\n{fields}",
            kind.name
        );
        let document = crate::read(&source);
        assert_eq!(document.check(&check_context), [], "{source}");
        assert!(
            !matches!(
                document.program().unwrap().actions[1].op,
                baton_lang::Op::Nothing
            ),
            "{} is not read",
            kind.name
        );
    }
}
