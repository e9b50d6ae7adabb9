//! The top-level fields of workflow and agent files.

use super::Shape::*;
use super::{Field, field, ignored, legacy};

const NAME: Field = field(
    "name",
    "Name",
    Text,
    "What lists and other files call it; the file's name by default.",
);
const DISPLAY_NAME: Field = field(
    "displayName",
    "Display name",
    Text,
    "Used where there is no `name`.",
)
.rare();
const DESCRIPTION: Field = field(
    "description",
    "Description",
    Text,
    "A sentence on what it is for.",
);

pub const WORKFLOW: &[Field] = &[
    legacy("kind", Text),
    NAME,
    DISPLAY_NAME,
    DESCRIPTION,
    field(
        "maxSteps",
        "Most steps",
        Number,
        "How many steps a run may take, counting each pass of a loop: 100 by default, and up to 1,000,000. The server may set a lower limit.",
    )
    .extension(),
    field(
        "maxCost",
        "Highest cost",
        Number,
        "Once a run has spent this much on models, it fails before its next call of one. It is in the currency of the models' prices.",
    )
    .extension(),
    field(
        "maxTurns",
        "Most turns",
        Number,
        "Microsoft's limit on steps. Here it can only lower the one that applies without it.",
    )
    .rare(),
    field(
        "timeZone",
        "Time zone",
        Text,
        "Where `Today` and `Now` are, such as `Europe/Oslo`. By default, where the run was started.",
    )
    .extension()
    .rare(),
    field(
        "audience",
        "Who may use it",
        Other,
        "Groups, such as `finance, support`. Only their members see and start it, and all authors. By default, everybody.",
    )
    .extension()
    .rare(),
    field(
        "inputs",
        "Inputs",
        Other,
        "By name: a type, or a map of `type`, `description`, `default`, `required` and `enum`.",
    ),
    field(
        "outputs",
        "Outputs",
        Other,
        "By name: a map of `type` and `description`. They feed suggestions, and are not enforced.",
    ),
    field(
        "schedules",
        "Schedules",
        Rows(super::SCHEDULE),
        "The times at which a server starts it.",
    )
    .extension(),
    field(
        "webhook",
        "Webhook",
        Other,
        "Lets another system start it, with `POST /hooks/` and the file's id. `{}` is enough.",
    )
    .extension(),
    field(
        "agents",
        "Agents",
        Other,
        "By name: `{file: path}`, or a Prompt agent written in place.",
    )
    .rare(),
    field("actions", "Steps", Actions, "The steps, in order.")
        .also(&["trigger.actions"])
        .required(),
    legacy("id", Text),
    legacy("trigger.kind", Text),
    legacy("trigger.id", Text),
];

const TYPE: Field = field(
    "type",
    "Type",
    Word(&[
        "string", "integer", "number", "boolean", "array", "object", "file",
    ]),
    "`string` by default.",
)
.also(&["kind"]);

pub const INPUT: &[Field] = &[
    TYPE,
    DESCRIPTION,
    field("default", "Default", Value, "Used when no value is given."),
    field(
        "required",
        "Required",
        Flag(false),
        "Refuses to start without a value.",
    ),
    field(
        "enum",
        "Allowed values",
        Other,
        "A list of the only values allowed.",
    ),
];

pub const OUTPUT: &[Field] = &[TYPE, DESCRIPTION];

pub const AGENT: &[Field] = &[
    legacy("kind", Text),
    NAME,
    DISPLAY_NAME,
    DESCRIPTION,
    field(
        "instructions",
        "Instructions",
        Text,
        "What the agent is to do. A step's arguments fill each `{{name}}`.",
    ),
    field(
        "additionalInstructions",
        "More instructions",
        Text,
        "Appended after a blank line.",
    )
    .rare(),
    field(
        "model.id",
        "Model",
        Other,
        "A model's name, or a list to take the first configured one from.",
    )
    .also(&["model"]),
    field(
        "model.options",
        "Options",
        Other,
        "Such as `temperature`, `maxOutputTokens` and `reasoningEffort`.",
    ),
    field(
        "outputSchema",
        "Output schema",
        Other,
        "The `properties` of a structured reply.",
    )
    .also(&["output_schema"]),
    field(
        "tools",
        "Tools",
        Other,
        "The functions and MCP servers that it may use, each by `kind` and `name`, and the knowledge bases, each as `kind: file_search` with `knowledge`.",
    ),
    ignored(
        "model.connection",
        "models and their keys come from the server's own configuration",
    ),
    legacy("model.provider", Other),
    legacy("model.apiType", Other),
    legacy("metadata", Other),
    legacy("inputSchema", Other),
    legacy("template", Other),
];
