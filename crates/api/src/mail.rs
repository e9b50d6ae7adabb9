//! How the server's mail is doing.

wire! {
    /// `GET /api/mail`
    pub struct MailStatus {
        /// Absent if mail is not set up.
        pub setup: Option<MailSetup>,
        /// How many mails are in the outbox.
        pub count: u64,
        /// The oldest of them.
        pub outbox: Vec<UnsentMail>,
    }

    pub struct MailSetup {
        /// Its host and port.
        pub server: String,
        pub is_encrypted: bool,
        pub from: String,
        /// Those that `send_email` reaches.
        pub allowed_domains: Vec<String>,
    }

    /// It has no subject and no text, which may be from a private chat.
    pub struct UnsentMail {
        /// Emails and groups.
        pub to: Vec<String>,
        /// Whether it is the link to a question.
        pub is_question: bool,
        pub created_at: i64,
        pub attempts: u64,
        pub next_attempt_at: i64,
        /// Why the last attempt failed.
        pub problem: Option<String>,
    }
}
