//! The server's log, and the export of its traces.

use anyhow::{Context, Result, bail};
use opentelemetry::trace::TracerProvider;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::SdkTracerProvider;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::prelude::*;

use crate::settings;

const ENDPOINTS: [&str; 2] = [
    "OTEL_EXPORTER_OTLP_ENDPOINT",
    "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT",
];

/// Dropping it sends the spans that are still held.
pub struct Telemetry(Option<SdkTracerProvider>);

impl Telemetry {
    pub fn start() -> Result<Self> {
        let level = settings::text("BATON_LOG").unwrap_or_else(|| "warn".to_owned());
        let level: LevelFilter = level.parse().ok().with_context(|| {
            format!("BATON_LOG must be off, error, warn or info, not `{level}`")
        })?;
        let log = tracing_subscriber::fmt::layer()
            .with_writer(std::io::stderr)
            .with_span_events(FmtSpan::CLOSE);
        let log = match settings::text("BATON_LOG_FORMAT").as_deref() {
            None | Some("text") => log.boxed(),
            Some("json") => log.json().boxed(),
            Some(other) => bail!("BATON_LOG_FORMAT must be text or json, not `{other}`"),
        };
        let is_exported = ENDPOINTS.iter().any(|name| settings::text(name).is_some());
        let provider = is_exported.then(exporter).transpose()?;
        let export = provider.as_ref().map(|provider| {
            let layer = tracing_opentelemetry::layer().with_tracer(provider.tracer("baton"));
            layer.with_filter(Targets::new().with_target("baton", LevelFilter::INFO))
        });
        // Libraries stay at warnings, as their detail may quote a request and its key.
        // Even the warnings of these two do, and Baton reports their failures itself.
        let others = Targets::new()
            .with_default(level.min(LevelFilter::WARN))
            .with_target("rmcp", LevelFilter::OFF)
            .with_target("async_openai", LevelFilter::OFF);
        tracing_subscriber::registry()
            .with(log.with_filter(others.with_target("baton", level)))
            .with(export)
            .init();
        Ok(Self(provider))
    }
}

fn exporter() -> Result<SdkTracerProvider> {
    baton_connect::install_tls();
    let exporter = opentelemetry_otlp::SpanExporter::builder()
        .with_http()
        .build();
    let service = settings::text("OTEL_SERVICE_NAME").unwrap_or_else(|| "baton".to_owned());
    Ok(SdkTracerProvider::builder()
        .with_resource(Resource::builder().with_service_name(service).build())
        .with_batch_exporter(exporter.context("traces cannot be exported")?)
        .build())
}

impl Drop for Telemetry {
    fn drop(&mut self) {
        // The exporter has logged the cause of any failure.
        let _ = self.0.as_ref().map(SdkTracerProvider::shutdown);
    }
}
