//! The outside systems that `weir.yaml` names: one file for each type.

mod given;
pub mod http;
mod smtp;
mod sql;
mod webhook;

pub use given::{Elsewhere, Given};
pub use http::Http;
pub use smtp::{MailSecurity, Smtp};
pub use sql::*;
pub use webhook::*;

use crate::tagged::tagged;

tagged! {
    /// An outside system, with the credentials for it. Flows name it, but cannot read it.
    pub enum Connection: "connection" {
        "http" => Http,
        "smtp" => Smtp,
        "sql" => Sql,
        "webhook" => Webhook,
    }
}
