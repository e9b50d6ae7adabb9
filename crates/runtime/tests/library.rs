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

#[test]
fn a_broken_agent_is_named_with_its_own_problem_and_line() {
    let caller = |name| {
        SourceFile::new(
            "flow",
            format!("actions: [{{kind: InvokeAzureAgent, agent: {name}}}]"),
        )
    };
    for (name, text, problem) in [
        (
            "Clerk",
            "kind: Prompt\nname: Clerk\nmodel: [a\n",
            "line 3: this is not valid YAML",
        ),
        ("team/ticket-sorter", "", "line 1: the file is empty"),
        ("TicketSorter", "x: 1\nx: 2", "line 2: duplicate key"),
    ] {
        let files = vec![caller(name), SourceFile::new("team/ticket-sorter", text)];
        let library = Library::new(files, Policy::default(), Env::new());
        let message = &library.entries()[0].diagnostics[0].message;
        assert!(
            message.contains(&format!("team/ticket-sorter.yaml, {problem}")),
            "{message}"
        );
    }
}

#[test]
fn after_a_change_only_that_file_is_read_and_every_verdict_is_as_if_all_were() {
    let texts = [
        "name: A\ninstructions: Hi.",
        "name: B\ninstructions: =1/0",
        "name: A\nactions: [{kind: InvokeAzureAgent, agent: B}]",
        "actions: [{kind: InvokeAzureAgent, agent: A}]",
        "name: B\nactions: [{kind: InvokeWorkflow, workflow: f0}]",
        "actions: [{kind: InvokeWorkflow, workflow: B}]",
        "name: B\ninstructions: Hi.",
        "actions: [{kind: InvokeAzureAgent, agent: own}]\nagents: {own: {file: f1.yaml}}",
    ];
    let verdicts = |library: &Library| -> Vec<_> {
        let entries = library.entries().iter();
        entries
            .map(|entry| (entry.is_runnable(), entry.diagnostics.len()))
            .collect()
    };
    let (mut random, mut files) = (
        fastrand::Rng::with_seed(1),
        std::collections::BTreeMap::new(),
    );
    let mut library = Library::new(Vec::new(), Policy::default(), Env::new());
    for _ in 0..1000 {
        let id = format!("f{}", random.usize(..5));
        match texts.get(random.usize(..texts.len() + 2)) {
            Some(text) => files.insert(id.clone(), SourceFile::new(&id, *text)),
            None => files.remove(&id),
        };
        let next = library.with_files(files.values());
        let whole = Library::new(
            files.values().cloned().collect(),
            Policy::default(),
            Env::new(),
        );
        assert_eq!(verdicts(&next), verdicts(&whole), "{files:?}");
        for entry in next
            .entries()
            .iter()
            .filter(|entry| entry.document.id != id)
        {
            let before = library.entry(&entry.document.id).unwrap();
            assert!(std::sync::Arc::ptr_eq(&before.document, &entry.document));
        }
        library = next;
    }
}

#[test]
fn outputs_are_known_through_every_workflow_that_passes_them_on() {
    let relay = |to: &str| {
        format!(
            "actions:
- {{kind: InvokeWorkflow, workflow: {to}, output: {{result: got}}}}
- {{kind: SetVariable, variable: Workflow.Outputs.parcel, value: =Local.got.parcel}}
- {{kind: SendActivity, activity: =Local.got.parcel.code}}"
        )
    };
    let files = |field: &str| {
        let last =
            format!("actions: [{{kind: SetVariable, variable: Workflow.Outputs.parcel.{field}}}]");
        [("a", relay("b")), ("b", relay("c")), ("c", last)]
            .map(|(id, text)| SourceFile::new(id, text))
    };
    let notes = |library: &Library| library.entry("a").unwrap().diagnostics.len();
    let library = Library::new(files("code").into(), Policy::default(), Env::new());
    assert_eq!(notes(&library), 0);
    let changed = library.with_files(&files("number"));
    assert_eq!(notes(&changed), 1);

    // An edit of the caller alone still meets the outputs of the others.
    let mut edited = files("number");
    edited[0] = SourceFile::new("a", relay("b") + "\n");
    assert_eq!(notes(&changed.with_files(&edited)), 1);
}
