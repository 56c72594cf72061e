//! The services that every flow can invoke.
//!
//! A service without effects is only a declaration: its results are formulas, which the engine
//! evaluates. One with effects is declared beside the function that [`Services::perform`] calls for it.

mod approval;
mod builtin;
pub mod connection;
mod file;
mod http;
mod json;
mod mail;
mod math;
pub mod nats;
pub mod openapi;
mod services;
mod session;
mod sql;
mod state;
mod string;
mod template;
mod utils;
pub mod webhook;

pub use approval::Question;
pub use builtin::{SERVICES, find, imitate};
pub use file::remote::await_uploads;
pub use file::{Facts, Kind, Place, path_in_archive};
pub use http::{builder as http_client, headers as http_headers, root_cause};
pub use services::{Reply, Request, Services};
pub use state::StateCall;
pub use utils::{Level, LogLine};
pub use weir_postgres::tls_provider;
