//! The outside systems that `weir.yaml` names: one file for each type.

mod given;
pub mod http;
mod nats;
mod s3;
mod sftp;
mod smtp;
mod sql;
mod webhook;

pub use given::{Elsewhere, Given};
pub use http::Http;
pub use nats::Nats;
pub use s3::S3;
pub use sftp::Sftp;
pub use smtp::{MailSecurity, Smtp};
pub use sql::*;
pub use webhook::*;

use crate::tagged::tagged;

/// The types of connection that hold files.
pub const FILE_SERVERS: &[&str] = &["sftp", "s3"];

tagged! {
    /// An outside system, with the credentials for it. Flows name it, but cannot read it.
    pub enum Connection: "connection" {
        "http" => Http,
        "nats" => Nats,
        "s3" => S3,
        "sftp" => Sftp,
        "smtp" => Smtp,
        "sql" => Sql,
        "webhook" => Webhook,
    }
}
