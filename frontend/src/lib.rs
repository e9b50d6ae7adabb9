//! Baton's web app, in layers. Each imports only from those before it:
//!
//! `model -> browser, client -> state -> ui -> diagram, run -> agent_form, canvas -> pages -> shell`
//!
//! `model` needs no browser. The editor is built on all that comes before `pages`.

pub mod model;

#[cfg(target_arch = "wasm32")]
pub mod agent_form;
#[cfg(target_arch = "wasm32")]
pub mod browser;
#[cfg(target_arch = "wasm32")]
pub mod canvas;
#[cfg(target_arch = "wasm32")]
pub mod client;
#[cfg(target_arch = "wasm32")]
pub mod diagram;
#[cfg(target_arch = "wasm32")]
mod pages;
#[cfg(target_arch = "wasm32")]
pub mod run;
#[cfg(target_arch = "wasm32")]
pub mod shell;
#[cfg(target_arch = "wasm32")]
pub mod state;
#[cfg(target_arch = "wasm32")]
pub mod ui;
