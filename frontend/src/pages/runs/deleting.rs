use std::sync::Arc;

use crate::client;
use crate::ui::{Confirmation, attempt, confirm};

pub(super) fn ask_to_delete(id: String, then: impl Fn() + Copy + Send + Sync + 'static) {
    let delete = move || {
        let request = client::runs::delete(&id);
        attempt(async move { request.await.map(|()| then()) });
    };
    confirm(Confirmation {
        title: "Delete this run?",
        text: "Its reply, logs and variables will be deleted. This cannot be undone.".to_owned(),
        action: "Delete",
        on_confirm: Arc::new(delete),
    });
}
