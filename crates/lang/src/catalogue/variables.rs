//! Kinds that change variables.

use baton_api::Category::Variable;

use super::Shape::*;
use super::{Field, Kind, field, legacy};

const VARIABLE: Field = field("variable", "Variable", Path, "Where the value is stored.")
    .also(&["path"])
    .required();
const VALUE: Field = field(
    "value",
    "Value",
    Value,
    "What to store. Without it, the variable becomes blank.",
);

pub const KINDS: &[Kind] = &[
    Kind::new("SetVariable", "Set a variable", Variable, "Stores a value, or the result of a formula.")
        .aliases(&["SetValue"])
        .fields(&[VARIABLE, VALUE])
        .example("variable: Local.total\nvalue: =Local.total + 1"),
    Kind::new("SetMultipleVariables", "Set several variables", Variable, "Stores values in order; each sees the earlier ones.")
        .fields(&[
            field("assignments", "Assignments", Rows(&[VARIABLE, VALUE]), "Each has a `variable` and a `value`.").old(&["variables"]).required(),
        ])
        .example("assignments:\n  - variable: Local.total\n    value: 0"),
    Kind::new("SetTextVariable", "Set text", Variable, "Stores text, with formulas filled in.")
        .fields(&[VARIABLE, field("text", "Text", Template, "What to store. It may hold data.").old(&["value"])])
        .example("variable: Local.line\ntext: You said {System.LastMessageText}"),
    Kind::new("ResetVariable", "Reset a variable", Variable, "Makes a variable blank.")
        .fields(&[VARIABLE])
        .example("variable: Local.total"),
    Kind::new("ClearAllVariables", "Clear all variables", Variable, "Empties `Local`, or `Global`.").fields(&[field(
        "variables",
        "Which",
        Word(&["ConversationScopedVariables", "AllGlobalVariables", "ConversationHistory", "UserScopedVariables"]),
        "`ConversationScopedVariables` by default. That empties `Local`, and `AllGlobalVariables` empties `Global`. The others do nothing.",
    )]),
    Kind::new("ParseValue", "Convert a value", Variable, "Converts text or JSON to a type, and fails if it does not fit.")
        .fields(&[
            VARIABLE,
            field("value", "Value", Value, "What to convert.").old(&["source"]).required(),
            field(
                "valueType",
                "Type",
                Other,
                "What it becomes. One of `string`, `number`, `boolean`, `object`, `array`, `Date`, `DateTime`, `Time` or `Any`; or `{kind: Record, properties: {name: type}}` to keep only those fields, and likewise `Table`.",
            ),
        ])
        .example("variable: Local.amount\nvalue: =System.LastMessageText\nvalueType: number"),
    Kind::new("EditTableV2", "Edit a table", Variable, "Adds, changes or removes rows. A blank variable counts as an empty table.")
        .aliases(&["EditTable"])
        .fields(&[
            field("table", "Table", Path, "The variable that holds the table.").also(&["variable", "itemsVariable"]).required(),
            field(
                "operation",
                "Operation",
                Word(&["add", "insert", "remove", "update", "set", "addOrUpdate", "clear", "takeFirst", "takeLast"]),
                "`add` by default. That appends the item. `update` and `set` replace a row, and `addOrUpdate` appends if none matches. `takeFirst` and `takeLast` take a row out.",
            )
            .also(&["changeType.kind", "changeType"]),
            field("item", "Item", Value, "The row to add, to put in place or to remove. One with columns is written `{Name: \"Tea\", Count: 2}`.").also(&["value", "changeType.value"]),
            field("key", "Key column", Text, "The column by which rows are matched."),
            field("index", "Position", Line, "A row's position, counted from 0."),
            field("resultVariable", "Store the row in", Path, "Gets the row that was added or taken.").also(&["changeType.resultVariable"]).rare(),
            legacy("row.key", Text),
            legacy("row.value", Value),
        ])
        .example("table: Local.rows\noperation: add\nitem: =System.LastMessageText"),
];
