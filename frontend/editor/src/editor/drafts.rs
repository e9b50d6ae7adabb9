//! Unsaved texts. Each is its tab's own, and has a copy that outlasts the tab, in case it is closed.

use std::collections::HashSet;
use std::time::Duration;

use baton_frontend::browser::{now, random_id, recall, recall_in_tab, remember, remember_in_tab};
use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{BroadcastChannel, MessageEvent};

use crate::address::parameter;

const OF_FILE: &str = "baton.draft:";
const OF_NEW: &str = "baton.new:";
const TAB: &str = "baton.tab";
/// A tab that is slower to answer the roll call is taken for closed, until it does.
const ROLL_CALL: Duration = Duration::from_millis(600);

#[derive(Clone, PartialEq)]
pub struct Draft {
    /// Of the file that it started from.
    pub revision: String,
    pub text: String,
    pub at: Option<i64>,
    /// Of its author, where there are accounts.
    account: Option<String>,
}

impl Draft {
    fn read(stored: &str) -> Option<Self> {
        let (head, text) = stored.split_once('\n')?;
        let mut head = head.split(' ');
        Some(Self {
            revision: head.next()?.to_owned(),
            text: text.to_owned(),
            at: head.next().and_then(|at| at.parse().ok()),
            account: head.next().map(str::to_owned),
        })
    }
}

/// A draft whose tab is closed.
#[derive(Clone, PartialEq)]
pub struct Abandoned {
    pub draft: Draft,
    /// Absent for a new workflow.
    pub file: Option<String>,
    copy: String,
}

/// Names the draft of a file, or of this page's new workflow.
pub fn key_of(file: Option<&str>) -> String {
    match file {
        Some(id) => format!("{OF_FILE}{id}"),
        None => format!("{OF_NEW}{}", parameter("copy").unwrap_or_default()),
    }
}

/// This tab's draft. One that names no tab becomes this tab's.
pub fn own(key: &str) -> Option<Draft> {
    let stored = recall_in_tab(key).or_else(|| {
        let stored = recall(key)?;
        remember_in_tab(key, Some(&stored));
        remember(key, None);
        Some(stored)
    });
    Draft::read(&stored?)
}

/// Whether any tab, open or closed, has a draft of this name.
pub fn exists(key: &str) -> bool {
    own(key).is_some() || copies().iter().any(|(own, _)| own == key)
}

/// The name and the tab of each copy.
fn copies() -> Vec<(String, String)> {
    let Ok(Some(storage)) = window().local_storage() else {
        return Vec::new();
    };
    let copy = |place| {
        let name = storage.key(place).ok()??;
        let (key, tab) = name.split_once('\n')?;
        (key.starts_with(OF_FILE) || key.starts_with(OF_NEW))
            .then(|| (key.to_owned(), tab.to_owned()))
    };
    (0..storage.length().unwrap_or(0))
        .filter_map(copy)
        .collect()
}

#[derive(Clone, Copy)]
pub struct Drafts {
    account: Memo<Option<String>>,
    tab: RwSignal<String>,
    /// The other tabs that have an editor open. Absent until they have been asked.
    open_tabs: RwSignal<Option<HashSet<String>>>,
    /// The name of this tab's draft and what was stored under it, while it has one.
    kept: StoredValue<Option<(String, String)>>,
}

impl Drafts {
    pub fn open(account: Memo<Option<String>>) -> Self {
        let drafts = Self {
            account,
            tab: RwSignal::new(recall_in_tab(TAB).unwrap_or_else(random_id)),
            open_tabs: RwSignal::new(None),
            kept: StoredValue::new(None),
        };
        Effect::new(move || remember_in_tab(TAB, Some(&drafts.tab.read())));
        // The browser's storage may be full or blocked, and then leaving would lose the text.
        window_event_listener(ev::beforeunload, move |event| {
            if drafts
                .kept
                .get_value()
                .is_some_and(|(key, stored)| recall_in_tab(&key) != Some(stored))
            {
                event.prevent_default();
            }
        });
        drafts.listen();
        drafts
    }

    /// Tabs ask "?ID" on opening and on getting the focus, and each of the others answers "ID".
    fn listen(self) -> Option<()> {
        let channel = StoredValue::new_local(BroadcastChannel::new("baton.editor").ok()?);
        let say = move |mark: &str| {
            let message = format!("{mark}{}", self.tab.get_untracked());
            let _ = channel.read_value().post_message(&message.into());
        };
        let heard = StoredValue::new(HashSet::new());
        let listener = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
            let message = event.data().as_string().unwrap_or_default();
            let tab = message.trim_start_matches('?').to_owned();
            if tab != message {
                say("");
                // The asker may have taken this tab for closed, so its copy is written again.
                self.tab.notify();
            } else if tab == self.tab.get_untracked() {
                // A tab that is duplicated passes on its id.
                self.tab.set(random_id());
            }
            heard.write_value().insert(tab.clone());
            self.open_tabs.write().as_mut().map(|tabs| tabs.insert(tab));
        });
        channel
            .read_value()
            .set_onmessage(Some(listener.as_ref().unchecked_ref()));
        listener.forget();
        let call_the_roll = move || {
            heard.write_value().clear();
            say("?");
            set_timeout(
                move || self.open_tabs.set(Some(heard.get_value())),
                ROLL_CALL,
            );
        };
        call_the_roll();
        window_event_listener(ev::focus, move |_| call_the_roll());
        Some(())
    }

    fn stored(self, revision: &str, text: &str) -> String {
        let account = self.account.get().map(|id| format!(" {id}"));
        format!(
            "{revision} {}{}\n{text}",
            now(),
            account.unwrap_or_default()
        )
    }

    /// Takes a revision and a text, or else forgets this tab's draft. Call it from an effect.
    pub fn keep(self, key: &str, draft: Option<(&str, &str)>) {
        let stored = draft.map(|(revision, text)| self.stored(revision, text));
        remember_in_tab(key, stored.as_deref());
        remember(&format!("{key}\n{}", self.tab.get()), stored.as_deref());
        if stored.is_some() || self.kept.read_value().iter().all(|(own, _)| own == key) {
            self.kept
                .set_value(stored.map(|stored| (key.to_owned(), stored)));
        }
    }

    /// Leaves a text as a closed tab would.
    pub fn abandon(self, key: &str, revision: &str, text: &str) {
        let stored = untrack(|| self.stored(revision, text));
        remember(&format!("{key}\n{}", random_id()), Some(&stored));
    }

    /// The latest first. Those of others who have used this browser are theirs.
    pub fn abandoned(self) -> Vec<Abandoned> {
        let (own, open) = (self.tab.get_untracked(), self.open_tabs.read());
        let is_closed = |tab: &String| {
            open.as_ref()
                .is_some_and(|open| !open.contains(tab) && *tab != own)
        };
        let account = self.account.get();
        let is_own = |draft: &Draft| draft.account.is_none() || draft.account == account;
        let read = |(key, tab): (String, String)| {
            let copy = is_closed(&tab).then(|| format!("{key}\n{tab}"))?;
            Some(Abandoned {
                draft: Draft::read(&recall(&copy)?).filter(is_own)?,
                file: key.strip_prefix(OF_FILE).map(str::to_owned),
                copy,
            })
        };
        let mut found: Vec<_> = copies().into_iter().filter_map(read).collect();
        found.sort_unstable_by_key(|found| std::cmp::Reverse(found.draft.at));
        found
    }

    pub fn remove(self, abandoned: &Abandoned) {
        remember(&abandoned.copy, None);
        self.open_tabs.notify();
    }
}
