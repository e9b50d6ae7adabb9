//! The run canvas: the diagram lit by a run, beside its logs and variables. It only looks on;
//! answering a question is the one thing done here that reaches the run.

mod bars;
mod entries;
mod inspector;
mod invoked;
mod panes;
mod state;
mod step_log;
mod timeline;
mod variables;
mod window;

pub use panes::{Canvas, run_details};
pub use state::Viewpoint;
pub use window::CanvasWindow;
