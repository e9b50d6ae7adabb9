//! The sign-in page, with the ways in that this server has.

use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use baton_app::App;
use html_escape::encode_quoted_attribute as escaped;

use super::START;
use crate::error::ApiError;
use crate::guard::{SIGN_IN, encoded};

const FRAME: &str = include_str!("page.html");

#[derive(Default)]
pub(super) struct Page {
    /// Where to go afterwards.
    pub next: String,
    /// What was typed last.
    pub email: String,
    pub tried_token: bool,
    /// Its secret.
    pub invitation: Option<String>,
    pub problem: Option<ApiError>,
}

impl Page {
    pub async fn respond(mut self, app: &App) -> Response {
        let (title, ways_in) = match self.ways_in(app).await {
            Ok(content) => content,
            Err(problem) => {
                self.problem = Some(problem);
                (
                    "Sign in to Baton",
                    format!(r#"<a class="button" href="{SIGN_IN}">Go to sign-in</a>"#),
                )
            }
        };
        let status = self
            .problem
            .as_ref()
            .map_or(StatusCode::OK, |own| own.status);
        let alert =
            |problem: ApiError| format!(r#"<p role="alert">{}</p>"#, escaped(&problem.body.error));
        let content = format!(
            "<h1>{title}</h1>{}{ways_in}",
            self.problem.map(alert).unwrap_or_default()
        );
        (status, Html(FRAME.replace("{content}", &content))).into_response()
    }

    async fn ways_in(&self, app: &App) -> Result<(&'static str, String), ApiError> {
        let has_provider = app.people.has_single_sign_on();
        if let Some(invitation) = &self.invitation {
            let email = app.people.invited_email(invitation).await?;
            let provider = has_provider.then(|| provider_link("invitation", invitation));
            let ways = provider
                .into_iter()
                .chain([self.invitation_form(invitation, &email)]);
            return Ok(("Welcome to Baton", one_of(ways)));
        }
        let provider = has_provider.then(|| provider_link("next", &self.next));
        let password = app
            .authenticator
            .has_accounts()
            .await?
            .then(|| self.password_form(!has_provider));
        let mut ways = one_of(provider.into_iter().chain(password));
        if app.authenticator.has_token() && ways.is_empty() {
            ways = format!(
                "<p>Whoever runs this server can give you its token.</p>{}",
                self.token_form(true)
            );
        } else if app.authenticator.has_token() {
            let open = if self.tried_token { " open" } else { "" };
            ways += &format!(
                "<details{open}><summary>Use the server's token</summary>{}</details>",
                self.token_form(false)
            );
        }
        Ok(("Sign in to Baton", ways))
    }

    fn form(&self, fields: &str) -> String {
        let next = escaped(&self.next);
        format!(
            r#"<form method="post" action="{SIGN_IN}"><input type="hidden" name="next" value="{next}">{fields}</form>"#
        )
    }

    fn password_form(&self, is_first_choice: bool) -> String {
        let (on_email, on_password) = match self.email.is_empty() {
            true if is_first_choice && !self.tried_token => (" autofocus", ""),
            true => ("", ""),
            false => ("", " autofocus"),
        };
        self.form(&format!(
            r#"<label for="email">Email</label>
            <input id="email" name="email" inputmode="email" autocomplete="username" autocapitalize="none" value="{}" required{on_email}>
            <label for="password">Password</label>
            <input id="password" name="password" type="password" autocomplete="current-password" required{on_password}>
            <p class="help">Forgotten? Whoever runs this server can set a new one.</p>
            <button class="primary">Sign in</button>"#,
            escaped(&self.email)
        ))
    }

    fn invitation_form(&self, invitation: &str, email: &str) -> String {
        self.form(&format!(
            r#"<input type="hidden" name="invitation" value="{}">
            <label for="email">Email</label>
            <input id="email" autocomplete="username" value="{}" readonly>
            <label for="password">Choose a password</label>
            <input id="password" name="password" type="password" autocomplete="new-password" minlength="8" aria-describedby="help" required autofocus>
            <p class="help" id="help">At least 8 characters. Several words make a good one.</p>
            <button class="primary">Join</button>"#,
            escaped(invitation),
            escaped(email)
        ))
    }

    fn token_form(&self, is_only_way: bool) -> String {
        let focus = if is_only_way || self.tried_token {
            " autofocus"
        } else {
            ""
        };
        let button = match is_only_way {
            true => r#"<button class="primary">Sign in</button>"#,
            false => "<button>Use the token</button>",
        };
        self.form(&format!(
            r#"<label for="token">Token</label>
            <input id="token" name="token" type="password" autocomplete="current-password" required{focus}>{button}"#
        ))
    }
}

fn provider_link(parameter: &str, value: &str) -> String {
    format!(
        r#"<a class="button" href="{START}?{parameter}={}">Continue with single sign-on</a>"#,
        encoded(value)
    )
}

fn one_of(ways: impl Iterator<Item = String>) -> String {
    ways.collect::<Vec<_>>().join(r#"<p class="or">or</p>"#)
}
