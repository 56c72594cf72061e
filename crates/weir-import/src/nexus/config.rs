//! The files that say what `weir.yaml` would.

use weir_model::settings::{Cors, Tls};
use weir_model::{Amount, Code, Connection, Entries, Field, Name, Node, Period, Report, Settings, Span};
use weir_value::{Duration, text};

use super::keys::Keys;
use super::{dsn, mapping, word};

/// Reads the report's file with `read`, and warns of the keys that are left.
pub(super) fn read_file<T: Default>(
    report: &mut Report,
    read: impl FnOnce(&mut Keys<'_>, &mut Report) -> T,
) -> T {
    let root = crate::parse(report).unwrap_or_default();
    let Some(mut keys) = Keys::of(&root, report) else { return T::default() };
    let read = read(&mut keys, report);
    keys.finish(Code::NoEffect, report);
    read
}

/// `config/connections.yaml`
pub fn connections(report: &mut Report) -> Entries<Connection> {
    read_file(report, |file, report| {
        let mut all = Entries::<Connection>::default();
        for mut keys in file.items("connections", report) {
            let (name, connection) = (keys.require("name", report), connection(&mut keys, report));
            keys.finish(Code::NoEffect, report);
            match name {
                Some(name) if all.names().any(|known| *known == name.value) => {
                    report.add(
                        Code::Duplicate,
                        name.span,
                        text!("more than one connection is named `{name}`"),
                    );
                }
                name => all.0.extend(name.zip(connection)),
            }
        }
        all
    })
}

fn connection(keys: &mut Keys<'_>, report: &mut Report) -> Option<Connection> {
    keys.pass_over(&["description"]);
    Keys::among(keys.get("type", report), &["sql"], report);
    let (driver, dsn) = (keys.require("driver", report), keys.require("dsn", report));
    // A diagnostic shows its line, and that of the DSN may have a password.
    let (span, driver) = (driver.as_ref()?.span, Keys::among(driver, &dsn::DRIVERS, report)?);
    let refuse =
        |reason| _ = report.add(Code::WrongValue, span, text!("the `dsn` of this connection: {reason}"));
    let dsn::Translated { url, ignored } = dsn::translate(driver, &dsn?).map_err(refuse).ok()?;
    for option in ignored {
        report.add(
            Code::NoEffect,
            span,
            text!("the option `{option}` in this connection's `dsn` has no effect"),
        );
    }
    Some(Connection::read(&mapping([("type", word("sql", span)), ("url", word(&url, span))], span), report))
}

/// `routes/server.yaml`. It gives only what `settings` leaves open.
pub fn server(report: &mut Report, settings: &mut Settings) {
    read_file(report, |file, report| {
        let Some(mut keys) = file.inner("server", report) else { return };
        let own = &mut settings.server;
        if let Some((address, tls)) = listener(&mut keys, report) {
            own.listen.get_or_insert(address);
            own.tls = own.tls.take().or(tls);
        }
        if let Some(mut cors) = keys.inner("cors", report) {
            let (is_enabled, origins) = (cors.is_enabled(report), cors.get("allowedOrigins", report));
            own.cors = own.cors.take().or(origins.filter(|_| is_enabled).map(|origins| Cors { origins }));
            cors.finish(Code::NoEffect, report);
        }
        if let Some(Amount(seconds)) = keys.get("timeout", report) {
            settings.limits.client_timeout.get_or_insert(Period(Duration::from_secs(seconds as u64)));
        }
        if let Some(mut design) = keys.inner("designApi", report)
            && design.is_enabled(report)
        {
            report
                .add(Code::NoEffect, key_span(keys.node, "designApi"), "Nexus's design API is not served")
                .hint("Weir's own API and designer are on the server's port, behind its token");
        }
        keys.finish(Code::NoEffect, report);
    });
}

/// A server has one address, so the first with HTTPS is taken, or else the first.
fn listener(server: &mut Keys<'_>, report: &mut Report) -> Option<(Name, Option<Tls>)> {
    let host = server.get::<Name>("host", report).filter(|host| !host.is_empty());
    let host = host.map_or("127.0.0.1".into(), |host| host.value);
    let host = if host.contains(':') { text!("[{}]", host.trim_matches(['[', ']'])) } else { host };
    let listed = server.items("listeners", report);
    let read = |mut keys: Keys<'_>| {
        let port = keys.require("port", report);
        let is_secure =
            Keys::among(keys.get("protocol", report), &["http", "https"], report) == Some("https");
        keys.pass_over(&["certFile", "keyFile"]);
        let mut file = |key| keys.require(key, report).unwrap_or_default();
        let tls = is_secure.then(|| Tls { certificate: file("certFile"), key: file("keyFile") });
        keys.finish(Code::NoEffect, report);
        let port = port?;
        if port.parse::<u16>().is_err() {
            report.add(Code::WrongValue, port.span, text!("`{port}` is not a port"));
        }
        Some((Name::new(text!("{host}:{port}"), port.span), tls))
    };
    let mut listeners: Vec<_> = listed.into_iter().filter_map(read).collect();
    listeners.sort_by_key(|(_, tls)| tls.is_none());
    for (address, _) in listeners.iter().skip(1) {
        let message = text!("a server has one address, so it listens only on {}", listeners[0].0);
        report.add(Code::NoEffect, address.span, message);
    }
    listeners.into_iter().next()
}

/// As they are written, if they are.
#[derive(Default)]
pub struct Folders {
    pub flows: Option<Name>,
    pub routes: Option<Name>,
}

/// `config/system.yaml`
pub fn system(report: &mut Report) -> Folders {
    read_file(report, |file, report| {
        if file.find("database").is_some() {
            let message = "Nexus's system database is not used, nor are the users and schedules in it";
            report.add(Code::NoEffect, key_span(file.node, "database"), message);
        }
        Folders { flows: file.get("flows_dir", report), routes: file.get("routes_dir", report) }
    })
}

/// `config/logging.yaml`
pub fn logging(report: &mut Report) {
    report
        .add(Code::NoEffect, (0..0).into(), "this file has no effect, since Weir logs to standard error")
        .hint("`log` in weir.yaml sets the level and the format");
}

/// `_folder.yaml`. One that is not fully understood may well have one.
pub fn has_acl(report: &mut Report) -> bool {
    read_file(report, |file, report| {
        file.pass_over(&["name", "description"]);
        if let Some(acl) = file.find("acl") {
            let message =
                "Weir has no users, so `acl` only keeps the routes of these flows from being open to all";
            report.add(Code::NoEffect, acl.span, message);
        }
    });
    !report.diagnostics().is_empty()
}

fn key_span(node: &Node, key: &str) -> Span {
    node.entries()
        .unwrap_or_default()
        .iter()
        .find(|(own, _)| own.value == key)
        .map_or(node.span, |(own, _)| own.span)
}
