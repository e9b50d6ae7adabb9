//! Kinds that decide what runs next.

use baton_api::Category::Control;

use super::Shape::*;
use super::{Field, Kind, KindStatus, field};

pub(super) const LANE_ID: Field = field("id", "Id", Text, "A name for this branch.").rare();
pub(super) const LANE_NAME: Field = field(
    "displayName",
    "Label",
    Text,
    "What the branch is called in the diagram.",
);
pub(super) const LANE_ACTIONS: Field =
    field("actions", "Steps", Actions, "The steps of this branch.");
pub(super) const CASE: &[Field] = &[
    field(
        "condition",
        "Condition",
        Condition,
        "What must be true for these steps to run.",
    ),
    LANE_NAME,
    LANE_ID,
    LANE_ACTIONS,
];
pub(super) const OTHERWISE: Field = field(
    "elseActions",
    "Otherwise",
    Actions,
    "The steps to run if no condition is true.",
)
.also(&["else"])
.old(&["default"]);
pub(super) const TARGET: Field = field(
    "actionId",
    "Go to",
    ActionId,
    "Where the run goes on. It is the id of a step, or of a condition.",
)
.also(&["target"])
.required();
const PARALLELISM: Field = field(
    "maxParallelism",
    "At once",
    Number,
    "How many branches run at the same time; 8 by default.",
)
.extension()
.rare();

pub const KINDS: &[Kind] = &[
    Kind::new("If", "If / else", Control, "Runs one of two branches.")
        .fields(&[
            field("condition", "Condition", Condition, "What decides between the two branches.").required(),
            field("then", "Then", Actions, "The steps to run if it is true.").also(&["actions"]),
            field("else", "Else", Actions, "The steps to run if it is false."),
        ])
        .example("condition: =IsBlank(System.LastMessageText)\nthen: []"),
    Kind::new("ConditionGroup", "Choose a branch", Control, "Runs the branch of the first condition that is true.")
        .fields(&[
            field("conditions", "Conditions", Rows(CASE), "Each has a `condition` and `actions`, and may have an `id` and a `displayName`.").required(),
            OTHERWISE,
        ])
        .example("conditions:\n  - condition: =IsBlank(System.LastMessageText)\n    actions: []"),
    Kind::new("Foreach", "For each item", Control, "Runs its steps once for each row of a table.")
        .fields(&[
            field("source", "Items", Value, "The table or list, worked out once.").also(&["items"]).old(&["itemsSource"]).required(),
            field("itemName", "Item variable", Path, "Holds each item in turn; `item` by default.").also(&["value"]).old(&["iteratorVariable", "item"]),
            field("indexName", "Index variable", Path, "Holds each position, counted from 0.").also(&["index"]).old(&["indexVariable"]),
            field("mode", "Mode", Word(&["Sequential", "Parallel"]), "`Sequential` by default. With `Parallel`, the passes run at the same time, as branches do.").extension(),
            PARALLELISM,
            field("actions", "Steps", Actions, "The steps to repeat.").required(),
        ])
        .example("source: =[1, 2, 3]\nitemName: Local.item\nactions: []"),
    Kind::new("Parallel", "In parallel", Control, "Runs branches at the same time, each on a copy of the variables, and merges them in order.")
        .status(KindStatus::Extension)
        .fields(&[
            field("branches", "Branches", Rows(&[LANE_NAME, LANE_ID, LANE_ACTIONS]), "Each has `actions`, and may have an `id` and a `displayName`.").required(),
            PARALLELISM,
        ])
        .example("branches:\n  - id: first\n    actions: []\n  - id: second\n    actions: []"),
    Kind::new("Wait", "Wait", Control, "Goes on after a length of time, or at a given time. The wait outlasts a restart.")
        .status(KindStatus::Extension)
        .fields(&[
            field("duration", "For", Line, "A length of time, such as `2h 30m`, `3 days` or `PT2H`."),
            field("until", "Or until", Line, "A date, perhaps with a time, such as `2027-03-01 09:00`. If that has passed, the run goes on at once."),
        ])
        .example("duration: 1 hour"),
    Kind::new("BreakLoop", "Leave the loop", Control, "Leaves the innermost loop."),
    Kind::new("ContinueLoop", "Next item", Control, "Goes on to the innermost loop's next item."),
    Kind::new("GotoAction", "Go to a step", Control, "Jumps to another step. A jump out of a loop abandons it.")
        .fields(&[TARGET])
        .example("actionId: start"),
    Kind::new("EndWorkflow", "End the workflow", Control, "Ends the workflow successfully, from any depth.")
        // Microsoft's runtimes have no branches and no callers, so the file means the same there.
        .fields(&[field("wholeRun", "End the whole run", Flag(false), "Also stops other parallel branches, and any workflow that runs this one.")])
        .aliases(&["EndDialog", "CancelDialog", "CancelAllDialogs", "CancelWorkflow"]),
    Kind::new("EndConversation", "End the conversation", Control, "Ends the workflow, as `EndWorkflow` does."),
];
