//! A connection's `baseUrl`, and the addresses that a call may make of it.

use percent_encoding::percent_decode_str;
use reqwest::Url;
use weir_value::{Fault, Result, Text, text};

use super::call::read_url;

pub(super) struct Base {
    /// Without user, password and query.
    url: Url,
    /// Its path if messages must leave that out, and else empty.
    pub secret_path: Text,
}

impl Base {
    /// The path of a webhook is often all the credential that it has.
    pub(super) fn new(mut url: Url, is_path_secret: bool) -> Self {
        url.set_query(None);
        url.set_fragment(None);
        let secret_path = if is_path_secret { url.path().trim_end_matches('/') } else { "" };
        Self { secret_path: secret_path.into(), url }
    }

    /// `written` is added to the base's path, whether or not it starts with a slash. A whole address is taken
    /// as it is, if it has the base's origin.
    pub(super) fn resolve(&self, written: &str) -> Result<Url> {
        let path = written.split(['?', '#']).next().unwrap_or_default();
        if path.contains(['.', '%']) && path.split(['/', '\\']).any(is_dot_segment) {
            return Err(Fault::input("`url` cannot have `.` or `..` as a part of its path"));
        }
        if !is_whole(written) {
            let (base, below) = (self.url.as_str(), written.strip_prefix('/').unwrap_or(written));
            let slash = if path.is_empty() || base.ends_with('/') { "" } else { "/" };
            return read_url("url", &[base, slash, below].concat());
        }
        let url = read_url("url", written)?;
        require_origin(&self.url, &url).map(|()| url).map_err(|fault| fault.within("`url`"))
    }
}

pub(super) fn require_origin(own: &Url, other: &Url) -> Result<()> {
    if own.origin() == other.origin() {
        return Ok(());
    }
    let [own, other] = [own, other].map(|url| url.origin().ascii_serialization());
    Err(Fault::input(text!("it leads to {other}, and the credentials are only for {own}")))
}

fn is_whole(written: &str) -> bool {
    written.split_once("://").is_some_and(|(scheme, _)| scheme.bytes().all(|byte| byte.is_ascii_alphabetic()))
}

/// However it is spelt: a URL parser drops some white space, and some servers decode slashes or cut at `;`.
fn is_dot_segment(segment: &str) -> bool {
    let kept: String = segment.chars().filter(|&character| character > ' ').collect();
    let decoded = percent_decode_str(&kept).decode_utf8_lossy();
    decoded.split(['/', '\\']).any(|part| matches!(part.split(';').next(), Some("." | "..")))
}
