//! Steps that send an HTTP request.

use baton_fx::{Record, Value};
use baton_lang::{Action, Expr, HttpBody, HttpCall};

use crate::builder::{Attempt, EventBuilder};
use crate::convert::json_or_text;
use crate::{HttpRequest, HttpResponse, Request, Transition};

impl EventBuilder<'_> {
    pub(super) fn send_http(&mut self, action: &Action, call: &HttpCall) -> Attempt<Transition> {
        let mut headers = self.pairs(&call.headers, "headers")?;
        headers.retain(|(_, value)| !value.is_empty());
        let body = match &call.body {
            HttpBody::None => None,
            HttpBody::Json(content) => Some((
                self.eval(content)?.to_json().to_string(),
                "application/json".into(),
            )),
            HttpBody::Raw {
                content,
                content_type,
            } => Some((
                self.text(content)?,
                self.optional_text(content_type)?
                    .unwrap_or("text/plain".into()),
            )),
        };
        if let Some((_, content_type)) = &body
            && !headers
                .iter()
                .any(|(name, _)| name.eq_ignore_ascii_case("content-type"))
        {
            headers.push(("Content-Type".to_owned(), content_type.to_string()));
        }
        let mut request = HttpRequest {
            connection: call.connection.clone(),
            method: self
                .optional_text(&call.method)?
                .map_or("GET".to_owned(), |method| method.trim().to_uppercase()),
            url: self.text(&call.url)?.trim().to_owned(),
            query: self.pairs(&call.query, "queryParameters")?,
            headers,
            body: body.map(|(content, _)| content),
            timeout_ms: self
                .whole_number(&call.timeout_ms, "requestTimeoutInMilliseconds")?
                .filter(|ms| *ms > 0),
        };
        self.add_idempotency_key(&mut request);
        self.request(Request::Http(request), action.timeout_ms);
        Ok(Transition::Stay)
    }

    fn pairs(&mut self, expr: &Expr, field: &str) -> Attempt<Vec<(String, String)>> {
        let text = |value: &Value| {
            if let Value::Boolean(truth) = value {
                truth.to_string()
            } else {
                value.render()
            }
        };
        let record = self.record(expr, field)?;
        Ok(record
            .iter()
            .filter(|(_, value)| !value.is_blank())
            .map(|(name, value)| (name.to_string(), text(value)))
            .collect())
    }

    pub(super) fn take_response(
        &mut self,
        call: &HttpCall,
        response: &HttpResponse,
    ) -> Attempt<Transition> {
        let conversation = self.optional_text(&call.conversation)?;
        let mut headers = Record::new();
        for (name, value) in &response.headers {
            headers.update(&name.to_lowercase().into(), |known| {
                *known = known
                    .as_text()
                    .map_or(value.clone(), |earlier| format!("{earlier},{value}"))
                    .into();
            });
        }
        self.store(&call.store_headers, || headers.into())?;
        if !(200..300).contains(&response.status) {
            return Err(format!("the service answered with status {}", response.status).into());
        }
        self.store(&call.store_response, || {
            if response.body.is_empty() {
                Value::Blank
            } else {
                json_or_text(&response.body)
            }
        })?;
        self.append_result(conversation, &response.body);
        Ok(Transition::DONE)
    }
}
