//! What a flow says to a server about when and how to run it.

use crate::record::{choice, record};
use crate::{Count, Expression, Name, Node, Template};

record! {
    pub struct Trigger {
        /// What starts a run: a request, or the clock.
        required "type" => kind: TriggerKind,
        /// `http`: the request's method.
        optional "method" => method: Option<Name>,
        /// `http`: the route, in which `:name` is a parameter.
        optional "path" => path: Option<Name>,
        /// `http`: `none`, or `{connection: NAME}`.
        optional "auth" => auth: Option<Node>,
        /// `http`: `accepted` answers as soon as the run is recorded.
        optional "respond" => respond: Respond,
        /// `http`: requests for which this is the same make one run.
        optional "idempotencyKey" => idempotency_key: Option<Expression>,
        /// `cron`: five fields.
        optional "schedule" => schedule: Option<Name>,
        /// `cron`: the time zone of the schedule.
        optional "zone" => zone: Option<Name>,
        /// `cron`: what to do about ticks that passed while the server was down.
        optional "missed" => missed: Missed,
        /// `cron`: the input of each run.
        optional "input" => input: Option<Node>,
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
    pub enum TriggerKind: "a type of trigger" { Http = "http", Cron = "cron", }
    pub enum Respond: "a way to respond" { Output = "output", Accepted = "accepted", }
    pub enum Missed: "a rule for missed ticks" { Skip = "skip", Latest = "latest", All = "all", }
    pub enum Overflow: "a rule for further runs" { Queue = "queue", Skip = "skip", }
}
