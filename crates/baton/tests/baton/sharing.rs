//! Copies, archives, and references that follow a new name.

use std::io::{Cursor, Write};
use std::path::Path;

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Site, baton};

const FILES: [(&str, &str); 5] = [
    (
        "order",
        "name: Order\nactions:\n- {kind: InvokeWorkflow, workflow: parts/pack} # by id\n",
    ),
    (
        "parts/pack",
        "name: Pack\nactions:\n- kind: InvokeAzureAgent\n  id: write\n  agent: {name: 'Writer'} # by name\n",
    ),
    ("writer", "name: Writer\ninstructions: Be brief.\n"),
    ("unused", "instructions: Be odd.\n"),
    (
        "order.test",
        "message: go\nreplies:\n  parts/pack/write: [done]\nexpect: {messages: [done]}\n",
    ),
];

fn command(folder: &Path, arguments: &[&str]) -> (Option<i32>, String) {
    let output = baton(folder)
        .current_dir(folder)
        .args(arguments)
        .output()
        .unwrap();
    let said = [output.stdout, output.stderr].concat();
    (output.status.code(), String::from_utf8(said).unwrap())
}

async fn import(site: &Site, archive: &[u8], action: &str) -> (u16, Value) {
    let request = site.request(Method::POST, &format!("/api/archives?action={action}"));
    let response = request.body(archive.to_vec()).send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap())
}

fn zip_of(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        archive
            .start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[tokio::test]
async fn an_archive_goes_round_and_a_clash_changes_nothing() {
    let site = Site::start(&FILES).await;
    let folder = site.folder.path();
    assert_eq!(
        command(folder, &["export", "agents/order.yaml", "--out", "a.zip"]).0,
        Some(0)
    );
    let import = ["import", "a.zip", "--agents", "other"];
    let added = "added order\nadded parts/pack\nadded writer\nadded order.test\n";
    assert_eq!(command(folder, &import), (Some(0), added.to_owned()));
    assert_eq!(command(folder, &["test", "other"]).0, Some(0));
    std::fs::write(
        site.path("other/writer.yaml"),
        FILES[2].1.replace('\n', "\r\n"),
    )
    .unwrap();
    assert_eq!(
        command(folder, &import),
        (Some(0), added.replace("added", "same "))
    );

    std::fs::create_dir(site.path("third")).unwrap();
    std::fs::write(
        site.path("third/mine.yaml"),
        "name: Writer\ninstructions: Go on.",
    )
    .unwrap();
    let (code, said) = command(folder, &["import", "a.zip", "--agents", "third"]);
    assert!(code == Some(1) && said.contains("your `mine`"), "{said}");
    assert_eq!(std::fs::read_dir(site.path("third")).unwrap().count(), 1);

    std::fs::write(
        site.path("agents/writer.yaml"),
        "name: Writer\ninstructions: Use api_key=abcd12345678.",
    )
    .unwrap();
    let (code, said) = command(folder, &["export", "agents/order.yaml", "--out", "b.zip"]);
    assert!(
        code == Some(2) && said.contains("line 2 of `writer`") && !said.contains("abcd"),
        "{said}"
    );
    assert!(!site.path("b.zip").exists());
}

#[tokio::test]
async fn a_colleagues_agent_of_the_same_name_is_never_bound() {
    let theirs = Site::start(&FILES).await;
    let archive = theirs
        .open_stream("/api/archives/order")
        .await
        .bytes()
        .await
        .unwrap();
    let mine = "name: Writer\ninstructions: Go on.\n";
    let site = Site::start(&[("writer", mine)]).await;
    let preview = import(&site, &archive, "preview").await.1;
    assert_eq!(preview["files"][2]["fate"]["type"], "differs");
    assert_eq!(import(&site, &archive, "import").await.0, 409);
    assert_eq!(std::fs::read_dir(site.path("agents")).unwrap().count(), 1);

    let kept = import(&site, &archive, "keep_both").await.1;
    site.at_rest(&site.run(kept["workflow"].as_str().unwrap(), "go").await)
        .await;
    assert_eq!(
        site.model.requests()[0]["messages"][0]["content"],
        "Be brief."
    );
    assert_eq!(site.get("/api/files/writer").await["text"], mine);
    let pack = site.get("/api/files/order/parts/pack").await;
    assert_eq!(pack["text"], FILES[1].1.replace("Writer", "Writer (Order)"));
    assert_eq!(command(site.folder.path(), &["test", "agents"]).0, Some(0));

    let site = Site::start(&[("writer", mine)]).await;
    assert_eq!(import(&site, &archive, "replace").await.0, 200);
    let versions = site.get("/api/versions?file=writer").await;
    let old = site
        .get(&format!("/api/versions/{}", versions[1]["number"]))
        .await;
    assert_eq!(old["text"], mine);
}

#[tokio::test]
async fn a_repacked_archive_is_taken_and_a_bad_one_writes_nothing() {
    let site = Site::start(&[("other", "instructions: Hi.")]).await;
    let (manifest, flow) = (
        &br#"{"workflow": "a"}"#[..],
        &b"actions: [{kind: EndWorkflow}]"[..],
    );
    let with = |name, content| {
        zip_of(&[
            ("baton-archive.json", manifest),
            ("a.yaml", flow),
            (name, content),
        ])
    };
    let large = vec![b'#'; 3 << 20];
    for (archive, cause) in [
        (with("../out.yaml", flow), "cannot be a file's id"),
        (with("/b.yaml", flow), "cannot be a file's id"),
        (with("A.yml", flow), "twice"),
        (with("b.yaml", &large), "limit of 2 MiB"),
        (with("b.yaml", b"name: Zo\xeb"), "not UTF-8"),
        (
            with(
                "b.yaml",
                b"actions: [{kind: InvokeAzureAgent, agent: other}]",
            ),
            "needs `other`",
        ),
        (zip_of(&[("a.yaml", flow)]), "no export"),
        (flow.to_vec(), "not a zip archive"),
    ] {
        let (status, refusal) = import(&site, &archive, "import").await;
        assert!(
            status == 422 && refusal.to_string().contains(cause),
            "{cause}: {refusal}"
        );
    }
    assert_eq!(std::fs::read_dir(site.path("agents")).unwrap().count(), 1);
    let repacked = zip_of(&[
        ("top\\baton-archive.json", manifest),
        ("top\\a.yaml", flow),
        ("__MACOSX/top/._a.yaml", b"\xff"),
    ]);
    assert_eq!(import(&site, &repacked, "import").await.1["workflow"], "a");
    assert!(site.path("agents/a.yaml").exists());
}

#[tokio::test]
async fn what_names_a_file_follows_its_new_name() {
    let site = Site::start(&FILES).await;
    let rename = async |text: &str| {
        let base = site.get("/api/files/writer").await["revision"].clone();
        let saved = site.send(
            Method::PUT,
            "/api/files/writer",
            json!({"text": text, "base": base}),
        );
        let followers = saved.await.1["followed_by"].clone();
        (
            followers,
            site.get("/api/files/parts/pack").await["text"].clone(),
        )
    };
    let expected = |name| (json!(["Pack"]), json!(FILES[1].1.replace("Writer", name)));
    assert_eq!(
        rename("name: Poet\ninstructions: Rhyme.").await,
        expected("Poet")
    );
    assert_eq!(
        rename("name: unused\ninstructions: Rhyme.").await,
        expected("writer")
    );
    let library = site.get("/api/library").await;
    let entries = library["entries"].as_array().unwrap();
    let writer = entries
        .iter()
        .find(|entry| entry["id"] == "writer")
        .unwrap();
    assert_eq!(writer["used_by"], json!(["parts/pack"]));
}

#[tokio::test]
async fn a_copied_example_has_its_own_agents_and_passes_its_tests() {
    // All that the team examples ask for. Nothing is run, so none of it is called.
    let smtp = crate::smtp::Smtp::start();
    let mut env = smtp.env();
    env.extend([
        ("WORKFLOW_FUNCTION_ACTIONS_ENABLED", "true"),
        ("WORKFLOW_HTTP_ACTIONS_ENABLED", "true"),
        ("WORKFLOW_HTTP_ALLOWED_HOSTS", "service.test"),
    ]);
    let site = Site::with(
        &[("sorter", "name: Ticket sorter\ninstructions: Mine.")],
        &env,
    )
    .await;
    for name in ["ledger", "helpdesk"] {
        let connection = json!({"name": name, "base_url": "https://service.test",
            "auth": {"type": "header", "header": "X-Key"}, "secret": "hush-hush"});
        assert_eq!(site.post("/api/connections", connection).await.0, 201);
    }
    let examples = site.get("/api/examples").await;
    let ids = examples.as_array().unwrap().iter().map(|file| &file["id"]);
    for id in ids.chain([&json!("support-triage")]) {
        let (status, copy) = site
            .post("/api/copies", json!({"id": id, "example": true}))
            .await;
        assert_eq!(status, 201, "{id}: {copy}");
    }
    let copy = site.post("/api/copies", json!({"id": "sorter"})).await.1;
    let text = site
        .get(&format!("/api/files/{}", copy["id"].as_str().unwrap()))
        .await;
    assert_eq!(text["text"], "name: Ticket sorter 3\ninstructions: Mine.");
    for entry in site.get("/api/library").await["entries"]
        .as_array()
        .unwrap()
    {
        assert_eq!(entry["diagnostics"], json!([]), "{}", entry["id"]);
        let users = entry["used_by"].as_array().map_or(0, Vec::len);
        assert!(users <= usize::from(entry["id"] != "sorter"), "{entry}");
    }
    let (code, said) = command(site.folder.path(), &["test", "agents"]);
    assert_eq!(code, Some(0), "{said}");
}

#[tokio::test]
async fn replacing_stops_at_a_file_that_has_changed_since_the_preview() {
    let site = Site::start(&FILES).await;
    let archive = site.open_stream("/api/archives/order").await;
    let archive = archive.bytes().await.unwrap();
    let mut seen = Vec::new();
    for text in ["message: one", "message: two"] {
        std::fs::write(site.path("agents/order.test.yaml"), text).unwrap();
        let preview = import(&site, &archive, "preview").await.1;
        seen.push(format!(
            "replace&seen={}",
            preview["revision"].as_str().unwrap()
        ));
    }
    let text = || std::fs::read_to_string(site.path("agents/order.test.yaml")).unwrap();
    assert_eq!(import(&site, &archive, &seen[0]).await.0, 409);
    assert_eq!(text(), "message: two");
    assert_eq!(import(&site, &archive, &seen[1]).await.0, 200);
    assert_eq!(text(), FILES[4].1);
}

#[tokio::test]
async fn a_new_or_renamed_file_takes_nothing_from_the_others() {
    let site = Site::start(&FILES).await;
    let text = "name: Writer\ninstructions: Go on.";
    let base = site.get("/api/files/unused").await["revision"].clone();
    let renaming = json!({"text": text, "base": base});
    for (status, refusal) in [
        site.post("/api/files", json!({"name": "Writer", "text": text}))
            .await,
        site.send(Method::PUT, "/api/files/unused", renaming).await,
    ] {
        assert!(
            status == 422 && refusal.to_string().contains("“Pack” uses it"),
            "{refusal}"
        );
    }
    site.request(Method::DELETE, "/api/files/order")
        .send()
        .await
        .unwrap();
    let new = json!({"name": "Order", "text": "name: Order\nactions: []"});
    assert_eq!(site.post("/api/files", new).await.1["id"], "order-2");
}
