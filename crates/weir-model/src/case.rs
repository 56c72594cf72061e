//! The test cases of a flow, as their file has them.

use std::path::{Path, PathBuf};

use crate::record::{check_keys, choice, record};
use crate::{
    Amount, Content, Duration, Entries, Expression, Field, Name, Node, Report, Shape, Span, document,
};

/// What the name of a file of cases has before its extension.
const MARK: &str = ".test";
const EXTENSIONS: [&str; 2] = ["yaml", "yml"];

/// The name of the flow's file, without its extension, if `path` is named as a file of cases.
pub fn tested_stem(path: &Path) -> Option<&str> {
    let extension =
        path.extension().filter(|own| EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known)));
    extension.and(path.file_stem())?.to_str()?.strip_suffix(MARK)
}

/// Where the cases of the flow in the file `flow` go.
pub fn file_for(flow: &Path) -> PathBuf {
    flow.with_extension(format!("{}.{}", &MARK[1..], EXTENSIONS[0]))
}

record! {
    /// A file named `NAME.test.yaml`.
    pub struct Cases {
        /// The flow's file, from this one's folder, or its id. Default: the flow file called NAME beside this one.
        optional "flow" => flow: Option<Name>,
        /// For every case, after its own.
        optional "mocks" => mocks: Vec<Mock>,
        /// Each is one run of the flow.
        required "cases" => cases: Vec<Case>,
    }

    /// One run of the flow.
    pub struct Case {
        /// What the case shows.
        required "name" => name: Name,
        /// The flow's input. Default: `{}`.
        optional "input" => input: Option<Node>,
        /// Members of `$$.trigger`. With a `type`, the flow's first such trigger adds its `input`.
        optional "trigger" => trigger: Entries<Node>,
        /// `$$.request`.
        optional "request" => request: Option<Request>,
        /// Values for `$$.vars`, in place of the flow's and the project's.
        optional "vars" => vars: Entries<Node>,
        /// What `system.state:Get` finds, by key.
        optional "state" => state: Entries<Node>,
        /// Files by their paths, each as text, as bytes or as `{from: FILE}`. With this, file services that have no
        /// mock work in a temporary folder.
        optional "files" => files: Option<Entries<Node>>,
        /// When the run starts. Default: `2030-01-01T00:00:00Z`.
        optional "now" => now: Option<Name>,
        /// The first that fits a call answers it.
        optional "mocks" => mocks: Vec<Mock>,
        /// What is sent to the run.
        optional "signals" => signals: Vec<Signal>,
        /// Cancels the run this long after its start.
        optional "cancelAfter" => cancel_after: Option<Duration>,
        /// Stops the clock this long after the start. A run that has not ended is then `waiting`.
        optional "stopAfter" => stop_after: Option<Duration>,
        /// What must come of it. Default: the run succeeds.
        optional "expect" => expect: Expect,
    }

    /// The request that the flow sees.
    pub struct Request {
        /// Default: that of the flow's first `http` trigger.
        optional "method" => method: Option<Name>,
        /// Default: likewise.
        optional "path" => path: Option<Name>,
        /// Names with their values.
        optional "headers" => headers: Entries<Node>,
        /// As text. Default: the input as JSON.
        optional "body" => body: Option<Node>,
    }

    /// A signal for the run.
    pub struct Signal {
        /// Its name.
        required "signal" => signal: Name,
        /// What it brings.
        optional "data" => data: Option<Node>,
        /// With one, only a step that waits under this key gets it.
        optional "key" => key: Option<Name>,
        /// How long after the run's start it is sent. Default: as soon as the run waits for it.
        optional "after" => after: Option<Duration>,
    }

    /// The calls that a mock answers. It may have the keys of one answer too, in place of `answers`.
    pub struct Matching {
        /// The calls of the step with this name, or within it.
        optional "step" => step: Option<Name>,
        /// The calls of this service or flow.
        optional "service" => service: Option<Name>,
        /// Only calls whose input fits this pattern.
        optional "input" => input: Option<Node>,
        /// Only calls for whose input this is true.
        optional "when" => when: Option<Expression>,
        /// One for each call. The last is repeated, unless it has `times`.
        optional "answers" => answers: Vec<Answer>,
    }

    /// What a call gets.
    pub struct Answer {
        /// The results. Templates in it see the call's input. Default: none.
        optional "gives" => gives: Option<Entries<Node>>,
        /// What a source reads.
        optional "records" => records: Option<Node>,
        /// The records that a sink cannot write.
        optional "rejects" => rejects: Vec<Rejection>,
        /// An error or its code. A source fails after its `records`.
        optional "fails" => fails: Option<Failing>,
        /// How long the answer takes. Default: no time.
        optional "after" => after: Option<Duration>,
        /// No answer ever comes.
        optional "hangs" => hangs: bool,
        /// The service is really called, with the project's connections.
        optional "real" => real: bool,
        /// How many calls get this answer.
        optional "times" => times: Option<Amount>,
    }

    /// An error that a mock raises.
    pub struct Error {
        /// Such as `http.503` or `connection`.
        required "code" => code: Name,
        /// Default: one that says that it is a mock's.
        optional "message" => message: Option<Node>,
        /// Such as `{retryAfter: 30s}`.
        optional "data" => data: Option<Node>,
    }

    /// Records that fail alone, while a sink writes the others.
    pub struct Rejection {
        /// A pattern for the records.
        required "record" => record: Node,
        /// The code of their error.
        required "code" => code: Name,
        /// Its message.
        optional "message" => message: Option<Name>,
    }

    /// What must hold when the run has ended, or can go no further.
    pub struct Expect {
        /// Default: `failed` if there is an `error`, and otherwise `succeeded`.
        optional "status" => status: Option<Status>,
        /// A pattern for the output.
        optional "output" => output: Option<Node>,
        /// A code, a class such as `http.5xx`, or a pattern for `{code, message, step, data}`.
        optional "error" => error: Option<Node>,
        /// A pattern for the first reply's `{status, headers, body, fault}`, or a list with one for each reply.
        optional "reply" => reply: Option<Node>,
        /// Steps that have run, in the order of their ends. Others may have run in between.
        optional "path" => path: Vec<Name>,
        /// Steps that have not run.
        optional "never" => never: Vec<Name>,
        /// For each step, how often it has run, or how it last ended: `succeeded`, `failed`, `skipped`, `cancelled`.
        optional "steps" => steps: Entries<Name>,
        /// What was called.
        optional "calls" => calls: Vec<Calls>,
        /// A pattern for the values of `system.state`, by key.
        optional "state" => state: Option<Node>,
        /// A pattern for each file's content, by its path. Null is for a file that is not there.
        optional "files" => files: Entries<Node>,
        /// Texts, each of which is part of a line of the log.
        optional "logs" => logs: Vec<Name>,
        /// The time from the run's start to its end.
        optional "took" => took: Option<Duration>,
    }

    /// Some calls, and what must hold for them. A source or a sink makes one call for all its records.
    pub struct Calls {
        /// The calls of the step with this name, or within it.
        optional "step" => step: Option<Name>,
        /// The calls of this service or flow.
        optional "service" => service: Option<Name>,
        /// Only calls for whose input this is true.
        optional "when" => when: Option<Expression>,
        /// A pattern for how many there are. Default: at least one.
        optional "times" => times: Option<Node>,
        /// A pattern that the input of each fits.
        optional "input" => input: Option<Node>,
        /// A pattern for the list of their inputs.
        optional "inputs" => inputs: Option<Node>,
        /// A pattern for the list of all records that they have written.
        optional "records" => records: Option<Node>,
        /// How long after the run's start each was made.
        optional "at" => at: Option<Vec<Duration>>,
    }
}

choice! {
    pub enum Status: "a status" {
        Succeeded = "succeeded", Failed = "failed", Cancelled = "cancelled", Waiting = "waiting",
    }
}

impl Cases {
    pub fn parse(report: &mut Report) -> Self {
        document::parse(report).map(|root| Self::read(&root, report)).unwrap_or_default()
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Mock {
    pub matching: Matching,
    /// The one that stands beside the other keys.
    pub answer: Answer,
    pub span: Span,
}

impl Field for Mock {
    fn shape() -> Shape {
        Matching::shape()
    }

    fn read(node: &Node, report: &mut Report) -> Self {
        check_keys(node, &[Matching::OUTLINE, Answer::OUTLINE], report);
        let (matching, answer) = (Matching::read_members(node, report), Answer::read_members(node, report));
        Self { matching, answer, span: node.span }
    }

    fn write(&self) -> Node {
        Content::Mapping([self.matching.write_members(), self.answer.write_members()].concat()).into()
    }
}

/// An error, which may be written as its code alone.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Failing(pub Error);

impl Field for Failing {
    fn shape() -> Shape {
        Shape::Either(Box::new([Shape::Text, Error::shape()]))
    }

    fn read(node: &Node, report: &mut Report) -> Self {
        Self(
            node.spelling()
                .map_or_else(|| Error::read(node, report), |code| Error { code, ..Error::default() }),
        )
    }

    fn write(&self) -> Node {
        self.0.write()
    }
}
