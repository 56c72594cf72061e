//! CSV and TSV.

mod dialect;
mod survey;

use memchr::memrchr;
use weir_value::{Fault, List, Object, Projection, Result, Text, Value, object, text};

use self::dialect::{Cell, Dialect};
use super::buffer::Buffer;
use super::{Content, Deliver, Each, header};
use crate::limits::{COLUMNS, RECORD_BYTES};
use crate::{fault, whole};

pub(super) const KIND: &str = "csv";

/// What the rows of one file have in common.
struct Layout {
    dialect: Dialect,
    /// Whether a space follows every delimiter, and so belongs to it.
    is_spaced: bool,
    names: Vec<Text>,
    /// The cells that a row may have. Those that have no column must be empty.
    least: usize,
    most: usize,
}

impl Layout {
    fn pack(&self) -> Value {
        let Self { dialect: Dialect { delimiter, line_break }, is_spaced, names, least, most } = self;
        object! {
            "kind" => KIND,
            "delimiter" => u32::from(*delimiter),
            "lineBreak" => u32::from(*line_break),
            "spaced" => *is_spaced,
            "names" => List::from_iter(names),
            "least" => *least,
            "most" => *most,
        }
    }

    fn of(layout: &Value) -> Self {
        let number = |name| layout.get(name).map_or(0, whole) as usize;
        let names = layout.get("names").and_then(Value::as_list).into_iter().flatten();
        Self {
            dialect: Dialect { delimiter: number("delimiter") as u8, line_break: number("lineBreak") as u8 },
            is_spaced: layout.get("spaced").is_some_and(Value::is_true),
            names: names.filter_map(|name| name.to_text().ok()).collect(),
            least: number("least"),
            most: number("most"),
        }
    }

    fn check(&self, cells: &[Cell], row: &[u8]) -> Result<()> {
        let spare = cells.get(self.names.len()..).unwrap_or_default();
        if cells.len() > COLUMNS {
            Err(too_wide())
        } else if (self.least..=self.most).contains(&cells.len())
            && spare.iter().all(|cell| cell.is_empty(row))
        {
            Ok(())
        } else {
            let (found, plural) = (cells.len(), if cells.len() == 1 { "" } else { "s" });
            let expected = if found < self.least { self.least } else { self.names.len() };
            Err(fault::bad_record(text!("the row has {found} cell{plural}, not {expected}")))
        }
    }
}

pub(super) fn read(mut buffer: Buffer, deliver: Deliver) -> Result<()> {
    let Some(layout) = survey::survey(&mut buffer)? else { return Ok(()) };
    let dialect = layout.dialect;
    let cut = |buffer: &mut Buffer| {
        let held = buffer.held();
        Ok(match buffer.has_ended {
            true => held.len(),
            false => dialect.whole_rows(whole_lines(held, dialect), held.len() > RECORD_BYTES),
        })
    };
    buffer.pump(&layout.pack(), cut, deliver)
}

fn whole_lines(text: &[u8], dialect: Dialect) -> &[u8] {
    &text[..memrchr(dialect.line_break, text).map_or(0, |last| last + 1)]
}

pub(super) fn decode(chunk: &Content, wanted: Option<&Projection>, each: Each) {
    let layout = Layout::of(chunk.layout);
    // The name of each column that is wanted, and whether the header gave it.
    let columns: Vec<(usize, Text, bool)> = (layout.names.iter().enumerate())
        .map(|(index, name)| match name.is_empty() {
            true => (index, header::stand_in(index, &layout.names), false),
            false => (index, name.clone(), true),
        })
        .filter(|(_, name, _)| wanted.is_none_or(|wanted| wanted.get(name).is_some()))
        .collect();
    let (mut rest, mut line, mut cells) = (chunk.bytes(), chunk.line, Vec::new());
    while !rest.is_empty() {
        let row = layout.dialect.scan(rest, &mut cells);
        if layout.is_spaced {
            cells.iter_mut().skip(1).for_each(|cell| *cell = cell.without_space(row.text));
        }
        if !row.is_blank(&cells) {
            let checked = if row.has_open_quote { Err(open_quote()) } else { layout.check(&cells, row.text) };
            let text =
                checked.and_then(|()| str::from_utf8(row.text).map_err(|_| fault::not_text(chunk.charset)));
            let record = text.map(|text| {
                let mut record = Object::with_capacity(columns.len());
                for (index, name, is_named) in &columns {
                    if let Some(cell) = cells.get(*index).filter(|cell| *is_named || !cell.is_empty(row.text))
                    {
                        record.insert(name, cell.text(text));
                    }
                }
                record.into()
            });
            each(record.map_err(|fault| chunk.bad_text(row.text, line, fault)));
        }
        (rest, line) = (row.rest, line + row.lines);
    }
}

fn open_quote() -> Fault {
    fault::bad_record("a quote opens a cell, and none closes it at the cell's end")
}

fn too_wide() -> Fault {
    Fault::too_large(text!("the row is over the limit of {COLUMNS} cells"))
}
