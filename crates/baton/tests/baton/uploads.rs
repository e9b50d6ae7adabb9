//! Files into runs and out of them: who may have one, how long it is kept, and what reads it.

use std::io::Write;

use reqwest::Method;
use serde_json::{Value, json};
use sqlx::Connection;

use crate::backups::{command, new_site};
use crate::chats::new_chat;
use crate::harness::{Site, baton};
use crate::hooks::{Sender, post};
use crate::team::{add, new_key, on_both_databases, status_of};

const FILTER: &str = "
webhook:
inputs: {orders: {type: file, required: true}}
actions:
- {kind: ReadFile, file: =Workflow.Inputs.orders, as: table, variable: Local.rows}
- {kind: WriteFile, name: large.csv, content: '=Filter(Local.rows, sum > 10)'}";
const READ: &str = "
inputs: {document: file}
actions:
- {kind: ReadFile, file: =Workflow.Inputs.document, variable: Local.text}
- {kind: SendActivity, activity: '{Len(Local.text)}'}";
const REVIEW: &str = "
inputs: {shown: file, unshown: file}
actions:
- {kind: WriteFile, name: working.txt, content: notes, autoSend: false}
- {kind: SendActivity, activity: =Workflow.Inputs.shown}
- {kind: Question, question: The signed copy?, entity: File, variable: Local.signed, assignee: finance}
- {kind: ReadFile, file: =Local.signed, variable: Local.text}
- {kind: WriteFile, name: later.txt, content: =Local.text}";
const ORDERS: &[u8] = b"id;sum\n007;12,5\n008;3\n";
const LARGE: &[u8] = b"id,sum\r\n007,12.5\r\n";
const FORM: (&str, &str) = ("content-type", "multipart/form-data; boundary=edge");
const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

pub fn form(field: &str, name: &str, bytes: &[u8]) -> Vec<u8> {
    let head = format!(
        "--edge\r\nContent-Disposition: form-data; name=\"{field}\"; filename=\"{name}\"\r\n\r\n"
    );
    [head.as_bytes(), bytes, b"\r\n--edge--\r\n"].concat()
}

async fn send_form(site: &Site, body: Vec<u8>) -> (u16, Value) {
    send_form_to(site, "/api/uploads", body).await
}

pub async fn send_form_to(site: &Site, path: &str, body: Vec<u8>) -> (u16, Value) {
    let request = site.request(Method::POST, path);
    let response = request
        .header(FORM.0, FORM.1)
        .body(body)
        .send()
        .await
        .unwrap();
    (response.status().as_u16(), response.json().await.unwrap())
}

async fn upload(site: &Site, name: &str, bytes: &[u8]) -> Value {
    let (status, made) = send_form(site, form("file", name, bytes)).await;
    assert_eq!(status, 201, "{made}");
    json!({"upload": made["id"]})
}

async fn start(site: &Site, workflow: &str, inputs: Value) -> (String, Value) {
    let run = site
        .started("/api/runs", json!({"workflow": workflow, "inputs": inputs}))
        .await;
    let report = site.at_rest(&run).await;
    (run, report)
}

fn address(place: &str, file: &Value) -> String {
    format!("{place}/files/{}", file["Id"].as_str().unwrap())
}

async fn download(site: &Site, place: &str, file: &Value) -> Vec<u8> {
    let response = site
        .request(Method::GET, &address(place, file))
        .send()
        .await
        .unwrap();
    assert_eq!(response.status(), 200);
    response.bytes().await.unwrap().into()
}

async fn given(site: &Site, run: &str) -> Value {
    site.get(&format!("{run}/view")).await["info"]["files"].take()
}

/// Runs a statement that gives numbers, and counts them.
async fn count_rows(site: &Site, database: &str, query: &'static str) -> usize {
    if database.is_empty() {
        let files = walkdir::WalkDir::new(site.folder.path())
            .into_iter()
            .flatten();
        let mut paths = files.map(walkdir::DirEntry::into_path);
        let path = paths.find(|path| path.ends_with("baton.db")).unwrap();
        let mut db = sqlx::SqliteConnection::connect(path.to_str().unwrap())
            .await
            .unwrap();
        return sqlx::query(query).fetch_all(&mut db).await.unwrap().len();
    }
    let mut db = sqlx::PgConnection::connect(database).await.unwrap();
    sqlx::query(query).fetch_all(&mut db).await.unwrap().len()
}

async fn a_file_is_stored_once_and_goes_with_its_last_run(database: &str) {
    let mut site = Site::with(&[("filter", FILTER)], &[("DATABASE_URL", database)]).await;
    let orders = json!({"orders": upload(&site, "orders.csv", ORDERS).await});
    let (first, report) = start(&site, "filter", orders.clone()).await;
    assert_eq!(report["files"][0]["Name"], "large.csv", "{report}");
    let again = site.started(&format!("{first}/again"), json!({})).await;
    let rerun = site
        .started(&format!("{first}/rerun"), json!({"step": 1}))
        .await;
    for run in [&first, &again, &rerun] {
        let report = site.at_rest(run).await;
        assert_eq!(download(&site, run, &report["files"][0]).await, LARGE);
        assert_eq!(
            download(&site, run, &given(&site, run).await[0]).await,
            ORDERS
        );
        let copies = "SELECT 1 FROM files WHERE record LIKE '%orders.csv%'";
        assert_eq!(count_rows(&site, database, copies).await, 1);
        assert_eq!(site.send(Method::DELETE, run, Value::Null).await.0, 204);
    }
    assert_eq!(
        count_rows(&site, database, "SELECT 1 FROM file_pieces").await,
        0
    );
    let (status, refusal) =
        (site.post("/api/runs", json!({"workflow": "filter", "inputs": orders}))).await;
    assert!(
        status == 422
            && refusal["error"]
                .as_str()
                .unwrap()
                .contains("upload the file again")
    );
    let placeholder = json!({"workflow": "filter", "inputs": {"orders": {"upload": "ID"}}});
    let refusal = site.post("/api/runs", placeholder).await.1.to_string();
    assert!(
        refusal.contains("`ID` is not the id of an upload"),
        "{refusal}"
    );

    upload(&site, "stale.csv", ORDERS).await;
    count_rows(
        &site,
        database,
        "UPDATE files SET kept_until = 1 RETURNING 1",
    )
    .await;
    let fresh = upload(&site, "fresh.csv", ORDERS).await;
    site.restart();
    while count_rows(&site, database, "SELECT 1 FROM files").await > 1 {
        tokio::time::sleep(std::time::Duration::from_millis(20)).await;
    }
    assert_eq!(
        start(&site, "filter", json!({"orders": fresh})).await.1["status"],
        "completed"
    );
}

async fn a_backup_holds_the_files(database: &str) {
    let old = Site::with(&[("read", READ)], &[("DATABASE_URL", database)]).await;
    let bytes: Vec<u8> = std::iter::repeat_with(|| fastrand::u8(..))
        .take(1_300_000)
        .collect();
    let inputs = json!({"document": upload(&old, "noise.bin", &bytes).await});
    let (run, _) = start(&old, "read", inputs).await;
    let backup = old.path("all.backup");
    assert!(command(&old, "backup", &backup).status.success());
    let target = match database {
        "" => String::new(),
        _ => crate::scratch::postgres().await,
    };
    let mut new = new_site(&old, &target);
    assert!(command(&new, "restore", &backup).status.success());
    new.restart();
    assert!(download(&new, &run, &given(&new, &run).await[0]).await == bytes);
}

async fn attachments_reach_the_model_and_later_turns(database: &str) {
    let site = Site::with(&[], &[("DATABASE_URL", database)]).await;
    let chat = new_chat(&site, None).await;
    let say = async |text: &str, files: Value| {
        let message = json!({"text": text, "files": files});
        let (status, turn) = site.post(&format!("{chat}/messages"), message).await;
        assert_eq!(status, 201, "{turn}");
        site.at_rest(&format!(
            "/api/runs/{}",
            turn["info"]["id"].as_str().unwrap()
        ))
        .await
    };
    let sample =
        |name| std::fs::read(format!("{ROOT}/crates/documents/tests/samples/{name}")).unwrap();
    let scan = upload(&site, "scan.pdf", &sample("scan.pdf")).await;
    let failure = say("", json!([scan])).await["error"]["message"].take();
    assert!(
        failure.as_str().unwrap().contains("such as a scan"),
        "{failure}"
    );
    assert_eq!(site.get(&chat).await["summary"]["title"], "scan.pdf");
    let invoice = upload(&site, "invoice.pdf", &sample("chromium.pdf")).await;
    let photo = upload(&site, "photo.png", b"\x89PNG").await;
    say("How much?", json!([invoice, photo])).await;
    assert_eq!(say("And when?", json!([])).await["status"], "completed");
    let requests = site.model.requests();
    assert_eq!(requests.len(), 2);
    for request in requests.iter().map(Value::to_string) {
        assert!(
            request.contains("Total: 400.50 EUR")
                && request.contains("data:image/png;base64,iVBORw=="),
            "{request}"
        );
    }
}

on_both_databases![
    a_file_is_stored_once_and_goes_with_its_last_run,
    a_backup_holds_the_files,
    attachments_reach_the_model_and_later_turns
];

#[tokio::test]
async fn a_file_follows_its_runs_privacy() {
    let site = Site::start(&[("review", REVIEW), ("read", READ)]).await;
    let admin = add(&site, "admin", "admin", &[]).await;
    let owner = add(&admin, "owner", "member", &[]).await;
    let assignee = add(&admin, "assignee", "member", &["finance"]).await;
    let (_, key) = new_key(&owner, json!({"name": "limited", "workflows": ["read"]})).await;
    let (shown, unshown) = (
        upload(&owner, "a.txt", b"a").await,
        upload(&owner, "b.txt", b"b").await,
    );
    for other in [&*admin, &key] {
        let request = json!({"workflow": "read", "inputs": {"document": shown}});
        assert_eq!(other.post("/api/runs", request).await.0, 422);
    }
    let (run, report) = start(
        &owner,
        "review",
        json!({"shown": shown, "unshown": unshown}),
    )
    .await;
    let (files, working) = (
        given(&owner, &run).await,
        admin.get(&run).await["files"][0].take(),
    );
    assert_eq!(
        (&report["files"], &working["Name"]),
        (&json!([files[0]]), &json!("working.txt"))
    );
    assert_eq!(download(&admin, &run, &working).await, b"notes");
    assert_eq!(status_of(&owner, &address(&run, &working)).await, 404);

    // Knowing a file's record gives no other run its bytes.
    let (other, forged) = start(&admin, "read", json!({"document": files[1]})).await;
    assert!(
        forged["error"]["message"]
            .as_str()
            .unwrap()
            .contains("was not given"),
        "{forged}"
    );
    assert_eq!(status_of(&admin, &address(&other, &files[1])).await, 404);

    let key = report["question"]["key"].as_str().unwrap();
    let (question, answer) = (format!("{run}/questions/{key}"), format!("{run}/answer"));
    for text in ["here".to_owned(), files[1].to_string()] {
        assert_eq!(
            assignee
                .post(&answer, json!({"key": key, "text": text}))
                .await
                .0,
            422
        );
    }
    let signed = upload(&assignee, "signed.txt", b"signed").await;
    assert_eq!(
        assignee
            .post(&answer, json!({"key": key, "upload": signed["upload"]}))
            .await
            .0,
        204
    );
    let report = owner
        .until(&run, |report| report["status"] == "completed")
        .await;
    let later = &report["files"][1];
    assert_eq!(download(&owner, &run, later).await, b"signed");
    assert_eq!(
        assignee.get(&question).await["closed"]["answer"],
        "signed.txt"
    );
    assert_eq!(download(&assignee, &question, &files[0]).await, b"a");
    for (place, file) in [
        (&run, &files[0]),
        (&question, &files[1]),
        (&question, &working),
        (&question, later),
    ] {
        assert_eq!(status_of(&assignee, &address(place, file)).await, 404);
    }
}

#[tokio::test]
async fn a_download_is_never_a_page_and_an_upload_has_limits() {
    let site = Site::start(&[("read", READ)]).await;
    let page = upload(&site, "../sïde.html", b"<p>Hi</p>").await;
    let (run, _) = start(&site, "read", json!({"document": page})).await;
    let path = address(&run, &given(&site, &run).await[0]);
    let response = site.request(Method::GET, &path).send().await.unwrap();
    for (name, value) in [
        ("content-type", "application/octet-stream"),
        (
            "content-disposition",
            "attachment; filename=\"s_de.html\"; filename*=UTF-8''s%C3%AFde.html",
        ),
        ("content-security-policy", "sandbox; default-src 'none'"),
        ("x-content-type-options", "nosniff"),
    ] {
        assert_eq!(response.headers()[name], value);
    }
    let whole = form("file", "a.txt", &[b'a'; 600_000]);
    for (body, status) in [
        (form("file", "a.txt", &vec![b'a'; (50 << 20) + 1]), 413),
        (form("other", "a.txt", b"a"), 422),
        (whole[..590_000].into(), 422),
    ] {
        assert_eq!(send_form(&site, body).await.0, status);
    }
    assert_eq!(count_rows(&site, "", "SELECT 1 FROM files").await, 1);
}

#[tokio::test]
async fn a_webhooks_part_is_a_file() {
    let site = Site::start(&[("filter", FILTER)]).await;
    let bearer = format!("Bearer {}", Sender::of(&site, "filter").await.secret);
    // It is past the limit of other bodies.
    let body = form(
        "orders",
        "orders.csv",
        &[ORDERS, &vec![b' '; 9 << 20]].concat(),
    );
    let headers = [FORM, ("authorization", &bearer), ("idempotency-key", "1")];
    for _ in 0..2 {
        let (status, report) = post(&site, "filter?wait=100", &headers, body.clone()).await;
        assert_eq!(status, 200, "{report}");
        let run = format!("/api/runs/{}", report["id"].as_str().unwrap());
        assert_eq!(download(&site, &run, &report["files"][0]).await, LARGE);
    }
    assert_eq!(count_rows(&site, "", "SELECT 1 FROM files").await, 2);
}

/// A workbook whose two cells are at opposite corners.
fn vast_workbook() -> Vec<u8> {
    let path = format!("{ROOT}/crates/documents/tests/samples/orders.xlsx");
    let mut source = zip::ZipArchive::new(std::fs::File::open(path).unwrap()).unwrap();
    let mut target = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    const SHEET: &str = "xl/worksheets/sheet1.xml";
    let sheet = source.index_for_name(SHEET).unwrap();
    for place in (0..source.len()).filter(|place| *place != sheet) {
        target
            .raw_copy_file(source.by_index(place).unwrap())
            .unwrap();
    }
    target
        .start_file(SHEET, zip::write::SimpleFileOptions::default())
        .unwrap();
    let cells = r#"<worksheet><sheetData><row r="1"><c r="A1"><v>1</v></c></row><row r="5000"><c r="XFD5000"><v>1</v></c></row></sheetData></worksheet>"#;
    target.write_all(cells.as_bytes()).unwrap();
    target.finish().unwrap().into_inner()
}

#[tokio::test]
async fn a_file_that_swells_fails_only_its_step() {
    let site = Site::start(&[("read", READ)]).await;
    let vast = upload(&site, "vast.xlsx", &vast_workbook()).await;
    let (_, report) = start(&site, "read", json!({"document": vast})).await;
    assert_eq!(
        report["error"]["message"],
        "`vast.xlsx` cannot be read: reading it took more than the limit of 1024 MiB of memory"
    );
    let small = upload(&site, "a.txt", b"abc").await;
    assert_eq!(
        start(&site, "read", json!({"document": small})).await.1["messages"],
        json!(["3"])
    );
}

#[test]
fn the_command_line_and_tests_take_files_and_give_them() {
    let folder = tempfile::tempdir().unwrap();
    let test =
        "inputs: {orders: orders.csv}\nexpect: {files: {large.csv: [{id: '007', sum: 12.5}]}}";
    for (name, text) in [
        ("filter.yaml", FILTER),
        ("review.yaml", REVIEW),
        ("orders.csv", str::from_utf8(ORDERS).unwrap()),
        ("filter.test.yaml", test),
        ("filter.wrong.test.yaml", &test.replace("12.5", "13")),
        (
            "filter.outside.test.yaml",
            &test.replace("orders.csv", "../orders.csv"),
        ),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let run = |words: &str| {
        let mut command = baton(folder.path());
        let output = command
            .current_dir(&folder)
            .args(words.split(' '))
            .output()
            .unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    };
    for (given, out) in [("orders=orders.csv", "named"), ("orders.csv", "attached")] {
        let (code, said) = run(&format!("run filter.yaml --file {given} --out {out}"));
        assert_eq!(code, 0, "{said}");
        assert_eq!(
            std::fs::read(folder.path().join(out).join("large.csv")).unwrap(),
            LARGE
        );
    }
    assert_eq!(
        run("run review.yaml --answer orders.csv --out answered").0,
        0
    );
    assert_eq!(
        std::fs::read(folder.path().join("answered/later.txt")).unwrap(),
        ORDERS
    );
    for (words, code, expected) in [
        ("run filter.yaml", 2, "attach a file"),
        (
            "run filter.yaml --input orders=orders.csv",
            2,
            "it must be a file",
        ),
        (
            "run filter.yaml --file orders=none.csv",
            2,
            "none.csv cannot be used",
        ),
        ("test filter.test.yaml", 0, "ok"),
        ("test filter.wrong.test.yaml", 1, "12.5"),
        ("test filter.outside.test.yaml", 1, "beside the file"),
    ] {
        let (own, said) = run(words);
        assert!(own == code && said.contains(expected), "{words}: {said}");
    }
}
