//! `models.json` and `mcp.json`, as editors save them and as Baton saves them again.

use baton_connect::mcp::McpPool;
use baton_connect::models::{ModelConfig, ModelSet};

const BY_HAND: &str = r#"// Ours.
{
  "models": [
    // The cheap one.
    {"name": "Local", "base_url": "http://localhost:1/v1", "api_key": null, "model": "small", "owner": "Zoë"},
    // The good one.
    {"name": "Hosted", "base_url": "https://a.test/v1", "api_key": "sk-hush", "model": "big" /* for now */},
  ],
}
"#;

struct File(tempfile::TempDir);

impl File {
    fn holding(bytes: impl AsRef<[u8]>) -> Self {
        let file = Self(tempfile::tempdir().unwrap());
        std::fs::write(file.path(), bytes).unwrap();
        file
    }

    fn path(&self) -> std::path::PathBuf {
        self.0.path().join("file.json")
    }

    fn models(&self) -> Result<ModelSet, String> {
        ModelSet::open(self.path(), None).map_err(|error| error.to_string())
    }

    fn servers(&self) -> Result<McpPool, String> {
        McpPool::open(&self.path(), self.0.path().join("gates.json"))
            .map_err(|error| error.to_string())
    }
}

#[test]
fn what_editors_write_is_read() {
    let marked = format!("\u{feff}{}", BY_HAND.replace('\n', "\r\n"));
    let utf16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        marked.into_bytes(),
        utf16,
        BY_HAND.replace('\n', "\r").into_bytes(),
    ] {
        let models = File::holding(bytes).models().unwrap().list();
        let keys: Vec<_> = models
            .iter()
            .map(|model| (&*model.name, &*model.api_key))
            .collect();
        assert_eq!(keys, [("Local", ""), ("Hosted", "sk-hush")]);
    }
    for empty in ["", "// Later.", "{}", r#"{"models": null}"#] {
        assert_eq!(File::holding(empty).models().unwrap().list(), []);
    }
    let servers = r#"{"servers": {"docs": {"command": "x", "args": ["--port", 80], "env": {"DEBUG": true, "A": null}, "url": null,},}}"#;
    assert_eq!(
        File::holding(servers).servers().unwrap().facts()[0].label,
        "docs"
    );
}

#[test]
fn a_fault_is_named_with_its_line_and_without_its_value() {
    for (entry, fault) in [
        (
            r#"{"args": "sk-hush"}"#,
            "line 2: `mcpServers.a.args` must be a list in square brackets",
        ),
        (
            r#"{"env": {"KEY": ["sk-hush"]}}"#,
            "line 2: `mcpServers.a.env.KEY` must be text in quotes",
        ),
        (
            r#"{"disabled": "sk-hush"}"#,
            "line 2: `mcpServers.a.disabled` must be true or false",
        ),
        (
            r#""sk-hush""#,
            "line 2: `mcpServers.a` must be an object in braces",
        ),
        (
            r#"{"url": "sk-hush" "cwd": "."}"#,
            "line 2, column 23: expected comma",
        ),
        (
            r#"{"cwd": "C:\Users"}"#,
            "line 2, column 17: invalid escape",
        ),
    ] {
        let file = File::holding(format!("{{\"mcpServers\": {{\n\"a\": {entry}}}}}"));
        let expected = format!("{} cannot be read: {fault}", file.path().display());
        assert_eq!(file.servers().err(), Some(expected));
    }
    let fault = |text: &str| File::holding(text).models().err().unwrap();
    assert!(fault("```json\n{}\n```").ends_with("line 1: the JSON must start here, with `{`"));
    assert!(fault(r#"{"model": []}"#).ends_with("the file needs `models`"));
    assert!(
        fault(r#"{"models": [{"protocol": "sk-hush"}]}"#)
            .ends_with("`models[0].protocol` must be one of `chat`, `responses`, `embeddings`")
    );
}

#[test]
fn saving_keeps_comments_with_their_models_and_refuses_to_undo_an_edit() {
    let file = File::holding(BY_HAND);
    let set = file.models().unwrap();
    let mut models = set.list();
    models.reverse();
    models[0].name = "Cloud".to_owned();
    models.push(ModelConfig {
        name: "New \"one\" \\".to_owned(),
        ..ModelConfig::default()
    });
    assert!(set.store(models.clone()).unwrap());
    assert_eq!(file.models().unwrap().list(), models);
    let text = std::fs::read_to_string(file.path()).unwrap();
    let places = [
        "// Ours.",
        "// The good one.",
        "Cloud",
        "/* for now */",
        "// The cheap one.",
        "Zoë",
        "New",
    ]
    .map(|part| {
        text.find(part)
            .unwrap_or_else(|| panic!("no {part} in {text}"))
    });
    assert!(places.is_sorted(), "{text}");
    assert!(set.store(models[1..].into()).unwrap());
    assert!(
        !std::fs::read_to_string(file.path())
            .unwrap()
            .contains("sk-hush")
    );
    std::fs::write(file.path(), BY_HAND).unwrap();
    assert!(!set.store(Vec::new()).unwrap());
    assert_eq!(std::fs::read_to_string(file.path()).unwrap(), BY_HAND);
}
