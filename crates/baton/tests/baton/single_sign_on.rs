//! OpenID Connect, against the provider of `../oidc`.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use reqwest::Response;
use serde_json::{Value, json};

use crate::harness::{Site, http_client};
use crate::npm;
use crate::team::{Person, add, email, on_both_databases};

/// The server's own port is not known before it starts. Nothing connects to this name.
const PUBLIC: &str = "https://baton.test";

struct Provider {
    process: Child,
    issuer: String,
}

impl Provider {
    fn start() -> Self {
        let mut node = Command::new("node");
        node.current_dir(npm::installed("oidc"))
            .arg(npm::source("oidc").join("provider.mjs"))
            .arg(format!("{PUBLIC}/sign-in/oidc/callback"));
        let mut process = node
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(process.stdout.as_mut().unwrap()).lines();
        let issuer = lines.next().unwrap().unwrap();
        Self { process, issuer }
    }
}

impl Drop for Provider {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

struct Setting {
    provider: Provider,
    site: Site,
    admin: Person,
}

/// It follows redirects, and keeps cookies.
struct Browser<'a> {
    setting: &'a Setting,
    cookies: BTreeMap<String, String>,
}

impl Setting {
    async fn start(database: &str) -> Self {
        let provider = Provider::start();
        let env = [
            ("DATABASE_URL", database),
            ("BATON_PUBLIC_URL", PUBLIC),
            ("BATON_OIDC_ISSUER", &provider.issuer),
            ("BATON_OIDC_CLIENT_ID", "baton"),
            ("BATON_OIDC_CLIENT_SECRET", "a secret/+%"),
            ("BATON_LOG", "off"),
        ];
        let site = Site::with(&[], &env).await;
        let admin = add(&site, "admin", "admin", &[]).await;
        Self {
            provider,
            site,
            admin,
        }
    }

    /// A new browser, of somebody whom the provider knows by these claims.
    async fn browser(&self, claims: Value, forge: Value) -> Browser<'_> {
        let next = http_client().put(format!("{}/next", self.provider.issuer));
        next.json(&json!({"claims": claims, "forge": forge}))
            .send()
            .await
            .unwrap();
        Browser {
            setting: self,
            cookies: BTreeMap::new(),
        }
    }

    /// Gives who they are to Baton, or else the page that refuses them.
    async fn arrive(&self, claims: Value) -> Result<Value, String> {
        self.browser(claims, Value::Null)
            .await
            .sign_in("", str::to_owned)
            .await
    }
}

impl Browser<'_> {
    async fn get(&mut self, address: &str) -> Response {
        let cookies = self
            .cookies
            .iter()
            .map(|(name, value)| format!("{name}={value}"));
        let request = http_client().get(address.replace(PUBLIC, &self.setting.site.url));
        let response = request
            .header("cookie", cookies.collect::<Vec<_>>().join("; "))
            .send()
            .await
            .unwrap();
        for line in response.headers().get_all("set-cookie") {
            let line = line.to_str().unwrap();
            assert!(
                !line.starts_with("baton_") || line.contains("Secure") && line.contains("HttpOnly"),
                "{line}"
            );
            let (name, value) = line.split(';').next().unwrap().split_once('=').unwrap();
            self.cookies.insert(name.to_owned(), value.to_owned());
        }
        response
    }

    /// `tamper` may change each address that it is sent to.
    async fn sign_in(
        &mut self,
        query: &str,
        tamper: impl Fn(&str) -> String,
    ) -> Result<Value, String> {
        let mut address = format!("{PUBLIC}/sign-in/oidc?next=/api/me&{query}");
        loop {
            let response = self.get(&address).await;
            let Some(next) = response.headers().get("location") else {
                return match response.status().is_success() {
                    true => Ok(response.json().await.unwrap()),
                    false => Err(format!(
                        "{} {}",
                        response.status(),
                        response.text().await.unwrap()
                    )),
                };
            };
            address = tamper(
                response
                    .url()
                    .join(next.to_str().unwrap())
                    .unwrap()
                    .as_str(),
            );
        }
    }
}

fn claims(subject: &str, name: &str) -> Value {
    json!({"sub": subject, "email": email(name), "email_verified": true, "name": name})
}

async fn an_identity_is_its_subject_and_a_newcomer_is_a_member(database: &str) {
    let setting = Setting::start(database).await;
    let mut first = claims("one", "newcomer");
    first["groups"] = json!(["finance", "support"]);
    let me = setting.arrive(first).await.unwrap();
    assert_eq!(
        [&me["role"], &me["name"], &me["groups"]],
        [
            &json!("member"),
            &json!("newcomer"),
            &json!(["finance", "support"])
        ]
    );
    let path = format!("/api/users/{}", me["id"].as_str().unwrap());
    let change = async |change| {
        setting
            .admin
            .send(reqwest::Method::PATCH, &path, change)
            .await
    };
    change(json!({"role": "author", "groups": ["own"]})).await;

    let later = setting.arrive(claims("one", "renamed")).await.unwrap();
    assert_eq!(
        [
            &later["id"],
            &later["role"],
            &later["email"],
            &later["groups"]
        ],
        [
            &me["id"],
            &json!("author"),
            &json!(email("renamed")),
            &json!(["own"])
        ]
    );
    // Neither a newcomer nor a known identity gets an account by its email.
    let refusal = setting.arrive(claims("two", "admin")).await.unwrap_err();
    assert!(
        refusal.starts_with("403") && refusal.contains("exists already"),
        "{refusal}"
    );
    assert_eq!(
        setting.arrive(claims("one", "admin")).await.unwrap()["email"],
        email("renamed")
    );
    let mut denied = claims("three", "boss");
    denied["email_verified"] = false.into();
    for unverified in [denied, json!({"sub": "three", "email": email("boss")})] {
        let refusal = setting.arrive(unverified).await.unwrap_err();
        assert!(refusal.contains("no verified email"), "{refusal}");
    }

    change(json!({"disabled": true})).await;
    assert!(
        setting
            .arrive(claims("one", "renamed"))
            .await
            .unwrap_err()
            .contains("disabled")
    );
}

async fn an_invitation_or_a_session_connects_an_account(database: &str) {
    let setting = Setting::start(database).await;
    let invited = setting
        .admin
        .post(
            "/api/users",
            json!({"email": email("author"), "role": "author"}),
        )
        .await
        .1;
    let query = invited["invitation"]
        .as_str()
        .unwrap()
        .strip_prefix("https://baton.test/sign-in?")
        .unwrap();
    for (subject, is_let_in) in [("one", true), ("two", false)] {
        let mut browser = setting
            .browser(claims(subject, "author"), Value::Null)
            .await;
        let me = browser.sign_in(query, str::to_owned).await;
        assert_eq!(me.is_ok_and(|me| me["id"] == invited["id"]), is_let_in);
    }
    let mut browser = setting
        .browser(claims("three", "somebody-else"), Value::Null)
        .await;
    let (name, value) = setting.admin.cookie.split_once('=').unwrap();
    browser.cookies.insert(name.to_owned(), value.to_owned());
    assert!(
        browser
            .sign_in("", str::to_owned)
            .await
            .unwrap_err()
            .contains("another email")
    );
    let mut browser = setting.browser(claims("three", "admin"), Value::Null).await;
    browser.cookies.insert(name.to_owned(), value.to_owned());
    browser.sign_in("", str::to_owned).await.unwrap();
    assert_eq!(
        setting.arrive(claims("three", "admin")).await.unwrap()["id"],
        setting.admin.id
    );
}

on_both_databases![
    an_identity_is_its_subject_and_a_newcomer_is_a_member,
    an_invitation_or_a_session_connects_an_account,
];

#[tokio::test]
async fn what_is_wrong_in_any_way_signs_nobody_in() {
    let mut setting = Setting::start("").await;
    let past = jiff::Timestamp::now().as_second() - 600;
    let changing = |place: &'static str, parameter: &'static str| {
        move |address: &str| match address.contains(place) {
            true => address.replace(&format!("{parameter}="), &format!("{parameter}=x")),
            false => address.to_owned(),
        }
    };
    let nothing = changing("nowhere", "");
    for (what, forge, tamper) in [
        ("state", Value::Null, changing("/callback?", "state")),
        ("code", Value::Null, changing("/callback?", "code")),
        ("nonce", Value::Null, changing("/auth?", "nonce")),
        ("PKCE", Value::Null, changing("/auth?", "code_challenge")),
        ("audience", json!({"aud": "another"}), nothing),
        ("issuer", json!({"iss": "https://another.test"}), nothing),
        ("expiry", json!({"iat": past - 60, "exp": past}), nothing),
        ("signature", json!({"byAnotherKey": true}), nothing),
    ] {
        let mut browser = setting.browser(claims("one", "newcomer"), forge).await;
        let outcome = browser.sign_in("", tamper).await;
        assert!(
            outcome.as_ref().is_err_and(|page| page.starts_with("401")),
            "{what}: {outcome:?}"
        );
        assert!(!browser.cookies.contains_key("baton_session"), "{what}");
    }
    assert_eq!(
        setting
            .admin
            .get("/api/users")
            .await
            .as_array()
            .unwrap()
            .len(),
        1
    );
    // Signing it again is not what those were refused for.
    let mut browser = setting.browser(claims("one", "newcomer"), json!({})).await;
    browser.sign_in("", nothing).await.unwrap();

    setting.provider.process.kill().unwrap();
    setting.provider.process.wait().unwrap();
    // A browser that came by another name is first sent to the public one.
    let start = setting.site.open_stream("/sign-in/oidc?next=/runs").await;
    let public = "/sign-in/oidc?moved=true&next=%2Fruns";
    assert_eq!(start.headers()["location"], format!("{PUBLIC}{public}"));
    assert_eq!(setting.site.open_stream(public).await.status(), 502);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_operator_can_vouch_for_a_provider_that_does_not_say() {
    let mut setting = Setting::start("").await;
    (setting.site.env).push(("BATON_OIDC_TRUST_EMAIL", "true".to_owned()));
    setting.site.restart();
    let mut denied = claims("one", "new");
    denied["email_verified"] = false.into();
    assert!(setting.arrive(denied).await.is_err());
    let unsaid = json!({"sub": "one", "email": email("new")});
    assert_eq!(setting.arrive(unsaid).await.unwrap()["role"], "member");
}
