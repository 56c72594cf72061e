//! `system.http`: the declarations. A call is read from the input, sent, and its answer judged.

mod accept;
mod answer;
mod auth;
mod call;
mod client;
mod fields;
mod redirect;
pub(crate) mod soap;

use reqwest::header::{CONTENT_TYPE, HeaderMap};
use weir_model::Origin::Host;
use weir_model::{Input, Output, Type};

use self::answer::Answer;
use self::call::Call;
pub(crate) use self::client::Client;
pub use self::client::{builder, root_cause};
pub use self::fields::headers;
use crate::builtin::Builtin;
use crate::{Reply, Request, Services};

pub(crate) static REQUEST: Builtin =
    Builtin::new("system.http:Request", include_str!("request.md").trim_ascii())
        .takes(&[
            URL,
            Input::optional("method", Type::Text, "In any letter case. Default: `GET`."),
            QUERY,
            HEADERS,
            AUTH,
            DATA.automatic_if(call::takes_body),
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
        .performed_by(perform);

pub(crate) static GET: Builtin =
    Builtin::new("system.http:Get", "As `system.http:Request`, with the method GET.")
        .takes(&[URL, QUERY, HEADERS, AUTH, DATA.never_automatic(), TIMEOUT, ACCEPT])
        .gives(RESULTS)
        .example(
            "url: https://erp.example.com/orders\nquery: {status: [open, held], limit: 50}\ntimeout: 2.5",
        )
        .performed_by(perform);

const URL: Input = Input::required("url", Type::Text, "An `http` or `https` address.").never_automatic();
const QUERY: Input = Input::optional(
    "query",
    Type::Object,
    "Parameters to add to the address, percent-encoded. A list repeats its name, and null is left out.",
)
.never_automatic();
const HEADERS: Input = Input::optional(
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
const TIMEOUT: Input = Input::optional(
    "timeout",
    Type::Number,
    "**Seconds** for the whole exchange, redirects and body included. May be a fraction. Default: 30.",
);
const ACCEPT: Input = Input::optional(
    "accept",
    Type::Any,
    "Statuses that do not fail the step: a list such as `[404, 5xx]`, one of them alone, or `any`.",
)
.never_automatic();

const RESULTS: &[Output] = &[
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

fn perform(services: &Services, request: Request) -> Reply {
    let client = services.http.clone();
    match Call::read(&request.input) {
        Ok(call) => Reply::Later(Box::pin(async move { client.perform(call, Answer::judge).await })),
        Err(fault) => Reply::Now(Err(fault)),
    }
}

fn media_type(headers: &HeaderMap) -> Option<mime::Mime> {
    headers.get(CONTENT_TYPE)?.to_str().ok()?.parse().ok()
}
