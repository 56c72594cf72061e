//! Writing CSV and TSV. The body is the file in UTF-8, except that early rows lack the late columns.

use std::borrow::Cow;
use std::io::{self, BufRead, Read, Write};

use encoding_rs::UTF_8;
use memchr::memchr_iter;
use weir_expr::functions::is_formula;
use weir_value::json::BYTE_ORDER_MARK;
use weir_value::{Fault, List, Result, Value, text};

use super::columns::Columns;
use crate::options::DELIMITERS;
use crate::{Options, fault, whole};

#[derive(Default)]
pub(super) struct Table {
    /// Where in the body the rows of each width start, and that width.
    widths: Vec<(u64, usize)>,
}

impl Table {
    pub(super) fn save(&self) -> Value {
        List::from_iter(self.widths.iter().flat_map(|&(start, width)| [start, width as u64])).into()
    }

    pub(super) fn restore(saved: &Value) -> Self {
        let pairs = saved.as_list().into_iter().flat_map(|numbers| numbers.as_chunks().0);
        Self { widths: pairs.map(|[start, width]| (whole(start), whole(width) as usize)).collect() }
    }

    /// Notes new columns, and writes the header for the first. `length` is that of the body before `out`.
    pub(super) fn follow(&mut self, out: &mut Vec<u8>, length: u64, columns: &Columns, options: &Options) {
        if self.widths.last().map_or(0, |(_, width)| *width) < columns.len() {
            if self.widths.is_empty() {
                write_header(out, columns, options);
            }
            self.widths.push((length + out.len() as u64, columns.len()));
        }
    }

    pub(super) fn has_widened(&self) -> bool {
        self.widths.len() > 1
    }

    pub(super) fn render(
        &self,
        mut body: impl BufRead,
        out: &mut impl Write,
        columns: &Columns,
        options: &Options,
    ) -> io::Result<()> {
        let Some(&(mut offset, _)) = self.widths.first() else { return Ok(()) };
        io::copy(&mut body.by_ref().take(offset), &mut io::sink())?;
        let mut row = Vec::new();
        write_header(&mut row, columns, options);
        loop {
            out.write_all(&in_charset(&row, options))?;
            let (_, width) = self.widths[self.widths.partition_point(|(start, _)| *start <= offset) - 1];
            read_row(&mut body, &mut row)?;
            offset += row.len() as u64;
            let Some(line_break) = row.pop() else { return Ok(()) };
            row.resize(row.len() + columns.len() - width, options.usual_delimiter());
            row.push(line_break);
        }
    }
}

/// In what was written here, a line break ends a row if an even number of quotes precede it.
fn read_row(body: &mut impl BufRead, row: &mut Vec<u8>) -> io::Result<()> {
    row.clear();
    let mut quotes = 0;
    loop {
        let read = body.read_until(b'\n', row)?;
        quotes += memchr_iter(b'"', &row[row.len() - read..]).count();
        if read == 0 || quotes % 2 == 0 {
            return Ok(());
        }
    }
}

pub(super) fn in_charset<'b>(utf8: &'b [u8], options: &Options) -> Cow<'b, [u8]> {
    match (options.encoding != UTF_8).then(|| str::from_utf8(utf8)) {
        Some(Ok(text)) => options.encoding.encode(text).0,
        _ => utf8.into(),
    }
}

fn write_header(out: &mut Vec<u8>, columns: &Columns, options: &Options) {
    if options.has_bom {
        out.extend_from_slice(BYTE_ORDER_MARK.as_bytes());
    }
    if options.has_header {
        write_cells(out, columns.header(), options, true)
            .expect("each name was written when it was admitted");
    }
}

pub(super) fn write_row<'c>(
    out: &mut Vec<u8>,
    cells: impl ExactSizeIterator<Item = &'c Value>,
    options: &Options,
) -> Result<()> {
    let is_lone = cells.len() == 1;
    write_cells(out, cells, options, is_lone)
}

/// `is_telling` says that a reader may take this row to tell the delimiter by, so the others are quoted too.
fn write_cells<'c>(
    out: &mut Vec<u8>,
    cells: impl Iterator<Item = &'c Value>,
    options: &Options,
    is_telling: bool,
) -> Result<()> {
    let (start, delimiter) = (out.len(), options.usual_delimiter());
    for cell in cells {
        let spelled;
        let text = match cell {
            Value::Text(text) if options.keeps_formulas || !is_formula(text) => text,
            _ => {
                spelled = cell.as_str().map_or_else(|| cell.to_text(), |formula| Ok(text!("'{formula}")))?;
                &spelled
            }
        };
        check_charset(text, options)?;
        // Folding without an early exit lets the compiler test many bytes at once.
        let is_special = |byte| (byte == delimiter) | (byte == b'"') | (byte == b'\n') | (byte == b'\r');
        if text.bytes().fold(false, |found, byte| found | is_special(byte))
            || (is_telling && text.bytes().any(|byte| DELIMITERS.contains(&byte)))
        {
            write_quoted(out, text.as_bytes());
        } else {
            out.extend_from_slice(text.as_bytes());
        }
        out.push(delimiter);
    }
    out.pop();
    // A row with nothing to see would be skipped as blank, unless it has quotes.
    if out[start..].iter().all(|&byte| byte == delimiter || byte <= b' ') {
        let first_end = start + out[start..].iter().take_while(|&&byte| byte != delimiter).count();
        out.insert(first_end, b'"');
        out.insert(start, b'"');
    }
    out.push(b'\n');
    Ok(())
}

fn write_quoted(out: &mut Vec<u8>, text: &[u8]) {
    for piece in text.split(|&byte| byte == b'"') {
        out.push(b'"');
        out.extend_from_slice(piece);
        out.push(b'"');
    }
}

fn check_charset(text: &str, options: &Options) -> Result<()> {
    let is_foreign = |text: &str| options.encoding.encode(text).2;
    if options.encoding == UTF_8 || !is_foreign(text) {
        return Ok(());
    }
    let foreign =
        text.chars().find(|character| is_foreign(character.encode_utf8(&mut [0; 4]))).unwrap_or_default();
    Err(Fault::new(fault::ENCODING, text!("{} has no {foreign:?}", options.encoding.name())))
}
