//! Workbooks. A sheet is read as it unpacks, within the limits, and its numbers by their digits. A library
//! that hands over floats would change a long number without a word.

mod number;
mod sheet;
mod workbook;
mod xml;

use std::io::{Read, Seek};
use std::mem;

use weir_model::BadRecord;
use weir_value::{Fault, List, Object, Result, Text, Value, object, text};

use self::sheet::{Rows, SheetRow};
use self::workbook::{Sheet, Workbook};
use self::xml::Archive;
use super::header::{self, Row, SAMPLE_ROWS};
use super::{Chunk, Content, Deliver, Each, Position, Reader};
use crate::{Options, fault, whole};

pub(super) const KIND: &str = "sheet";

/// A sheet of one column and at most this many rows is a note.
const NOTE_ROWS: usize = 10;

/// A chunk's body is a list. In it a record stands for itself, and a bad row is `[line, problem, record]`.
pub(super) fn read(file: impl Read + Seek, reader: &Reader, deliver: Deliver) -> Result<()> {
    let Reader { options, chunk_bytes, start } = *reader;
    let mut archive = Archive::open(file)?;
    let (workbook, meter) = (Workbook::read(&mut archive)?, archive.meter.clone());
    let Some(sheet) = choose_sheet(&mut archive, &workbook, options)? else { return Ok(()) };
    let rows = Rows::new(archive.part(&sheet.part)?, &workbook);
    let mut rows = rows.filter(|row| !row.as_ref().is_ok_and(|row| row.line <= options.skip.unwrap_or(0)));
    let mut sample = rows.by_ref().take(SAMPLE_ROWS).collect::<Result<Vec<_>>>()?;
    if sample.is_empty() {
        return Ok(());
    }
    let columns = Columns::take(&mut sample, options)?;

    let layout = object! {"kind" => KIND};
    let (mut entries, mut size, mut line) = (Vec::new(), 0, start.line);
    let mut hand_over = |entries: Vec<Value>, line| {
        let content = Content::pack(options, &layout, 0, entries.into());
        deliver(Chunk { content, next: Position { offset: 0, line }, taken: meter.taken() })
    };
    let mut outcome = Ok(());
    let rest = rows.map_while(|row| row.map_err(|fault| outcome = Err(fault)).ok());
    for row in sample.into_iter().chain(rest).filter(|row| row.line >= start.line) {
        line = row.line + 1;
        let entry = columns.entry(row);
        size += entry.size();
        entries.push(entry);
        if size >= chunk_bytes as u64 {
            size = 0;
            if hand_over(mem::take(&mut entries), line).is_break() {
                return Ok(());
            }
        }
    }
    let _is_last = hand_over(entries, line);
    outcome
}

/// Hidden sheets and notes count only if there is nothing else. `None` if all are empty.
fn choose_sheet<'w>(
    archive: &mut Archive<impl Read + Seek>,
    workbook: &'w Workbook,
    options: &Options,
) -> Result<Option<&'w Sheet>> {
    if let Some(name) = &options.sheet {
        let named = workbook
            .sheets
            .iter()
            .find(|sheet| sheet.name.trim().to_lowercase() == name.trim().to_lowercase());
        let missing =
            || Fault::input(text!("there is no sheet `{name:.60}`, only {}", listed(workbook.sheets.iter())));
        return named.map(Some).ok_or_else(missing);
    }
    let mut filled = Vec::new();
    for sheet in &workbook.sheets {
        let rows = Rows::new(archive.part(&sheet.part)?, workbook).take(NOTE_ROWS + 1);
        let widths = rows.map(|row| row.map(|row| row.cells.len())).collect::<Result<Vec<_>>>()?;
        if let Some(&widest) = widths.iter().max() {
            let is_note = widest <= 1 && widths.len() <= NOTE_ROWS;
            filled.push(((sheet.is_hidden, is_note), sheet));
        }
    }
    let best = filled.iter().map(|(rank, _)| *rank).min();
    filled.retain(|(rank, _)| Some(*rank) == best);
    match filled[..] {
        [] => Ok(None),
        [(_, only)] => Ok(Some(only)),
        _ => Err(fault::ambiguous(text!(
            "several sheets have data; set `sheet` to one of {}",
            listed(filled.into_iter().map(|(_, sheet)| sheet))
        ))),
    }
}

fn listed<'s>(sheets: impl Iterator<Item = &'s Sheet>) -> String {
    sheets.take(20).map(|sheet| format!("`{:.60}`", sheet.name)).collect::<Vec<_>>().join(", ")
}

struct Columns {
    names: Vec<Text>,
    /// Null for every column that has a name.
    blank: Object,
}

impl Columns {
    /// Removes the header from `sample`, with all that stands above it.
    fn take(sample: &mut Vec<SheetRow>, options: &Options) -> Result<Self> {
        let mut above = 0;
        let outline = |row: &SheetRow| {
            let follows_blank = mem::replace(&mut above, row.line) + 1 < row.line;
            Row { line: row.line, follows_blank, cells: row.dense() }
        };
        let rows: Vec<Row> = sample.iter().map(outline).collect();
        let index = header::find(&rows, options, true)?;
        if let Some(problem) = sample[index].problem.as_ref().filter(|_| options.has_header) {
            return Err(fault::at_line(fault::malformed(problem), &options.file, rows[index].line));
        }
        let names = header::names(&rows[index], options)?;
        sample.drain(..index + usize::from(options.has_header));
        let blank = names.iter().filter(|name| !name.is_empty()).map(|name| (name, Value::Null)).collect();
        Ok(Self { names, blank })
    }

    fn entry(&self, SheetRow { line, cells, problem }: SheetRow) -> Value {
        let mut record = self.blank.clone();
        for (column, value) in cells {
            match self.names.get(column).filter(|name| !name.is_empty()) {
                Some(name) => record.insert(name, value),
                None if header::is_blank(&value) => {}
                None => record.insert(header::stand_in(column, &self.names), value),
            }
        }
        let record = Value::from(record);
        match (record.check_limits(), problem) {
            (Ok(()), None) => record,
            (Ok(()), Some(problem)) => vec![line.into(), problem.into(), record].into(),
            (Err(too_large), _) => vec![Value::from(line), too_large.message().into(), Value::Null].into(),
        }
    }
}

pub(super) fn decode(chunk: &Content, each: Each) {
    for entry in chunk.body.as_list().into_iter().flatten() {
        each(match entry.as_list().map(|bad: &List| &bad[..]) {
            Some([line, problem, raw]) => {
                let fault = fault::bad_record(problem.as_str().unwrap_or_default());
                Err(BadRecord { raw: raw.clone(), fault: fault::at_line(fault, chunk.file, whole(line)) })
            }
            _ => Ok(entry.clone()),
        });
    }
}
