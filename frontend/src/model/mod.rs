//! Everything that the app works out without a browser. It builds, and is tested, natively.

pub mod agent;
pub mod assignees;
pub mod comparison;
pub mod curl;
pub mod format;
pub mod geometry;
pub mod grants;
pub mod grid;
pub mod inputs;
pub mod invoked;
pub mod layout;
pub mod markdown;
pub mod people;
pub mod reply;
pub mod results;
pub mod route;
pub mod snippets;
pub mod states;
pub mod steps;
pub mod timeline;
pub mod turns;
pub mod variables;
pub mod viewport;
pub mod windows;

#[cfg(test)]
mod fixtures;
