//! CSV text to and from records.

use std::collections::BTreeSet;

use csv::{ErrorKind, ReaderBuilder, WriterBuilder};
use weir_value::{Fault, List, Object, Result, Text, Value, limits, text};

use super::lists::as_items;
use crate::call::Call;
use crate::function::Body::Plain;
use crate::{Category, Function};

pub(super) const CATEGORY: Category = Category {
    title: "CSV",
    introduction: "The option `delimiter` is one character, a comma by default. `header` is true by default.",
    functions: &[
        Function {
            signature: "parseCsv(text, options?)",
            summary: "An object for each row or, without a `header`, a list. Cells are text. A row whose length \
                differs from the header's fails, and so does a header that repeats a name.",
            examples: &[
                (r"parseCsv('sku,qty\nA-1,007')", r#"[{"sku": "A-1", "qty": "007"}]"#),
                ("parseCsv('a;b', {delimiter: ';', header: false})", r#"[["a", "b"]]"#),
            ],
            body: Plain(parse),
        },
        Function {
            signature: "toCsv(rows, options?)",
            summary: "Objects or lists as CSV. `columns` defaults to every member's name. Text that a spreadsheet \
                would execute gets a leading `'`, unless `formulas` is `keep`.",
            examples: &[
                ("toCsv([{sku: 'A,1', qty: 2}])", r#""sku,qty\n\"A,1\",2\n""#),
                ("toCsv([{a: '=1+1', b: -2}], {columns: ['b', 'a'], header: false})", r#""-2,'=1+1\n""#),
            ],
            body: Plain(write),
        },
    ],
};

fn delimiter(call: &Call<'_>, option: &Value) -> Result<u8> {
    match option.as_str().map(str::as_bytes) {
        None if option.is_null() => Ok(b','),
        Some(&[byte]) if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err(call.fault(text!("`delimiter` must be one ASCII character, not {}", option.describe()))),
    }
}

fn refusal(call: &Call<'_>, bytes: &[u8], error: &csv::Error) -> Fault {
    match error.kind() {
        ErrorKind::UnequalLengths { pos: Some(at), expected_len, len } => {
            // The reader places a record where the one before ended, ahead of blank lines and of a CRLF's LF.
            let gap = bytes.iter().skip(at.byte() as usize).take_while(|byte| b"\r\n".contains(byte));
            let line = at.line() + gap.filter(|&&byte| byte == b'\n').count() as u64;
            let plural = if *len == 1 { "" } else { "s" };
            call.fault(text!("line {line} has {len} cell{plural}, but the header has {expected_len}"))
        }
        _ => call.fault(error),
    }
}

fn parse(call: &Call<'_>) -> Result<Value> {
    let (bytes, [separator, header]) = (call.bytes(0)?, call.options(1, ["delimiter", "header"])?);
    let has_header = header.present().is_none_or(Value::is_true);
    let mut reader = ReaderBuilder::new()
        .delimiter(delimiter(call, separator)?)
        .has_headers(has_header)
        .flexible(!has_header)
        .from_reader(&*bytes);
    let names: Vec<Text> =
        reader.headers().map_err(|error| refusal(call, &bytes, &error))?.iter().map(Text::from).collect();
    let mut seen = BTreeSet::new();
    if let Some(repeated) = names.iter().find(|name| has_header && !seen.insert(*name)) {
        return Err(call.fault(text!("the header has the name `{repeated:.40}` twice")));
    }
    let rows = reader.records().map(|record| {
        let cells = record.map_err(|error| refusal(call, &bytes, &error))?;
        call.env().spend(cells.len() as u64)?;
        Ok(match has_header {
            true => names.iter().zip(&cells).collect::<Object>().into(),
            false => List::from_iter(&cells).into(),
        })
    });
    List::try_collect(rows).map(Value::from)
}

fn write(call: &Call<'_>) -> Result<Value> {
    let [separator, header, columns, formulas] =
        call.options(1, ["delimiter", "header", "columns", "formulas"])?;
    let (rows, keeps_formulas) = (call.list(0)?, formulas.as_str() == Some("keep"));
    call.whole(0)?;
    let mut names = as_items(columns).iter().map(Value::to_text).collect::<Result<Vec<_>>>()?;
    if names.is_empty() {
        let (all, mut seen) =
            (rows.iter().filter_map(Value::as_object).flat_map(Object::keys), BTreeSet::new());
        names.extend(all.filter(|name| seen.insert(*name)).cloned());
    }
    let mut writer =
        WriterBuilder::new().delimiter(delimiter(call, separator)?).flexible(true).from_writer(Vec::new());
    let has_header = header.present().is_none_or(Value::is_true) && !names.is_empty();
    for row in has_header.then(|| Value::from(List::from_iter(&names))).iter().chain(rows) {
        let cells: Vec<&Value> = match row {
            Value::Object(row) => names.iter().map(|name| row.get(name).unwrap_or(Value::NULL)).collect(),
            row => as_items(row).iter().collect(),
        };
        call.env().spend(cells.len() as u64)?;
        for cell in cells {
            let text = match cell.as_str() {
                Some(text) if !keeps_formulas && is_formula(text) => text!("'{text}"),
                _ => cell.to_text()?,
            };
            writer.write_field(text.as_bytes()).map_err(|error| call.fault(error))?;
            limits::check_text(writer.get_ref().len())?;
        }
        writer.write_record(None::<&[u8]>).map_err(|error| call.fault(error))?;
    }
    let bytes = writer.into_inner().map_err(|error| call.fault(error))?;
    Ok(String::from_utf8_lossy(&bytes).into())
}

/// Whether a spreadsheet would execute a cell with this text. Numbers and phone numbers are left alone.
pub fn is_formula(text: &str) -> bool {
    text.starts_with('=')
        || (text.starts_with(['+', '-', '@'])
            && text.contains(char::is_alphabetic)
            && text.contains(['(', '|', '!']))
}
