//! Everything around the engine that touches the world: files, clocks and calls.

mod clock;
mod driver;
mod files;
mod neighbours;
mod project;
mod threads;

pub use driver::{Driver, Observer};
pub use files::{SETTINGS_FILE, decode, flow_files, read_flow};
pub use project::Project;
