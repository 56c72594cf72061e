//! `postgres://user:password@host:port,host:port/database?name=value`
//!
//! A list of hosts makes this no URL that a general parser takes. A mistake can make any part of the text a
//! piece of the password, so messages quote only the names of parameters.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use percent_encoding::percent_decode_str;
use tokio_postgres::Config;

use crate::describe;
use crate::tls::TlsSettings;

const SCHEMES: [&str; 2] = ["postgres://", "postgresql://"];
const DEFAULT_PORT: u16 = 5432;
/// A peer that has vanished is noticed in under half a minute, rather than in two hours.
const DEFAULTS: &str = "application_name=weir keepalives_idle=10 keepalives_interval=5 keepalives_retries=3";
const ESCAPING: &str = "in a password, write `/` as %2F and `?` as %3F";

pub fn is_url(text: &str) -> bool {
    SCHEMES.iter().any(|scheme| text.starts_with(scheme))
}

pub(crate) struct Url {
    pub config: Config,
    pub addresses: Vec<Address>,
    pub tls: TlsSettings,
}

pub(crate) struct Address {
    /// A name, an IP address, or the folder of a Unix socket.
    pub host: String,
    pub port: u16,
}

impl FromStr for Url {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let rest = SCHEMES.iter().find_map(|scheme| text.trim().strip_prefix(scheme));
        let (rest, query) = split(rest.ok_or("it must start with `postgres://`")?, '?');
        let (authority, database) = split(rest, '/');
        let (login, hosts) = authority.rsplit_once('@').unwrap_or(("", authority));
        let (user, password) = split(login, ':');
        if database.contains('@') {
            return Err(format!("the database's name has an `@`; {ESCAPING}"));
        }
        let (mut hosts, mut ports): (Vec<_>, Vec<_>) = hosts.split(',').map(host_and_port).unzip();
        let mut parameters = vec![("user", user), ("password", password), ("dbname", database)];
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            parameters.push(pair.split_once('=').ok_or(format!("a parameter has no `=`; {ESCAPING}"))?);
        }

        let (mut keywords, mut tls) = (DEFAULTS.to_owned(), TlsSettings::default());
        for (name, written) in parameters.into_iter().filter(|(_, written)| !written.is_empty()) {
            let value = decode(written)?;
            match name {
                "host" => hosts = written.split(',').collect(),
                "port" => ports = written.split(',').collect(),
                "sslmode" => tls.security = Some(value.parse()?),
                "sslrootcert" => tls.roots = Some(value),
                "sslcert" => tls.certificate = Some(value),
                "sslkey" => tls.key = Some(value),
                "hostaddr" | "load_balance_hosts" => return Err(format!("`{name}` is not supported")),
                "target_session_attrs" if value == "primary" => {
                    keywords += " target_session_attrs=read-write"
                }
                "target_session_attrs" if value == "standby" => keywords += " target_session_attrs=read-only",
                _ if name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
                    && !name.is_empty() =>
                {
                    keywords += &format!(" {name}='{}'", value.replace('\\', r"\\").replace('\'', r"\'"));
                }
                _ => return Err(format!("a parameter has a name that none can have; {ESCAPING}")),
            }
        }
        if ports.len() != 1 && ports.len() != hosts.len() {
            return Err(format!("it has {} hosts and {} ports", hosts.len(), ports.len()));
        }
        let addresses = hosts.iter().zip(ports.iter().cycle()).map(|(host, port)| Address::read(host, port));
        let addresses = addresses.collect::<Result<_, _>>()?;
        Ok(Self { config: keywords.parse().map_err(|error| describe(&error))?, addresses, tls })
    }
}

fn split(text: &str, separator: char) -> (&str, &str) {
    text.split_once(separator).unwrap_or((text, ""))
}

fn host_and_port(text: &str) -> (&str, &str) {
    match text.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        Some((host, rest)) => (host, rest.strip_prefix(':').unwrap_or(rest)),
        None => split(text, ':'),
    }
}

fn decode(written: &str) -> Result<String, String> {
    let decoded = percent_decode_str(written).decode_utf8();
    decoded.map(Into::into).map_err(|_| "an escape is not UTF-8; write `%` itself as %25".into())
}

impl Address {
    fn read(host: &str, port: &str) -> Result<Self, String> {
        let host = if host.is_empty() { "localhost".into() } else { decode(host)? };
        let port = if port.is_empty() { Ok(DEFAULT_PORT) } else { port.parse() };
        Ok(Self { host, port: port.map_err(|_| format!("a port is not a number up to 65535; {ESCAPING}"))? })
    }

    pub(crate) fn is_socket(&self) -> bool {
        self.host.starts_with('/')
    }

    pub(crate) fn is_loopback(&self) -> bool {
        self.host.eq_ignore_ascii_case("localhost")
            || self.host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { host, port } = self;
        if host.contains(':') { write!(f, "[{host}]:{port}") } else { write!(f, "{host}:{port}") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tls::Security::*;

    #[test]
    fn tls_is_verified_unless_the_host_is_loopback_or_the_url_says_otherwise() {
        for (rest, expected) in [
            ("db.example/a", VerifyFull),
            ("localhost.example/a", VerifyFull),
            ("10.0.0.1/a", VerifyFull),
            ("localhost/a", Prefer),
            ("[::1]:5433/a", Prefer),
            ("%2Frun%2Fpostgresql/a?sslmode=require", Disable),
            ("127.0.0.1/a?sslrootcert=ca.pem", VerifyFull),
            ("db.example/a?sslmode=disable", Disable),
            ("db.example/a?sslmode=require", Require),
            ("db.example/a?sslmode=require&sslrootcert=ca.pem", VerifyCa),
        ] {
            let Url { tls, addresses, .. } = format!("postgres://{rest}").parse().unwrap();
            assert_eq!(tls.security_for(&addresses[0]), expected, "{rest}");
        }
    }
}
