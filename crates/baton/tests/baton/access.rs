use reqwest::Method;

use crate::harness::{Site, baton};

async fn status(site: &Site, path: &str, headers: &[(&str, &str)]) -> u16 {
    let request = headers
        .iter()
        .fold(site.request(Method::GET, path), |request, (name, value)| {
            request.header(*name, *value)
        });
    request.send().await.unwrap().status().as_u16()
}

#[tokio::test]
async fn other_sites_are_kept_out() {
    let site = Site::start(&[]).await;
    assert_eq!(
        status(&site, "/api/chats", &[("Origin", &site.url)]).await,
        200
    );
    for header in [
        ("Host", "rebound.example"),
        ("Origin", "https://other.example"),
        ("Origin", "null"),
    ] {
        assert_eq!(
            status(&site, "/api/chats", &[header]).await,
            403,
            "{header:?}"
        );
    }
    assert!(
        site.open_stream("/").await.headers()["content-security-policy"]
            .to_str()
            .unwrap()
            .starts_with("default-src 'self'")
    );
}

#[tokio::test]
async fn a_token_guards_everything_but_the_health_check() {
    let site = Site::with(&[], &[("BATON_TOKEN", "open-sesame")]).await;
    for (path, expected) in [
        ("/healthz", 200),
        ("/sign-in", 200),
        ("/api/chats", 401),
        ("/v1/models", 401),
        ("/api/openapi.json", 401),
        ("/", 401),
    ] {
        assert_eq!(
            status(&site, path, &[("Authorization", "Bearer wrong")]).await,
            expected,
            "{path}"
        );
    }
    assert_eq!(status(&site, "/", &[("Accept", "text/html")]).await, 303);
    assert_eq!(
        status(
            &site,
            "/api/chats",
            &[("Authorization", "Bearer open-sesame")]
        )
        .await,
        200
    );
    let sign_in = |token| {
        site.request(Method::POST, "/sign-in")
            .header("Content-Type", "application/x-www-form-urlencoded")
            .body(format!("token={token}"))
            .send()
    };
    assert_eq!(sign_in("wrong").await.unwrap().status(), 401);
    let cookie = sign_in("open-sesame").await.unwrap().headers()["set-cookie"]
        .to_str()
        .unwrap()
        .to_owned();
    assert!(cookie.contains("HttpOnly") && !cookie.contains("sesame"));
    assert_eq!(
        status(
            &site,
            "/api/chats",
            &[("Cookie", cookie.split(';').next().unwrap())]
        )
        .await,
        200
    );
}

#[test]
fn listening_beyond_loopback_needs_a_token() {
    let folder = tempfile::tempdir().unwrap();
    let refused = baton(folder.path())
        .args(["--host", "0.0.0.0", "--port", "0"])
        .output()
        .unwrap();
    assert!(
        !refused.status.success()
            && String::from_utf8_lossy(&refused.stderr).contains("BATON_TOKEN")
    );
}
