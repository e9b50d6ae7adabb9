//! Baton's HTTP API, its event streams and its job queue.

mod access;
mod app;
mod error;
mod examples;
mod feed;
mod folder;
mod inspect;
mod launch;
mod metrics;
mod replay;
mod routes;
mod work;

use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::serve::ListenerExt;
use baton_connect::Connections;
use tokio::net::TcpListener;

use app::App;
pub use baton_store::{Database, back_up};
pub use examples::{install_examples, is_bundled_example};

const LONGEST_BODY: usize = 8 << 20;
/// How long requests that are under way get to finish when the server stops.
const GRACE: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Config {
    pub database: Database,
    /// Without one, there are no workflows.
    pub agents_dir: Option<PathBuf>,
    /// Whether the stand-in answers for every agent.
    pub offline: bool,
    pub token: Option<String>,
    /// Names that the server may be reached by, beyond the loopback ones.
    pub allowed_hosts: Vec<String>,
    /// How many background jobs run at once on this server.
    pub max_jobs: usize,
    /// How long a finished job is kept. Without a limit, for ever.
    pub retention: Option<Duration>,
}

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("listening on {0} would let other machines in; set BATON_TOKEN first")]
    NeedsToken(IpAddr),
    #[error(transparent)]
    Store(#[from] baton_store::StoreError),
}

impl Config {
    pub fn check_address(&self, address: IpAddr) -> Result<(), StartError> {
        if address.is_loopback() || self.token.is_some() {
            Ok(())
        } else {
            Err(StartError::NeedsToken(address))
        }
    }
}

pub struct Server(Arc<App>);

impl Server {
    /// Opens the database, and takes up the runs that were under way.
    pub async fn open(config: Config, connections: Connections) -> Result<Self, StartError> {
        let app = App::open(config, connections).await?;
        work::recover(&app).await?;
        Ok(Self(app))
    }

    /// Serves the API, and `pages` beside it, until `stop` is ready.
    pub async fn serve(
        self,
        listener: TcpListener,
        pages: Router,
        stop: impl Future<Output = ()>,
    ) -> std::io::Result<()> {
        let app = self.0;
        let router = routes::router(&app)
            .merge(pages)
            .layer(DefaultBodyLimit::max(LONGEST_BODY));
        let router = access::protect(router, &app.config);
        // Without this, each small piece of a stream waits for the last to be acknowledged.
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let serving = axum::serve(listener, router)
            .with_graceful_shutdown(app.stopping.clone().cancelled_owned());
        let patience = async {
            stop.await;
            app.stopping.cancel();
            tokio::time::sleep(GRACE).await;
        };
        tokio::select! {
            (served, ()) = async { tokio::join!(serving.into_future(), work::carry_on(&app)) } => served?,
            () = patience => {}
        }
        app.store.close().await;
        Ok(())
    }
}
