//! What a request carries: data, a file, or the parts of a form. A file is never held in memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytes::Bytes;
use futures_util::StreamExt;
use reqwest::header::{CONTENT_LENGTH, CONTENT_TYPE, HeaderMap, HeaderValue, TRANSFER_ENCODING};
use reqwest::{RequestBuilder, multipart};
use weir_value::{Fault, Object, Result, Text, Value, nearest, text};

use super::fields::{self, FORM};
use super::media_type;
use crate::file::Place;

const BINARY: &str = "application/octet-stream";
pub(crate) const MULTIPART: &str = "multipart/form-data";
/// Writing a form takes stack for each of its parts.
const MOST_PARTS: usize = 1000;

/// Finds the file at a path.
pub(super) type Locate<'a> = &'a dyn Fn(&str) -> Result<Place>;

pub(super) enum Body {
    Whole(Content),
    Parts(Vec<Part>),
}

pub(super) enum Content {
    Bytes(Bytes),
    File(Box<Place>),
}

pub(super) struct Part {
    name: Text,
    filename: Option<Text>,
    media_type: Option<Text>,
    content: Content,
}

/// Whether any bytes of a file have moved since it was last asked.
#[derive(Clone, Default)]
pub(super) struct Progress(Arc<AtomicBool>);

impl Progress {
    pub(super) fn note(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub(super) fn take(&self) -> bool {
        self.0.swap(false, Ordering::Relaxed)
    }
}

impl Body {
    /// Also sets the content type, unless the flow has.
    pub(super) fn read(input: &Object, headers: &mut HeaderMap, locate: Locate<'_>) -> Result<Option<Self>> {
        let (content, media_type) = match (input.get("data"), input.get("file"), input.get("parts")) {
            (None, None, None) => return check_framing(headers, Some(0)).map(|()| None),
            (Some(data), None, None) => read_data(data, headers)?,
            (None, Some(path), None) => (Content::File(locate(&path.to_text()?)?.into()), BINARY),
            (None, None, Some(parts)) => {
                check_framing(headers, None)?;
                // The form's own has its boundary in it.
                headers.remove(CONTENT_TYPE);
                return read_parts(parts, locate).map(|parts| Some(Self::Parts(parts)));
            }
            _ => return Err(Fault::input("a request has only one of `data`, `file` and `parts`")),
        };
        check_framing(headers, if let Content::Bytes(bytes) = &content { Some(bytes.len()) } else { None })?;
        headers.entry(CONTENT_TYPE).or_insert(HeaderValue::from_static(media_type));
        Ok(Some(Self::Whole(content)))
    }

    /// Opens its files anew, so that a request can be made again.
    pub(super) async fn put_in(
        &self,
        request: RequestBuilder,
        progress: &Progress,
    ) -> Result<RequestBuilder> {
        let parts = match self {
            Self::Whole(content) => {
                let (length, body) = content.open(progress).await?;
                return Ok(request.header(CONTENT_LENGTH, length).body(body));
            }
            Self::Parts(parts) => parts,
        };
        let mut form = multipart::Form::new().percent_encode_noop();
        for Part { name, filename, media_type, content } in parts {
            let (length, body) = content.open(progress).await?;
            let mut part = multipart::Part::stream_with_length(body, length);
            if let Some(filename) = filename {
                part = part.file_name(quotable(filename));
            }
            if let Some(media_type) = media_type {
                let refuse = |_| Fault::input(text!("the `type` of the part `{name}` is not a media type"));
                part = part.mime_str(media_type).map_err(refuse)?;
            }
            form = form.part(quotable(name), part);
        }
        Ok(request.multipart(form))
    }
}

impl Content {
    /// With its usual media type.
    fn of(value: &Value) -> Result<(Self, &'static str)> {
        let (bytes, media_type) = match value {
            Value::Text(text) => (Bytes::from_owner(text.clone()), "text/plain; charset=utf-8"),
            Value::Bytes(bytes) => (Bytes::from_owner(bytes.clone()), BINARY),
            Value::Xml(_) => (Bytes::from_owner(value.to_text()?), "application/xml; charset=utf-8"),
            _ => (Bytes::from_owner(value.to_text()?), "application/json"),
        };
        Ok((Self::Bytes(bytes), media_type))
    }

    async fn open(&self, progress: &Progress) -> Result<(u64, reqwest::Body)> {
        match self {
            Self::Bytes(bytes) => Ok((bytes.len() as u64, bytes.clone().into())),
            Self::File(place) => {
                let ((length, chunks), progress) = (Box::pin(place.stream()).await?, progress.clone());
                Ok((length, reqwest::Body::wrap_stream(chunks.inspect(move |_| progress.note()))))
            }
        }
    }
}

fn read_data(data: &Value, headers: &HeaderMap) -> Result<(Content, &'static str)> {
    let declared = media_type(headers);
    match (data, declared.as_ref().map(mime::Mime::essence_str)) {
        (Value::Object(form), Some(FORM)) => {
            Ok((Content::Bytes(fields::url_encoded("data", form)?.into()), FORM))
        }
        (Value::Text(_) | Value::Bytes(_) | Value::Xml(_), _) => Content::of(data),
        (_, Some(form @ (FORM | MULTIPART))) => {
            let hint = if form == MULTIPART { "; use `parts`" } else { "" };
            Err(Fault::input(text!("`data` is {}, which cannot be sent as {form}{hint}", data.describe())))
        }
        _ => Content::of(data),
    }
}

fn read_parts(parts: &Value, locate: Locate<'_>) -> Result<Vec<Part>> {
    let count = parts.items().count();
    if count > MOST_PARTS {
        return Err(Fault::too_large(text!("{count} parts are over the limit of {MOST_PARTS}")));
    }
    let read = |(index, part)| {
        read_part(part, locate).map_err(|fault| fault.within(format_args!("`parts[{index}]`")))
    };
    parts.items().enumerate().map(read).collect()
}

fn read_part(part: &Value, locate: Locate<'_>) -> Result<Part> {
    const KEYS: [&str; 5] = ["name", "content", "path", "filename", "type"];
    let keys = part.as_object().into_iter().flat_map(Object::keys);
    if let Some(unknown) = { keys }.find(|key| !KEYS.contains(&key.as_str())) {
        let hint = nearest(unknown, KEYS).map(|known| text!("; did you mean `{known}`?"));
        return Err(Fault::input(text!("a part has no `{unknown:.80}`{}", hint.unwrap_or_default())));
    }
    let word = |key| part.get(key).and_then(Value::present).map(Value::to_text).transpose();
    let name = word("name")?.ok_or_else(|| Fault::input("a part is an object with a `name`"))?;
    let (content, usual_type, usual_filename) = match (part.get("content"), word("path")?) {
        (None, Some(path)) => {
            let filename = path.rsplit(['/', '\\']).next().map(Text::from);
            (Content::File(locate(&path)?.into()), Some(BINARY), filename)
        }
        (Some(value), None) => {
            let (content, usual) = Content::of(value)?;
            let is_field = matches!(value, Value::Null | Value::Text(_) | Value::Number(_) | Value::Bool(_));
            (content, (!is_field).then_some(usual), (usual == BINARY).then(|| name.clone()))
        }
        _ => return Err(Fault::input("a part has either `content` or `path`")),
    };
    let media_type = word("type")?.or(usual_type.map(Text::from));
    Ok(Part { name, filename: word("filename")?.or(usual_filename), media_type, content })
}

/// As browsers write the name of a field or a file, so that it cannot end its quotes or its header.
fn quotable(name: &str) -> String {
    name.replace('"', "%22").replace('\r', "%0D").replace('\n', "%0A")
}

/// A wrong length would cut the body short, or leave the server waiting for more.
fn check_framing(headers: &mut HeaderMap, length: Option<usize>) -> Result<()> {
    if headers.contains_key(TRANSFER_ENCODING) {
        return Err(Fault::input("`headers` cannot set Transfer-Encoding: a body is sent whole"));
    }
    let is_wrong = |declared: &HeaderValue| length.is_none_or(|length| *declared != length.to_string());
    if headers.get_all(CONTENT_LENGTH).iter().any(is_wrong) {
        let right = length.map_or_else(|| "length".into(), |length| text!("{length} bytes"));
        return Err(Fault::input(text!(
            "`headers` has a Content-Length that is not the body's {right}; leave it out"
        )));
    }
    headers.remove(CONTENT_LENGTH);
    Ok(())
}
