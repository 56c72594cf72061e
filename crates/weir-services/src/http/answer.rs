//! A complete answer, turned into the step's results or into its error.

use std::time::SystemTime;

use base64::prelude::{BASE64_STANDARD, Engine};
use encoding_rs::{Encoding, UTF_8};
use reqwest::StatusCode;
use reqwest::header::{DATE, HeaderMap, HeaderName, RETRY_AFTER, SET_COOKIE};
use weir_value::{Duration, Fault, Object, Result, Text, Value, code, json, limits, text};

use super::accept::Accept;
use super::media_type;

pub(super) struct Answer {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
    /// If this is a redirect, why it was not followed.
    pub not_followed: Option<Text>,
}

impl Answer {
    pub(super) fn judge(self, accept: &Accept) -> Result<Object> {
        let fails = self.fails(accept);
        let body = self.text()?;
        let json = match json::parse(body.as_bytes()) {
            // Null would pass for "not JSON", and the flow would go on without its data.
            Err(error) if error.too_large && !fails && self.declares_json() => {
                return Err(error.into_fault(code::TOO_LARGE));
            }
            parsed => parsed.unwrap_or_default(),
        };
        let mut results = Object::from_iter([
            ("status", self.status.as_u16().into()),
            ("body", body.into()),
            ("json", json),
            ("headers", Object::from_iter(self.headers.keys().map(|name| self.header(name))).into()),
        ]);
        if fails {
            return Err(self.failure(results));
        }
        results.insert("responseBytes", BASE64_STANDARD.encode(self.body));
        Ok(results)
    }

    /// For a caller that reads the body itself.
    pub(super) fn judge_status(self, accept: &Accept) -> Result<()> {
        if self.fails(accept) { self.judge(accept).map(drop) } else { Ok(()) }
    }

    fn fails(&self, accept: &Accept) -> bool {
        (self.status.as_u16() >= 400 || self.not_followed.is_some()) && !accept.allows(self.status)
    }

    fn failure(&self, mut data: Object) -> Fault {
        if let Some(pause) = self.retry_after() {
            data.insert("retryAfter", u64::try_from(pause.as_millis()).unwrap_or(u64::MAX));
        }
        let status = self.status.as_u16();
        let mut message = text!("the server answered {status}");
        if let Some(phrase) = self.status.canonical_reason() {
            message = text!("{message} {phrase}");
        }
        if let Some(reason) = &self.not_followed {
            message = text!("{message}, which was not followed: {reason}");
        }
        Fault::new(text!("http.{status}"), message).with_data(data)
    }

    fn text(&self) -> Result<Text> {
        let declared = media_type(&self.headers).and_then(|media| {
            Encoding::for_label_no_replacement(media.get_param(mime::CHARSET)?.as_str().as_bytes())
        });
        let (text, ..) = declared.unwrap_or(UTF_8).decode(&self.body);
        limits::check_text(text.len())?;
        Ok(text.into())
    }

    fn declares_json(&self) -> bool {
        media_type(&self.headers)
            .is_some_and(|media| media.subtype() == mime::JSON || media.suffix() == Some(mime::JSON))
    }

    fn header<'a>(&self, name: &'a HeaderName) -> (&'a str, Value) {
        let values = self.headers.get_all(name).iter().map(|value| String::from_utf8_lossy(value.as_bytes()));
        // Cookies hold commas of their own, so once joined they could not be told apart.
        let value = match name == SET_COOKIE {
            true => Value::List(values.collect()),
            false => values.collect::<Vec<_>>().join(", ").into(),
        };
        (name.as_str(), value)
    }

    /// A date is measured from the answer's own, so that the two clocks need not agree.
    fn retry_after(&self) -> Option<Duration> {
        let header = |name| self.headers.get(name)?.to_str().ok();
        let date = |name| httpdate::parse_http_date(header(name)?).ok();
        if let Ok(seconds) = header(RETRY_AFTER)?.parse() {
            return Some(Duration::from_secs(seconds));
        }
        let now = date(DATE).unwrap_or_else(SystemTime::now);
        Some(date(RETRY_AFTER)?.duration_since(now).unwrap_or_default())
    }
}
