//! Who is looking. A page is drawn for one person in one role, so it starts afresh when either changes.

use baton_api::{Me, Role};
use leptos::prelude::*;

use super::remote::Remote;
use super::stream::Stream;
use crate::browser::{forget_all_in_tab, recall_in_tab, remember_in_tab};
use crate::client::{self, Failure};
use crate::model::route::query;

/// The id of the account whose half-typed texts the tab holds.
const OWNER_OF_TAB: &str = "baton.account";

#[derive(Clone, Copy)]
pub struct Viewer {
    pub me: Remote<Me>,
    /// The account whose texts the page holds. It stays, as the page starts afresh for another.
    pub account: Memo<Option<String>>,
    role: Memo<Option<Role>>,
    /// While the page itself signs in or out, a refusal leads nowhere.
    is_changing: StoredValue<bool>,
}

impl Viewer {
    /// Call it once, from the root of the page. The server ends the stream of whoever loses a right.
    pub fn watch(stream: Stream) -> Self {
        let me = Remote::<Me>::new(move || {
            stream.track_breaks();
            Some(client::people::me())
        });
        let role = Memo::new(move |_| Some(me.value.read().as_ref()?.role));
        let account = Memo::new(move |known: Option<&Option<String>>| {
            (known.cloned().flatten())
                .or_else(|| recall_in_tab(OWNER_OF_TAB))
                .or_else(|| me.value.read().as_ref()?.id.clone())
        });
        let is_changing = StoredValue::new(false);
        Effect::new(move |known: Option<Option<Role>>| {
            let (id, role) = me
                .value
                .with(|me| me.as_ref().map(|me| (me.id.clone(), me.role)))?;
            let is_another = recall_in_tab(OWNER_OF_TAB).is_some_and(|owner| Some(owner) != id);
            if is_another {
                forget_all_in_tab();
            }
            remember_in_tab(OWNER_OF_TAB, id.as_deref());
            if is_another || known.flatten().is_some_and(|known| known != role) {
                let _ = window().location().reload();
            }
            Some(role)
        });
        Effect::new(move || {
            if me
                .failure
                .read()
                .as_ref()
                .is_some_and(Failure::is_signed_out)
                && !is_changing.get_value()
            {
                let location = window().location();
                let page = location.pathname().unwrap_or_default()
                    + &location.search().unwrap_or_default();
                let _ = location.assign(&format!("/sign-in{}", query(&[("next", Some(&page))])));
            }
        });
        Self {
            me,
            account,
            role,
            is_changing,
        }
    }

    /// Each of these is false until the role is known.
    pub fn is_author(self) -> bool {
        self.role.get() >= Some(Role::Author)
    }

    pub fn is_member(self) -> bool {
        self.role.get() == Some(Role::Member)
    }

    pub fn is_admin(self) -> bool {
        self.role.get() == Some(Role::Admin)
    }

    pub fn is_signed_in(self) -> bool {
        self.me
            .value
            .read()
            .as_ref()
            .is_some_and(|me| me.is_signed_in)
    }

    /// For requests that shut this page out, and then let it in again.
    pub async fn signing_in(
        self,
        work: impl Future<Output = client::Result<()>>,
    ) -> client::Result<()> {
        self.is_changing.set_value(true);
        let outcome = work.await;
        // This one has the new cookie, as an earlier request may not.
        let me = client::people::me().await;
        self.is_changing.set_value(false);
        self.me
            .failure
            .set(me.map(|me| self.me.value.set(Some(me))).err());
        outcome
    }

    pub async fn sign_out(self) -> client::Result<()> {
        self.is_changing.set_value(true);
        match client::people::sign_out().await {
            Err(failure) if !failure.is_signed_out() => {
                self.is_changing.set_value(false);
                Err(failure)
            }
            _ => {
                forget_all_in_tab();
                let _ = window().location().assign("/sign-in");
                Ok(())
            }
        }
    }
}
