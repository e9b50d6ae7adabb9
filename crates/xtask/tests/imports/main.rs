//! Who may import whom: among the workspace's crates, and among the modules inside some of them.

mod modules;
mod rules;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use modules::Modules;
use rules::Layout;

/// Each crate, and the others that its code may use. Its tests and its build script may use more.
const CRATES: &[(&str, &[&str])] = &[
    ("api", &[]),
    ("fx", &[]),
    ("lang", &["api", "fx"]),
    ("edit", &["api", "fx", "lang"]),
    ("ide", &["api", "edit", "fx", "lang"]),
    ("engine", &["api", "fx", "lang"]),
    ("documents", &["fx", "lang"]),
    ("runtime", &["api", "documents", "engine", "fx", "lang"]),
    ("connect", &["api", "engine", "fx", "lang", "runtime"]),
    ("knowledge", &["api", "documents", "engine", "runtime"]),
    ("store", &["engine", "fx", "runtime"]),
    (
        "app",
        &[
            "api",
            "connect",
            "documents",
            "edit",
            "engine",
            "fx",
            "knowledge",
            "lang",
            "runtime",
            "store",
        ],
    ),
    ("server", &["api", "app"]),
    (
        "baton",
        &[
            "api",
            "app",
            "connect",
            "documents",
            "edit",
            "engine",
            "fx",
            "ide",
            "knowledge",
            "lang",
            "runtime",
            "server",
        ],
    ),
    ("frontend", &["api"]),
    ("editor", &["api", "edit", "frontend", "fx", "ide", "lang"]),
    ("bundle", &[]),
    ("xtask", &["bundle"]),
];

/// Libraries that only these crates may use.
const LIBRARIES: &[(&str, &[&str])] = &[
    ("axum", &["server", "baton"]),
    ("rusqlite", &["knowledge"]),
    ("sqlx", &["store"]),
];

const LAYOUTS: &[Layout] = &[
    Layout {
        folder: "crates/app/src",
        layers: &[
            &[
                "error",
                "identity",
                "ids",
                "sync",
                "token",
                "written_secrets",
            ],
            &["metrics", "notifications"],
            &["model_choice", "services", "sources"],
            &["access", "authentication", "run_log", "uploads"],
            &["audit", "costs", "mail"],
            &["active_agent", "runner", "view"],
            &[
                "chats",
                "completions",
                "drafting",
                "files",
                "library",
                "people",
                "runs",
                "settings",
            ],
            &["calls", "evaluations", "triggers"],
            &["wiring"],
        ],
        apart: &[],
    },
    Layout {
        folder: "crates/server/src",
        layers: &[
            &["attachment", "config", "error", "form", "route", "sse"],
            &["cookies", "delivered", "extract", "long_json"],
            &["guard", "own_requests"],
            &["routes", "sign_in"],
        ],
        apart: &["routes"],
    },
    Layout {
        folder: "frontend/src",
        layers: &[
            &["model"],
            &["browser", "client"],
            &["state"],
            &["ui"],
            &["diagram", "run"],
            &["agent_form", "canvas"],
            &["pages"],
            &["shell"],
        ],
        apart: &["pages"],
    },
    Layout {
        folder: "frontend/editor/src",
        layers: &[
            &["address", "frame", "picker"],
            &["costs", "editor", "evaluations"],
            &["main"],
        ],
        apart: &[],
    },
    Layout {
        folder: "frontend/editor/src/editor",
        layers: &[
            &[
                "boundary",
                "changes",
                "code",
                "difference",
                "drafts",
                "focus",
            ],
            &["state"],
            &[
                "agent",
                "commands",
                "describe",
                "disk",
                "from_code",
                "problems",
                "publishing",
                "recovery",
                "releases",
                "saving",
                "test_run",
                "versions",
            ],
            &["assist", "keys"],
            &[
                "board", "dialogs", "drawer", "finder", "form", "header", "palette", "source",
            ],
        ],
        apart: &[],
    },
];

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

#[test]
fn each_crate_imports_only_what_it_may() {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]);
    let output = cargo.current_dir(root()).output().unwrap();
    let workspace: Value = serde_json::from_slice(&output.stdout).unwrap();
    let name = |package: &Value| {
        package["name"]
            .as_str()
            .unwrap()
            .trim_start_matches("baton-")
            .to_owned()
    };
    let (mut problems, mut seen) = (Vec::new(), BTreeSet::new());
    for package in workspace["packages"].as_array().unwrap() {
        let user = name(package);
        let rule = CRATES.iter().find(|(known, _)| *known == user);
        let (known, allowed) = rule.unwrap_or_else(|| panic!("say what `{user}` may import"));
        seen.insert(*known);
        let dependencies = package["dependencies"].as_array().unwrap().iter();
        for dependency in dependencies.filter(|dependency| dependency["kind"].is_null()) {
            let used = name(dependency);
            let is_allowed = match LIBRARIES.iter().find(|(library, _)| *library == used) {
                Some((_, users)) => users.contains(known),
                None => dependency["path"].is_null() || allowed.contains(&used.as_str()),
            };
            problems.extend((!is_allowed).then(|| format!("`{user}` may not import `{used}`")));
        }
    }
    assert_eq!(problems, [""; 0]);
    assert_eq!(seen.len(), CRATES.len(), "a crate that is listed has gone");
}

#[test]
fn modules_keep_to_their_layers_and_form_no_circle() {
    for layout in LAYOUTS {
        let problems = layout.problems(&Modules::read(&root().join(layout.folder)));
        assert!(
            problems.is_empty(),
            "in {}:\n{}",
            layout.folder,
            problems.join("\n")
        );
    }
}

#[test]
fn a_broken_rule_is_found_however_the_import_is_written() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("pages")).unwrap();
    for (file, text) in [
        ("lib.rs", "pub use pages::{one::Page as First};"),
        (
            "low.rs",
            "// crate::stray\nfn f() { g!(crate::First::new(), \"crate::stray\") }",
        ),
        ("stray.rs", "mod tests { use super::*; }"),
        ("pages/mod.rs", ""),
        ("pages/one.rs", "use {super::two, crate::low::{self, f}};"),
        ("pages/two.rs", ""),
    ] {
        std::fs::write(folder.path().join(file), text).unwrap();
    }
    let layout = Layout {
        folder: "",
        layers: &[&["low"], &["pages"]],
        apart: &["pages"],
    };
    assert_eq!(
        layout.problems(&Modules::read(folder.path())),
        [
            "`stray` is in no layer",
            "`low` imports `pages`, which is in a higher layer",
            "`pages::one` imports `pages::two`, which it must stay apart from",
            "a circle: low -> pages -> low",
        ]
    );
}
