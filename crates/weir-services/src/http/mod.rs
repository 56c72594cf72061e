//! `system.http`: the declarations. A call is read from the input, sent, and its answer judged.

mod accept;
mod answer;
mod api;
mod auth;
mod base;
mod body;
mod call;
mod caller;
mod client;
pub(crate) mod fields;
mod imitation;
mod link;
mod oauth;
mod pace;
pub(crate) mod pages;
mod redirect;
pub(crate) mod soap;

use reqwest::header::{CONTENT_TYPE, HeaderMap};
use weir_model::Origin::Host;
use weir_model::connection::FILE_SERVERS;
use weir_model::{Dropped, Input, Output, Type};
use weir_value::Object;

pub(crate) use self::api::Api;
pub(crate) use self::body::MULTIPART;
use self::caller::Caller;
pub(crate) use self::client::Client;
pub use self::client::{builder, root_cause};
pub use self::fields::headers;
pub(crate) use self::imitation::imitate;
use crate::builtin::Builtin;
use crate::{Reply, Services};

pub(crate) static REQUEST: Builtin = Builtin::new(
    "system.http:Request",
    include_str!("request.md").trim_ascii(),
)
.takes(&[
    CONNECTION,
    URL,
    METHOD,
    QUERY,
    HEADERS,
    AUTH,
    DATA.automatic_if(call::takes_body),
    FILE,
    Input::optional(
        "parts",
        Type::List,
        "Instead of `data`: a multipart form. Each part has `name`, `content` or `path`, and may have \
                 `filename` and `type`.",
    )
    .never_automatic(),
    SAVE_TO,
    FILE_CONNECTION,
    TIMEOUT,
    ACCEPT,
])
.gives(RESULTS)
.example(
    "url: https://erp.example.com/orders\n\
         method: POST\n\
         auth: {type: bearer, token: my-token}\n\
         data: {sku: A-1, qty: 2}\n\
         accept: [409]",
)
.performed_by(|services, request| perform(services, &request.input, request.dropped));

pub(crate) static GET: Builtin =
    Builtin::new("system.http:Get", "As `system.http:Request`, with the method GET.")
        .takes(&[
            CONNECTION,
            URL,
            QUERY,
            HEADERS,
            AUTH,
            DATA.never_automatic(),
            SAVE_TO,
            FILE_CONNECTION,
            TIMEOUT,
            ACCEPT,
        ])
        .gives(RESULTS)
        .example(
            "url: https://erp.example.com/orders\nquery: {status: [open, held], limit: 50}\ntimeout: 2.5",
        )
        .performed_by(|services, mut request| {
            request.input.insert("method", "GET");
            perform(services, &request.input, request.dropped)
        });

const CONNECTION: Input =
    Input::optional("connection", Type::Text, "One of [type `http`](http.md).").naming(&["http"]);
const URL: Input = Input::required(
    "url",
    Type::Text,
    "An `http` or `https` address. On a connection, what to add to its `baseUrl`.",
)
.never_automatic();
const METHOD: Input = Input::optional("method", Type::Text, "In any letter case. Default: `GET`.")
    .automatic_if(has_no_connection);
pub(crate) const FILE: Input =
    Input::optional("file", Type::Text, "Instead of `data`: the path of a file to send.").never_automatic();
pub(crate) const SAVE_TO: Input = Input::optional(
    "saveTo",
    Type::Text,
    "The path of a file to replace with the body of a 2xx answer. The results then have an empty body.",
)
.never_automatic();
pub(crate) const FILE_CONNECTION: Input =
    Input::optional("fileConnection", Type::Text, "Where the call's files are. Default: on this machine.")
        .naming(FILE_SERVERS);
const QUERY: Input = Input::optional(
    "query",
    Type::Object,
    "Parameters to add to the address, percent-encoded. A list repeats its name, and null is left out.",
)
.never_automatic();
pub(crate) const HEADERS: Input = Input::optional(
    "headers",
    Type::Object,
    "A list repeats its header, and null is left out. A line break in a value is refused.",
)
.never_automatic();
const AUTH: Input = Input::optional(
    "auth",
    Type::Object,
    "`{type: basic, username, password}`, `{type: bearer, token}` or `{type: apikey, key, header}`, \
     where `header` defaults to `X-API-Key`.",
)
.never_automatic();
const DATA: Input = Input::optional(
    "data",
    Type::Any,
    "The body. Text, bytes and XML are sent as they are and other values as JSON, or an object as a form if \
     `Content-Type` is `application/x-www-form-urlencoded`.",
);
pub(crate) const TIMEOUT: Input = Input::optional(
    "timeout",
    Type::Number,
    "**Seconds** for the whole exchange, redirects and body included. May be a fraction. Default: 30, or the connection's.",
).automatic_if(has_no_connection);
pub(crate) const ACCEPT: Input = Input::optional(
    "accept",
    Type::Any,
    "Statuses that do not fail the step: a list such as `[404, 5xx]`, one of them alone, or `any`.",
)
.never_automatic();

pub(crate) const RESULTS: &[Output] = &[
    Output::new("status", Host, "The status, as a number."),
    Output::new("body", Host, "The body as text, read in the charset that it declares or else as UTF-8."),
    Output::new(
        "headers",
        Host,
        "By lower-case name. Repeated headers are joined with commas; `set-cookie` is always a list.",
    ),
    Output::new("responseBytes", Host, "The body's exact bytes, in base64."),
    Output::new("json", Host, "The body read as JSON with every digit kept, or null if it is not JSON."),
];

pub(crate) fn perform(services: &Services, input: &Object, dropped: Dropped) -> Reply {
    match Caller::of(services, input).and_then(|caller| Ok((caller.read(services, input)?, caller))) {
        Ok((call, caller)) => Reply::Later(Box::pin(async move {
            caller
                .perform(call, |answer, call| {
                    answer.judge(&call.accept, |name| !dropped.includes(RESULTS, name))
                })
                .await
        })),
        Err(fault) => Reply::Now(Err(fault)),
    }
}

/// A connection has its own defaults, which a field of the data must not replace by its name alone.
fn has_no_connection(input: &Object) -> bool {
    !input.contains("connection")
}

fn media_type(headers: &HeaderMap) -> Option<mime::Mime> {
    headers.get(CONTENT_TYPE)?.to_str().ok()?.parse().ok()
}
