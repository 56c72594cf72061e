//! Writing a workbook of one sheet. The body has a line of JSON for each row, with the list of its cells.

use std::error::Error;
use std::io::{BufRead, Write};

use rust_xlsxwriter::{DocProperties, ExcelDateTime, Workbook, Worksheet, XlsxError};
use weir_value::json::{self, Style};
use weir_value::{Fault, Result, Value, text};

use super::columns::Columns;
use crate::limits::{CELL_LENGTH, SHEET_ROWS};
use crate::{Options, fault};

/// The digits of a number that a spreadsheet keeps.
const SHEET_DIGITS: usize = 15;
/// A sheet is so repetitive that harder packing gains little.
const COMPRESSION: u8 = 2;

pub(super) fn sheet_name(options: &Options) -> &str {
    options.sheet.as_deref().unwrap_or("Sheet1")
}

/// Whether another record can follow `records` others.
pub(super) fn check_room(records: u64, options: &Options) -> Result<()> {
    let full = || Fault::too_large(text!("a sheet has a limit of {SHEET_ROWS} rows; write CSV instead"));
    match records + u64::from(options.has_header) {
        ..SHEET_ROWS => Ok(()),
        _ => Err(fault::in_file(full(), &options.file)),
    }
}

pub(super) fn write_row<'c>(out: &mut Vec<u8>, cells: impl Iterator<Item = &'c Value>) -> Result<()> {
    let row = Value::from(cells.map(for_a_sheet).collect::<Result<Vec<_>>>()?);
    json::write(out, &row, Style::COMPACT).map_err(fault::from_io)?;
    out.push(b'\n');
    Ok(())
}

/// What a sheet cannot hold as it is becomes text.
fn for_a_sheet(cell: &Value) -> Result<Value> {
    let text = cell.to_text()?;
    match cell {
        Value::Null | Value::Bool(_) => Ok(cell.clone()),
        Value::Number(_) if survives_as_float(&text) => Ok(cell.clone()),
        _ if text.len() > CELL_LENGTH && text.encode_utf16().count() > CELL_LENGTH => {
            Err(Fault::too_large(text!("a cell is over the limit of {CELL_LENGTH} characters")))
        }
        _ => Ok(text.into()),
    }
}

fn survives_as_float(spelling: &str) -> bool {
    let whole_digits = spelling.trim_start_matches('-').bytes().take_while(u8::is_ascii_digit).count();
    let significant = spelling.trim_matches(['-', '0', '.']).bytes().filter(u8::is_ascii_digit).count();
    spelling.len() < 300 && whole_digits.max(significant) <= SHEET_DIGITS
}

pub(super) fn render(
    body: impl BufRead,
    file: impl Write + Send + 'static,
    columns: &Columns,
    options: &Options,
) -> Result<(), Box<dyn Error + Send + Sync>> {
    let mut workbook = Workbook::new();
    // With a fixed date, the same records always make the same bytes.
    let properties = DocProperties::new().set_creation_datetime(&ExcelDateTime::from_ymd(1980, 1, 1)?);
    workbook.set_properties(&properties).set_zip_compression_level(COMPRESSION).save_to_writer_start(file)?;
    let sheet = workbook.add_worksheet_with_streaming()?.set_name(sheet_name(options))?;
    if options.has_header {
        put_row(sheet, 0, columns.header())?;
    }
    for (row, line) in (u32::from(options.has_header)..).zip(body.split(b'\n')) {
        let cells = json::parse(&line?).map_err(|error| fault::malformed(error.problem))?;
        put_row(sheet, row, cells.as_list().into_iter().flatten())?;
    }
    Ok(workbook.save_to_writer_finish()?)
}

fn put_row<'c>(
    sheet: &mut Worksheet,
    row: u32,
    cells: impl Iterator<Item = &'c Value>,
) -> Result<(), XlsxError> {
    for (column, cell) in (0..).zip(cells) {
        match cell {
            Value::Bool(flag) => sheet.write_boolean(row, column, *flag)?,
            Value::Number(number) => sheet.write_number(row, column, number.to_f64())?,
            Value::Text(text) => sheet.write_string(row, column, text.as_str())?,
            _ => continue,
        };
    }
    Ok(())
}
