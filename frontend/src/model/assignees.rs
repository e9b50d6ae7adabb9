//! Whom a question is for. The server decides; this only keeps controls from those it would refuse.

use baton_api::{Me, Role, assignee_names};

const MOST_NAMED: usize = 3;

pub fn may_answer(me: &Me, assignees: &[String]) -> bool {
    let own = assignee_names(me.email.as_deref(), &me.groups);
    me.role == Role::Admin || own.iter().any(|name| assignees.contains(name))
}

/// Any one of them will do, so the last follows an "or".
pub fn in_words(assignees: &[String]) -> String {
    match assignees {
        [] => String::new(),
        [only] => only.clone(),
        [first @ .., last] if assignees.len() <= MOST_NAMED => {
            format!("{} or {last}", first.join(", "))
        }
        _ => {
            let (named, others) = assignees.split_at(MOST_NAMED - 1);
            format!("{} or {} others", named.join(", "), others.len())
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_long_list_is_cut_short() {
        let names = ["a", "b", "c", "d"].map(str::to_owned);
        assert_eq!(
            [1, 2, 3, 4].map(|count| super::in_words(&names[..count])),
            ["a", "a or b", "a, b or c", "a, b or 2 others"]
        );
    }
}
