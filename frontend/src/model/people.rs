//! People, keys and the audit log in words.

use baton_api::Role;

pub fn role_name(role: Role) -> &'static str {
    match role {
        Role::Member => "Member",
        Role::Author => "Author",
        Role::Admin => "Admin",
    }
}

pub fn role_help(role: Role) -> &'static str {
    match role {
        Role::Member => {
            "Chats, starts the workflows that are open to them, and sees their own runs."
        }
        Role::Author => "Also edits workflows and agents, and inspects and steers every job.",
        Role::Admin => "Also manages models, tools and people. Others' chats stay private.",
    }
}

pub fn initials(name: &str) -> String {
    let mut firsts = name
        .split_whitespace()
        .filter_map(|word| word.chars().find(|one| one.is_alphanumeric()));
    let letters = firsts.next().into_iter().chain(firsts.next_back());
    letters.flat_map(char::to_uppercase).collect()
}

/// As they are typed, parted by commas.
pub fn groups_in(typed: &str) -> Vec<String> {
    let names = typed.split(',').map(str::trim);
    names
        .filter(|name| !name.is_empty())
        .map(str::to_owned)
        .collect()
}

/// A newer server may record actions that this page has no words for.
pub fn audit_action(action: &str) -> &str {
    match action {
        "session.sign_in" => "Signed in",
        "session.sign_out" => "Signed out",
        "session.refuse" => "Gave a wrong password for",
        "user.add" => "Added",
        "user.invite" => "Made a new invitation for",
        "user.change" => "Changed",
        "user.password" => "Set the password of",
        "user.connect" => "Connected single sign-on",
        "key.create" => "Made the key",
        "key.delete" => "Deleted the key",
        "file.save" => "Saved",
        "file.delete" => "Deleted",
        "hook.secret" => "Made a webhook secret for",
        "run.answer" => "Answered a question of",
        "run.delete" => "Deleted the run",
        "run.share" => "Shared",
        "run.unshare" => "Stopped sharing",
        "connection.add" => "Added the connection",
        "connection.change" => "Changed the connection",
        "connection.delete" => "Deleted the connection",
        "settings.models" => "Changed the",
        "settings.tools" => "Switched the tools of",
        "settings.active_agent" => "Activated the agent",
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn initials_are_of_the_first_and_the_last_name() {
        let found = ["åsa van der Berg", "Token", "(x) ?", ""].map(initials);
        assert_eq!(found, ["ÅB", "T", "X", ""]);
    }

    #[test]
    fn stray_commas_make_no_group() {
        assert_eq!(
            groups_in(" finance, ,first line,"),
            ["finance", "first line"]
        );
    }
}
