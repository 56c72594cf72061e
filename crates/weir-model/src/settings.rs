//! A project's `weir.yaml`.

use weir_value::{Duration, Value, text};

use crate::overlay::overlay;
use crate::record::{choice, record};
use crate::{
    Amount, Code, Connection, Content, Entries, Field, Name, Node, Period, Report, Shape, Size, document,
};

record! {
    /// What all flows of a project share.
    pub struct Settings {
        /// Constants, which flows read as `$$.vars.NAME`.
        optional "vars" => vars: Entries<Node>,
        /// The outside systems that flows may name.
        optional "connections" => connections: Entries<Connection>,
        /// For each value that `WEIR_ENV` may have: the keys of this file that are different there.
        optional "environments" => environments: Entries<Node>,
        /// How [`weir serve`](server.md) listens.
        optional "server" => server: Server,
        /// What a server takes on at most.
        optional "limits" => limits: Limits,
        /// How long a server keeps a run that has ended, or `forever`. Default: `30d`.
        optional "retention" => retention: Option<Retention>,
        /// Where a server's flows may read and write.
        optional "files" => files: Files,
        /// What a server writes to standard error.
        optional "log" => log: Log,
        /// Where a server sends OpenTelemetry traces. Default: nowhere.
        optional "traces" => traces: Option<Traces>,
    }

    pub struct Server {
        /// An address and a port, unless `--listen` gives them. Default: `127.0.0.1:8080`.
        optional "listen" => listen: Option<Name>,
        /// Where people reach the server, for [approval links](approvals.md). Default: where it listens.
        optional "publicUrl" => public_url: Option<Name>,
        /// With this, the server speaks HTTPS only.
        optional "tls" => tls: Option<Tls>,
        /// Lets the pages of other sites call the server.
        optional "cors" => cors: Option<Cors>,
        /// Whether the [designer](designer.md) and the API may change the files of flows. Default: true, but false on PostgreSQL.
        optional "editing" => editing: Option<bool>,
        /// The time that requests and calls under way get when the server is told to stop. Default: `10s`.
        optional "shutdownGrace" => shutdown_grace: Option<Period>,
        /// How long a [node](cluster.md) may be silent before the others take its runs. At least `1s`. Default: `5s`.
        optional "lease" => lease: Option<Period>,
    }

    pub struct Tls {
        /// A PEM file with the server's certificate, and then any intermediate ones.
        required "certificate" => certificate: Name,
        /// A PEM file with its private key.
        required "key" => key: Name,
    }

    pub struct Cors {
        /// Such as `https://shop.example.com`, or `*` for all.
        required "origins" => origins: Vec<Name>,
    }

    pub struct Limits {
        /// The body of a request, in bytes or as `500KB` or `2MiB`. Default: `10MiB`.
        optional "body" => body: Option<Size>,
        /// Open connections. Default: 4096.
        optional "connections" => connections: Option<Amount>,
        /// How long a client may take to send a request or to read an answer, or stay idle. Default: `30s`.
        optional "clientTimeout" => client_timeout: Option<Period>,
        /// Runs in memory. One that waits for a signal or a distant time does not count. Default: 10000.
        optional "runs" => runs: Option<Amount>,
    }

    pub struct Files {
        /// Folders. Relative paths in a flow start from the first. Default: `data`, but none on PostgreSQL.
        optional "roots" => roots: Option<Vec<Name>>,
    }

    pub struct Log {
        /// The least that is worth a line. Default: `info`.
        optional "level" => level: LogLevel,
        /// Default: `text` on a terminal, and otherwise `json`.
        optional "format" => format: Option<LogFormat>,
    }

    pub struct Traces {
        /// A collector that takes OTLP over HTTP, such as `http://localhost:4318`.
        required "endpoint" => endpoint: Name,
        /// The `service.name` of the spans. Default: `weir`.
        optional "service" => service: Option<Name>,
    }
}

choice! {
    pub enum LogLevel: "a level" { Info = "info", Debug = "debug", Warn = "warn", Error = "error", }
    pub enum LogFormat: "a format of the log" { Json = "json", Text = "text", }
}

/// `None` is for ever.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Retention(pub Option<Period>);

impl Retention {
    const FOREVER: &str = "forever";
}

impl Field for Retention {
    fn shape() -> Shape {
        Period::shape()
    }

    fn read(node: &Node, report: &mut Report) -> Self {
        let is_forever = node.spelling().is_some_and(|word| word.value == Self::FOREVER);
        Self((!is_forever).then(|| Period::read(node, report)))
    }

    fn write(&self) -> Node {
        self.0.map_or_else(|| Content::Text(Self::FOREVER.into()).into(), |period| period.write())
    }
}

impl Settings {
    /// The settings for `environment`. Those of all the others are checked too.
    pub fn parse(report: &mut Report, environment: Option<&str>) -> Self {
        let Some(root) = document::parse(report).filter(|root| !root.is_null()) else {
            return Self::default();
        };
        let common = Self::checked(&root, report);
        let mut chosen = None;
        for (name, changes) in common.environments.iter() {
            let settings = Self::checked(&overlay(&root, changes), report);
            chosen = chosen.or((environment == Some(name)).then_some(settings));
        }
        if let (Some(wanted), None, [(first, _), ..]) = (environment, &chosen, &common.environments[..]) {
            let message = text!("WEIR_ENV is `{wanted}`, which is not among the environments");
            report.add(Code::UnknownChoice, first.span, message).suggest(wanted, common.environments.names());
        }
        Self { environments: Entries::default(), ..chosen.unwrap_or(common) }
    }

    fn checked(root: &Node, report: &mut Report) -> Self {
        let settings = Self::read(root, report);
        if let Some(url) = settings.server.public_url.as_ref().filter(|url| !is_base_url(url)) {
            report
                .add(Code::WrongValue, url.span, text!("`{url}` is not an address that links can start with"))
                .hint("write a scheme, a host and any path, such as `https://flows.example.com`");
        }
        for (_, connection) in settings.connections.iter() {
            match connection {
                Connection::Http(http) => http.check(report),
                Connection::Webhook(webhook) => webhook.check(report),
                _ => {}
            }
        }
        let origins = settings.server.cors.iter().flat_map(|cors| &cors.origins);
        for origin in origins.filter(|origin| origin.value != "*" && !is_origin(origin)) {
            report
                .add(Code::WrongValue, origin.span, text!("`{origin}` is not an origin"))
                .hint("write a scheme and a host with no path, such as `https://shop.example.com`");
        }
        settings
    }

    /// `None` is for ever.
    pub fn retention(&self) -> Option<Duration> {
        const DEFAULT: Duration = Duration::from_hours(30 * 24);
        self.retention.map_or(Some(DEFAULT), |Retention(period)| period.map(|period| period.0))
    }

    /// The part that a server reads only when it starts.
    pub fn of_server(&self) -> Value {
        Self { vars: Entries::default(), connections: Entries::default(), ..self.clone() }.write().to_value()
    }

    pub fn vars(&self) -> Value {
        Value::Object(self.vars.iter().map(|(name, node)| (&name.value, node.to_value())).collect())
    }
}

impl Server {
    pub fn listen(&self) -> &str {
        self.listen.as_ref().map_or("127.0.0.1:8080", |address| address)
    }

    pub fn lease(&self) -> Duration {
        self.lease.map_or(Duration::from_secs(5), |period| period.0)
    }

    pub fn shutdown_grace(&self) -> Duration {
        self.shutdown_grace.map_or(Duration::from_secs(10), |period| period.0)
    }
}

impl Limits {
    pub fn body(&self) -> usize {
        self.body.map_or(10 << 20, |size| size.0)
    }

    pub fn connections(&self) -> usize {
        self.connections.map_or(4096, |amount| amount.0)
    }

    pub fn client_timeout(&self) -> Duration {
        self.client_timeout.map_or(Duration::from_secs(30), |period| period.0)
    }

    pub fn runs(&self) -> usize {
        self.runs.map_or(10_000, |amount| amount.0)
    }
}

impl Files {
    /// As they are written: relative ones start from the project's folder.
    pub fn roots(&self) -> impl Iterator<Item = &str> {
        let default = self.roots.is_none().then_some("data");
        self.roots.iter().flatten().map(|folder| folder.as_str()).chain(default)
    }
}

fn is_base_url(text: &str) -> bool {
    let rest = text.strip_prefix("https://").or(text.strip_prefix("http://")).unwrap_or_default();
    !rest.is_empty() && !rest.starts_with('/') && !rest.contains(['?', '#', ' '])
}

fn is_origin(text: &str) -> bool {
    text.split_once("://").is_some_and(|(_, host)| !host.is_empty() && !host.contains(['/', '*']))
}
