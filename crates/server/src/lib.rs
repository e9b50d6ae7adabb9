//! Baton's HTTP API: routes, sign-in and event streams. What they do is in `baton-app`.

mod attachment;
mod config;
mod cookies;
mod delivered;
mod error;
mod extract;
mod form;
mod guard;
mod long_json;
mod own_requests;
mod route;
mod routes;
mod sign_in;
mod sse;

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::serve::ListenerExt;
use baton_app::App;
use tokio::net::TcpListener;

pub use config::Config;
pub use sign_in::CALLBACK;

/// Serves the API, and `pages` beside it, until the app is stopping. It ends when the requests
/// that were under way have.
pub async fn serve(
    app: &Arc<App>,
    config: Config,
    listener: TcpListener,
    pages: Router,
) -> std::io::Result<()> {
    let router = routes::router(app).merge(sign_in::router(app)).merge(pages);
    let router = guard::protect(
        router.layer(DefaultBodyLimit::max(extract::LONGEST_BODY)),
        app,
        config,
    );
    let router = router.layer(axum::middleware::map_request(own_requests::refuse));
    // Without this, each small piece of a stream waits for the last to be acknowledged.
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    let stopping = app.stopping.clone().cancelled_owned();
    // Given the router itself, axum would build all its routes again for each connection.
    axum::serve(listener, router.into_make_service())
        .with_graceful_shutdown(stopping)
        .await
}
