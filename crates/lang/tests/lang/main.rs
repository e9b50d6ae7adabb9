mod checker;
mod files_as_saved;
mod foundry;
mod generated;
mod hostile;
mod shapes;
mod words;

use baton_api::{Diagnostic, EntryKind};
use baton_lang::{CheckContext, Document, FileFacts};

fn read(source: &str) -> Document {
    Document::read("test", source, &|formula| Ok(formula.source().into()))
}

fn check_context() -> CheckContext {
    let file = |id: &str, name: &str, kind, problem: Option<&str>| FileFacts {
        id: id.into(),
        name: name.into(),
        kind,
        problem: problem.map(Into::into),
        invokes: Vec::new(),
        signature: Default::default(),
    };
    let files = vec![
        file("CORE", "CORE", EntryKind::Prompt, None),
        file("agents/clerk", "Clerk", EntryKind::Prompt, None),
        file("twin-a", "Twin", EntryKind::Prompt, None),
        file("twin-b", "Twin", EntryKind::Prompt, None),
        file(
            "broken",
            "Broken",
            EntryKind::Prompt,
            Some("its tool is unknown"),
        ),
        file("greeting", "Greeting", EntryKind::Workflow, None),
        FileFacts {
            invokes: vec!["test".into()],
            ..file("caller", "Caller", EntryKind::Workflow, None)
        },
        file("test", "test", EntryKind::Workflow, None),
    ];
    CheckContext {
        files: files.into(),
        ..CheckContext::default()
    }
}

fn check(source: &str) -> Vec<Diagnostic> {
    read(source).check(&check_context())
}
