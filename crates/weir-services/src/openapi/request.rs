//! A call of an operation, turned into one of `system.http:Request`.

use weir_value::{Fault, List, Object, Result, Value, json, object, text};

use super::{Format, check, entries, list, member, style, word};
use crate::{Reply, Request, Services, http};

pub(crate) fn perform(services: &Services, definition: &Value, request: &Request) -> Reply {
    match request_for(definition, &request.input) {
        Ok(input) => http::perform(services, &input, request.dropped),
        Err(fault) => Reply::Now(Err(fault)),
    }
}

/// Fails if the operation's document does not allow the `input`.
pub fn request_for(definition: &Value, input: &Object) -> Result<Object> {
    translate(definition, input).map_err(|fault| fault.within(word(definition, "name")))
}

fn translate(definition: &Value, input: &Object) -> Result<Object> {
    let handed_on = [http::FILE, http::SAVE_TO, http::FILE_CONNECTION, http::TIMEOUT, http::ACCEPT];
    let mut request: Object =
        handed_on.iter().filter_map(|own| Some((own.name, input.get(own.name)?))).collect();
    // Documents tell operations on one path apart by a fragment.
    let mut url = word(definition, "path").split('#').next().unwrap_or_default().to_owned();
    let (mut query, mut cookies) = (Vec::new(), Vec::new());
    let mut headers = Object::from_iter([("accept", member(definition, "accept"))]);
    for parameter in list(definition, "parameters") {
        let (key, name, place) = (word(parameter, "input"), word(parameter, "name"), word(parameter, "in"));
        let Some(value) = input.get(key) else { continue };
        check::as_computed(member(parameter, "schema"), key, value)?;
        let written = style::write(name, value, parameter, place)?;
        match place {
            // The address would be that of another operation, such as the one for the whole collection.
            "path" if written.is_empty() => return Err(Fault::input(text!("`{key}` is empty"))),
            "path" => url = url.replace(&format!("{{{name}}}"), &written),
            "header" => headers.insert(name.to_ascii_lowercase(), written),
            _ if written.is_empty() => {}
            "cookie" => cookies.push(written.replace('&', "; ")),
            _ => query.push(written),
        }
    }
    if !query.is_empty() {
        url = format!("{url}{}{}", if url.contains('?') { '&' } else { '?' }, query.join("&"));
    }
    if !cookies.is_empty() {
        headers.insert("cookie", cookies.join("; "));
    }
    let body = member(definition, "body");
    if ["body", "file", "files"].iter().any(|key| input.contains(key)) {
        headers.insert("content-type", word(body, "media"));
        add_body(body, input, &mut request)?;
    } else if member(body, "required").is_true() {
        return Err(Fault::input("the request needs a body"));
    }
    for (name, value) in input.get("headers").and_then(Value::as_object).into_iter().flat_map(Object::iter) {
        headers.insert(name.to_ascii_lowercase(), value);
    }
    request.insert("connection", member(definition, "connection"));
    request.insert("method", member(definition, "method"));
    request.insert("url", url);
    request.insert("headers", headers);
    Ok(request)
}

fn add_body(described: &Value, input: &Object, request: &mut Object) -> Result<()> {
    let (given, format) = (Value::from(input.clone()), Format::of(word(described, "media")));
    let body = member(&given, "body");
    check::as_computed(member(described, "schema"), "body", body)?;
    let fields = || entries(&given, "body").filter(|(_, value)| !value.is_null());
    match (format, body) {
        (Format::Json, _) => request.insert("data", json::to_text(body, json::Style::COMPACT)?),
        (Format::Form, Value::Object(_)) => {
            let [plain, nested] = [("form", true), ("json", false)]
                .map(|(style, explodes)| object! {"style" => style, "explode" => explodes});
            let written = fields().map(|(name, value)| {
                let usual = if value.as_object().is_some() { &nested } else { &plain };
                style::write(name, value, member(described, "styles").get(name).unwrap_or(usual), "form")
            });
            let mut written = written.collect::<Result<Vec<_>>>()?;
            written.retain(|pairs| !pairs.is_empty());
            request.insert("data", written.join("&"));
        }
        (Format::Multipart, Value::Object(_) | Value::Null) => {
            let fields = fields().flat_map(|(name, value)| {
                value.items().map(move |item| object! {"name" => name, "content" => item})
            });
            let files = entries(&given, "files").flat_map(|(name, paths)| {
                paths.items().map(move |path| object! {"name" => name, "path" => path})
            });
            request.insert("parts", fields.chain(files).collect::<List>());
        }
        (Format::Other, Value::Null) => {}
        (Format::Other, Value::Text(_) | Value::Bytes(_) | Value::Xml(_)) => request.insert("data", body),
        _ => {
            let (found, media) = (body.describe(), word(described, "media"));
            return Err(Fault::input(text!("`body` is {found}, which cannot be sent as {media}")));
        }
    }
    Ok(())
}
