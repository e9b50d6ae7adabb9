//! What a list calls the format's fixed words.

/// What a value can be converted to, unless its fields are named.
pub const VALUE_TYPES: &[&str] = &[
    "string", "number", "boolean", "Date", "DateTime", "Time", "array", "object", "Any",
];

/// A word that is plain enough has none.
const LABELS: &[(&str, &str)] = &[
    ("string", "Text"),
    ("integer", "A whole number"),
    ("number", "A number"),
    ("boolean", "Yes or no"),
    ("array", "A list or a table"),
    ("object", "A record with fields"),
    ("file", "A file"),
    ("Date", "A date"),
    ("DateTime", "A date and time"),
    ("Time", "A time of day"),
    ("Any", "Whatever its JSON holds"),
    ("text", "Text"),
    ("table", "A table"),
    ("add", "Add a row at the end"),
    ("insert", "Insert a row at a position"),
    ("remove", "Remove a row"),
    ("update", "Update a row"),
    ("addOrUpdate", "Update a row, or else add it"),
    ("clear", "Remove all rows"),
    ("takeFirst", "Take out the first row"),
    ("takeLast", "Take out the last row"),
    ("Sequential", "One at a time"),
    ("Parallel", "At the same time"),
    ("ConversationScopedVariables", "This workflow's variables"),
    ("AllGlobalVariables", "The global variables"),
    ("ConversationHistory", "The chat's history (does nothing)"),
    ("UserScopedVariables", "The user's variables (does nothing)"),
    ("ImageUrl", "An image's address"),
    ("ImageFile", "An image file"),
    ("OldestFirst", "Oldest first"),
    ("NewestFirst", "Newest first"),
    ("AlwaysAsk", "Never"),
    (
        "AlwaysSkipIfVariableHasValue",
        "Whenever the answer is known",
    ),
    (
        "SkipOnFirstExecutionIfVariableHasValue",
        "The first time, if the answer is known",
    ),
    ("skip", "Skip this time"),
    ("allow", "Start another run"),
];

/// Each word with its label.
pub fn labelled(words: &[&str]) -> Vec<(String, String)> {
    let label = |word: &str| LABELS.iter().find(|(own, _)| *own == word);
    let pair = |word: &&str| {
        let label = label(word).map_or(*word, |(_, label)| label);
        ((*word).to_owned(), label.to_owned())
    };
    let is_synonym = |word: &str| word == "set" && words.contains(&"update");
    let offered = words.iter().filter(|word| !is_synonym(word));
    offered.map(pair).collect()
}

/// The first sentence of a field's help, in the list's own words. The rest says how a value is spelt.
pub fn help_for_list(help: &str, choices: &[(String, String)]) -> String {
    let first = help.split_inclusive(". ").next().unwrap_or(help);
    let worded = choices.iter().filter(|(word, label)| word != label);
    worded.fold(first.to_owned(), |text, (word, label)| {
        text.replace(&format!("`{word}`"), &format!("“{label}”"))
    })
}
