//! Serves the web app: its pages, and the assets that the build script embedded.

use std::path::PathBuf;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;

type Files = &'static [(&'static str, &'static [u8])];

/// Empty without the `ui` feature.
static EMBEDDED: Files = include!(concat!(env!("OUT_DIR"), "/ui_files.rs"));

const APP_PAGES: [&str; 8] = [
    "/",
    "/chats/{id}",
    "/inbox",
    "/inbox/{id}/{key}",
    "/knowledge",
    "/knowledge/{name}",
    "/runs",
    "/runs/{id}",
];

/// `BATON_UI_DIR` names a folder to serve in place of the embedded files, for `cargo xtask dev`.
pub fn router() -> Router {
    let site = match std::env::var_os("BATON_UI_DIR") {
        Some(folder) => Site::Folder(folder.into()),
        None => Site::Embedded(EMBEDDED),
    };
    let editor = get(|site, request| serve_page("editor.html", site, request));
    APP_PAGES
        .into_iter()
        .fold(Router::new(), |router, path| {
            router.route(
                path,
                get(|site, request| serve_page("app.html", site, request)),
            )
        })
        .route("/costs", editor.clone())
        .route("/evaluations/{*id}", editor.clone())
        .route("/edit", editor.clone())
        .route("/edit/{*id}", editor)
        .route("/assets/{name}", get(serve_asset))
        .with_state(site)
}

async fn serve_page(name: &str, State(site): State<Site>, request: HeaderMap) -> Response {
    let missing = "This build of Baton has no web app: build it with the `ui` feature.\n";
    let page = site.respond(name, "no-cache", &request).await;
    page.unwrap_or_else(|| missing.into_response())
}

async fn serve_asset(
    State(site): State<Site>,
    Path(name): Path<String>,
    request: HeaderMap,
) -> Result<Response, StatusCode> {
    // The name arrives percent-decoded, so it could otherwise climb out of a folder.
    if name.contains(['/', '\\']) {
        return Err(StatusCode::NOT_FOUND);
    }
    let for_ever = "public, max-age=31536000, immutable";
    let asset = site
        .respond(&format!("assets/{name}"), for_ever, &request)
        .await;
    asset.ok_or(StatusCode::NOT_FOUND)
}

#[derive(Clone)]
enum Site {
    Embedded(Files),
    Folder(PathBuf),
}

impl Site {
    async fn respond(&self, name: &str, cache: &str, request: &HeaderMap) -> Option<Response> {
        let headers = [
            (header::CONTENT_TYPE, content_type(name)),
            (header::CACHE_CONTROL, cache),
            (header::VARY, "accept-encoding"),
        ];
        for (coding, extension) in [("br", "br"), ("gzip", "gz")] {
            if accepts(request, coding)
                && let Some(packed) = self.read(&format!("{name}.{extension}")).await
            {
                let encoding = [(header::CONTENT_ENCODING, HeaderValue::from_static(coding))];
                return Some((headers, encoding, packed).into_response());
            }
        }
        Some((headers, self.read(name).await?).into_response())
    }

    async fn read(&self, name: &str) -> Option<Bytes> {
        match self {
            Self::Embedded(files) => {
                let (_, content) = files.iter().find(|(known, _)| *known == name)?;
                Some(Bytes::from_static(content))
            }
            Self::Folder(folder) => tokio::fs::read(folder.join(name))
                .await
                .ok()
                .map(Bytes::from),
        }
    }
}

fn accepts(request: &HeaderMap, wanted: &str) -> bool {
    let accepted = request
        .get(header::ACCEPT_ENCODING)
        .and_then(|value| value.to_str().ok());
    accepted.unwrap_or_default().split(',').any(|entry| {
        let (coding, weight) = entry.split_once(';').unwrap_or((entry, ""));
        let is_refused = weight.trim().trim_start_matches("q=").parse() == Ok(0.0);
        coding.trim() == wanted && !is_refused
    })
}

fn content_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("wasm") => "application/wasm",
        _ => "application/octet-stream",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SITE: Site = Site::Embedded(&[
        ("assets/a.js", b"plain"),
        ("assets/a.js.gz", b"gzip"),
        ("assets/a.js.br", b"br"),
    ]);

    async fn body(response: Response) -> Bytes {
        axum::body::to_bytes(response.into_body(), usize::MAX)
            .await
            .unwrap()
    }

    #[tokio::test]
    async fn a_client_gets_only_a_coding_that_it_accepts() {
        for (accepted, expected) in [
            ("gzip, br", "br"),
            ("gzip", "gzip"),
            ("gzip;q=0", "plain"),
            ("", "plain"),
        ] {
            let request = HeaderMap::from_iter([(
                header::ACCEPT_ENCODING,
                HeaderValue::from_static(accepted),
            )]);
            let response = serve_asset(State(SITE), Path("a.js".into()), request)
                .await
                .unwrap();
            let is_packed = response.headers().contains_key(header::CONTENT_ENCODING);
            assert_eq!(is_packed, expected != "plain");
            assert_eq!(body(response).await, expected);
        }
    }

    #[tokio::test]
    async fn an_asset_name_cannot_leave_the_folder() {
        let site = Site::Folder(PathBuf::from(env!("CARGO_MANIFEST_DIR")));
        let name = Path("../Cargo.toml".into());
        let response = serve_asset(State(site), name, HeaderMap::new()).await;
        assert_eq!(response.err(), Some(StatusCode::NOT_FOUND));
    }

    #[tokio::test]
    async fn a_build_without_the_app_says_so() {
        let response = serve_page("app", State(Site::Embedded(&[])), HeaderMap::new()).await;
        assert!(
            body(response)
                .await
                .starts_with(b"This build of Baton has no web app")
        );
    }
}
