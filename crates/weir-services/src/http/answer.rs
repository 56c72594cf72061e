//! A complete answer, turned into the step's results or into its error.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::time::SystemTime;

use base64::prelude::{BASE64_STANDARD, Engine};
use encoding_rs::{Encoding, UTF_8};
use reqwest::StatusCode;
use reqwest::header::{CONTENT_TYPE, DATE, HeaderMap, HeaderName, HeaderValue, RETRY_AFTER, SET_COOKIE};
use weir_value::{Duration, Fault, Object, Result, Text, Value, code, json, limits, text};

use super::accept::Accept;
use super::{RESULTS, media_type};
use crate::connection::Secrets;

pub(super) struct Answer {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
    /// If this is a redirect, why it was not followed.
    not_followed: Option<Text>,
    /// Whether the body has been written anew, in UTF-8.
    is_rewritten: bool,
}

impl Answer {
    pub(super) fn new(status: StatusCode, headers: HeaderMap, not_followed: Option<Text>) -> Self {
        Self { status, headers, body: Vec::new(), not_followed, is_rewritten: false }
    }

    pub(super) fn hide(&mut self, secrets: &Secrets) -> Result<()> {
        for value in self.headers.values_mut() {
            if let Cow::Owned(hidden) = secrets.hide_in_bytes(value.as_bytes()) {
                *value = HeaderValue::from_bytes(&hidden).expect("only visible characters have been put in");
            }
        }
        let text = self.decoded();
        if let Cow::Owned(hidden) = secrets.hide(&text) {
            // JSON stays JSON, even if the secret was a number in it.
            self.body = match json::parse(text.as_bytes()) {
                Ok(json) => {
                    json::to_text(&secrets.hide_in_value(&json), json::Style::COMPACT)?.as_bytes().into()
                }
                Err(_) => hidden.into(),
            };
            self.is_rewritten = true;
        }
        Ok(())
    }

    pub(super) fn judge(&self, accept: &Accept, is_wanted: impl Fn(&str) -> bool) -> Result<Object> {
        self.judge_status(accept)?;
        self.results(false, &is_wanted)
    }

    /// For a caller that reads the body itself.
    pub(super) fn judge_status(&self, accept: &Accept) -> Result<()> {
        if self.fails(accept) {
            Err(self.failure(self.results(true, &|name| name != "responseBytes")?))
        } else {
            Ok(())
        }
    }

    fn results(&self, is_failure: bool, is_wanted: &dyn Fn(&str) -> bool) -> Result<Object> {
        let (mut results, body) = (Object::with_capacity(RESULTS.len()), LazyCell::new(|| self.decoded()));
        results.insert("status", self.status.as_u16());
        if is_wanted("body") {
            limits::check_text(body.len())?;
            results.insert("body", &**body);
        }
        if is_wanted("json") {
            match json::parse(body.as_bytes()) {
                // Null would pass for "not JSON", and the flow would go on without its data.
                Err(error) if error.too_large && !is_failure && self.declares_json() => {
                    return Err(error.into_fault(code::TOO_LARGE));
                }
                parsed => results.insert("json", parsed.unwrap_or_default()),
            }
        }
        if is_wanted("headers") {
            results.insert("headers", Object::from_iter(self.headers.keys().map(|name| self.header(name))));
        }
        if is_wanted("responseBytes") {
            results.insert("responseBytes", BASE64_STANDARD.encode(&self.body));
        }
        Ok(results)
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

    pub(super) fn charset(&self) -> Option<Text> {
        if self.is_rewritten {
            return Some(UTF_8.name().into());
        }
        // Most answers declare none, and are spared the parsing.
        self.headers.get(CONTENT_TYPE).filter(|declared| declared.as_bytes().contains(&b';'))?;
        media_type(&self.headers)?.get_param(mime::CHARSET).map(|charset| charset.as_str().into())
    }

    fn decoded(&self) -> Cow<'_, str> {
        let declared = self.charset().and_then(|label| Encoding::for_label_no_replacement(label.as_bytes()));
        declared.unwrap_or(UTF_8).decode(&self.body).0
    }

    fn declares_json(&self) -> bool {
        media_type(&self.headers)
            .is_some_and(|media| media.subtype() == mime::JSON || media.suffix() == Some(mime::JSON))
    }

    fn header<'a>(&self, name: &'a HeaderName) -> (&'a str, Value) {
        let mut values =
            self.headers.get_all(name).iter().map(|value| String::from_utf8_lossy(value.as_bytes()));
        // Cookies hold commas of their own, so once joined they could not be told apart.
        let value = match name == SET_COOKIE {
            true => Value::List(values.collect()),
            false => {
                values.next().map(|first| values.fold(first, |joined, next| joined + ", " + next)).into()
            }
        };
        (name.as_str(), value)
    }

    /// A date is measured from the answer's own, so that the two clocks need not agree.
    pub(super) fn retry_after(&self) -> Option<Duration> {
        let header = |name| self.headers.get(name)?.to_str().ok();
        let date = |name| httpdate::parse_http_date(header(name)?).ok();
        if let Ok(seconds) = header(RETRY_AFTER)?.parse() {
            return Some(Duration::from_secs(seconds));
        }
        let now = date(DATE).unwrap_or_else(SystemTime::now);
        Some(date(RETRY_AFTER)?.duration_since(now).unwrap_or_default())
    }
}
