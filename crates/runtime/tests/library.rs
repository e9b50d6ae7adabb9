use baton_runtime::*;

#[test]
fn a_broken_file_hides_no_other_and_blocks_those_that_name_it() {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in [
        (
            "a-outer.yaml",
            &b"actions: [{kind: InvokeWorkflow, workflow: inner}]"[..],
        ),
        (
            "deep/inner.yml",
            b"actions: [{kind: InvokeAzureAgent, agent: faulty}]",
        ),
        ("faulty.yaml", b"instructions: =1/0"),
        ("good.yaml", b"actions: [{kind: EndWorkflow}]"),
        ("good.yml", b"actions: [{kind: EndWorkflow}]"),
        ("good.test.yaml", b"message: hi"),
        ("latin.yaml", b"name: caf\xe9"),
        (".hidden/x.yaml", b"?"),
    ] {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    let library = Library::new(read_folder(folder.path()), Policy::default(), Env::new());
    let expected = [
        ("a-outer", "`inner` has a problem"),
        ("deep/inner", "`faulty` has a problem"),
        ("faulty", "formula"),
        ("good", ""),
        ("good.yml", "another file"),
        ("latin", "UTF-8"),
    ];
    assert_eq!(library.entries().len(), expected.len());
    for (entry, (id, problem)) in library.entries().iter().zip(expected) {
        assert_eq!(
            (entry.document.id.as_str(), entry.is_runnable()),
            (id, problem.is_empty())
        );
        assert!(
            entry
                .diagnostics
                .iter()
                .all(|found| found.message.contains(problem)),
            "{:?}",
            entry.diagnostics
        );
    }
}

#[test]
fn a_run_pins_only_the_files_that_it_may_use() {
    let files = [
        ("main", "actions: [{kind: InvokeWorkflow, workflow: sub}]"),
        ("sub", "actions: [{kind: InvokeAzureAgent, agent: used}]"),
        ("used", "instructions: =Env.TONE"),
        ("unused", "instructions: x"),
    ];
    let policy = Policy {
        env_allowed: vec!["TONE".into()],
        ..Policy::default()
    };
    let library = Library::new(
        files.map(|(id, text)| SourceFile::new(id, text)).into(),
        policy,
        [("TONE".into(), "Be dry.".into())].into(),
    );
    let (_, bundle) = library
        .launch(&library.entries()[0], Launch::default())
        .unwrap();
    assert_eq!(
        bundle.files.iter().map(|(id, _)| id).collect::<Vec<_>>(),
        ["main", "sub", "used"]
    );
    let plan = bundle.plan().unwrap();
    assert_eq!(
        plan.agent(plan.root(), "used").unwrap().instructions,
        "Be dry."
    );
}
