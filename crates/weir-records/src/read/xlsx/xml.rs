//! The XML parts of a workbook, pulled through within the limits.

use std::io::{BufReader, Read, Seek, Take};

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Error, XmlVersion};
use weir_value::{Fault, Result, Text, text};
use zip::ZipArchive;

use crate::fault;
use crate::limits::{RECORD_BYTES, WORKBOOK_BYTES};
use crate::read::unpack::{Counted, Meter, Unpacked};

/// How an encrypted workbook starts, and one from before 2007.
const COMPOUND_FILE: [u8; 4] = *b"\xd0\xcf\x11\xe0";

pub(super) struct Archive<R> {
    zip: ZipArchive<Counted<R>>,
    pub meter: Meter,
}

impl<R: Read + Seek> Archive<R> {
    pub(super) fn open(mut file: R) -> Result<Self> {
        let mut start = [0; 4];
        let _too_short = file.read_exact(&mut start);
        let meter = Meter::default();
        let zip = ZipArchive::new(Counted(file, meter.clone())).map_err(|error| match start {
            COMPOUND_FILE => {
                fault::malformed("it has a password, or is an old `.xls`; save it as a plain `.xlsx`")
            }
            [b'P', b'K', ..] => damaged(error),
            _ => fault::malformed("it is not a workbook; if it is text, set `format`"),
        })?;
        Ok(Self { zip, meter })
    }

    pub(super) fn part(&mut self, name: &str) -> Result<Part<'_>> {
        let entry =
            self.zip.by_name(name).map_err(|error| damaged(format_args!("`{name:.100}`: {error}")))?;
        let input: Box<dyn Read> = Box::new(Unpacked(entry, self.meter.clone()));
        let mut reader =
            quick_xml::Reader::from_reader(BufReader::with_capacity(32 << 10, input).take(WORKBOOK_BYTES));
        reader.config_mut().expand_empty_elements = true;
        Ok(Part { reader, buffer: Vec::new(), is_sheet: false })
    }
}

pub(super) struct Part<'a> {
    reader: quick_xml::Reader<Take<BufReader<Box<dyn Read + 'a>>>>,
    buffer: Vec<u8>,
    is_sheet: bool,
}

impl Part<'_> {
    /// A sheet is not kept, so its limit is on each row.
    pub(super) fn allow_one_row(&mut self) {
        self.is_sheet = true;
        self.reader.get_mut().set_limit(RECORD_BYTES as u64);
    }

    pub(super) fn next(&mut self) -> Result<Event<'_>> {
        self.buffer.clear();
        let event = self.reader.read_event_into(&mut self.buffer);
        match (event, self.reader.get_ref().limit()) {
            (_, 0) if self.is_sheet => Err(fault::over_long()),
            (_, 0) => Err(Fault::too_large(text!(
                "its texts or styles are over the limit of {} MiB",
                WORKBOOK_BYTES >> 20
            ))),
            (Err(Error::Io(error)), _) => Err(error
                .get_ref()
                .and_then(|inner| inner.downcast_ref())
                .cloned()
                .unwrap_or_else(|| damaged(error))),
            (event, _) => event.map_err(damaged),
        }
    }

    /// Shows `visit` every element of the part, by its name without a prefix.
    pub(super) fn each_element(
        mut self,
        mut visit: impl FnMut(&str, &BytesStart) -> Result<()>,
    ) -> Result<()> {
        loop {
            match self.next()? {
                Event::Start(element) => visit(element.local_name().into_inner(), &element)?,
                Event::Eof => return Ok(()),
                _ => {}
            }
        }
    }

    /// Reads the rest of a cell or a shared text, which was just opened.
    pub(super) fn content(&mut self, text: &mut String) -> Result<Found> {
        text.clear();
        let (mut found, mut depth, mut is_text, mut is_phonetic) = (Found::default(), 0_usize, false, false);
        loop {
            match self.next()? {
                Event::Start(element) => {
                    let name = element.local_name().into_inner();
                    // A reading aid for Japanese repeats the text in other letters.
                    is_phonetic |= name == "rPh";
                    is_text = matches!(name, "t" | "v") && !is_phonetic;
                    found.has_value |= is_text;
                    found.has_formula |= name == "f";
                    depth += 1;
                }
                Event::End(_) if depth == 0 => return Ok(found),
                Event::End(element) => {
                    is_phonetic &= element.local_name().into_inner() != "rPh";
                    (depth, is_text) = (depth - 1, false);
                }
                Event::Text(piece) if is_text => text.push_str(&piece.xml10_content()),
                Event::CData(piece) if is_text => text.push_str(&piece.xml10_content()),
                Event::GeneralRef(name) if is_text => match name.resolve_char_ref().map_err(damaged)? {
                    Some(character) => text.push(character),
                    None => text.push_str(
                        resolve_xml_entity(&name).ok_or_else(|| damaged("it has an unknown entity"))?,
                    ),
                },
                Event::Eof => return Err(cut_short()),
                _ => {}
            }
        }
    }
}

#[derive(Default)]
pub(super) struct Found {
    pub has_value: bool,
    pub has_formula: bool,
}

/// The values of the attributes called `names`, whatever their prefixes. A missing one is empty.
pub(super) fn attributes<const N: usize>(element: &BytesStart, names: [&str; N]) -> Result<[Text; N]> {
    let mut values = [const { Text::new() }; N];
    for attribute in element.attributes().with_checks(false) {
        let attribute = attribute.map_err(damaged)?;
        if let Some(index) = names.iter().position(|name| *name == attribute.key.local_name().into_inner()) {
            values[index] = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(damaged)?.into();
        }
    }
    Ok(values)
}

/// Undoes `_x000D_`, which is how a workbook spells what XML cannot hold.
pub(super) fn unescape(text: &str) -> Text {
    let (mut plain, mut rest) = (Text::new(), text);
    while let Some(start) = rest.find("_x") {
        let digits = rest.get(start + 2..start + 7).and_then(|escape| escape.strip_suffix('_'));
        let digits = digits.filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()));
        let character = digits.and_then(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?));
        plain.push_str(&rest[..start]);
        plain.push(character.unwrap_or('_'));
        rest = &rest[start + if character.is_some() { 7 } else { 1 }..];
    }
    plain.push_str(rest);
    plain
}

pub(super) fn cut_short() -> Fault {
    damaged("a part of it is cut short")
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> Fault {
    fault::malformed(text!("the workbook is damaged: {:.200}", cause.to_string()))
}
