//! The history of runs, and the page of one run.

mod history;
mod row;
mod run_page;

use std::sync::Arc;

pub use history::history_page;
pub use run_page::run_page;

use crate::client::http::{self, Method, run_address};
use crate::ui::{Confirmation, confirm};

fn ask_to_delete(id: String, then: impl Fn() + Copy + Send + Sync + 'static) {
    let delete = move || {
        let address = run_address(&id, "");
        http::attempt(async move { http::call(Method::DELETE, &address).await.map(|_| then()) });
    };
    confirm(Confirmation {
        title: "Delete this run?",
        text: "Its reply, logs and variables will be deleted. This cannot be undone.".to_owned(),
        action: "Delete",
        on_confirm: Arc::new(delete),
    });
}
