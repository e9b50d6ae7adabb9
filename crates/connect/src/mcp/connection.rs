//! Reaching a server, whichever transport and version of the protocol it has.

use std::time::Duration;

use rmcp::model::{ClientCapabilities, Implementation, InitializeRequestParams, ProtocolVersion};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RoleClient, RunningService,
    ServiceError,
};
use rmcp::transport::streamable_http_client::{
    StreamableHttpClientTransportConfig, StreamableHttpError,
};
use rmcp::transport::{IntoTransport, StreamableHttpClientTransport};
use tokio::sync::watch;
use url::Url;

use super::config::ServerConfig;
use super::error::Cause;
use super::http::MeteredClient;
use super::sse::SseTransport;
use super::stdio;
use crate::client::{cause, client_for_server};
use crate::meter::Meter;

/// How long a server that has hung up is given to finish its log.
const LAST_WORDS_WAIT: Duration = Duration::from_millis(500);

pub(super) type Service = RunningService<RoleClient, InitializeRequestParams>;

#[derive(Clone, Copy, PartialEq)]
enum Way {
    /// It comes first, since older servers crash or fall silent at a method that they do not know.
    Handshake,
    /// For a server that has only the version of 2026, in which there is no handshake.
    Discovery,
    OldSse,
}

pub(super) struct Connection {
    service: Service,
    watch: Watch,
}

/// What can tell why a server's answer did not come.
#[derive(Default)]
struct Watch {
    meter: Meter,
    last_words: Option<watch::Receiver<String>>,
}

impl Connection {
    /// If no way works, the error is that of the first.
    pub async fn open(config: &ServerConfig) -> Result<Self, Cause> {
        let ways: &[Way] = match config.command {
            Some(_) => &[Way::Handshake, Way::Discovery],
            None if config.kind.eq_ignore_ascii_case("sse") => &[Way::OldSse, Way::Handshake],
            None => &[Way::Handshake, Way::Discovery, Way::OldSse],
        };
        let mut first_cause = None;
        for way in ways {
            let mut watch = Watch::default();
            let meter = watch.meter.clone();
            let started = meter
                .watch(start(config, *way, &mut watch))
                .await
                .map_err(Cause::Flood)?;
            let error = match started {
                Ok(service) => return Ok(Self { service, watch }),
                Err(error) => error,
            };
            first_cause.get_or_insert(watch.explain(&*error).await);
            // A program is started again only if it has said no.
            let has_refused = matches!(
                error.downcast_ref(),
                Some(ClientInitializeError::JsonRpcError(_))
            );
            if config.command.is_some() && !has_refused {
                break;
            }
        }
        Err(Cause::Connection(first_cause.unwrap_or_default()))
    }

    pub fn is_alive(&self) -> bool {
        !self.service.is_transport_closed() && self.watch.meter.excess().is_none()
    }

    pub fn service(&self) -> &Service {
        &self.service
    }

    pub async fn ask<T>(
        &self,
        request: impl Future<Output = Result<T, ServiceError>>,
    ) -> Result<T, Cause> {
        let meter = &self.watch.meter;
        meter.reset();
        let outcome = meter.watch(request).await;
        meter.reset();
        let outcome = outcome.inspect_err(|_| self.service.cancellation_token().cancel());
        match outcome.map_err(Cause::Flood)? {
            Ok(answer) => Ok(answer),
            Err(ServiceError::McpError(refusal)) => Err(Cause::Refused(refusal.message.into())),
            Err(error) => Err(Cause::Connection(self.watch.explain(&error).await)),
        }
    }
}

type AnyError = dyn std::error::Error + Send + Sync + 'static;

async fn start(
    config: &ServerConfig,
    way: Way,
    watch: &mut Watch,
) -> Result<Service, Box<AnyError>> {
    let meter = watch.meter.clone();
    if let Some(program) = &config.command {
        let started = stdio::start(program, config, &meter)?;
        watch.last_words = Some(started.last_words);
        return serve(started.streams, way).await;
    }
    let url = config
        .url
        .as_deref()
        .ok_or("its entry has neither `command` nor `url`")?;
    let url = Url::parse(url).map_err(|error| format!("its `url` is not valid: {error}"))?;
    let (client, headers) = (client_for_server()?, config.headers()?);
    if way == Way::OldSse {
        return serve(SseTransport::open(client, &url, headers, meter).await?, way).await;
    }
    let headers = headers
        .iter()
        .map(|(name, value)| (name.clone(), value.clone()));
    let settings = StreamableHttpClientTransportConfig::with_uri(url.as_str())
        .custom_headers(headers.collect());
    let client = MeteredClient { client, meter };
    serve(
        StreamableHttpClientTransport::with_client(client, settings),
        way,
    )
    .await
}

async fn serve<E: std::error::Error + Send + Sync + 'static, A>(
    transport: impl IntoTransport<RoleClient, E, A>,
    way: Way,
) -> Result<Service, Box<AnyError>> {
    let baton = Implementation::new("baton", env!("CARGO_PKG_VERSION"));
    let mut client = InitializeRequestParams::new(ClientCapabilities::default(), baton);
    let lifecycle = if way == Way::Discovery {
        ClientLifecycleMode::Discover {
            preferred_versions: vec![ProtocolVersion::LATEST],
        }
    } else {
        client.protocol_version = ProtocolVersion::LATEST_WITH_INITIALIZE;
        ClientLifecycleMode::Initialize
    };
    Ok(client.serve_with_lifecycle(transport, lifecycle).await?)
}

impl Watch {
    async fn explain(&self, error: &AnyError) -> String {
        let cause = root_cause(error);
        let Some(mut log) = self.last_words.clone() else {
            return cause;
        };
        let has_ended = tokio::time::timeout(LAST_WORDS_WAIT, log.wait_for(|_| false))
            .await
            .is_ok();
        match log.borrow().as_str() {
            _ if !has_ended => cause,
            "" => format!("it has ended ({cause})"),
            words => format!("it has ended ({cause}), and last said: {words}"),
        }
    }
}

/// rmcp's own message for a failed request holds the address, which may hold a key.
fn root_cause(error: &AnyError) -> String {
    let transport = match (error.downcast_ref(), error.downcast_ref()) {
        (Some(ClientInitializeError::TransportError { error, .. }), _)
        | (_, Some(ServiceError::TransportSend(error))) => &*error.error,
        _ => return cause(error),
    };
    match transport.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
        Some(StreamableHttpError::Client(error)) => error
            .status()
            .map_or_else(|| cause(error), |status| format!("HTTP {status}")),
        _ => cause(transport),
    }
}
