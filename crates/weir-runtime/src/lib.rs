//! Everything around the engine that touches the world: files, clocks and calls.

mod clock;
mod deployment;
mod driver;
mod files;
mod host;
mod neighbours;
mod polling;
mod project;
mod serving;
mod stamp;
mod threads;
mod triggers;
mod version;

pub use deployment::Deployment;
pub use driver::{Driver, Observer};
pub use files::{SETTINGS_FILE, decode, flow_files, read_flow};
pub use host::{
    Answer, Host, Key, Launch, Launched, Listener, Notice, Policy, Record, Refusal, Until, status_of,
};
pub use project::Project;
pub use serving::Serving;
pub use version::Version;
pub use weir_engine::Reply;
pub use weir_store::Addressee;
