//! Streamable HTTP. rmcp bounds each event, but takes any number of them, and goes on waiting
//! after one that is too large; so its client is wrapped in one that tells the meter.

use std::collections::HashMap;
use std::sync::Arc;
use std::task::Poll;
use std::time::Instant;

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::model::ClientJsonRpcMessage;
use rmcp::transport::streamable_http_client::{
    StreamableHttpClient, StreamableHttpError, StreamableHttpPostResponse,
};
use sse_stream::{Error as SseError, Sse};

use crate::meter::{Meter, TOO_LARGE};

type Events = BoxStream<'static, Result<Sse, SseError>>;
type Headers = HashMap<HeaderName, HeaderValue>;
type Outcome<T> = Result<T, StreamableHttpError<reqwest::Error>>;

#[derive(Clone)]
pub(super) struct MeteredClient {
    pub client: reqwest::Client,
    pub meter: Meter,
}

impl MeteredClient {
    fn metered(&self, mut events: Events) -> Events {
        // Comments never come out as events.
        let meter = self.meter.clone();
        let events = futures_util::stream::poll_fn(move |context| {
            let start = Instant::now();
            let polled = events.poll_next_unpin(context);
            if polled.is_pending() {
                meter.add_work(start.elapsed());
            }
            meter.excess().map_or(polled, |_| Poll::Ready(None))
        });
        let meter = self.meter.clone();
        let is_within = move |event: &Result<Sse, SseError>| {
            match event {
                Ok(event) => drop(meter.add(event.data.as_ref().map_or(0, String::len), 1)),
                // The error's type is private to rmcp.
                Err(error) if error.to_string().contains("maximum size") => {
                    drop(meter.trip(TOO_LARGE))
                }
                Err(_) => {}
            }
            std::future::ready(meter.excess().is_none())
        };
        events.take_while(is_within).boxed()
    }
}

impl StreamableHttpClient for MeteredClient {
    type Error = reqwest::Error;

    async fn post_message(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        token: Option<String>,
        headers: Headers,
    ) -> Outcome<StreamableHttpPostResponse> {
        match self
            .client
            .post_message(uri, message, session, token, headers)
            .await
        {
            Ok(StreamableHttpPostResponse::Sse(events, session)) => Ok(
                StreamableHttpPostResponse::Sse(self.metered(events), session),
            ),
            Err(StreamableHttpError::ResponseBodyTooLarge { .. }) => {
                Err(std::io::Error::other(TOO_LARGE).into())
            }
            other => other,
        }
    }

    async fn delete_session(
        &self,
        uri: Arc<str>,
        session: Arc<str>,
        token: Option<String>,
        headers: Headers,
    ) -> Outcome<()> {
        self.client
            .delete_session(uri, session, token, headers)
            .await
    }

    async fn get_stream(
        &self,
        uri: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        token: Option<String>,
        headers: Headers,
    ) -> Outcome<Events> {
        let events = self
            .client
            .get_stream(uri, session, last_event, token, headers);
        Ok(self.metered(events.await?))
    }
}
