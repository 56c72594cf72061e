//! The designer's page and assets. They hold no data, and so need no token.

use std::borrow::Cow;

use bytes::Bytes;
use hyper::header::{self, HeaderValue};
use hyper::http::request::Parts;
use hyper::{Method, StatusCode};
use rust_embed::Embed;

use crate::problem::{Problem, Result};
use crate::response::{self, Body, Response};

pub const DESIGNER_PATH: &str = "/designer";

/// Scripts come from here alone, data goes nowhere else, and no page may frame this one. The code editor
/// writes its styles inline.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; \
    img-src 'self' data:; font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'";

/// Built from `designer/` at the root of the repository.
#[derive(Embed)]
#[folder = "generated"]
struct Assets;

pub(crate) fn answer(head: &Parts) -> Result {
    if !matches!(head.method, Method::GET | Method::HEAD) {
        return Err(Problem::wrong_method([Method::GET].iter()));
    }
    let name = match head.uri.path()[DESIGNER_PATH.len()..].strip_prefix('/') {
        None => return Ok(redirect()),
        Some("") => "index.html",
        Some(name) => name,
    };
    let asset = Assets::iter().find(|known| known == name).and_then(|name| Assets::get(&name));
    let asset = asset.ok_or_else(|| Problem::not_found("the designer has no such file"))?;
    let tag = format!("\"{}\"", hex::encode(&asset.metadata.sha256_hash()[..10]));
    let mut response = if head.headers.get(header::IF_NONE_MATCH).is_some_and(|known| *known == tag) {
        response::bare(StatusCode::NOT_MODIFIED, Body::EMPTY)
    } else {
        let bytes = match asset.data {
            Cow::Borrowed(bytes) => Bytes::from_static(bytes),
            Cow::Owned(bytes) => bytes.into(),
        };
        response::typed(StatusCode::OK, media_type(name), Body::Whole(bytes))
    };
    let fixed = [
        (header::CACHE_CONTROL, "no-cache"),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
    ];
    response.headers_mut().extend(fixed.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response.headers_mut().extend(tag.parse().map(|tag| (header::ETAG, tag)));
    Ok(response)
}

/// From a path at the top. It is relative, so that it holds behind a proxy that adds a prefix.
pub(crate) fn redirect() -> Response {
    let mut response = response::bare(StatusCode::FOUND, Body::EMPTY);
    response.headers_mut().insert(header::LOCATION, HeaderValue::from_static("designer/"));
    response
}

fn media_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("woff2") => "font/woff2",
        _ => "text/plain; charset=utf-8",
    }
}
