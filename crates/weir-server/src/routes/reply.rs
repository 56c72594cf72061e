//! From a `reply` step to the answer.

use bytes::Bytes;
use hyper::StatusCode;
use hyper::header::{
    CONNECTION, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE, HeaderValue, TRANSFER_ENCODING,
    X_CONTENT_TYPE_OPTIONS,
};
use weir_engine::Reply;
use weir_value::{Result, Value};

use crate::response::{self, Body, JSON, Response};

/// A page that a flow sends gets an origin of its own, and so cannot reach what the server's pages keep.
const SANDBOX: &str = "sandbox allow-downloads allow-forms allow-popups allow-scripts";

pub(super) fn response(Reply { status, headers, body, .. }: Reply) -> Result<Response> {
    let status = StatusCode::from_u16(status).expect("the step has checked it");
    let copy = |bytes: &[u8]| Body::Whole(Bytes::copy_from_slice(bytes));
    let is_xml = body.as_xml().is_some();
    let (media_type, body) = match &body {
        Value::Null => (None, Body::EMPTY),
        Value::Text(text) => (Some("text/plain; charset=utf-8"), copy(text.as_bytes())),
        Value::Bytes(bytes) => (Some("application/octet-stream"), copy(bytes)),
        Value::Xml(_) => (Some("application/xml; charset=utf-8"), copy(body.to_text()?.as_bytes())),
        data => (Some(JSON), Body::json(data)),
    };
    let mut response = response::bare(status, body);
    let sent = response.headers_mut();
    *sent = weir_services::http_headers(&headers)?;
    // How the message is framed is the server's business, as when a flow hands on another's headers.
    for framing in [CONNECTION, CONTENT_LENGTH, TRANSFER_ENCODING] {
        sent.remove(framing);
    }
    // A browser runs the scripts in XHTML, also when it comes as plain XML.
    if is_xml || sent.contains_key(CONTENT_TYPE) {
        sent.entry(CONTENT_SECURITY_POLICY).or_insert(HeaderValue::from_static(SANDBOX));
    }
    if let Some(media_type) = media_type {
        sent.entry(CONTENT_TYPE).or_insert(HeaderValue::from_static(media_type));
    }
    sent.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    Ok(response)
}
