//! Reading workbooks.

use std::io::{self, Cursor, Read, Write};

use rust_xlsxwriter::{Format, Workbook};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::{assert_reads, assert_refused, read, read_once};

pub(crate) const SHEET: &str = "xl/worksheets/sheet1.xml";

/// Each sheet has a name, and rows of texts that `|` separates.
pub(crate) fn workbook(sheets: &[(&str, &[&str])]) -> Workbook {
    let mut workbook = Workbook::new();
    for (name, rows) in sheets {
        let sheet = workbook.add_worksheet().set_name(*name).unwrap();
        sheet.write_row_matrix(0, 0, rows.iter().map(|row| row.split('|'))).unwrap();
    }
    workbook
}

/// A small workbook with one of its parts replaced.
pub(crate) fn with_part(name: &str, mut content: impl Read) -> Vec<u8> {
    let file = workbook(&[("One", &["a", "x"])]).save_to_buffer().unwrap();
    let (mut old, mut new) =
        (ZipArchive::new(Cursor::new(file)).unwrap(), ZipWriter::new(Cursor::new(Vec::new())));
    for index in 0..old.len() {
        if old.index_for_name(name) != Some(index) {
            new.raw_copy_file(old.by_index(index).unwrap()).unwrap();
        }
    }
    new.start_file(name, SimpleFileOptions::default()).unwrap();
    io::copy(&mut content, &mut new).and_then(|_| new.flush()).unwrap();
    new.finish().unwrap().into_inner()
}

#[test]
fn titles_blank_rows_margins_and_padded_headers_change_nothing() {
    for rows in [
        &["sku|name", "01|Bolt", "02|"][..],
        &[" sku |name ", "", "01|Bolt", " | ", "02"],
        &["Stock list", "sku|name", "01|Bolt", "02"],
        &["", "|Stock list", "", "|sku|name", "|01|Bolt", "|02"],
    ] {
        let file = workbook(&[("Empty", &[]), ("Read me", &["Exported", "today"]), ("Stock", rows)])
            .save_to_buffer()
            .unwrap();
        assert_reads("A.XLSX", "", file, r#"{"sku": "01", "name": "Bolt"}, {"sku": "02", "name": null}"#);
    }
}

#[test]
fn a_number_means_what_its_format_shows() {
    for (number, format, expected) in [
        (1.1, "0.00", "1.1"),
        (4006381333931.0, "0.00E+00", "4006381333931"),
        (1067.0, "00000", r#""01067""#),
        (5.0, r#"0 "days""#, "5"),
        (-5.0, "[Red]0", "-5"),
        (45322.0, "dd.mm.yyyy", r#""2024-01-31""#),
        (59.0, "mmm yy", r#""1900-02-28""#),
        (45322.5, "m/d/yy h:mm", r#""2024-01-31T12:00:00""#),
        (0.75, "h:mm AM/PM", r#""18:00:00""#),
        (1.5, "[h]:mm", r#""36:00:00""#),
    ] {
        let mut workbook = workbook(&[("One", &["a"])]);
        let format = Format::new().set_num_format(format);
        workbook.worksheet_from_index(0).unwrap().write_with_format(1, 0, number, &format).unwrap();
        assert_reads("a.xlsx", "", workbook.save_to_buffer().unwrap(), &format!(r#"{{"a": {expected}}}"#));
    }
}

#[test]
fn cells_are_read_as_other_programs_spell_them() {
    for (cell, expected) in [
        ("<c><v>9007199254740993001</v></c>", r#"{"a": 9007199254740993001}"#),
        ("<c><v>1.1000000000000001</v></c>", r#"{"a": 1.1}"#),
        ("<c><f>0.1+0.2</f><v>0.30000000000000004</v></c>", r#"{"a": 0.3}"#),
        (r#"<c t="b"><v>1</v></c><c r="C2" t="e"><v>#N/A</v></c>"#, r##"{"a": true, "column3": "#N/A"}"##),
        (
            r#"<c t="inlineStr"><is><r><t>a&amp;</t></r><r><t>_x000D_</t></r><rPh><t>z</t></rPh></is></c>"#,
            r#"{"a": "a&\r"}"#,
        ),
        (r#"<c t="s"><v>99</v></c>"#, r#""file.badRecord: `a.xlsx`, line 2: cell A2 is damaged""#),
        (
            "<c><f>1+1</f></c>",
            r#""file.badRecord: `a.xlsx`, line 2: cell A2 has a formula that was never calculated; open the workbook and save it""#,
        ),
    ] {
        let rows = format!(r#"<row><c t="s"><v>0</v></c></row><row>{cell}</row><row><c><v>7</v></c></row>"#);
        let sheet = format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
        assert_reads("a.xlsx", "", with_part(SHEET, sheet.as_bytes()), &format!(r#"{expected}, {{"a": 7}}"#));
    }
}

#[test]
fn of_several_sheets_with_data_one_must_be_named() {
    let mut workbook = workbook(&[("May", &["a", "1"]), ("June", &["a", "2"])]);
    let file = workbook.save_to_buffer().unwrap();
    assert_refused(&read("a.xlsx", "", &file), &["file.ambiguous", "`sheet` to one of `May`, `June`"]);
    assert_refused(&read("a.xlsx", r#""sheet": "July""#, &file), &["no sheet `July`, only `May`, `June`"]);
    assert_reads("a.xlsx", r#""sheet": "june""#, &file, r#"{"a": "2"}"#);
    workbook.worksheet_from_index(1).unwrap().set_hidden(true);
    assert_reads("a.xlsx", "", workbook.save_to_buffer().unwrap(), r#"{"a": "1"}"#);
}

#[test]
fn damage_anywhere_is_refused_or_harmless() {
    let file = workbook(&[("One", &["a|b", "x|y"])]).save_to_buffer().unwrap();
    let records = read_once("a.xlsx", "", &file);
    for place in (0..file.len()).step_by(13) {
        let mut damaged = file.clone();
        damaged[place] ^= 0x55;
        for read in [read_once("a.xlsx", "", &damaged), read_once("a.xlsx", "", &file[..place])] {
            if read != records {
                assert_refused(&read, &["file.malformed: `a.xlsx`"]);
            }
        }
    }
    assert_refused(&read("a.xlsx", "", "a,b\n1,2\n"), &["not a workbook", "`format`"]);
    assert_refused(&read("a.xlsx", "", b"\xd0\xcf\x11\xe0...."), &["password", "`.xls`"]);
}
