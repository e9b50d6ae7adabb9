//! Adding or changing one connection.

use baton_api::{Connection, ConnectionAuth};
use leptos::prelude::*;

use crate::client;
use crate::state::Remote;
use crate::ui::Submission;
use crate::ui::form::{FormDialog, choices, drop_down, form_row, text_box};

const HEADER: (&str, &str) = ("header", "Header");
const BASIC: (&str, &str) = ("basic", "User name and password");
const OAUTH: (&str, &str) = ("oauth2", "OAuth 2 client credentials");

/// Its value in the form, and its name.
pub(super) fn kind_of(auth: &ConnectionAuth) -> (&'static str, &'static str) {
    match auth {
        ConnectionAuth::Header { .. } => HEADER,
        ConnectionAuth::Basic { .. } => BASIC,
        ConnectionAuth::OAuth2 { .. } => OAUTH,
    }
}

/// What is typed for each kind, which a look at another kind does not lose.
#[derive(Clone, Copy, Default)]
struct AuthFields {
    kind: RwSignal<String>,
    header: RwSignal<String>,
    username: RwSignal<String>,
    token_url: RwSignal<String>,
    client_id: RwSignal<String>,
    scope: RwSignal<String>,
}

impl AuthFields {
    fn of(auth: ConnectionAuth) -> Self {
        let fields = Self::default();
        fields.kind.set(kind_of(&auth).0.to_owned());
        match auth {
            ConnectionAuth::Header { header } => fields.header.set(header),
            ConnectionAuth::Basic { username } => fields.username.set(username),
            ConnectionAuth::OAuth2 {
                token_url,
                client_id,
                scope,
            } => {
                fields.token_url.set(token_url);
                fields.client_id.set(client_id);
                fields.scope.set(scope);
            }
        }
        fields
    }

    fn auth(self) -> ConnectionAuth {
        match self.kind.get_untracked() {
            kind if kind == HEADER.0 => ConnectionAuth::Header {
                header: self.header.get_untracked(),
            },
            kind if kind == BASIC.0 => ConnectionAuth::Basic {
                username: self.username.get_untracked(),
            },
            _ => ConnectionAuth::OAuth2 {
                token_url: self.token_url.get_untracked(),
                client_id: self.client_id.get_untracked(),
                scope: self.scope.get_untracked(),
            },
        }
    }

    fn rows(self, secret: RwSignal<String>, is_stored: bool) -> Vec<AnyView> {
        let row = |label, help, text| form_row(label, help, text_box("text", text));
        let secret_row = |label, example: &str| {
            let help = match is_stored {
                true => "One is stored. Leave this empty to keep it.".to_owned(),
                false => format!("{example}It stays on the server, and is never shown again."),
            };
            // Else a browser would fill in the admin's own password.
            let field = view! { <input class="field" type="password" autocomplete="new-password" bind:value=secret /> };
            form_row(label, &help, field.into_any())
        };
        match self.kind.get() {
            kind if kind == HEADER.0 => vec![
                row(
                    "Header name",
                    "Such as Authorization or X-Api-Key.",
                    self.header,
                ),
                secret_row("Header value", "Such as “Bearer”, a space and a key. "),
            ],
            kind if kind == BASIC.0 => vec![
                row("User name", "", self.username),
                secret_row("Password", ""),
            ],
            _ => vec![
                row("Token address", "", self.token_url),
                row("Client id", "", self.client_id),
                secret_row("Client secret", ""),
                row("Scopes", "Optional, with spaces between them.", self.scope),
            ],
        }
    }
}

pub(super) fn dialog(
    listed: Remote<Vec<Connection>>,
    old: Option<Connection>,
    on_close: Callback<()>,
) -> AnyView {
    let is_new = old.is_none();
    let old = old.unwrap_or_else(|| Connection {
        name: String::new(),
        base_url: String::new(),
        auth: ConnectionAuth::Header {
            header: "Authorization".to_owned(),
        },
        secret: None,
        revision: None,
        problem: None,
    });
    let title = match is_new {
        true => "Add a connection".to_owned(),
        false => format!("Edit “{}”", old.name),
    };
    let (stored_kind, revision) = (kind_of(&old.auth).0, old.revision);
    let [name, address, secret] = [old.name, old.base_url, String::new()].map(RwSignal::new);
    let (fields, saving) = (AuthFields::of(old.auth), Submission::default());
    let submit = move || {
        let connection = Connection {
            name: name.get_untracked(),
            base_url: address.get_untracked(),
            auth: fields.auth(),
            secret: Some(secret.get_untracked()).filter(|secret| !secret.is_empty()),
            revision,
            problem: None,
        };
        saving.send(async move {
            let saved = match is_new {
                true => client::settings::add_connection(&connection).await,
                false => client::settings::change_connection(&connection).await,
            };
            listed.reload();
            saved?;
            on_close.try_run(());
            Ok(())
        });
    };
    view! {
        <FormDialog title action="Save" on_submit=submit on_close is_busy=saving.is_busy>
            {is_new.then(|| form_row("Name", "What workflows call it, such as billing.", text_box("text", name)))}
            {form_row(
                "Address",
                "Such as https://api.example.com/v1. The credential goes to no other server.",
                text_box("text", address),
            )}
            {form_row("Credential", "", drop_down(choices(&[HEADER, BASIC, OAUTH]), fields.kind))}
            {move || fields.rows(secret, !is_new && fields.kind.get() == stored_kind)}
            {saving.notice()}
        </FormDialog>
    }
    .into_any()
}
