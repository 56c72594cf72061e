//! Credentials, all turned into headers, which a redirect knows to drop. No message here quotes one.

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use reqwest::Url;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use weir_value::{Fault, Object, Result, Text, Value, text};

use super::fields::header;

pub(super) fn authorize(auth: Option<&Object>, url: &mut Url, headers: &mut HeaderMap) -> Result<()> {
    let from_url = take_userinfo(url).filter(|_| !headers.contains_key(AUTHORIZATION));
    let credentials = [from_url.map(|userinfo| basic(&userinfo)), auth.map(read)];
    for credential in credentials.into_iter().flatten() {
        let (name, mut value) = credential?;
        value.set_sensitive(true);
        headers.insert(name, value);
    }
    Ok(())
}

/// Removes `user:password` from the address, and gives it decoded.
pub(super) fn take_userinfo(url: &mut Url) -> Option<Vec<u8>> {
    if url.username().is_empty() && url.password().is_none() {
        return None;
    }
    let userinfo = format!("{}:{}", url.username(), url.password().unwrap_or_default());
    url.set_password(None).and_then(|()| url.set_username("")).ok()?;
    Some(percent_decode_str(&userinfo).collect())
}

fn read(auth: &Object) -> Result<(HeaderName, HeaderValue)> {
    let kind = auth.get("type").and_then(Value::as_str).unwrap_or_default().to_ascii_lowercase();
    let needed = |name, value: Option<Text>| {
        value.ok_or_else(|| Fault::input(text!("`auth` of type {kind} needs a `{name}`")))
    };
    match kind.as_str() {
        "basic" => {
            let [username, password] = members(auth, ["username", "password"])?;
            let username = needed("username", username)?;
            if username.contains(':') {
                return Err(Fault::input("`auth.username` cannot hold a colon"));
            }
            basic(format!("{username}:{}", password.unwrap_or_default()).as_bytes())
        }
        "bearer" => {
            let [token] = members(auth, ["token"])?;
            bearer(&needed("token", token)?)
        }
        "apikey" => {
            let [key, name] = members(auth, ["key", "header"])?;
            header(name.as_deref().unwrap_or("X-API-Key"), &needed("key", key)?)
        }
        _ => Err(Fault::input("`auth.type` must be basic, bearer or apikey")),
    }
}

pub(super) fn bearer(token: &str) -> Result<(HeaderName, HeaderValue)> {
    header("Authorization", &format!("Bearer {token}"))
}

pub(super) fn basic(userinfo: &[u8]) -> Result<(HeaderName, HeaderValue)> {
    header("Authorization", &format!("Basic {}", BASE64_STANDARD.encode(userinfo)))
}

/// The text of each of `names`. Any other member is refused, since it is likely a misspelling.
fn members<const N: usize>(auth: &Object, names: [&str; N]) -> Result<[Option<Text>; N]> {
    let mut found = [const { None }; N];
    for (name, value) in auth.iter().filter(|(name, value)| *name != "type" && !value.is_null()) {
        let Some(place) = names.iter().position(|known| name == known) else {
            let known = names.join("` and `");
            return Err(Fault::input(text!("`auth` of this type takes `{known}`, not `{name}`")));
        };
        if matches!(value, Value::List(_) | Value::Object(_)) {
            return Err(Fault::input(text!("`auth.{name}` must be text, not {}", value.describe())));
        }
        found[place] = Some(value.to_text()?);
    }
    Ok(found)
}
