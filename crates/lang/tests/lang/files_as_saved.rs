use crate::{check, read};

const CLEAN: &str = "name: 挨拶\nactions:\n  - kind: SetVariable\n    variable: Local.rows\n    value: =[{id: 3}]\n  - kind: SendActivity\n    activity: |\n      こんにちは\n      key: =stays: text\n  - kind: SendActivity\n    activity: {Local.rows}\n";

#[test]
fn each_way_of_saving_gives_the_same_workflow() {
    let clean = read(CLEAN).graph();
    assert_eq!(
        clean
            .nodes
            .iter()
            .map(|node| &node.summary)
            .collect::<Vec<_>>(),
        [
            "Local.rows = [{id: 3}]",
            "こんにちは key: =stays: text",
            "{Local.rows}"
        ]
    );
    let indented: String = CLEAN.lines().map(|line| format!("   {line}\n")).collect();
    let variants = [
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        format!("# top\n---\n{CLEAN}...\n"),
        format!("{CLEAN}---\n"),
        CLEAN.trim_end().to_owned(),
        indented,
    ];
    for source in variants {
        assert_eq!(
            (read(&source).graph(), check(&source)),
            (clean.clone(), vec![]),
            "{source:?}"
        );
    }
}

#[test]
fn anchors_and_merge_keys() {
    let source = "actions:\n- &hello {kind: SendActivity, activity: &text hi}\n- {<<: *hello, activity: bye}\n- {kind: SendActivity, activity: *text}";
    assert_eq!(
        read(source)
            .graph()
            .nodes
            .iter()
            .map(|node| &node.summary)
            .collect::<Vec<_>>(),
        ["hi", "bye", "hi"]
    );
}

#[test]
fn a_broken_file_names_its_cause_and_line() {
    for (source, cause, line) in [
        ("actions:\n\t- kind: EndWorkflow\n", "tab", 2),
        ("\u{feff}name: a\r\nname: b\r\n", "duplicate key `name`", 2),
        ("name: a\n---\nname: b\n", "second YAML document", 3),
        ("```yaml\nname: a\n```\n", "code fence", 1),
        ("kind:\u{a0}Workflow\nname: a\n", "no-break space", 1),
        ("# nothing\n", "empty", 1),
        ("- a\n", "not a mapping", 1),
        (
            "kind: Workflw\nactions: [{kind: EndWorkflow}]",
            "did you mean `Workflow`?",
            1,
        ),
    ] {
        let found = check(source);
        assert!(
            found.len() == 1 && found[0].message.contains(cause) && found[0].line == line,
            "{source:?} gave {found:?}"
        );
    }
}
