//! How a check or a calculation fails on empty data, which would otherwise count as 0, as no, or as long ago.

const BEFORE_NAME: &str = ", Error(\"“";
const AFTER_NAME: &str = "” is empty, so ";

/// What the data is needed for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Need {
    Check,
    Calculation,
}

impl Need {
    fn ending(self) -> String {
        let loss = match self {
            Self::Check => "it cannot be checked",
            Self::Calculation => "this cannot be calculated",
        };
        [AFTER_NAME, loss].concat()
    }
}

/// A formula for the variable's value, which fails with its `label` if there is none.
pub fn guarded(variable: &str, label: &str, need: Need) -> String {
    let (label, ending) = (label.replace('"', "\"\""), need.ending());
    format!("Coalesce({variable}{BEFORE_NAME}{label}{ending}\"))")
}

/// Whether [`guarded`] wrote this message, and so may write it anew.
pub fn is_guard_message(message: &str) -> bool {
    let is_for = |need: Need| message.ends_with(&need.ending());
    message.starts_with('“') && (is_for(Need::Check) || is_for(Need::Calculation))
}

/// Has the message follow its variable to a new name. The variable's path ends at the byte `end`.
pub(crate) fn follow_rename(formula: &mut String, end: usize, old: &str, new: &str) {
    let [old, new] = [old, new].map(|name| format!("{BEFORE_NAME}{}", name.replace('_', " ")));
    let rest = formula.get(end..).and_then(|rest| rest.strip_prefix(&old));
    if rest.is_some_and(|rest| rest.starts_with(AFTER_NAME) || rest.starts_with(" › ")) {
        formula.replace_range(end..end + old.len(), &new);
    }
}
