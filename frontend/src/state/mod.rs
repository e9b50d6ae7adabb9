//! What the pages know, as signals that the server keeps fresh. Nothing here draws.

mod answering;
mod attachments;
mod chats;
mod library;
mod navigation;
mod remote;
mod run;
mod session;
mod stream;
mod viewer;

pub use answering::Answering;
pub use attachments::{Attachment, Attachments, Progress};
pub use chats::Chats;
pub use library::LibraryState;
pub use navigation::Navigation;
pub use remote::{Freshness, Loader, Remote};
pub use run::Run;
pub use session::Session;
pub use stream::Stream;
pub use viewer::Viewer;

/// What every page shares. It lives as long as the tab, so it may be read after any `await`.
#[derive(Clone, Copy)]
pub struct AppState {
    pub session: Session,
    pub viewer: Viewer,
    pub navigation: Navigation,
    pub library: LibraryState,
    pub chats: Chats,
}

impl AppState {
    /// Call it once, from the root of the page.
    pub fn start() -> Self {
        let (session, navigation) = (Session::start(), Navigation::start());
        Self {
            session,
            viewer: Viewer::watch(session.stream),
            navigation,
            library: LibraryState::new(session.stream),
            chats: Chats::new(session.stream, navigation),
        }
    }
}
