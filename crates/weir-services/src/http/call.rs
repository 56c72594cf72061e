//! A step's input, read into a request that is ready to send.

use std::fmt;

use reqwest::header::{CONTENT_LENGTH, HeaderMap};
use reqwest::{Method, RequestBuilder, Url};
use weir_value::{Duration, Fault, Object, Result, Text, Value, text};

use super::accept::Accept;
use super::api::Api;
use super::body::{Body, Locate, Progress};
use super::client::transport_fault;
use super::{auth, fields};
use crate::file::Place;

pub(super) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// The longest address that the HTTP library can send.
const URL_BYTES: usize = 65_534;

pub(super) struct Call {
    pub method: Method,
    /// Without user and password, which travel in `headers`.
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Option<Body>,
    pub save_to: Option<Box<Place>>,
    pub timeout: Duration,
    pub accept: Accept,
    /// Whether a redirect has led to another origin. Credentials do not come back with a later one.
    pub has_left_origin: bool,
    /// The start of the path, if messages must leave it out.
    secret_path: Text,
}

impl Call {
    pub(super) fn read(input: &Object, api: Option<&Api>, locate: Locate<'_>) -> Result<Self> {
        let object = |name| input.get(name).and_then(Value::as_object);
        let written = input.get("url").and_then(Value::as_str).unwrap_or_default();
        let mut url = api.map_or_else(|| read_url("url", written), |api| api.base.resolve(written))?;
        if let Some(query) = object("query") {
            add_query(&mut url, query)?;
        }
        let mut headers = object("headers").map(fields::headers).transpose()?.unwrap_or_default();
        match api {
            None => auth::authorize(object("auth"), &mut url, &mut headers)?,
            Some(_) if input.contains("auth") || auth::take_userinfo(&mut url).is_some() => {
                return Err(Fault::input("a call on a connection has no credentials of its own"));
            }
            Some(api) => api.add_headers(&mut headers),
        }
        check_length(&url)?;
        let (method, timeout) =
            api.map_or((Method::GET, DEFAULT_TIMEOUT), |api| (api.method.clone(), api.timeout));
        Ok(Self {
            method: input.get("method").map_or(Ok(method), read_method)?,
            url,
            body: Body::read(input, &mut headers, locate)?,
            headers,
            save_to: input.get("saveTo").and_then(Value::as_str).map(locate).transpose()?.map(Box::new),
            timeout: input.get("timeout").map_or(Ok(timeout), read_timeout)?,
            accept: Accept::read(input.get("accept").unwrap_or(Value::NULL))?,
            has_left_origin: false,
            secret_path: api.map(|api| api.base.secret_path.clone()).unwrap_or_default(),
        })
    }

    /// For the calls that a connection makes for itself.
    pub(super) fn without_files(input: &Object, api: Option<&Api>) -> Result<Self> {
        Self::read(input, api, &|_| Err(Fault::input("this call takes no file")))
    }

    pub(super) async fn to_request(
        &self,
        pool: &reqwest::Client,
        progress: &Progress,
    ) -> Result<reqwest::Request> {
        let mut request = reqwest::Request::new(self.method.clone(), self.url.clone());
        *request.headers_mut() = self.headers.clone();
        if let Some(body) = &self.body {
            let builder = RequestBuilder::from_parts(pool.clone(), request);
            return body.put_in(builder, progress).await?.build().map_err(transport_fault);
        }
        // Many servers answer 411 to these methods without a length, which hyper omits when it is zero.
        if matches!(self.method, Method::POST | Method::PUT | Method::PATCH) {
            request.headers_mut().insert(CONTENT_LENGTH, 0.into());
        }
        Ok(request)
    }
}

/// For messages, so without the query, which often holds a key.
impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.method, self.url.origin().ascii_serialization())?;
        match self.url.path().strip_prefix(self.secret_path.as_str()) {
            Some(rest) if !self.secret_path.is_empty() => write!(f, "/...{rest}"),
            _ => f.write_str(self.url.path()),
        }
    }
}

pub(super) fn is_http(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// The refusals do not quote the address: until it parses, its secret parts cannot be told from the rest.
pub(super) fn read_url(key: &str, address: &str) -> Result<Url> {
    let refusal = |cause: &dyn fmt::Display| {
        Fault::input(text!("`{key}` must be a whole http:// or https:// address: {cause}"))
    };
    let url = Url::parse(address).map_err(|cause| refusal(&cause))?;
    if is_http(&url) { Ok(url) } else { Err(refusal(&"other schemes are not supported")) }
}

fn add_query(url: &mut Url, query: &Object) -> Result<()> {
    let added = fields::url_encoded("query", query)?;
    if !added.is_empty() {
        let written = url.query().unwrap_or_default();
        let separator = if written.is_empty() { "" } else { "&" };
        url.set_query(Some(&format!("{written}{separator}{added}")));
    }
    Ok(())
}

pub(super) fn check_length(url: &Url) -> Result<()> {
    match url.as_str().len() {
        ..=URL_BYTES => Ok(()),
        bytes => Err(Fault::too_large(text!("an address of {bytes} bytes is over the limit of {URL_BYTES}"))),
    }
}

/// Whether the method is one that a body is usual with, and the call has none yet.
pub(super) fn takes_body(input: &Object) -> bool {
    let method = input.get("method").map(read_method);
    let has_other_body = input.contains("file") || input.contains("parts");
    !has_other_body && matches!(method, Some(Ok(method)) if !matches!(method, Method::GET | Method::HEAD))
}

pub(super) fn read_method(method: &Value) -> Result<Method> {
    method.to_text()?.to_ascii_uppercase().parse().map_err(|_| {
        Fault::input(text!("`method` must be an HTTP method, such as GET or POST, not {}", method.describe()))
    })
}

fn read_timeout(timeout: &Value) -> Result<Duration> {
    match timeout.to_number().map(|seconds| seconds.to_f64()) {
        Some(seconds) if seconds > 0.0 => Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)),
        _ => Err(Fault::input(text!("`timeout` must be more than 0 seconds, not {}", timeout.describe()))),
    }
}
