//! What the start of a delimited file says about all of it: line breaks, delimiter and header.

use std::cmp::Reverse;

use weir_value::{Fault, Result, Text, Value, text};

use super::dialect::Dialect;
use super::{Layout, open_quote, too_wide, whole_lines};
use crate::limits::{COLUMNS, LEADING_BLANK_ROWS, RECORD_BYTES};
use crate::options::DELIMITERS;
use crate::read::buffer::Buffer;
use crate::read::header::{self, Row, SAMPLE_ROWS};
use crate::{Options, fault};

const SAMPLE_BYTES: usize = 64 << 10;
/// A sample grows until it has this many rows. A pipe that has given as many is not waited for.
const ENOUGH_ROWS: usize = 10;

/// Reads up to the first record. `None` if the file has no rows at all.
pub(super) fn survey(buffer: &mut Buffer) -> Result<Option<Layout>> {
    let options = buffer.options;
    let mut sample_bytes = SAMPLE_BYTES;
    let readings = loop {
        let held = buffer.held();
        let sample = &held[..held.len().min(sample_bytes)];
        let is_all = buffer.has_ended && sample.len() == held.len();
        let is_full = sample.len() == sample_bytes;
        if is_all || is_full || buffer.is_live || !buffer.can_fill() {
            refuse_other_content(sample)?;
            let readings = Reading::all(sample, options, is_all);
            let best = &readings[0];
            let is_told = options.skip.is_some() || !options.has_header;
            let is_clear = best.is_regular || (is_told && readings.len() == 1 && !best.rows.is_empty());
            let is_last = !is_full && !buffer.can_fill() && !best.rows.is_empty();
            let is_enough = best.rows.len() >= ENOUGH_ROWS || best.is_lost_in_blanks;
            if is_all || is_last || is_enough || (buffer.is_live && is_clear) {
                break readings;
            }
        }
        if is_full { sample_bytes = (sample_bytes * 2).min(RECORD_BYTES * 2) } else { buffer.fill()? }
    };
    let best = choose(&readings, options)?;
    if best.rows.is_empty() && best.is_lost_in_blanks {
        return Err(Fault::too_large(text!(
            "it starts with over {LEADING_BLANK_ROWS} blank rows; set `skip`"
        )));
    } else if best.rows.is_empty() {
        return Ok(None);
    }
    let is_delimiter_sure =
        readings.len() == 1 || best.dialect.delimiter == options.usual_delimiter() || best.width > 2;
    let index = header::find(&best.rows, options, is_delimiter_sure)?;
    let (first, place) = (&best.rows[index], &best.places[index]);
    let refuse = |fault| Err(fault::at_line(fault, &options.file, first.line));
    if first.cells.len() > COLUMNS {
        return refuse(too_wide());
    } else if options.has_header && place.has_open_quote {
        return refuse(fault::malformed(open_quote().message().clone()));
    } else if options.has_header && options.columns.is_none() && !place.is_text {
        return refuse(fault::not_text(options.encoding.name()));
    }
    let mut names = header::names(first, options)?;
    let least = names.len();
    if options.has_header {
        names.resize(least.max(first.cells.len()), Text::new());
    }
    buffer.line_break = best.dialect.line_break;
    buffer.discard(if options.has_header { place.end } else { place.start });
    Ok(Some(Layout {
        dialect: best.dialect,
        is_spaced: first.span() > 1
            && place.is_spaced
            && best.places[index..].iter().all(|place| place.fits_spacing),
        least,
        most: names.len().max(commonest_width(&best.rows)),
        names,
    }))
}

fn refuse_other_content(sample: &[u8]) -> Result<()> {
    let start = &sample[..sample.len().min(4)];
    if start == b"PK\x03\x04" {
        Err(fault::malformed("it is a zip archive; if it is a workbook, set `format` to `xlsx`"))
    } else if start.contains(&0) {
        Err(Fault::new(
            fault::ENCODING,
            "it starts with a zero byte; if it is text, set `encoding`, for example to `utf-16le`",
        ))
    } else {
        Ok(())
    }
}

/// The sample as one delimiter splits it.
struct Reading {
    dialect: Dialect,
    rows: Vec<Row>,
    places: Vec<Place>,
    /// The cells in a typical row, and how many rows have just that many.
    width: usize,
    agreeing: usize,
    /// Whether the first two rows are typical, as are most, and have several cells.
    is_regular: bool,
    /// Whether it gave up the search for more rows, which a larger sample would only make slower.
    is_lost_in_blanks: bool,
}

struct Place {
    start: usize,
    end: usize,
    has_open_quote: bool,
    is_text: bool,
    is_spaced: bool,
    fits_spacing: bool,
}

impl Reading {
    /// One for each delimiter that comes into question, the likeliest first.
    fn all(sample: &[u8], options: &Options, is_all: bool) -> Vec<Self> {
        let usual = Dialect { delimiter: options.usual_delimiter(), line_break: line_break(sample) };
        let sample = if is_all { sample } else { whole_lines(sample, usual) };
        let declared = declared_delimiter(&sample[..usual.line_end(sample, 0)]);
        let skip = options.skip.unwrap_or(0).max(declared.is_some().into());
        let read = |delimiter| Self::new(Dialect { delimiter, ..usual }, sample, skip, is_all);
        let mut readings: Vec<_> = match options.delimiter.or(declared) {
            Some(known) => vec![read(known)],
            None => DELIMITERS.map(read).into(),
        };
        readings
            .sort_by_key(|reading| Reverse((reading.merit(), reading.dialect.delimiter == usual.delimiter)));
        readings
    }

    fn new(dialect: Dialect, sample: &[u8], skip: u64, is_all: bool) -> Self {
        let skipped = sample.split_inclusive(|&byte| byte == dialect.line_break).take(skip as usize);
        let mut start: usize = skipped.map(<[u8]>::len).sum();
        let end = if is_all { sample.len() } else { start + dialect.whole_rows(&sample[start..], false) };
        let (mut rows, mut places, mut cells) = (Vec::new(), Vec::new(), Vec::new());
        let (mut line, mut follows_blank, mut blanks) = (skip + 1, false, 0);
        while start < end && rows.len() < SAMPLE_ROWS && blanks <= LEADING_BLANK_ROWS {
            let scanned = dialect.scan(&sample[start..end], &mut cells);
            let (next, is_blank) = (end - scanned.rest.len(), scanned.is_blank(&cells));
            if !is_blank {
                let is_text = str::from_utf8(scanned.text).is_ok();
                // Letters stand in for what is not text, so that every cell stays in its place.
                let mask = |&byte: &u8| if byte.is_ascii() || is_text { byte } else { b'x' };
                let text = String::from_utf8(scanned.text.iter().map(mask).collect()).unwrap_or_default();
                let is_spaced = cells.iter().skip(1).all(|cell| cell.is_spaced(scanned.text));
                let fits_spacing = cells.iter().skip(1).all(|cell| cell.fits_spacing(scanned.text));
                let cells = cells.iter().map(|cell| Value::from(cell.text(&text))).collect();
                rows.push(Row { line, follows_blank, cells });
                places.push(Place {
                    start,
                    end: next,
                    has_open_quote: scanned.has_open_quote,
                    is_text,
                    is_spaced,
                    fits_spacing,
                });
            }
            blanks += usize::from(is_blank);
            (start, line, follows_blank) = (next, line + scanned.lines, is_blank);
        }
        let widths = || {
            rows.iter()
                .zip(&places)
                .map(|(row, place)| if place.has_open_quote { 0 } else { row.cells.len() })
        };
        let count = |width| widths().filter(|&other| other == width).count();
        let first = widths().next().unwrap_or(0);
        let is_regular = first > 1 && widths().nth(1) == Some(first) && count(first) * 2 >= rows.len();
        let typical = widths().filter(|&width| width > 1).max_by_key(|&width| (count(width), width));
        // A character that splits neither the first row nor half of all is just a character.
        let is_delimiter = first > 1
            || (count(0) + count(1)) * 2 <= rows.len()
            || rows.iter().any(|row| {
                row.follows_blank
                    && row.cells.len() > 1
                    && Some(row.cells.len()) == rows.last().map(|last| last.cells.len())
            });
        let width = typical.filter(|_| is_delimiter).unwrap_or(1);
        let agreeing = if width > 1 { count(width) } else { 0 };
        Self {
            dialect,
            width,
            agreeing,
            is_regular,
            is_lost_in_blanks: blanks > LEADING_BLANK_ROWS,
            rows,
            places,
        }
    }

    fn merit(&self) -> (bool, usize, usize) {
        (self.is_regular, self.agreeing, self.width)
    }
}

fn choose<'r>(readings: &'r [Reading], options: &Options) -> Result<&'r Reading> {
    let tabs = readings.iter().find(|reading| reading.dialect.delimiter == b'\t' && reading.is_regular);
    match (tabs, readings) {
        // Text is full of commas, but hardly ever has a tab in every line by chance.
        (Some(tabs), _) if options.usual_delimiter() == b'\t' || tabs.agreeing >= readings[0].agreeing => {
            Ok(tabs)
        }
        (_, [best, next, ..]) if best.width > 1 && best.merit() == next.merit() => {
            let (best, next) = (char::from(best.dialect.delimiter), char::from(next.dialect.delimiter));
            Err(fault::ambiguous(text!("both {best:?} and {next:?} split the rows evenly; set `delimiter`")))
        }
        _ => Ok(&readings[0]),
    }
}

fn commonest_width(rows: &[Row]) -> usize {
    let widths = || rows.iter().map(|row| row.cells.len());
    widths().max_by_key(|&width| (widths().filter(|&other| other == width).count(), width)).unwrap_or(0)
}

/// A lone carriage return if the first line ends in one, as old Macintosh programs have it.
fn line_break(sample: &[u8]) -> u8 {
    let mut is_quoted = false;
    let first = sample.iter().position(|&byte| {
        is_quoted ^= byte == b'"';
        !is_quoted && matches!(byte, b'\r' | b'\n')
    });
    let from =
        first.or_else(|| sample.iter().position(|byte| b"\r\n".contains(byte))).unwrap_or(sample.len());
    match sample[from..].iter().find(|&&byte| byte != b'\r') {
        None | Some(b'\n') => b'\n',
        Some(_) => b'\r',
    }
}

/// Excel reads a first line such as `sep=;` as naming the delimiter.
fn declared_delimiter(line: &[u8]) -> Option<u8> {
    let line = line.strip_suffix(b"\r").unwrap_or(line);
    let line = line.strip_prefix(b"\"").and_then(|line| line.strip_suffix(b"\"")).unwrap_or(line);
    let (name, [delimiter, padding @ ..]) = line.split_at_checked(4)? else { return None };
    let is_usable = delimiter.is_ascii() && !b"\"\r\n".contains(delimiter);
    (name.eq_ignore_ascii_case(b"sep=") && is_usable && padding.iter().all(|byte| byte == delimiter))
        .then_some(*delimiter)
}
