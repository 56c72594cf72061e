//! From text to a tree. The library checks that the text is well-formed.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;
use uppsala::pull::{PullEvent, PullParser};
use uppsala::{QName, XmlError};

use super::{Builder, Origin, Xml};
use crate::{Error, Name, Result, Text, limits, text, trim};

pub(super) fn parse(source: &str) -> Result<Xml> {
    if u32::try_from(source.len()).is_err() {
        return Err(Error::too_large("the XML is over the limit of 4 GiB of text"));
    }
    if trim(source).is_empty() {
        return Err(Error::malformed("the XML is empty"));
    }
    // One level to spare, so that the builder is the one to refuse.
    let mut events = PullParser::new(source).with_forbid_dtd(true).with_max_depth(limits::DEPTH as u32 + 1);
    let mut reader =
        Reader { source, builder: Builder::new(), names: HashMap::default(), namespace: Text::new() };
    reader.builder.origin.line = 1;
    while let Some(event) = events.next_event().map_err(|error| explain(&error, source))? {
        reader.read(event).map_err(|error| {
            let Origin { start, end, line } = reader.builder.origin;
            error.spanning(start as usize..end as usize).on_line(line)
        })?;
    }
    reader.builder.finish()
}

struct Reader<'s> {
    source: &'s str,
    builder: Builder,
    /// The latest name with each local part, so that most nodes share theirs.
    names: HashMap<Cow<'s, str>, Arc<Name>>,
    /// The latest namespace, for new names to share.
    namespace: Text,
}

impl<'s> Reader<'s> {
    fn read(&mut self, event: PullEvent<'s>) -> Result<()> {
        match event {
            PullEvent::StartElement {
                name,
                attributes,
                namespace_declarations,
                byte_start,
                byte_end,
                ..
            } => {
                self.move_to(byte_start, byte_end);
                let name = self.name(name);
                self.builder.open_element(name)?;
                for (prefix, namespace) in namespace_declarations {
                    self.builder.push_declaration(&prefix, &namespace)?;
                }
                for attribute in attributes {
                    let name = self.name(attribute.name);
                    self.builder.push_attribute(name, attribute.value.as_ref().into())?;
                }
            }
            PullEvent::EndElement { .. } => self.builder.end(),
            PullEvent::Text { content, byte_start, byte_end }
            | PullEvent::CData { content, byte_start, byte_end }
                if !self.builder.is_at_top() =>
            {
                self.move_to(byte_start, byte_end);
                self.builder.push_text(content.as_ref().into())?;
            }
            PullEvent::Comment { content, byte_start, byte_end } => {
                self.move_to(byte_start, byte_end);
                self.builder.comment(&content)?;
            }
            PullEvent::ProcessingInstruction { pi, byte_start, byte_end } => {
                self.move_to(byte_start, byte_end);
                self.builder.instruction(&pi.target, pi.data.as_deref().unwrap_or_default())?;
            }
            _ => {}
        }
        Ok(())
    }

    fn move_to(&mut self, start: usize, end: usize) {
        let before = self.builder.origin;
        let passed = self.source.as_bytes().get(before.start as usize..start).unwrap_or_default();
        let line = before.line + passed.iter().filter(|&&byte| byte == b'\n').count() as u32;
        self.builder.origin = Origin { start: start as u32, end: end as u32, line };
    }

    fn name(&mut self, parsed: QName<'s>) -> Arc<Name> {
        let namespace = parsed.namespace_uri.as_deref().unwrap_or_default();
        let prefix = parsed.prefix.as_deref().unwrap_or_default();
        match self.names.get(&parsed.local_name) {
            Some(known) if known.namespace == namespace && known.prefix == prefix => Arc::clone(known),
            _ => {
                if self.namespace != namespace {
                    self.namespace = namespace.into();
                }
                let shared = self.namespace.clone();
                let name = Arc::new(Name::new(shared, parsed.local_name.as_ref()).with_prefix(prefix));
                self.names.insert(parsed.local_name, Arc::clone(&name));
                name
            }
        }
    }
}

fn explain(error: &XmlError, source: &str) -> Error {
    let (message, line, column) = match error {
        XmlError::Parse(error) => (error.message.as_str(), error.line, error.column),
        XmlError::WellFormedness(error) => (error.message.as_str(), error.line, error.column),
        XmlError::Namespace(error) => (error.message.as_str(), error.line, error.column),
        _ => return Error::malformed("the XML ends too soon").spanning(source.len()..source.len()),
    };
    let line_start: usize = source.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
    let at = source.floor_char_boundary(line_start + column.saturating_sub(1));
    let message = match source[at..].starts_with("<!DOCTYPE") || message.contains("DOCTYPE") {
        true => {
            "a DTD is not accepted, since its entities can read files or exhaust memory; remove <!DOCTYPE>"
                .into()
        }
        false if !trim(source.trim_start_matches('\u{feff}')).starts_with('<') => {
            text!("this is not XML: it starts with {:?}", text!("{:.20}", trim(source)))
        }
        false => text!("the XML is not well-formed at column {column}: {message:.200}"),
    };
    Error::malformed(message).spanning(at..at).on_line(line.max(1) as u32)
}
