//! The transport of the protocol's first version, which rmcp no longer has: one stream of events
//! from the server, whose first says where to post messages.

use std::io;

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use reqwest::header::{ACCEPT, HeaderMap};
use reqwest::{Client, RequestBuilder, Response};
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::service::RoleClient;
use rmcp::transport::Transport;
use sse_stream::{Sse, SseStream};
use url::Url;

use crate::client::cause;
use crate::meter::Meter;

pub(super) struct SseTransport {
    client: Client,
    headers: HeaderMap,
    endpoint: Url,
    events: BoxStream<'static, Result<Sse, sse_stream::Error>>,
}

async fn accepted(request: RequestBuilder) -> io::Result<Response> {
    match request.send().await {
        Ok(response) if response.status().is_success() => Ok(response),
        Ok(response) => Err(io::Error::other(format!("HTTP {}", response.status()))),
        Err(error) => Err(io::Error::other(cause(&error.without_url()))),
    }
}

impl SseTransport {
    pub async fn open(
        client: Client,
        url: &Url,
        headers: HeaderMap,
        meter: Meter,
    ) -> io::Result<Self> {
        let request = client.get(url.clone()).headers(headers.clone());
        let response = accepted(request.header(ACCEPT, "text/event-stream")).await?;
        let bytes = response.bytes_stream().map(move |bytes| {
            let bytes = bytes.map_err(io::Error::other)?;
            meter.count(&bytes).map(|()| bytes)
        });
        let mut events = SseStream::from_bytes_stream(bytes).boxed();
        let mut endpoint = None;
        while let Some(Ok(event)) = events.next().await {
            if event.event.as_deref() == Some("endpoint") {
                endpoint = event.data;
                break;
            }
        }
        // The headers hold the operator's key, which must not go to another server.
        let endpoint = endpoint
            .and_then(|endpoint| url.join(endpoint.trim()).ok())
            .filter(|endpoint| endpoint.origin() == url.origin())
            .ok_or(io::Error::other(
                "it named no address of its own to send messages to",
            ))?;
        Ok(Self {
            client,
            headers,
            endpoint,
            events,
        })
    }
}

impl Transport<RoleClient> for SseTransport {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let request = self
            .client
            .post(self.endpoint.clone())
            .headers(self.headers.clone())
            .json(&message);
        async { accepted(request).await.map(drop) }
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        loop {
            let event = self.events.next().await?.ok()?;
            if let Ok(message) = serde_json::from_str(event.data.as_deref().unwrap_or("")) {
                return Some(message);
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
