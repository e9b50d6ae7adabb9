//! Past one of these, a file is refused with a message that names it.

pub const FILE_BYTES: usize = 2 << 20;
pub const ACTIONS: usize = 10_000;
pub const ACTION_DEPTH: usize = 32;
/// Values, lists and maps, once every alias is expanded.
pub const YAML_NODES: usize = 100_000;
/// Bytes of text, once every alias is expanded.
pub const YAML_TEXT_BYTES: usize = 4 * FILE_BYTES;
pub const YAML_DEPTH: usize = 200;
pub const PATH_SEGMENTS: usize = 32;
/// The most that `maxSteps` may say.
pub const STEPS: u64 = 1_000_000;
/// In one workflow.
pub const SCHEDULES: usize = 100;
pub const SCHEDULE_ID_BYTES: usize = 200;
