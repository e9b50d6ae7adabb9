//! Schedules and webhooks. A workflow's file says which it has.

wire! {
    /// A trigger, as a diagram or a list shows it.
    pub struct TriggerLabel {
        pub is_webhook: bool,
        /// Such as `Every Monday at 07:00`.
        pub text: String,
        pub disabled: bool,
    }

    /// `GET /api/triggers?workflow=`
    pub struct TriggerStatus {
        /// Where its deliveries go.
        pub hook_url: String,
        /// Absent while it has no secret, and so takes no delivery.
        pub secret_made_at: Option<i64>,
        /// What became of its latest due times and deliveries, the latest first.
        pub log: Vec<TriggerEntry>,
        /// Whether the caller is mailed when a triggered run fails. Absent if they cannot be.
        pub mails_me: Option<bool>,
    }

    /// `PUT /api/failure-mail`
    pub struct FailureMail {
        pub workflow: String,
        pub wanted: bool,
    }

    pub struct TriggerEntry {
        /// For a schedule, the time that was due.
        pub at: i64,
        /// The schedule's id. Absent for a delivery.
        pub schedule: Option<String>,
        pub outcome: TriggerOutcome,
        /// Why it was skipped or refused.
        pub reason: Option<String>,
        /// The run that it started, or that it repeats.
        pub run: Option<String>,
        /// Whether that run has failed since.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub has_failed: bool,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum TriggerOutcome {
        Started,
        /// An earlier delivery had the same key.
        Repeated,
        Skipped,
        Refused,
    }

    /// `POST /api/hook-secrets` makes a secret in place of the workflow's last one.
    pub struct NewHookSecret {
        pub workflow: String,
    }

    pub struct HookSecret {
        /// It is shown only here.
        pub secret: String,
    }

    /// `GET /api/schedule-times?cron=&time_zone=`: when such a schedule is next due.
    pub struct ScheduleTimes {
        pub times: Vec<ScheduleTime>,
    }

    pub struct ScheduleTime {
        pub at: i64,
        /// As the clocks of that zone show it.
        pub text: String,
    }
}
