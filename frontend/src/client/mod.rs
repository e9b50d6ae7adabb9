//! Talking to the server.

pub mod http;
mod remote;
mod run;
mod stream;

pub use remote::Remote;
pub use run::Run;
pub use stream::Stream;
