//! A server with accounts, and the people who call it.

use std::io::Write;
use std::process::{Output, Stdio};

use reqwest::{Method, Response};
use serde_json::{Value, json};

use crate::harness::{Site, baton};

pub const PASSWORD: &str = "correct horse battery";

/// Runs each of these, which takes a `DATABASE_URL`, on SQLite and on PostgreSQL.
macro_rules! on_both_databases {
    ($($test:ident),* $(,)?) => {
        mod sqlite {$(
            #[tokio::test(flavor = "multi_thread")]
            async fn $test() {
                super::$test("").await;
            }
        )*}

        mod postgres {$(
            #[tokio::test(flavor = "multi_thread")]
            #[ignore = "needs PostgreSQL"]
            async fn $test() {
                super::$test(&crate::scratch::postgres().await).await;
            }
        )*}
    };
}
pub(crate) use on_both_databases;

/// It calls the server with their cookie.
pub struct Person {
    pub site: Site,
    pub id: String,
    pub cookie: String,
}

impl std::ops::Deref for Person {
    type Target = Site;

    fn deref(&self) -> &Site {
        &self.site
    }
}

pub fn email(name: &str) -> String {
    format!("{name}@example.com")
}

pub fn cookie_of(response: &Response) -> String {
    let line = response.headers()["set-cookie"].to_str().unwrap();
    line.split(';').next().unwrap().to_owned()
}

pub async fn try_password(site: &Site, email: &str, password: &str) -> Response {
    let request = site.request(Method::POST, "/api/session");
    let body = json!({"email": email, "password": password});
    request.json(&body).send().await.unwrap()
}

pub async fn sign_in(site: &Site, name: &str) -> Person {
    let response = try_password(site, &email(name), PASSWORD).await;
    assert_eq!(response.status(), 200, "{name}");
    let cookie = cookie_of(&response);
    let me: Value = response.json().await.unwrap();
    Person {
        site: site.with_header("cookie", &cookie),
        id: me["id"].as_str().unwrap().to_owned(),
        cookie,
    }
}

/// Adds an account, and signs in to it.
pub async fn add(admin: &Site, name: &str, role: &str, groups: &[&str]) -> Person {
    let user = json!({"email": email(name), "name": name, "role": role, "groups": groups, "password": PASSWORD});
    let (status, body) = admin.post("/api/users", user).await;
    assert_eq!(status, 201, "{body}");
    sign_in(admin, name).await
}

pub async fn change(admin: &Site, person: &Person, change: Value) -> u16 {
    let path = format!("/api/users/{}", person.id);
    admin.send(Method::PATCH, &path, change).await.0
}

pub fn with_bearer(site: &Site, secret: &str) -> Site {
    site.with_header("authorization", &format!("Bearer {secret}"))
}

/// Gives the key's path, and a caller who has it.
pub async fn new_key(owner: &Site, key: Value) -> (String, Site) {
    let (status, made) = owner.post("/api/keys", key).await;
    assert_eq!(status, 201, "{made}");
    let path = format!("/api/keys/{}", made["id"].as_str().unwrap());
    (path, with_bearer(owner, made["key"].as_str().unwrap()))
}

pub async fn status_of(site: &Site, path: &str) -> u16 {
    site.open_stream(path).await.status().as_u16()
}

/// `baton user`, on that server's database.
pub fn user_command(site: &Site, words: &[&str], input: &str) -> Output {
    let mut command = baton(site.folder.path());
    command.envs(site.env.clone()).arg("user").args(words);
    let piped = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut process = piped.spawn().unwrap();
    // It may refuse its arguments, and never read this.
    let _ = process.stdin.take().unwrap().write_all(input.as_bytes());
    process.wait_with_output().unwrap()
}
