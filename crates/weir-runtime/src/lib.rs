//! Everything around the engine that touches the world: files, clocks and calls.

mod access;
mod apis;
mod clock;
mod deployment;
mod driver;
mod editing;
mod edition;
mod files;
mod host;
mod neighbours;
mod nexus;
mod package;
mod polling;
mod project;
mod roster;
mod serving;
mod stamp;
mod threads;
mod triggers;
mod version;

pub use apis::Apis;
pub use deployment::Deployment;
pub use driver::{Driver, Observer};
pub use editing::{Checked, Content, EditError, Editor};
pub use files::{SETTINGS_FILE, case_files, decode, flow_files, read_flow, read_source};
pub use host::{
    Answer, Host, Key, Launch, Launched, Link, Listener, Message, Notice, Policy, Record, Refusal, Standing,
    Tallies, Tally, Until, status_of,
};
pub use nexus::Entrances;
pub use package::{Contents, Endpoint, Inlet, Package, Packages, Rejection, fault_of};
pub use project::Project;
pub use serving::{Reloader, Serving};
pub use triggers::Backlog;
pub use version::Version;
pub use weir_engine::Reply;
pub use weir_store::Addressee;
