//! `system.nats`: the declarations, and the consumer behind a `nats` trigger.

mod broker;
mod consumer;
mod message;
mod publish;
mod pull;
mod read;
mod stored;

use weir_model::Origin::Host;
use weir_model::{Input, Output, Role, Type};
use weir_value::{Object, Value};

pub(crate) use self::broker::Broker;
pub use self::consumer::Consumer;
pub use self::message::Message;
use crate::Reply;
use crate::builtin::Builtin;

pub(crate) static PUBLISH: Builtin = Builtin::new(
    "system.nats:Publish",
    "Publishes to JetStream, and waits until the server has stored it. See [NATS](nats.md#publishing).",
)
.takes(&[
    CONNECTION,
    Input::required("subject", Type::Text, "One that a stream takes.").never_automatic(),
    option(
        "data",
        Type::Any,
        "The message. Text, bytes and XML are sent as they are, and other values as JSON.",
    ),
    option("records", Type::List, "Instead of `data`: a message for each item, in order."),
    option("headers", Type::Object, "A list repeats its header, and null is left out."),
    option(
        "id",
        Type::Text,
        "The `Nats-Msg-Id`, by which the server drops a repeat. Default: `$$.step.key`.",
    ),
])
.gives(&[Output::new(
    "published",
    Host,
    "`stream`; the `sequence` of the last message; and how many were `duplicates`, and so not stored again.",
)])
.example("connection: events\nsubject: orders.created\ndata: {id: 7}")
.performed_by(|services, request| Reply::Later(Box::pin(publish::publish(services.clone(), request))));

pub(crate) static READ: Builtin = Builtin::new(
    "system.nats:Read",
    "Reads what a JetStream stream holds, in order, and removes nothing. In a `stream` step it sends each \
     message on its own. See [NATS](nats.md#reading).",
)
.takes(&[
    CONNECTION,
    STREAM,
    option("subject", Type::Text, "Only the messages that fit, such as `orders.*`."),
    option("after", Type::Integer, "Only those with a higher sequence number. Default: 0."),
    option(
        "until",
        Type::Integer,
        "The last sequence number. Default: the stream's when the reading begins.",
    ),
    option("format", Type::Text, "What `data` is read as: `json`, `text` or `bytes`. Default: `json`."),
])
.gives(&[Output::new(
    "records",
    Host,
    "Outside a stream: each message as `subject`, `sequence`, `time`, `headers` and `data`.",
)])
.example("connection: events\nstream: ORDERS\nafter: 120")
.role(Role::Source(read::decode))
.performed_by(read::perform);

pub(crate) static DESCRIBE: Builtin =
    Builtin::new("system.nats:Describe", "Says how far a JetStream stream has come.")
        .takes(&[CONNECTION, STREAM])
        .gives(&[
            Output::new("messages", Host, "How many it holds."),
            Output::new("first", Host, "The sequence number of the oldest."),
            Output::new("last", Host, "The last sequence number that it has given, or 0."),
        ])
        .example("connection: events\nstream: ORDERS")
        .performed_by(|services, request| {
            Reply::Later(Box::pin(read::describe(services.clone(), request.input)))
        });

const CONNECTION: Input = Input::required("connection", Type::Text, "One of type `nats`.").naming(&["nats"]);
const STREAM: Input = Input::required("stream", Type::Text, "The stream's name.").never_automatic();

const fn option(name: &'static str, kind: Type, summary: &'static str) -> Input {
    Input::optional(name, kind, summary).never_automatic()
}

fn text_in<'i>(input: &'i Object, name: &str) -> Option<&'i str> {
    input.get(name).and_then(Value::as_str)
}
