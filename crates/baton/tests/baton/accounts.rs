//! Accounts, invitations, sessions, keys and the audit log.

use reqwest::{Method, Response};
use serde_json::{Value, json};

use crate::harness::{Site, baton, read_until};
use crate::runs::ASKING;
use crate::team::*;

async fn site(database: &str) -> Site {
    let files = [
        ("asking", ASKING),
        (
            "calling",
            "actions: [{kind: InvokeAzureAgent, agent: CORE}]",
        ),
    ];
    Site::with(&files, &[("DATABASE_URL", database)]).await
}

async fn submit(site: &Site, fields: &[(&str, &str)]) -> Response {
    let body = url::form_urlencoded::Serializer::new(String::new())
        .extend_pairs(fields)
        .finish();
    let request = site
        .request(Method::POST, "/sign-in")
        .header("content-type", "application/x-www-form-urlencoded");
    request.body(body).send().await.unwrap()
}

async fn open_tab(site: &Site) -> Response {
    let mut stream = site.open_stream("/api/stream").await;
    read_until(&mut stream, "runs_changed").await;
    stream
}

/// It fails, by the client's own time limit, if the server keeps it open.
async fn ends(stream: Response) {
    stream.bytes().await.unwrap();
}

async fn the_first_account_ends_open_access_and_the_last_admin_stays(database: &str) {
    let site = site(database).await;
    assert_eq!(site.get("/api/me").await["is_signed_in"], false);
    assert_eq!(site.post("/api/keys", json!({"name": "k"})).await.0, 409);
    let lone_member = json!({"email": email("member"), "role": "member"});
    assert_eq!(site.post("/api/users", lone_member).await.0, 422);
    let tab = open_tab(&site).await;
    let admin = add(&site, "admin", "admin", &["b", " a ", "b"]).await;
    assert_eq!(status_of(&site, "/api/chats").await, 401);
    ends(tab).await;
    let me = admin.get("/api/me").await;
    assert_eq!(
        [&me["email"], &me["role"], &me["groups"]],
        [&json!(email("admin")), &json!("admin"), &json!(["a", "b"])]
    );
    for (user, status) in [
        (
            json!({"email": " ADMIN@example.com", "role": "member"}),
            409,
        ),
        (json!({"email": "a@b, c@d", "role": "member"}), 422),
        (
            json!({"email": "a@b", "role": "member", "password": "short"}),
            422,
        ),
        (
            json!({"email": "a@b", "role": "member", "name": "two\nlines"}),
            422,
        ),
        (json!({"email": "a@b", "role": "owner"}), 422),
    ] {
        assert_eq!(
            admin.post("/api/users", user.clone()).await.0,
            status,
            "{user}"
        );
    }
    // One who has not accepted yet might never.
    admin
        .post(
            "/api/users",
            json!({"email": email("invited"), "role": "admin"}),
        )
        .await;
    assert_eq!(change(&admin, &admin, json!({"disable": true})).await, 422);
    for step_down in [json!({"role": "author"}), json!({"disabled": true})] {
        assert_eq!(change(&admin, &admin, step_down).await, 409);
    }
    let second = add(&admin, "second", "admin", &[]).await;
    let lower = json!({"role": "member"});
    let statuses = tokio::join!(
        change(&admin, &admin, lower.clone()),
        change(&second, &second, lower)
    );
    assert!(matches!(statuses, (200, 409) | (409, 200)), "{statuses:?}");
}

async fn an_invitation_works_once_and_opens_no_account_that_is_in_use(database: &str) {
    let site = site(database).await;
    let admin = add(&site, "admin", "admin", &[]).await;
    let (_, first) = admin
        .post(
            "/api/users",
            json!({"email": "o'neil@example.com", "role": "member"}),
        )
        .await;
    let renew = format!("/api/users/{}/invitation", first["id"].as_str().unwrap());
    let (_, second) = admin.post(&renew, Value::Null).await;
    let [first, second] = [&first, &second].map(|made| {
        made["invitation"]
            .as_str()
            .unwrap()
            .strip_prefix(&site.url)
            .unwrap()
    });
    assert_eq!(status_of(&site, first).await, 409);
    assert!(
        site.get(second)
            .await
            .as_str()
            .unwrap()
            .contains("o&#x27;neil@example.com")
    );
    let secret = second.rsplit('=').next().unwrap();
    for caller in [
        with_bearer(&site, secret),
        site.with_header("cookie", &format!("baton_session={secret}")),
    ] {
        assert_eq!(status_of(&caller, "/api/me").await, 401);
    }
    let accept =
        async |password| submit(&site, &[("invitation", secret), ("password", password)]).await;
    assert_eq!(accept("short").await.status(), 422);
    let (one, other) = tokio::join!(accept(PASSWORD), accept(PASSWORD));
    let (accepted, refused) = if one.status() == 303 {
        (one, other)
    } else {
        (other, one)
    };
    assert_eq!(refused.status(), 409);
    let invited = site.with_header("cookie", &cookie_of(&accepted));
    assert_eq!(invited.get("/api/me").await["role"], "member");
    assert_eq!(admin.post(&renew, Value::Null).await.0, 409);
}

async fn what_is_taken_away_is_gone_at_once_on_every_replica(database: &str) {
    let site = site(database).await;
    let replica = (!database.is_empty()).then(|| site.replica());
    let there = replica.as_ref().unwrap_or(&site);
    let admin = add(&site, "admin", "admin", &[]).await;
    add(&admin, "author", "author", &[]).await;
    let author = sign_in(there, "author").await;
    let (key_path, key) = new_key(&author, json!({"name": "k"})).await;

    let job = admin.run("calling", "hold").await;
    let mut events = key.open_stream(&format!("{job}/events")).await;
    read_until(&mut events, "Hal").await;
    let (tab, admins_tab) = (open_tab(&author).await, open_tab(&admin).await);
    assert_eq!(
        change(&admin, &author, json!({"role": "member"})).await,
        200
    );
    assert_eq!(
        [
            status_of(&author, "/api/files/asking").await,
            status_of(&key, &job).await
        ],
        [403, 404]
    );
    tokio::join!(ends(tab), ends(events));

    let tabs = [open_tab(&author).await, open_tab(&key).await];
    assert_eq!(
        change(&admin, &author, json!({"disabled": true})).await,
        200
    );
    assert_eq!(
        [
            status_of(&author, "/api/me").await,
            status_of(&key, "/api/me").await
        ],
        [401, 401]
    );
    futures_util::future::join_all(tabs.map(ends)).await;
    assert_eq!(
        try_password(there, &email("author"), PASSWORD)
            .await
            .status(),
        401
    );

    assert_eq!(
        change(&admin, &author, json!({"disabled": false})).await,
        200
    );
    assert_eq!(
        [
            status_of(&author, "/api/me").await,
            status_of(&key, "/api/me").await
        ],
        [401, 200]
    );
    let tab = open_tab(&key).await;
    assert_eq!(
        admin.send(Method::DELETE, &key_path, Value::Null).await.0,
        204
    );
    assert_eq!(status_of(&key, "/api/me").await, 401);
    ends(tab).await;

    // None of that has disturbed anybody else, until they sign out.
    let (mut admins_tab, elsewhere) = (admins_tab, there.with_header("cookie", &admin.cookie));
    admin.post("/api/chats", json!({})).await;
    read_until(&mut admins_tab, "chat_changed").await;
    elsewhere.get("/api/me").await;
    assert_eq!(
        admin
            .send(Method::DELETE, "/api/session", Value::Null)
            .await
            .0,
        204
    );
    assert_eq!(status_of(&elsewhere, "/api/me").await, 401);
    ends(admins_tab).await;
}

async fn a_key_expires_and_makes_no_other(database: &str) {
    let site = site(database).await;
    let admin = add(&site, "admin", "admin", &[]).await;
    for key in [
        json!({"name": "k", "expires_at": 1_900_000_000}),
        json!({"name": "k", "expires_at": "soon"}),
        json!({"name": "k", "workflows": []}),
        json!({"name": "k", "workflow": ["asking"]}),
        json!({"name": " "}),
    ] {
        assert_eq!(admin.post("/api/keys", key.clone()).await.0, 422, "{key}");
    }
    let (_, lasting) = new_key(
        &admin,
        json!({"name": "k", "expires_at": "2999-01-01T00:00:00Z"}),
    )
    .await;
    assert_eq!(
        lasting.post("/api/keys", json!({"name": "child"})).await.0,
        403
    );
    let soon = jiff::Timestamp::now().as_millisecond() + 3_000;
    let (_, brief) = new_key(&admin, json!({"name": "k", "expires_at": soon})).await;
    ends(brief.open_stream("/api/stream").await).await;
    assert_eq!(
        [
            status_of(&brief, "/api/me").await,
            status_of(&lasting, "/api/me").await
        ],
        [401, 200]
    );
}

async fn failed_sign_ins_are_slowed_alike_for_any_email(database: &str) {
    let site = site(database).await;
    let admin = add(&site, "admin", "admin", &[]).await;
    add(&admin, "member", "member", &[]).await;
    let earlier = try_password(&site, &email("member"), PASSWORD).await;
    let mark = earlier
        .headers()
        .get_all("set-cookie")
        .iter()
        .next_back()
        .unwrap();
    let known_browser =
        site.with_header("cookie", mark.to_str().unwrap().split(';').next().unwrap());
    let mut refusals = Vec::new();
    for email in [email("member"), email("nobody")] {
        let first = try_password(&site, &email, "wrong").await;
        refusals.push((first.status(), first.text().await.unwrap()));
        // Sent together, they must not all get past the count.
        let guesses = (0..20).map(|_| try_password(&site, &email, "wrong"));
        let answers = futures_util::future::join_all(guesses).await;
        let slowed = answers.iter().filter(|answer| {
            answer.status() == 429 && answer.headers().contains_key("retry-after")
        });
        assert!(slowed.count() >= 10, "{email}");
    }
    assert_eq!(refusals[0], refusals[1]);
    assert_eq!(refusals[0].0, 401);
    // The browser that has signed in before is not kept waiting.
    assert_eq!(
        try_password(&known_browser, &email("member"), PASSWORD)
            .await
            .status(),
        200
    );
    sign_in(&site, "admin").await;
    let log = admin.get("/api/audit").await.to_string();
    assert!(
        log.contains("session.refuse") && !log.contains("nobody"),
        "{log}"
    );
}

async fn the_command_line_makes_the_first_admin_and_lets_them_back_in(database: &str) {
    let site = site(database).await;
    site.get("/api/chats").await;
    let words = ["add", "Admin@example.com", "--role", "admin"];
    assert_eq!(user_command(&site, &words, "").status.code(), Some(2));
    assert!(
        user_command(&site, &words, &format!("{PASSWORD}\r\n"))
            .status
            .success()
    );
    assert_eq!(status_of(&site, "/api/chats").await, 401);
    let (admin, other_browser) = (sign_in(&site, "admin").await, sign_in(&site, "admin").await);

    let renew = async |current: &str| {
        let body = json!({"current": current, "password": "another one"});
        admin.send(Method::PUT, "/api/me/password", body).await.0
    };
    assert_eq!([renew("wrong").await, renew(PASSWORD).await], [422, 204]);
    assert_eq!(
        [
            status_of(&admin, "/api/me").await,
            status_of(&other_browser, "/api/me").await
        ],
        [200, 401]
    );

    let tab = open_tab(&admin).await;
    let unknown = user_command(&site, &["password", "nobody@example.com"], PASSWORD);
    assert!(String::from_utf8_lossy(&unknown.stderr).contains("no account"));
    assert!(
        user_command(&site, &["password", "admin@example.com"], PASSWORD)
            .status
            .success()
    );
    assert_eq!(status_of(&admin, "/api/me").await, 401);
    ends(tab).await;
    sign_in(&site, "admin").await;
}

async fn the_audit_log_and_versions_name_who_did_it(database: &str) {
    let site = site(database).await;
    let admin = add(&site, "admin", "admin", &[]).await;
    let author = add(&admin, "author", "author", &[]).await;
    let (_, key) = new_key(&author, json!({"name": "ci"})).await;
    key.send(
        Method::PUT,
        "/api/files/new",
        json!({"text": "instructions: Hush."}),
    )
    .await;
    let job = author.run("asking", "").await;
    assert_eq!(admin.answer(&job, "small").await, 204);
    admin
        .send(Method::PUT, "/api/models", json!({"models": []}))
        .await;
    change(&admin, &author, json!({"role": "member"})).await;
    assert_eq!(
        admin.get("/api/versions?file=new").await[0]["by"],
        "author (key ci)"
    );

    let (mut lines, mut path) = (Vec::new(), "/api/audit?limit=4".to_owned());
    loop {
        let page = admin.get(&path).await;
        for entry in page["entries"].as_array().unwrap() {
            lines.insert(
                0,
                ["actor", "action", "target", "detail"]
                    .map(|key| entry[key].as_str().unwrap())
                    .join(" | ")
                    .trim()
                    .to_owned(),
            );
        }
        let Some(next) = page["next"].as_str() else {
            break;
        };
        path = format!("/api/audit?limit=4&before={next}");
    }
    let id = job.rsplit('/').next().unwrap();
    assert_eq!(
        lines
            .join("\n")
            .replace("@example.com", "")
            .replace(id, "ID"),
        "local user | user.add | admin | role admin
admin | session.sign_in | admin | password
admin | user.add | author | role author
author | session.sign_in | author | password
author | key.create | ci |
author | file.save | new | with key ci
admin | run.answer | ID | asking
admin | settings.models | models | scripted
admin | user.change | author | role member"
    );
}

async fn a_backup_holds_the_accounts_and_none_of_their_secrets(database: &str) {
    let site = site(database).await;
    let admin = add(&site, "admin", "admin", &[]).await;
    let key = admin.post("/api/keys", json!({"name": "k"})).await.1["key"].take();
    let invited = json!({"email": email("member"), "role": "member"});
    let link = admin.post("/api/users", invited).await.1["invitation"].take();
    let file = site.path("all.backup");
    let run = |site: &Site, name| {
        let mut command = baton(site.folder.path());
        assert!(
            command
                .envs(site.env.clone())
                .arg(name)
                .arg(&file)
                .output()
                .unwrap()
                .status
                .success()
        );
    };
    run(&site, "backup");
    let stored = String::from_utf8_lossy(&std::fs::read(&file).unwrap()).into_owned();
    assert!(stored.contains("$argon2id$"));
    for secret in [
        PASSWORD,
        key.as_str().unwrap(),
        link.as_str().unwrap(),
        &admin.cookie,
    ] {
        assert!(!stored.contains(secret.rsplit('=').next().unwrap()));
    }
    let mut restored = site.unstarted_in(tempfile::tempdir().unwrap().into());
    if !database.is_empty() {
        restored
            .env
            .push(("DATABASE_URL", crate::scratch::postgres().await));
    }
    run(&restored, "restore");
    restored.restart();
    let entries = sign_in(&restored, "admin").await.get("/api/audit").await["entries"].take();
    assert_eq!(entries.as_array().unwrap().len(), 5);
    assert_eq!(
        with_bearer(&restored, key.as_str().unwrap())
            .get("/api/me")
            .await["id"],
        admin.id
    );
}

on_both_databases![
    the_first_account_ends_open_access_and_the_last_admin_stays,
    an_invitation_works_once_and_opens_no_account_that_is_in_use,
    what_is_taken_away_is_gone_at_once_on_every_replica,
    a_key_expires_and_makes_no_other,
    failed_sign_ins_are_slowed_alike_for_any_email,
    the_command_line_makes_the_first_admin_and_lets_them_back_in,
    the_audit_log_and_versions_name_who_did_it,
    a_backup_holds_the_accounts_and_none_of_their_secrets,
];

#[tokio::test]
async fn a_request_that_was_held_back_has_only_its_senders_present_rights() {
    let site = site("").await;
    let admin = add(&site, "admin", "admin", &[]).await;
    let leaver = add(&admin, "leaver", "admin", &[]).await;
    let (sender, body) = tokio::sync::mpsc::channel::<std::io::Result<String>>(1);
    let body = futures_util::stream::unfold(body, async |mut own| Some((own.recv().await?, own)));
    let request = leaver
        .request(Method::POST, "/api/users")
        .header("content-type", "application/json");
    let sending = tokio::spawn(request.body(reqwest::Body::wrap_stream(body)).send());
    // More than the connection buffers, so the server has let the request in.
    for _ in 0..100 {
        sender.send(Ok(" ".repeat(1 << 16))).await.unwrap();
    }
    assert_eq!(
        change(&admin, &leaver, json!({"disabled": true})).await,
        200
    );
    let user = json!({"email": email("back-door"), "role": "admin", "password": PASSWORD});
    sender.send(Ok(user.to_string())).await.unwrap();
    drop(sender);
    assert!(sending.await.unwrap().unwrap().status().is_client_error());
    assert_eq!(admin.get("/api/users").await.as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn what_was_made_with_the_token_ends_with_it() {
    let mut site = Site::with(&[], &[("BATON_TOKEN", "old")]).await;
    let cookie = cookie_of(&submit(&site, &[("token", "old")]).await);
    let made = with_bearer(&site, "old")
        .post("/api/keys", json!({"name": "k"}))
        .await
        .1;
    for (token, status) in [("old", 200), ("new", 401)] {
        site.env.push(("BATON_TOKEN", token.to_owned()));
        site.restart();
        for caller in [
            site.with_header("cookie", &cookie),
            with_bearer(&site, made["key"].as_str().unwrap()),
        ] {
            assert_eq!(status_of(&caller, "/api/users").await, status);
        }
    }
}

#[tokio::test]
async fn the_sign_in_page_keeps_text_as_text_and_leads_only_to_this_server() {
    let site = site("").await;
    add(&site, "admin", "admin", &[]).await;
    let page = submit(
        &site,
        &[
            ("email", "\"><b>"),
            ("next", "\"><b>"),
            ("password", "wrong"),
        ],
    )
    .await;
    assert_eq!(page.status(), 401);
    assert!(!page.text().await.unwrap().contains("<b>"));
    for (next, expected) in [
        ("/runs?status=waiting", "/runs?status=waiting"),
        ("//other.example", "/"),
        ("/\\other.example", "/"),
        ("/\t/other.example", "/"),
        ("https://other.example", "/"),
    ] {
        let signed_in = submit(
            &site,
            &[
                ("email", &email("admin")),
                ("password", PASSWORD),
                ("next", next),
            ],
        )
        .await;
        assert_eq!(signed_in.headers()["location"], expected);
    }
}

#[test]
fn an_account_is_enough_to_listen_beyond_loopback() {
    use std::io::{BufRead, Write};
    use std::process::Stdio;

    let folder = tempfile::tempdir().unwrap();
    let mut adding = baton(folder.path());
    adding.args(["user", "add", "admin@example.com", "--role", "admin"]);
    let mut adding = adding
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    adding
        .stdin
        .take()
        .unwrap()
        .write_all(PASSWORD.as_bytes())
        .unwrap();
    assert!(adding.wait().unwrap().success());
    let mut serving = baton(folder.path());
    serving.args(["--host", "0.0.0.0", "--port", "0", "--offline"]);
    let mut server = serving.stdout(Stdio::piped()).spawn().unwrap();
    let line = std::io::BufReader::new(server.stdout.take().unwrap())
        .lines()
        .next();
    server.kill().unwrap();
    server.wait().unwrap();
    assert!(line.unwrap().unwrap().starts_with("Baton is at"));
}
