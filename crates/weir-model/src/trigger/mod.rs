//! What a flow says to a server about when and how to run it.

mod check;
mod folder;
mod queue;
mod route;
mod schedule;

pub(crate) use check::check;
pub use folder::Intake;
pub use queue::Queue;
pub use route::{Access, RouteClash, RouteOwners, TriggerAuth};
pub use schedule::Schedule;
use weir_value::{Object, Text};

use crate::connection::FILE_SERVERS;
use crate::record::{choice, record};
use crate::{Amount, Count, Duration, Entries, Expression, Name, Node, Template};

record! {
    pub struct Trigger {
        /// What starts a run: a request, the clock, a file, or a NATS or SOAP message. See [Triggers](triggers.md).
        required "type" => kind: TriggerKind,
        /// `http`: the request's method. Default: `POST`.
        optional "method" => method: Option<Name>,
        /// `http`: the route, in which `:name` is a parameter. `folder`: the folder.
        optional "path" => path: Option<Name>,
        /// `http`, `soap`: `none` opens the route to all, and `{connection: NAME}` to
        /// [those who prove that they are that](webhooks.md). Default: the server's token is needed.
        optional "auth" => auth: Option<Node>,
        /// `http`: whether fields that the flow's input does not declare get in too. Not with `auth: none`.
        optional "undeclared" => takes_undeclared: bool,
        /// `http`: `accepted` answers as soon as the run is recorded.
        optional "respond" => respond: Respond,
        /// `http`: requests for which this is the same make one run.
        optional "idempotencyKey" => idempotency_key: Option<Expression>,
        /// `cron`: minute, hour, day, month and weekday, with the second before them if wanted.
        optional "schedule" => schedule: Option<Name>,
        /// `cron`: the time zone of the schedule. Default: UTC.
        optional "zone" => zone: Option<Name>,
        /// `interval`: the time from one tick to the next. `folder`: from one look to the next.
        optional "every" => every: Option<Duration>,
        /// `cron`, `interval`: which of the ticks that passed while the server was down still start a run.
        optional "missed" => missed: Missed,
        /// `folder`: the SFTP or S3 connection that it is in. `nats`: the [server](nats.md).
        optional "connection" => connection: Option<Name>,
        /// `folder`: only the names that fit, such as `*.csv`.
        optional "pattern" => pattern: Option<Name>,
        /// `folder`: a file waits for a marker with this ending, such as `.done`.
        optional "marker" => marker: Option<Name>,
        /// `folder`: a file waits until it has not changed for this long. Default: 5s, or 0 with `marker`.
        optional "stableFor" => stable_for: Option<Duration>,
        /// `cron`, `interval`, `folder`: the input of each run, taken as it is written.
        optional "input" => input: Entries<Node>,
        /// `nats`: the JetStream stream.
        optional "stream" => stream: Option<Name>,
        /// `nats`: only the messages that fit, such as `orders.*`.
        optional "subject" => subject: Option<Name>,
        /// `nats`: the durable consumer, which is made if it is missing. Default: one for the flow and subject.
        optional "consumer" => consumer: Option<Name>,
        /// `nats`: whether a consumer that is made begins with the messages that are there already.
        optional "deliver" => deliver: Deliver,
        /// `nats`: no message is taken while the flow has this many unfinished runs. Default: 1000.
        optional "backlog" => backlog: Option<Amount>,
        /// `soap`: the WSDL file, relative to the flow's. See [Packages](packages.md).
        optional "wsdl" => wsdl: Option<Name>,
        /// `soap`: the name of the service in it.
        optional "service" => service: Option<Name>,
        /// `soap`: the name of the service's port. Default: its first SOAP 1.1 port.
        optional "port" => port: Option<Name>,
        /// `soap`: the operation whose messages the flow takes.
        optional "operation" => operation: Option<Name>,
        /// `soap`: the signal as which a message reaches a run, with its parts as the data. Default: the
        /// operation's name.
        optional "signal" => signal: Option<Name>,
        /// `soap`: the keys under which a message looks for a run, each worked out from its parts.
        optional "keys" => keys: Entries<Expression>,
        /// `soap`: whether a message that finds no run starts one. Otherwise it is kept until one wants it.
        optional "start" => start: bool,
    }

    pub struct Concurrency {
        /// Runs for which this is the same share the limit.
        optional "key" => key: Option<Template>,
        /// The most runs under way.
        required "limit" => limit: Count,
        /// What becomes of further runs.
        optional "overflow" => overflow: Overflow,
    }
}

choice! {
    pub enum TriggerKind: "a type of trigger" {
        Http = "http", Cron = "cron", Interval = "interval", Folder = "folder", Nats = "nats", Soap = "soap",
    }
    pub enum Respond: "a way to respond" { Output = "output", Accepted = "accepted", }
    pub enum Missed: "a rule for missed ticks" { Skip = "skip", Latest = "latest", All = "all", }
    pub enum Deliver: "a place to begin" { All = "all", New = "new", }
    pub enum Overflow: "a rule for further runs" { Queue = "queue", Skip = "skip", }
}

impl Trigger {
    /// The names that it puts into the pipeline, whether or not the flow declares them.
    pub fn supplied_names(&self) -> impl Iterator<Item = &str> {
        let of_file = Intake::FIELDS.into_iter().filter(|_| self.kind == TriggerKind::Folder);
        self.route_parameters().chain(of_file).chain(self.input.names().map(|name| name.as_str()))
    }

    /// The connection that it watches, with the types that will do.
    pub fn watched_connection(&self) -> Option<(&Name, Vec<&'static str>)> {
        let types =
            if self.kind == TriggerKind::Folder { FILE_SERVERS.to_vec() } else { vec![self.kind.word()] };
        Some((self.connection.as_ref()?, types))
    }

    /// The signal as which its messages come, if it has any.
    pub fn signal_name(&self) -> Option<&Text> {
        self.signal.as_ref().or(self.operation.as_ref()).map(|name| &name.value)
    }

    /// What the trigger's `input` gives every run.
    pub fn fixed_input(&self) -> Object {
        self.input.iter().map(|(name, node)| (&name.value, node.to_value())).collect()
    }
}
