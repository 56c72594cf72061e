//! Which redirects are followed, and what the next request keeps.
//!
//! reqwest's own policy removes only a few standard headers, and so would hand an API key to any host.

use reqwest::header::{
    ACCEPT, ACCEPT_CHARSET, ACCEPT_ENCODING, ACCEPT_LANGUAGE, HeaderMap, HeaderName, LOCATION,
};
use reqwest::{Method, Response, StatusCode};
use weir_value::{Text, text};

use super::auth::take_userinfo;
use super::call::{Call, check_length, is_http};

const MOST_REDIRECTS: usize = 10;

/// The only headers that go on to another origin. Any other might be a credential.
const NEGOTIATION: [HeaderName; 4] = [ACCEPT, ACCEPT_CHARSET, ACCEPT_ENCODING, ACCEPT_LANGUAGE];

pub(super) enum Redirect {
    /// The response is the answer.
    None,
    /// The call has been changed into the next request.
    Followed,
    /// Why not.
    Refused(Text),
}

pub(super) fn follow(call: &mut Call, response: &Response, followed: usize) -> Redirect {
    let status = response.status();
    let (301..=303 | 307 | 308, Some(location)) = (status.as_u16(), response.headers().get(LOCATION)) else {
        return Redirect::None;
    };
    if followed == MOST_REDIRECTS {
        return Redirect::Refused(text!("{MOST_REDIRECTS} redirects, the limit, have been followed already"));
    }
    let Some(mut url) = call.url.join(&String::from_utf8_lossy(location.as_bytes())).ok().filter(is_http)
    else {
        return Redirect::Refused("its Location is not an http or https address".into());
    };
    take_userinfo(&mut url);
    if let Err(too_long) = check_length(&url) {
        return Redirect::Refused(too_long.message().clone());
    }

    if becomes_get(status, &call.method) {
        if call.method != Method::HEAD {
            call.method = Method::GET;
        }
        call.body = None;
        retain(&mut call.headers, |name| !name.as_str().starts_with("content-"));
    }
    if url.origin() != call.url.origin() {
        if call.body.is_some() {
            let origin = url.origin().ascii_serialization();
            return Redirect::Refused(text!("the body is not sent on to another origin, {origin}"));
        }
        retain(&mut call.headers, |name| NEGOTIATION.contains(name));
        call.has_left_origin = true;
    }
    call.url = url;
    Redirect::Followed
}

/// Browsers do this after a 301 too. But that has not taken the body, so the GET's success would hide a loss.
fn becomes_get(status: StatusCode, method: &Method) -> bool {
    match status {
        StatusCode::SEE_OTHER => true,
        StatusCode::FOUND => method == Method::POST,
        _ => false,
    }
}

fn retain(headers: &mut HeaderMap, keep: impl Fn(&HeaderName) -> bool) {
    let kept = headers.iter().filter(|(name, _)| keep(name));
    *headers = kept.map(|(name, value)| (name.clone(), value.clone())).collect();
}
