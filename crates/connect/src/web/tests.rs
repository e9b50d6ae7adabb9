//! Every connection here is routed to the test's own loopback server.

use std::io;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::extract::Request;
use axum::response::Redirect;
use axum::routing::{any, get};

use super::reach::Network;
use super::request::LONGEST_BODY;
use super::*;

/// `own.test` and `baton.test` are private, and `turned.test` is link-local too.
/// `inside.test` has one private address among public ones. Any other name is public once, and
/// private if it is asked for again.
struct Rebinding(AtomicUsize);

#[async_trait]
impl Network for Rebinding {
    async fn resolve(&self, host: &str) -> io::Result<Vec<IpAddr>> {
        match host {
            "own.test" => return Ok(vec![[10, 0, 0, 2].into()]),
            "turned.test" => return Ok(vec![[10, 0, 0, 2].into(), [169, 254, 0, 1].into()]),
            "baton.test" => return Ok(vec![[10, 0, 0, 3].into()]),
            _ => {}
        }
        let (public, private) = (IpAddr::from([1, 1, 1, 1]), IpAddr::from([10, 0, 0, 1]));
        Ok(
            if host == "inside.test" || self.0.fetch_add(1, Ordering::SeqCst) > 0 {
                vec![public, private]
            } else {
                vec![public]
            },
        )
    }

    fn route(&self, _: IpAddr) -> IpAddr {
        [127, 0, 0, 1].into()
    }
}

/// The outcome, and how many requests the server got. `PORT` in the URL is the server's.
async fn send(request: HttpRequest) -> (Result<HttpResponse, WebError>, usize) {
    let hits = Arc::new(AtomicUsize::new(0));
    let counter = hits.clone();
    let echo = |request: Request| async move {
        format!(
            "{} {} {:?}",
            request.method(),
            request.uri(),
            request.headers().get("authorization")
        )
    };
    let routes = axum::Router::new()
        .route("/echo", any(echo))
        .route("/moved", get(Redirect::to("/echo")))
        .route("/large", get(|| async { "x".repeat(LONGEST_BODY + 1) }))
        .route(
            "/latin",
            get((
                [("content-type", "text/plain; charset=\"ISO-8859-1\"")],
                &b"Zo\xeb"[..],
            )),
        )
        .route("/utf8", get("\u{feff}Zoë"))
        .route("/utf16", get(&b"\xff\xfeZ\0o\0\xeb\0"[..]))
        .route("/slow", get(std::future::pending::<()>))
        .layer(axum::middleware::map_request(move |request: Request| {
            counter.fetch_add(1, Ordering::SeqCst);
            async { request }
        }));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port().to_string();
    tokio::spawn(axum::serve(listener, routes).into_future());
    let secret = BTreeMap::from([("Authorization".to_owned(), "Bearer hush-hush".to_owned())]);
    let allowed = ["api.test", "keyed.test", "inside.test", "127.0.0.1"].map(str::to_owned);
    let private = [
        "own.test:PORT",
        "turned.test:PORT",
        "baton.test:PORT",
        "inside.test:1",
    ]
    .map(|pair| pair.replace("PORT", &port).parse().unwrap());
    let mut reach = Reach::new(allowed.into(), private.into());
    reach.never_reach(format!("10.0.0.3:{port}").parse().unwrap());
    reach.network = Box::new(Rebinding(AtomicUsize::new(0)));
    let secret_headers = [(format!("http://keyed.test:{port}"), secret)].into();
    let web = GuardedWeb::new(reach, Duration::from_secs(60), secret_headers);
    let outcome = web
        .send(&HttpRequest {
            url: request.url.replace("PORT", &port),
            ..request
        })
        .await;
    (outcome, hits.load(Ordering::SeqCst))
}

fn get_of(url: &str) -> HttpRequest {
    HttpRequest {
        method: "GET".to_owned(),
        url: url.to_owned(),
        ..HttpRequest::default()
    }
}

#[tokio::test]
async fn connects_to_the_address_that_it_checked() {
    let query = vec![("q".to_owned(), "a&b=é".to_owned())];
    let (response, _) = send(HttpRequest {
        query,
        ..get_of("http://API.test:PORT/echo?x=1")
    })
    .await;
    assert_eq!(
        response.unwrap().body,
        "GET /echo?x=1&q=a%26b%3D%C3%A9 None"
    );
}

#[tokio::test]
async fn refuses_before_connecting() {
    for (url, reason) in [
        ("http://other.test:PORT/echo", "WORKFLOW_HTTP_ALLOWED_HOSTS"),
        (
            "http://api.test@other.test:PORT/echo",
            "WORKFLOW_HTTP_ALLOWED_HOSTS",
        ),
        ("http://inside.test:PORT/echo", "private"),
        ("http://127.0.0.1:PORT/echo", "loopback"),
        ("http://0x7f000001:PORT/echo", "loopback"),
        ("http://turned.test:PORT/echo", "link-local"),
        ("http://baton.test:PORT/echo", "Baton itself"),
        ("ftp://api.test:PORT/echo", "http://"),
    ] {
        let (outcome, hits) = send(get_of(url)).await;
        assert!(
            matches!(outcome, Err(WebError::Unsent(cause)) if cause.contains(reason)),
            "{url}"
        );
        assert_eq!(hits, 0, "{url}");
    }
}

#[tokio::test]
async fn trace_is_not_sent_with_a_credential() {
    let trace = |url| HttpRequest {
        method: "TRACE".to_owned(),
        ..get_of(url)
    };
    assert_eq!(send(trace("http://api.test:PORT/echo")).await.1, 1);
    let (outcome, hits) = send(trace("http://keyed.test:PORT/echo")).await;
    assert!(matches!(outcome, Err(WebError::Unsent(cause)) if cause.contains("TRACE")));
    assert_eq!(hits, 0);
}

#[tokio::test]
async fn a_header_stays_one_header() {
    for (name, value) in [("X-Note", "a\r\nX-Other: b"), ("Host", "other.test")] {
        let headers = vec![(name.to_owned(), value.to_owned())];
        let (outcome, hits) = send(HttpRequest {
            headers,
            ..get_of("http://api.test:PORT/echo")
        })
        .await;
        assert!(outcome.unwrap_err().to_string().contains(name) && hits == 0);
    }
}

#[tokio::test]
async fn follows_no_redirect() {
    let (response, hits) = send(get_of("http://api.test:PORT/moved")).await;
    assert_eq!((response.unwrap().status, hits), (303, 1));
}

#[tokio::test]
async fn a_secret_header_is_sent_and_never_comes_back() {
    let (response, _) = send(get_of("http://keyed.test:PORT/echo")).await;
    assert_eq!(response.unwrap().body, r#"GET /echo Some("Bearer ***")"#);
}

#[tokio::test]
async fn size_and_time_are_limited() {
    assert!(
        send(get_of("http://api.test:PORT/large"))
            .await
            .0
            .unwrap_err()
            .to_string()
            .contains("10 MiB")
    );
    let slow = HttpRequest {
        timeout_ms: Some(50),
        ..get_of("http://api.test:PORT/slow")
    };
    assert_eq!(
        send(slow).await.0.unwrap_err(),
        WebError::Unanswered("the request timed out after 50 ms".to_owned())
    );
}

#[tokio::test]
async fn a_body_is_read_as_its_charset_or_its_byte_order_mark_says() {
    for path in ["latin", "utf8", "utf16"] {
        let (response, _) = send(get_of(&format!("http://api.test:PORT/{path}"))).await;
        assert_eq!(response.unwrap().body, "Zoë");
    }
}

#[tokio::test]
async fn a_private_host_is_reached_at_its_listed_port() {
    let (response, _) = send(get_of("http://OWN.test:PORT/echo")).await;
    assert_eq!(response.unwrap().body, "GET /echo None");
}
