//! Named addresses with a credential, for HTTP steps. A secret goes to the server, and never comes back.

wire! {
    /// `GET /api/connections` lists these, `POST` there adds one, and `PUT /api/connections/{name}`
    /// replaces one.
    pub struct Connection {
        pub name: String,
        /// A step's path follows it. The credential goes only to its origin.
        pub base_url: String,
        pub auth: ConnectionAuth,
        /// The header's value, the password or the client's secret. Without it a `PUT` keeps the
        /// stored one, if that would still go to the same place in the same way.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub secret: Option<String>,
        /// A `PUT` that has it gets 409 unless it is still the latest.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub revision: Option<u32>,
        /// In a list, what the server's own settings lack for steps to use it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub problem: Option<String>,
    }

    #[serde(tag = "type", rename_all = "lowercase")]
    pub enum ConnectionAuth {
        Header { header: String },
        Basic { username: String },
        /// The grant of client credentials.
        OAuth2 {
            token_url: String,
            client_id: String,
            /// Parted by spaces.
            #[serde(default)]
            scope: String,
        },
    }
}
