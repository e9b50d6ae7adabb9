//! The fields of a schedule, and of a webhook.

use super::Shape::*;
use super::{Field, field};

pub const SCHEDULE: &[Field] = &[
    field(
        "cron",
        "Cron line",
        Text,
        "Minute, hour, day, month and weekday, such as `0 7 * * MON`. Seconds may come first.",
    )
    .required(),
    field(
        "timeZone",
        "Time zone",
        Text,
        "Whose clocks it goes by, such as `Europe/Oslo`. By default, UTC.",
    ),
    field(
        "inputs",
        "Inputs",
        ValueMap,
        "A fixed value for each of the workflow's inputs.",
    ),
    field("message", "Message", Text, "What each run starts with, as if it had been typed.").rare(),
    field(
        "overlap",
        "While the last run is unfinished",
        Word(&["skip", "allow"]),
        "By default the time is skipped. `allow` starts another run.",
    )
    .rare(),
    field(
        "catchUp",
        "Make up for a missed time",
        Flag(true),
        "After the server has been down, the latest time that was missed runs once.",
    )
    .rare(),
    field(
        "id",
        "Id",
        Text,
        "What `System.Trigger.Id` and the list of starts call it. By default, `schedule` and its number.",
    )
    .rare(),
    field("disabled", "Switched off", Flag(false), "It starts nothing."),
];

pub const WEBHOOK: &[Field] = &[
    field(
        "key",
        "Tell repeats by",
        Line,
        "A formula, such as `=Workflow.Inputs.invoice`. For 7 days, another delivery with the same value starts nothing.",
    ),
    field(
        "disabled",
        "Switched off",
        Flag(false),
        "It refuses every delivery.",
    ),
];
