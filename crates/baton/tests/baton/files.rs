use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Site, read_until};
use crate::runs::ASKING;

#[tokio::test]
async fn a_save_never_overwrites_what_it_has_not_seen() {
    let site = Site::start(&[("my-flow", ASKING)]).await;
    let (_, made) = site
        .post("/api/files", json!({"name": "My flow!", "text": "one"}))
        .await;
    assert_eq!(made["id"], "my-flow-2");
    let (path, on_disk) = ("/api/files/my-flow-2", site.path("agents/my-flow-2.yaml"));
    let mut stream = site.open_stream("/api/stream").await;
    read_until(&mut stream, "runs_changed").await;
    std::fs::write(&on_disk, "two").unwrap();
    read_until(&mut stream, "library_changed").await;
    assert_eq!(
        site.send(
            Method::PUT,
            path,
            json!({"text": "three", "base": made["revision"]})
        )
        .await
        .0,
        409
    );
    assert_eq!(
        site.send(
            Method::PUT,
            path,
            json!({"text": "three\r\n", "base": site.get(path).await["revision"]})
        )
        .await
        .0,
        200
    );
    assert_eq!(std::fs::read_to_string(&on_disk).unwrap(), "three\r\n");
    assert_eq!(site.send(Method::DELETE, path, Value::Null).await.0, 204);
    let mut texts = Vec::new();
    for version in site
        .get("/api/versions?file=my-flow-2")
        .await
        .as_array()
        .unwrap()
    {
        texts.push(
            site.get(&format!("/api/versions/{}", version["number"]))
                .await["text"]
                .take(),
        );
    }
    assert_eq!(texts, ["three\r\n", "three\r\n", "two", "one"]);
    assert_eq!(site.get("/api/versions").await[0]["file"], "my-flow-2");
}

#[cfg(unix)]
#[tokio::test]
async fn nothing_is_written_outside_the_folder() {
    let site = Site::start(&[("asking", ASKING)]).await;
    std::fs::create_dir(site.path("outside")).unwrap();
    std::os::unix::fs::symlink(site.path("outside"), site.path("agents/link")).unwrap();
    for id in ["..%2Foutside%2Fx", "link/x", "link/deeper/x", "%2Fx"] {
        let (status, _) = site
            .send(
                Method::PUT,
                &format!("/api/files/{id}"),
                json!({"text": "x"}),
            )
            .await;
        assert!([403, 422].contains(&status), "{id}: {status}");
    }
    assert_eq!(site.path("outside").read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn an_empty_setting_means_no_workflows() {
    let library = Site::with(&[("asking", ASKING)], &[("DECLARATIVE_AGENTS_DIR", "")])
        .await
        .get("/api/library")
        .await;
    assert_eq!(library["entries"].as_array().unwrap().len(), 1);
    assert!(
        library["read_only"]
            .as_str()
            .unwrap()
            .contains("DECLARATIVE_AGENTS_DIR")
    );
}
