//! How a condition fails on empty data, which would otherwise count as 0, as no, or as long ago.

const BEFORE_NAME: &str = ", Error(\"“";
const AFTER_NAME: &str = "” is empty, so it cannot be checked";

/// A formula for the variable's value, which fails with its `label` if there is none.
pub fn guarded(variable: &str, label: &str) -> String {
    let label = label.replace('"', "\"\"");
    format!("Coalesce({variable}{BEFORE_NAME}{label}{AFTER_NAME}\"))")
}

/// Whether [`guarded`] wrote this message, and so may write it anew.
pub fn is_guard_message(message: &str) -> bool {
    message.starts_with('“') && message.ends_with(AFTER_NAME)
}

/// Has the message follow its variable to a new name. The variable's path ends at the byte `end`.
pub(crate) fn follow_rename(formula: &mut String, end: usize, old: &str, new: &str) {
    let [old, new] = [old, new].map(|name| format!("{BEFORE_NAME}{}", name.replace('_', " ")));
    let rest = formula.get(end..).and_then(|rest| rest.strip_prefix(&old));
    if rest.is_some_and(|rest| rest.starts_with(AFTER_NAME) || rest.starts_with(" › ")) {
        formula.replace_range(end..end + old.len(), &new);
    }
}
