//! `type: sftp`

use super::Given;
use crate::Period;
use crate::record::record;

record! {
    /// A folder on an SSH server. See [SFTP](sftp.md).
    pub struct Sftp {
        /// The server's name or address.
        required "host" => host: Given,
        /// Default: 22.
        optional "port" => port: Option<Given>,
        /// The server's public key or its `SHA256:` fingerprint, or what `ssh-keyscan HOST` prints.
        required "hostKey" => host_key: Given,
        /// Who logs in, with `privateKey`, `password` or both.
        required "username" => username: Given,
        /// The key itself, in the format of OpenSSH, PEM or PuTTY.
        optional "privateKey" => private_key: Option<Given>,
        /// Of the private key.
        optional "passphrase" => passphrase: Option<Given>,
        /// Of the user.
        optional "password" => password: Option<Given>,
        /// Where paths start. Default: where the login leads.
        optional "folder" => folder: Option<Given>,
        /// For the login, and for each answer. Default: `30s`.
        optional "timeout" => timeout: Option<Period>,
    }
}
