//! A project, served over HTTP.
//!
//! A request goes from its [connection](connections) to the [`App`](app::App), which hands it to a
//! flow's [route](routes), a package's [endpoint](soap) or the [API](api). All ask the runtime's host for all that concerns runs.

mod access;
mod api;
mod app;
mod approvals;
mod connections;
mod cors;
mod designer;
mod home;
mod problem;
mod repoll;
mod request;
mod response;
mod router;
mod routes;
mod server;
mod shared_files;
mod site;
mod soap;
mod telemetry;
mod tls;
mod token;
mod views;

pub use designer::DESIGNER_PATH;
pub use home::Home;
pub use server::{Server, Setup, StartError};
pub use telemetry::{Level, LogSink};
pub use token::TOKEN_VARIABLE;
