//! From a request to the input of a run.

use encoding_rs::{Encoding, UTF_8};
use hyper::StatusCode;
use hyper::header::{CONTENT_TYPE, HeaderName};
use hyper::http::request::Parts;
use matchit::Params;
use mime::Mime;
use weir_model::{Declared, Entries, Type};
use weir_value::{List, Number, Object, Text, Value, json, object, text};

use crate::access::Pass;
use crate::problem::{Problem, Result};
use crate::request;
use crate::response::JSON;

/// The name under which a body that has no fields arrives.
pub(super) const BODY: &str = "body";

#[derive(Clone, Copy)]
pub(super) struct Wanted<'f> {
    /// The flow's input, if it declares any.
    pub declared: Option<&'f Entries<Declared>>,
    pub takes_undeclared: bool,
}

impl Wanted<'_> {
    /// The query, then the body's fields over it, then the path's parameters over both.
    pub(super) fn input(
        self,
        head: &Parts,
        parameters: &Params<'_, '_>,
        body: &[u8],
        pass: &Pass,
    ) -> Result<Value> {
        let mut input = self.body_fields(head, body)?;
        if head.uri.query().is_some() {
            let is_kept_out = |(name, _): &(Text, Text)| !pass.lets_in_parameter(name);
            let query = request::query(head).filter(|pair| !pair.as_ref().is_ok_and(is_kept_out));
            let fields = std::mem::replace(&mut input, self.text_fields(query)?);
            fields.into_iter().for_each(|(name, value)| input.insert(name, value));
        }
        for (name, text) in parameters.iter() {
            let text = request::unescape(text.as_bytes(), "path")?;
            input.insert(name, cast(text, self.kind_of(name).unwrap_or_default()));
        }
        Ok(input.into())
    }

    /// `None` for a name that does not get in.
    pub(super) fn kind_of(self, name: &str) -> Option<Type> {
        let Some(declared) = self.declared else { return Some(Type::Any) };
        let kind = declared.iter().find(|(known, _)| known.value == name).map(|(_, declared)| declared.kind);
        kind.or(self.takes_undeclared.then_some(Type::Any))
    }

    fn body_fields(self, head: &Parts, body: &[u8]) -> Result<Object> {
        if body.is_empty() {
            return Ok(Object::new());
        }
        let value = match Format::of(head, body)? {
            Format::Form => return self.text_fields(request::pairs(body, "form")),
            Format::Json => request::parse_json(body)?,
            Format::Text(encoding) => match encoding.decode(body) {
                (text, _, false) => text.into(),
                _ => return Err(Problem::bad_request(text!("the body is not {}", encoding.name()))),
            },
            Format::Bytes => Value::Bytes(body.into()),
        };
        let fields = match value {
            Value::Object(fields) => fields,
            whole => Object::from_iter([(BODY, whole)]),
        };
        let gets_in = |name: &Text| self.kind_of(name).is_some();
        if fields.keys().all(gets_in) {
            return Ok(fields);
        }
        Ok(fields.into_iter().filter(|(name, _)| gets_in(name)).collect())
    }

    /// A name that is repeated gives a list. An empty field of a form is no number, so it is left out.
    fn text_fields(self, pairs: impl Iterator<Item = Result<(Text, Text)>>) -> Result<Object> {
        let mut fields = Object::new();
        for pair in pairs {
            let (name, text) = pair?;
            let Some(kind) = self.kind_of(&name) else { continue };
            if text.is_empty() && !kind.accepts(&Text::new().into()) {
                continue;
            }
            let added = fields.update(&name, |field| {
                match field {
                    Value::Null => *field = cast(text, kind),
                    Value::List(items) => items.push(text.into())?,
                    first => *first = vec![std::mem::take(first), text.into()].into(),
                }
                Ok(())
            });
            added.map_err(|fault| Problem::new(StatusCode::PAYLOAD_TOO_LARGE, fault.message().clone()))?;
        }
        Ok(fields)
    }
}

/// Text that is not of the `kind` stays text, for the flow's own check of its input to name.
fn cast(text: Text, kind: Type) -> Value {
    let is_any = |words: [&str; 3]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    let cast = match kind {
        Type::Any | Type::Text | Type::Bytes => None,
        Type::Integer | Type::Number => text.parse::<Number>().ok().map(Value::from),
        Type::Boolean if is_any(["true", "on", "1"]) => Some(true.into()),
        Type::Boolean => is_any(["false", "off", "0"]).then(|| false.into()),
        Type::Object => json::parse(text.as_bytes()).ok().filter(|value| kind.accepts(value)),
        Type::List => Some(List::from_iter([&text]).into()),
    };
    cast.unwrap_or_else(|| text.into())
}

enum Format {
    Json,
    Form,
    Text(&'static Encoding),
    Bytes,
}

impl Format {
    fn of(head: &Parts, body: &[u8]) -> Result<Self> {
        // `curl -d` calls any body a form, but a form would have escaped these.
        let unmarked = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
        let opens_json = || matches!(unmarked.trim_ascii_start(), [b'{' | b'[', ..]);
        let declared = match head.headers.get(CONTENT_TYPE) {
            Some(declared) if declared == JSON => return Ok(Self::Json),
            Some(declared) => declared.to_str().ok().and_then(|declared| declared.parse::<Mime>().ok()),
            None => return Ok(if opens_json() { Self::Json } else { Self::Text(UTF_8) }),
        };
        let unsupported = |detail| Problem::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, detail);
        let media = declared.ok_or_else(|| unsupported(text!("the `Content-Type` is malformed")))?;
        Ok(match (media.type_(), media.suffix().unwrap_or(media.subtype())) {
            (_, mime::JSON) => Self::Json,
            (_, mime::WWW_FORM_URLENCODED) if opens_json() => Self::Json,
            (_, mime::WWW_FORM_URLENCODED) => Self::Form,
            (mime::MULTIPART, _) => return Err(unsupported(text!("multipart bodies are not supported"))),
            (mime::TEXT, _) | (_, mime::XML) => {
                let charset = media.get_param(mime::CHARSET).unwrap_or(mime::UTF_8);
                let encoding = Encoding::for_label_no_replacement(charset.as_str().as_bytes());
                Self::Text(encoding.ok_or_else(|| unsupported(text!("the charset `{charset}` is unknown")))?)
            }
            _ => Self::Bytes,
        })
    }
}

/// `$$.request`. It is stored with the run, so it holds no credentials.
pub(super) fn describe(head: &Parts, body: &[u8], pass: &Pass) -> Value {
    let header = |name: &HeaderName| {
        let values = head.headers.get_all(name).iter().map(|value| String::from_utf8_lossy(value.as_bytes()));
        (Text::from(name.as_str()), values.collect::<Vec<_>>().join(", "))
    };
    let headers: Object = head.headers.keys().filter(|name| pass.lets_in_header(name)).map(header).collect();
    let headers = pass.without_secrets(headers.into());
    let body = str::from_utf8(body).map_or_else(|_| Value::Bytes(body.into()), Value::from);
    object! {"method" => head.method.as_str(), "path" => head.uri.path(), "headers" => headers, "body" => body}
}
