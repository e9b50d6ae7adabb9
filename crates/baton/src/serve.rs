//! `baton serve`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use baton_app::{App, Background, Config};
use tokio::net::TcpListener;

use crate::settings::{self, AgentsFolder};
use crate::telemetry::Telemetry;

const SECONDS_IN_A_DAY: u64 = 86_400;
/// Kubernetes allows 30 seconds before it kills.
const GRACE: Duration = Duration::from_secs(25);
/// After the grace, runs are still handed on and requests answered.
const TIME_TO_TIDY_UP: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// The address to listen on; any but loopback needs an account or BATON_TOKEN
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    #[arg(long, default_value_t = 8040)]
    port: u16,
    /// The folder of workflows and agents [default: DECLARATIVE_AGENTS_DIR, or `agents` in the data folder]
    #[arg(long, value_name = "DIR")]
    agents: Option<PathBuf>,
    /// The folder of the database and the settings [default: BATON_DATA_DIR, or the user's data folder]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Let a stand-in answer for every agent, and call no model
    #[arg(long)]
    offline: bool,
}

pub fn serve(options: Options) -> Result<ExitCode> {
    // Outside the runtime, as the exporter of traces blocks.
    let _telemetry = Telemetry::start()?;
    serve_until_stopped(options)
}

#[tokio::main]
async fn serve_until_stopped(options: Options) -> Result<ExitCode> {
    let data_dir = settings::data_dir(options.data.as_deref());
    settings::make_data_dir(&data_dir)?;
    let public_url = settings::public_url()?;
    let origin = public_url
        .as_ref()
        .map(|url| url.origin().ascii_serialization());
    let mut config = Config {
        database: settings::database(&data_dir)?,
        agents_dir: agents_dir(options.agents, &data_dir)?,
        offline: options.offline,
        max_jobs: settings::positive("BATON_MAX_JOBS")?.unwrap_or(32) as usize,
        retention: settings::positive("BATON_RETENTION_DAYS")?
            .map(|days| Duration::from_secs(days.saturating_mul(SECONDS_IN_A_DAY))),
        grace: settings::seconds("BATON_SHUTDOWN_SECONDS")?.unwrap_or(GRACE),
        token: settings::text("BATON_TOKEN"),
        address: origin.clone(),
        single_sign_on: settings::single_sign_on(origin.as_deref())?,
    };
    let mut hosts = settings::list("BATON_ALLOWED_HOSTS");
    // With no list, a server that people sign in to goes by any name.
    if !hosts.is_empty() {
        hosts.extend(
            public_url
                .as_ref()
                .and_then(|url| url.host_str())
                .map(str::to_owned),
        );
    }
    let access = baton_server::Config {
        allowed_hosts: hosts.iter().map(|host| host.to_lowercase()).collect(),
        public_url: origin,
    };
    let cannot_listen = || {
        format!(
            "cannot listen on {}, port {}; choose another with --host or --port",
            options.host, options.port
        )
    };
    let addresses: Vec<_> = tokio::net::lookup_host((options.host.as_str(), options.port))
        .await
        .with_context(cannot_listen)?
        .collect();
    let listener = TcpListener::bind(&*addresses)
        .await
        .with_context(cannot_listen)?;
    let own = listener.local_addr()?;
    if config.address.is_none() && !own.ip().is_unspecified() {
        config.address = Some(format!("http://{own}"));
    }
    let (integrations, stop) = (settings::integrations(data_dir)?, StopSignal::listen()?);
    integrations.web.reach.never_reach(own);
    ensure!(
        integrations.settings().mailer.is_none() || config.address.is_some(),
        "mail holds links to this server, so BATON_SMTP_URL needs BATON_PUBLIC_URL"
    );
    let lacks_model = integrations.models.list().is_empty() && !config.offline;
    let longest_stop = config.grace + TIME_TO_TIDY_UP;
    let (app, background) = Box::pin(App::open(config, integrations)).await?;
    ensure!(
        own.ip().is_loopback() || app.authenticator.needs_sign_in().await?,
        "listening on {} would let other machines in; first add an admin with `baton user add`, or set BATON_TOKEN",
        own.ip()
    );
    writeln!(std::io::stdout(), "Baton is at http://{own}")?;
    if lacks_model {
        writeln!(
            std::io::stderr(),
            "No model is connected, so a stand-in answers in the examples. Add one under Settings, or set OPENAI_MODEL."
        )?;
    }
    let app = Arc::new(app);
    let serving = baton_server::serve(&app, access, listener, crate::ui::router());
    work_until_stopped(&app, serving, background, stop, longest_stop).await?;
    Ok(ExitCode::SUCCESS)
}

/// A second signal stops it at once, which is no worse than a crash.
async fn work_until_stopped(
    app: &App,
    serving: impl Future<Output = std::io::Result<()>>,
    background: Background,
    mut stop: StopSignal,
    longest_stop: Duration,
) -> Result<()> {
    let out_of_time = async {
        stop.next().await;
        app.stopping.cancel();
        let notice = async {
            tokio::time::sleep(Duration::from_secs(1)).await;
            let _ = writeln!(
                std::io::stderr(),
                "Calls are still finishing. Press Ctrl+C to stop at once."
            );
            std::future::pending().await
        };
        tokio::select! {
            () = notice => {}
            _ = tokio::time::timeout(longest_stop, stop.next()) => {}
        }
    };
    let work = async {
        let (served, ()) = tokio::join!(serving, background.run());
        app.close().await;
        served
    };
    tokio::select! {
        served = work => Ok(served?),
        () = out_of_time => Ok(()),
    }
}

fn agents_dir(given: Option<PathBuf>, data_dir: &Path) -> Result<Option<PathBuf>> {
    match settings::agents_folder(given, data_dir) {
        AgentsFolder::None => Ok(None),
        AgentsFolder::Chosen(folder) => {
            std::fs::create_dir_all(&folder).with_context(|| {
                format!("the agents folder {} cannot be made", folder.display())
            })?;
            Ok(Some(folder))
        }
        AgentsFolder::Default(folder) => {
            baton_app::install_examples(&folder).with_context(|| {
                format!("the examples cannot be written to {}", folder.display())
            })?;
            Ok(Some(folder))
        }
    }
}

#[cfg(unix)]
struct StopSignal([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl StopSignal {
    fn listen() -> Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self([
            signal(SignalKind::terminate())?,
            signal(SignalKind::interrupt())?,
        ]))
    }

    async fn next(&mut self) {
        let [terminate, interrupt] = &mut self.0;
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    }
}

#[cfg(not(unix))]
struct StopSignal;

#[cfg(not(unix))]
impl StopSignal {
    fn listen() -> Result<Self> {
        Ok(Self)
    }

    async fn next(&mut self) {
        let _ = tokio::signal::ctrl_c().await;
    }
}
