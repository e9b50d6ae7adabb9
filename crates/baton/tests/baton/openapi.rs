//! The description of the API.

use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;

use crate::harness::Site;
use crate::npm;

const VALIDATE: &str =
    "require('@apidevtools/swagger-parser').validate(process.argv[1], {resolve: {external: false}})
    .catch(error => { console.error(error.message); process.exit(1) })";

fn own(name: &str) -> PathBuf {
    npm::source("openapi").join(name)
}

fn validate(description: &Value) -> Output {
    let file = tempfile::NamedTempFile::with_suffix(".json").unwrap();
    std::fs::write(&file, description.to_string()).unwrap();
    let mut node = Command::new("node");
    node.current_dir(npm::installed("openapi"))
        .args(["--eval", VALIDATE])
        .arg(file.path());
    node.output().unwrap()
}

#[tokio::test]
async fn the_description_is_valid() {
    let mut description = Site::start(&[]).await.get("/api/openapi.json").await;
    let verdict = validate(&description);
    assert!(
        verdict.status.success(),
        "{}",
        String::from_utf8_lossy(&verdict.stderr)
    );
    // The validator does notice a schema that is missing.
    description["components"]["schemas"]
        .as_object_mut()
        .unwrap()
        .remove("Lane");
    assert!(!validate(&description).status.success());
}

/// A line for each operation and each schema, so that a change of the contract shows in review.
#[tokio::test]
async fn the_description_is_as_its_snapshot_says() {
    let description = Site::start(&[]).await.get("/api/openapi.json").await;
    let mut lines = String::new();
    for (path, operations) in description["paths"].as_object().unwrap() {
        for (method, operation) in operations.as_object().unwrap() {
            lines += &format!("{method} {path} {operation}\n");
        }
    }
    for (name, schema) in description["components"]["schemas"].as_object().unwrap() {
        lines += &format!("{name} {schema}\n");
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(own("snapshot.txt"), &lines).unwrap();
    }
    let snapshot = std::fs::read_to_string(own("snapshot.txt")).unwrap_or_default();
    let changed = lines.lines().find(|line| !snapshot.contains(line));
    assert!(
        lines == snapshot,
        "the API has changed, so run this with UPDATE_DOCS=1: {changed:?}"
    );
}
