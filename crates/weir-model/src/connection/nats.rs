//! `type: nats`, and what NATS allows in names and subjects.

use weir_value::{Text, text};

use super::Given;
use crate::Period;
use crate::record::record;

/// A server hangs up on a line of over 4,096 bytes, which also holds an address for the reply.
const SUBJECT_BYTES: usize = 2048;
const NAME_BYTES: usize = 255;

record! {
    /// A NATS server with JetStream. See [NATS](nats.md).
    pub struct Nats {
        /// Such as `nats://broker:4222`. Commas part the servers of a cluster.
        required "url" => url: Given,
        /// Goes with `password`.
        optional "username" => username: Option<Given>,
        /// Goes with `username`.
        optional "password" => password: Option<Given>,
        /// Instead of a user's name and password.
        optional "token" => token: Option<Given>,
        /// The content of a `.creds` file, instead of those.
        optional "credentials" => credentials: Option<Given>,
        /// Whether TLS is required. Default: true, except on loopback.
        optional "tls" => tls: Option<bool>,
        /// Certificates in PEM to trust beside the system's.
        optional "ca" => ca: Option<Given>,
        /// For connecting, and for each answer. Default: `10s`.
        optional "timeout" => timeout: Option<Period>,
    }
}

impl Nats {
    /// Of a stream or a consumer.
    pub fn check_name(name: &str) -> Result<(), Text> {
        let is_barred = |c: char| is_blank(c) || ".*>/\\".contains(c);
        if name.is_empty() || name.len() > NAME_BYTES || name.contains(is_barred) {
            return Err(text!(
                "`{name:.60}` is not a name: one has 1 to {NAME_BYTES} bytes, and no space or any of `.*>/\\`"
            ));
        }
        Ok(())
    }

    /// For choosing messages, which may use wildcards.
    pub fn check_filter(subject: &str) -> Result<(), Text> {
        let problem = match subject.split('.') {
            _ if subject.len() > SUBJECT_BYTES => text!("it is over the limit of {SUBJECT_BYTES} bytes"),
            _ if subject.contains(is_blank) => "it has a space or a control character".into(),
            parts if parts.clone().any(str::is_empty) => "one of its parts is empty".into(),
            parts if parts.clone().rev().skip(1).any(|part| part == ">") => {
                "`>` can only be its last part".into()
            }
            _ => return Ok(()),
        };
        Err(text!("{:?} is not a subject: {problem}", &subject[..subject.floor_char_boundary(60)]))
    }

    /// For publishing.
    pub fn check_subject(subject: &str) -> Result<(), Text> {
        Self::check_filter(subject)?;
        if subject.split('.').any(|part| part == "*" || part == ">") {
            return Err(text!("nothing can be published to `{subject}`, which has a wildcard"));
        }
        // A message there is an order to the server, such as to delete a stream.
        if subject.starts_with("$JS.") || subject.starts_with("$SYS.") {
            return Err(text!("nothing can be published to `{subject}`, which is the server's own"));
        }
        Ok(())
    }
}

fn is_blank(character: char) -> bool {
    character.is_whitespace() || character.is_control()
}
