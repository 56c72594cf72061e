//! From a document's bytes to its text, by the rules of XML.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::{Error, Result, text};

/// The text of a document. A byte-order mark decides its encoding, then the `charset` that it was sent
/// with, then its declaration. The default is UTF-8.
pub fn decode<'a>(bytes: &'a [u8], charset: Option<&str>) -> Result<Cow<'a, str>> {
    let (encoding, bytes) = match (Encoding::for_bom(bytes), bytes) {
        (Some((encoding, mark)), _) => (encoding, &bytes[mark..]),
        (None, [b'<', 0, ..]) => (UTF_16LE, bytes),
        (None, [0, b'<', ..]) => (UTF_16BE, bytes),
        (None, _) => {
            let label = charset.or_else(|| declared(bytes)).unwrap_or("UTF-8");
            match Encoding::for_label_no_replacement(label.as_bytes()) {
                None => return Err(Error::malformed(text!("the encoding `{label:.40}` is not supported"))),
                // The web reads this label as Windows-1252, but XML means what it says.
                Some(known) if known == WINDOWS_1252 && !label.ends_with("1252") => {
                    return Ok(encoding_rs::mem::decode_latin1(bytes));
                }
                // A declaration that can be read byte by byte is not in UTF-16, whatever it says.
                Some(known) if known == UTF_16LE || known == UTF_16BE => (UTF_8, bytes),
                Some(known) => (known, bytes),
            }
        }
    };
    encoding.decode_without_bom_handling_and_without_replacement(bytes).ok_or_else(|| {
        Error::malformed(text!(
            "the bytes are not valid {}; name their encoding in the declaration, as in \
             <?xml version=\"1.0\" encoding=\"ISO-8859-1\"?>",
            encoding.name()
        ))
    })
}

fn declared(bytes: &[u8]) -> Option<&str> {
    let declaration = bytes.strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
    str::from_utf8(declaration).ok()?.split_once("encoding")?.1.split(['"', '\'']).nth(1)
}
