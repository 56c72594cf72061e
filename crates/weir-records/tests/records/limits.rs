//! What would exhaust the memory is refused at a limit.

use std::io::{self, Read};

use weir_records::limits::{
    CELL_LENGTH, COLUMNS, LEADING_BLANK_ROWS, RECORD_BYTES, SHEET_ROWS, UNPACKED_FREELY,
};
use weir_records::{Encoder, Reader};
use weir_value::{Value, object};

use crate::xlsx::{SHEET, with_part};
use crate::{assert_refused, collect, gzip, options, read_once, write};

#[test]
fn an_endless_record_is_refused_after_the_records_before_it() {
    for (name, start) in [("a.csv", "a,b\n1,2\n"), ("a.jsonl", "\n1\n"), ("a.json", "[\n1,\n\"")] {
        let (options, endless) = (options(name, "").unwrap(), start.as_bytes().chain(io::repeat(b'x')));
        let (records, _) = collect(|deliver| Reader::new(&options).read_pipe(endless, deliver));
        assert_refused(&records, &["tooLarge", "limit of 32 MiB"]);
        assert_eq!(records.len(), 2);
    }
}

#[test]
fn a_gzip_bomb_is_refused() {
    let member = gzip(io::repeat(b' ').take(1 << 20).chain(&b"\n"[..]));
    assert_refused(&read_once("a.jsonl.gz", "", &member.repeat(10_000)), &["tooLarge", "250 times its size"]);
}

#[test]
fn blank_rows_are_not_searched_without_end_for_a_table() {
    let options = options("a.csv", "").unwrap();
    let (records, _) = collect(|deliver| Reader::new(&options).read_pipe(io::repeat(b'\n'), deliver));
    assert_refused(&records, &["tooLarge", "10000 blank rows"]);

    let blanks = "\n".repeat(LEADING_BLANK_ROWS);
    let file = format!("{blanks}a;b\n{blanks}{blanks}1;2\n");
    assert_eq!(read_once("a.csv", "", file.as_bytes()), [object! {"a" => "1", "b" => "2"}]);
}

#[test]
fn a_zip_bomb_is_refused() {
    for part in [SHEET, "xl/sharedStrings.xml"] {
        let bomb = with_part(part, io::repeat(b' ').take(UNPACKED_FREELY + (1 << 20)));
        assert_refused(&read_once("a.xlsx", "", &bomb), &["tooLarge", "250 times its size"]);
    }
}

#[test]
fn a_row_with_too_many_cells_is_refused() {
    let file = format!("a,b\n1,2\n3,4\n{}\n", ",".repeat(COLUMNS));
    assert_refused(&read_once("a.csv", "", file.as_bytes()), &["tooLarge", "line 4", "16384 cells"]);
}

#[test]
fn what_could_not_be_read_back_is_not_written() {
    let wide: Value = (0..=COLUMNS).map(|n| (n.to_string(), n)).collect::<weir_value::Object>().into();
    for (name, record, cause) in [
        ("a.jsonl", "x".repeat(RECORD_BYTES).into(), "32 MiB"),
        ("a.csv", wide, "16384 columns"),
        ("a.xlsx", object! {"a" => "x".repeat(CELL_LENGTH + 1)}, "32767 characters"),
    ] {
        assert_refused(&write(name, "", &[record], 1).1, &["tooLarge", cause]);
    }
}

#[test]
fn a_full_sheet_takes_no_more() {
    let mut encoder = Encoder::for_file(options("a.xlsx", "").unwrap()).unwrap();
    encoder.restore(&object! {"records" => SHEET_ROWS - 2});
    assert!(encoder.encode(&[object! {"a" => 1}]).is_ok());
    assert!(
        encoder.encode(&[object! {"a" => 1}]).is_err_and(|fault| fault.message().contains("1048576 rows"))
    );
}
