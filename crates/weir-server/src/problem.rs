//! Why a request was not done, as RFC 9457 has it.

use hyper::header::{ALLOW, HeaderName, HeaderValue, RETRY_AFTER, WWW_AUTHENTICATE};
use hyper::{Method, StatusCode};
use weir_runtime::Refusal;
use weir_value::{Object, Text, Value, nearest, text};

use crate::response::{self, Body, Response};

pub(crate) type Result<T = Response> = std::result::Result<T, Problem>;

pub(crate) struct Problem {
    status: StatusCode,
    members: Object,
    header: Option<Box<(HeaderName, HeaderValue)>>,
    /// For the log, and not for the client.
    pub trouble: Option<weir_store::Error>,
}

impl Problem {
    #[cold]
    pub(crate) fn new(status: StatusCode, detail: impl Into<Text>) -> Self {
        let members = Object::from_iter([
            ("title", Value::from(status.canonical_reason())),
            ("status", status.as_u16().into()),
            ("detail", detail.into().into()),
        ]);
        Self { status, members, header: None, trouble: None }
    }

    pub(crate) fn bad_request(detail: impl Into<Text>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, detail)
    }

    pub(crate) fn not_found(detail: impl Into<Text>) -> Self {
        Self::new(StatusCode::NOT_FOUND, detail)
    }

    /// For a `name` that is no `what`.
    pub(crate) fn unknown<S: AsRef<str>>(
        status: StatusCode,
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Self {
        let known: Vec<S> = known.into_iter().collect();
        let near = nearest(name, &known).map(|near| text!("; did you mean `{}`?", near.as_ref()));
        Self::new(status, text!("there is no {what} `{name:.200}`{}", near.unwrap_or_default()))
    }

    pub(crate) fn unauthorized() -> Self {
        Self::challenging("Bearer", "send the server's token as `Authorization: Bearer TOKEN`".into())
    }

    pub(crate) fn challenging(challenge: &'static str, detail: Text) -> Self {
        Self::new(StatusCode::UNAUTHORIZED, detail)
            .with_header(WWW_AUTHENTICATE, HeaderValue::from_static(challenge))
    }

    pub(crate) fn wrong_method<'m>(allowed: impl Iterator<Item = &'m Method>) -> Self {
        let allowed = allowed.map(Method::as_str).collect::<Vec<_>>().join(", ");
        let header = HeaderValue::from_str(&allowed).expect("methods are tokens");
        Self::new(StatusCode::METHOD_NOT_ALLOWED, text!("this path takes {allowed}"))
            .with_header(ALLOW, header)
    }

    /// The same request may well succeed soon.
    pub(crate) fn for_now(status: StatusCode, detail: &str) -> Self {
        Self::new(status, detail).with_header(RETRY_AFTER, HeaderValue::from_static("1"))
    }

    pub(crate) fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.members.insert(name, value);
        self
    }

    fn with_header(self, name: HeaderName, value: HeaderValue) -> Self {
        Self { header: Some(Box::new((name, value))), ..self }
    }

    pub(crate) fn into_response(self) -> Response {
        let body = Body::json(&self.members.into());
        let mut response = response::typed(self.status, "application/problem+json", body);
        response.headers_mut().extend(self.header.map(|header| *header));
        response
    }
}

/// Each is fit for a stranger to read.
impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        let (too_many, unavailable) = (StatusCode::TOO_MANY_REQUESTS, StatusCode::SERVICE_UNAVAILABLE);
        match refusal {
            Refusal::Overloaded => Self::for_now(too_many, "the server has as many runs as it can hold"),
            Refusal::Skipped => Self::for_now(too_many, "the flow has as many runs as it allows"),
            Refusal::Stopping => Self::for_now(unavailable, "the server is stopping"),
            Refusal::Store(error) => {
                Self { trouble: Some(error), ..Self::for_now(unavailable, "the server cannot use its store") }
            }
            Refusal::Input(failure) => Self::bad_request(failure.fault().message().clone()),
            Refusal::NoSuchRun => Self::not_found("there is no such run"),
            Refusal::Conflict(reason) => Self::new(StatusCode::CONFLICT, reason),
        }
    }
}
