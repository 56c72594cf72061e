//! The files of a mail, from values or from paths.

use lettre::message::header::{ContentTransferEncoding, ContentType};
use lettre::message::{Body, SinglePart};
use weir_value::{Fault, Object, Result, Value, text};

use super::headers::one_line;
use crate::Services;

/// For all of a mail's together. Few servers take half as much.
const MOST_BYTES: usize = 64 << 20;
const KEYS: [&str; 5] = ["path", "connection", "content", "name", "type"];

pub(super) struct Attachment {
    name: String,
    media_type: ContentType,
    content: Vec<u8>,
}

pub(super) async fn fetch_all(services: &Services, input: &Object) -> Result<Vec<Attachment>> {
    let (mut attachments, mut bytes) = (Vec::new(), 0);
    for (index, written) in input.get("attachments").unwrap_or(Value::NULL).items().enumerate() {
        let fetched = Attachment::fetch(services, written).await;
        let attachment = fetched.map_err(|fault| fault.within(format_args!("attachment {}", index + 1)))?;
        bytes += attachment.content.len();
        if bytes > MOST_BYTES {
            let limit = MOST_BYTES >> 20;
            return Err(Fault::too_large(text!(
                "attachments of {bytes} bytes are over the limit of {limit} MiB"
            )));
        }
        attachments.push(attachment);
    }
    Ok(attachments)
}

impl Attachment {
    async fn fetch(services: &Services, written: &Value) -> Result<Self> {
        let mut keys = written.as_object().into_iter().flat_map(Object::keys);
        if let Some(key) = keys.find(|key| !KEYS.contains(&key.as_str())) {
            return Err(Fault::input(text!("unknown key `{key}`; there are `{}`", KEYS.join("`, `"))));
        }
        let text_of = |key| written.get(key).and_then(Value::present).map(Value::to_text).transpose();
        let (name, content) = match (text_of("path")?, text_of("name")?, written.get("content")) {
            (Some(path), name, None) => {
                let name = name.unwrap_or_else(|| path.rsplit(['/', '\\']).next().unwrap_or_default().into());
                let place = services.place(text_of("connection")?.as_deref(), &path)?;
                (name, place.read(MOST_BYTES as u64).await?)
            }
            (None, Some(name), Some(Value::Bytes(bytes))) => (name, bytes.to_vec()),
            (None, Some(name), Some(content)) => (name, content.to_text()?.as_bytes().into()),
            _ => return Err(Fault::input("expected either `{path}` or `{name, content}`")),
        };
        let media_type = text_of("type")?.map_or_else(|| guess_type(&name, &content), String::from);
        let media_type = ContentType::parse(&media_type)
            .map_err(|_| Fault::input(text!("{media_type:?} is not a media type")))?;
        Ok(Self { name: one_line(&name), media_type, content })
    }

    /// Any other encoding would let a server change its line ends.
    pub(super) fn encode(self) -> SinglePart {
        let body = Body::new_with_encoding(self.content, ContentTransferEncoding::Base64);
        lettre::message::Attachment::new(self.name)
            .body(body.expect("base64 holds anything"), self.media_type)
    }
}

/// Text with no charset would be read as ASCII.
fn guess_type(name: &str, content: &[u8]) -> String {
    let guess = mime_guess::from_path(name).first_or_octet_stream();
    let is_utf8 = guess.type_() == mime::TEXT && str::from_utf8(content).is_ok();
    format!("{guess}{}", if is_utf8 { "; charset=utf-8" } else { "" })
}
