//! The operations of an OpenAPI document as services.
//!
//! A [`Document`] boils each operation down to a *definition*: plain data that says all there is to check and to
//! send. The service is made from that alone, so a stored version needs the definition and not the document.

mod check;
mod document;
mod request;
mod schema;
mod service;
mod style;

use weir_value::Value;

pub use self::document::Document;
pub(crate) use self::request::perform;
pub use self::request::request_for;
pub use self::service::service;

fn member<'v>(value: &'v Value, name: &str) -> &'v Value {
    value.get(name).unwrap_or(Value::NULL)
}

/// Empty unless the member is text.
fn word<'v>(value: &'v Value, name: &str) -> &'v str {
    member(value, name).as_str().unwrap_or_default()
}

/// Empty unless the member is a list.
fn list<'v>(value: &'v Value, name: &str) -> &'v [Value] {
    member(value, name).as_list().map_or(&[], |items| items)
}

/// None unless the member is an object.
fn entries<'v>(
    value: &'v Value,
    name: &str,
) -> impl Iterator<Item = (&'v weir_value::Text, &'v Value)> + use<'v> {
    member(value, name).as_object().into_iter().flat_map(|members| members.iter())
}

/// How a body is written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Format {
    Json,
    Form,
    Multipart,
    Other,
}

impl Format {
    fn of(media_type: &str) -> Self {
        match media_type.split(';').next().unwrap_or_default().trim() {
            crate::http::fields::FORM => Self::Form,
            crate::http::MULTIPART => Self::Multipart,
            essence if essence.ends_with("/json") || essence.ends_with("+json") => Self::Json,
            _ => Self::Other,
        }
    }
}
