//! A step's input, read into a request that is ready to send.

use std::fmt;

use bytes::Bytes;
use reqwest::header::{CONTENT_LENGTH, CONTENT_TYPE, HeaderMap, HeaderValue, TRANSFER_ENCODING};
use reqwest::{Method, Url};
use weir_value::{Duration, Fault, Object, Result, Value, text};

use super::accept::Accept;
use super::{auth, fields, media_type};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// The longest address that the HTTP library can send.
const URL_BYTES: usize = 65_534;

pub(super) struct Call {
    pub method: Method,
    /// Without user and password, which travel in `headers`.
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Option<Bytes>,
    pub timeout: Duration,
    pub accept: Accept,
}

impl Call {
    pub(super) fn read(input: &Object) -> Result<Self> {
        let object = |name| input.get(name).and_then(Value::as_object);
        let mut url = read_url(input.get("url").and_then(Value::as_str).unwrap_or_default())?;
        if let Some(query) = object("query") {
            add_query(&mut url, query)?;
        }
        let mut headers = object("headers").map(fields::headers).transpose()?.unwrap_or_default();
        auth::authorize(object("auth"), &mut url, &mut headers)?;
        check_length(&url)?;
        let body = input.get("data").map(|data| read_body(data, &mut headers)).transpose()?;
        check_framing(&headers, body.as_ref().map_or(0, Bytes::len))?;
        Ok(Self {
            method: input.get("method").map_or(Ok(Method::GET), read_method)?,
            url,
            headers,
            body,
            timeout: input.get("timeout").map_or(Ok(DEFAULT_TIMEOUT), read_timeout)?,
            accept: Accept::read(input.get("accept").unwrap_or(Value::NULL))?,
        })
    }

    pub(super) fn to_request(&self) -> reqwest::Request {
        let mut request = reqwest::Request::new(self.method.clone(), self.url.clone());
        *request.headers_mut() = self.headers.clone();
        *request.body_mut() = self.body.clone().map(Into::into);
        // Many servers answer 411 to these methods without a length, which hyper omits when it is zero.
        let expects_body = matches!(self.method, Method::POST | Method::PUT | Method::PATCH);
        if expects_body && self.body.as_ref().is_none_or(Bytes::is_empty) {
            request.headers_mut().insert(CONTENT_LENGTH, 0.into());
        }
        request
    }
}

/// For messages, so without the query, which often holds a key.
impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}{}", self.method, self.url.origin().ascii_serialization(), self.url.path())
    }
}

pub(super) fn is_http(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// The refusals do not quote the address: until it parses, its secret parts cannot be told from the rest.
fn read_url(address: &str) -> Result<Url> {
    let refusal = |cause: &dyn fmt::Display| {
        Fault::input(text!("`url` must be a whole http:// or https:// address: {cause}"))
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

/// Whether the method is one that a body is usual with.
pub(super) fn takes_body(input: &Object) -> bool {
    let method = input.get("method").map(read_method);
    matches!(method, Some(Ok(method)) if !matches!(method, Method::GET | Method::HEAD))
}

fn read_method(method: &Value) -> Result<Method> {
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

/// Also sets the content type, unless the flow has.
fn read_body(data: &Value, headers: &mut HeaderMap) -> Result<Bytes> {
    const FORM: &str = "application/x-www-form-urlencoded";
    let declared = media_type(headers);
    let (body, content_type) = match (data, declared.as_ref().map(mime::Mime::essence_str)) {
        (Value::Text(text), _) => (Bytes::from_owner(text.clone()), "text/plain; charset=utf-8"),
        (Value::Bytes(bytes), _) => (Bytes::from_owner(bytes.clone()), "application/octet-stream"),
        (Value::Xml(_), _) => (Bytes::from_owner(data.to_text()?), "application/xml; charset=utf-8"),
        (Value::Object(form), Some(FORM)) => (fields::url_encoded("data", form)?.into(), FORM),
        (_, Some(form @ (FORM | "multipart/form-data"))) => {
            return Err(Fault::input(text!("`data` is {}, which cannot be sent as {form}", data.describe())));
        }
        _ => (Bytes::from_owner(data.to_text()?), "application/json"),
    };
    headers.entry(CONTENT_TYPE).or_insert(HeaderValue::from_static(content_type));
    Ok(body)
}

/// A wrong length would cut the body short, or leave the server waiting for more.
fn check_framing(headers: &HeaderMap, length: usize) -> Result<()> {
    if headers.contains_key(TRANSFER_ENCODING) {
        return Err(Fault::input("`headers` cannot set Transfer-Encoding: a body is sent whole"));
    }
    if headers.get_all(CONTENT_LENGTH).iter().any(|declared| *declared != length.to_string()) {
        return Err(Fault::input(text!(
            "`headers` has a Content-Length that is not the body's {length} bytes; leave it out"
        )));
    }
    Ok(())
}
