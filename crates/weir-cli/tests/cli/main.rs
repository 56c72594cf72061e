//! The `weir` command as a user meets it, each time in a folder of its own.

#[cfg(unix)]
mod bpel;
mod broadway;
mod cases;
mod check;
mod circuit;
mod connections;
mod diagnostics;
mod examples;
mod failures;
mod files;
mod folder;
mod http;
#[cfg(target_os = "linux")]
mod limits;
mod manual;
mod openapi;
mod projects;
mod records;
mod run;
mod schema;
#[cfg(unix)]
mod serve;
#[expect(dead_code, reason = "the tests of the services use more of it")]
#[path = "../../../weir-services/tests/services/server.rs"]
mod server;
mod shapes;
#[cfg(unix)]
mod signals;
#[cfg(unix)]
mod sql;
#[cfg(target_os = "linux")]
mod tutorial;
mod vendor;
