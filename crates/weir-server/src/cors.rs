//! Letting the pages of other sites call the server. Cookies are never allowed.

use hyper::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_METHODS, ACCESS_CONTROL_ALLOW_ORIGIN,
    ACCESS_CONTROL_EXPOSE_HEADERS, ACCESS_CONTROL_MAX_AGE, ACCESS_CONTROL_REQUEST_HEADERS,
    ACCESS_CONTROL_REQUEST_METHOD, HeaderValue, ORIGIN, VARY,
};
use hyper::http::request::Parts;
use hyper::{Method, StatusCode};
use weir_model::settings;
use weir_value::Text;

use crate::response::{self, Body, Response};

pub(crate) struct Cors {
    origins: Vec<Text>,
}

impl Cors {
    pub(crate) fn new(settings: &settings::Cors) -> Self {
        Self { origins: settings.origins.iter().map(|origin| origin.value.clone()).collect() }
    }

    fn allowed_origin<'h>(&self, head: &'h Parts) -> Option<&'h HeaderValue> {
        let origin = head.headers.get(ORIGIN)?;
        let is_allowed =
            |known: &Text| known == "*" || known.as_bytes().eq_ignore_ascii_case(origin.as_bytes());
        self.origins.iter().any(is_allowed).then_some(origin)
    }

    /// The answer, if this is an allowed site's question whether it may send a request. That has no token.
    pub(crate) fn preflight(&self, head: &Parts) -> Option<Response> {
        self.allowed_origin(head).filter(|_| head.method == Method::OPTIONS)?;
        let method = head.headers.get(ACCESS_CONTROL_REQUEST_METHOD)?;
        let mut response = response::bare(StatusCode::NO_CONTENT, Body::EMPTY);
        let headers = response.headers_mut();
        headers.insert(ACCESS_CONTROL_ALLOW_METHODS, method.clone());
        headers.insert(ACCESS_CONTROL_MAX_AGE, HeaderValue::from_static("600"));
        if let Some(wanted) = head.headers.get(ACCESS_CONTROL_REQUEST_HEADERS) {
            headers.insert(ACCESS_CONTROL_ALLOW_HEADERS, wanted.clone());
        }
        Some(response)
    }

    pub(crate) fn mark(&self, head: &Parts, response: &mut Response) {
        let headers = response.headers_mut();
        headers.append(VARY, HeaderValue::from_static("Origin"));
        if let Some(origin) = self.allowed_origin(head) {
            headers.insert(ACCESS_CONTROL_ALLOW_ORIGIN, origin.clone());
            headers.insert(ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static("*"));
        }
    }
}
