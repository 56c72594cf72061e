//! `type: smtp`

use super::Given;
use crate::record::{choice, record};
use crate::{Amount, Period};

record! {
    /// A server that takes mail. See [Mail](mail.md).
    pub struct Smtp {
        /// Its name or address.
        required "host" => host: Given,
        /// Default: 587 with `starttls`, 465 with `implicit` and 25 with `none`.
        optional "port" => port: Option<Given>,
        /// Default: `implicit` on port 465, `none` on loopback, and otherwise `starttls`, which the server
        /// must then offer.
        optional "tls" => tls: Option<MailSecurity>,
        /// Certificates in PEM to trust beside the system's.
        optional "ca" => ca: Option<Given>,
        /// Default: no login.
        optional "username" => username: Option<Given>,
        /// Goes with `username`.
        optional "password" => password: Option<Given>,
        /// The sender of a mail that names none.
        optional "from" => from: Option<Given>,
        /// For one mail, from connecting to the server's last word. Default: `2m`.
        optional "timeout" => timeout: Option<Period>,
        /// The most connections at once. Default: 3.
        optional "pool" => pool: Option<Amount>,
    }
}

choice! {
    pub enum MailSecurity: "a way to secure mail" { StartTls = "starttls", Implicit = "implicit", None = "none", }
}
