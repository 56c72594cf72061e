//! Reading CSV and TSV as people save them.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{assert_reads, assert_refused, gzip, read};

const CLEAN: &str = "sku,name,qty\n01,Größe,2\n02,Nut,3\n";
const RECORDS: &str =
    r#"{"sku": "01", "name": "Größe", "qty": "2"}, {"sku": "02", "name": "Nut", "qty": "3"}"#;

#[test]
fn however_a_table_is_saved_it_gives_the_clean_records() {
    let layouts = [
        CLEAN.to_owned(),
        CLEAN.trim_end().to_owned(),
        format!("\n\n{CLEAN}\n\n"),
        format!("{CLEAN},,\n,,\n"),
        format!("{CLEAN}\x1a"),
        format!("Stock list\n{CLEAN}"),
        format!("Stock list,,\n,,\n{CLEAN}"),
        format!("Stock list\nMade:,2024-01-31\n\n{CLEAN}"),
        format!("sep=,\n{CLEAN}"),
        CLEAN.replace('\n', "\n\n"),
        CLEAN.replace(',', ", "),
        CLEAN.replace(',', ", ").replace(" Nut", r#""Nut""#),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace("sku,name,qty", " sku , name ,\u{a0}qty "),
        CLEAN.replace("sku,name,qty", r#""sku", "name", "qty""#),
    ];
    for layout in &layouts {
        for delimiter in [",", ";", "\t", "|"] {
            for line_break in ["\n", "\r\n", "\r"] {
                let text = layout.replace(',', delimiter).replace('\n', line_break);
                assert_reads("STOCK.CSV", "", text, RECORDS);
            }
        }
    }
}

#[test]
fn a_byte_order_mark_or_gzip_needs_no_option() {
    let marked = format!("\u{feff}{CLEAN}");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    for file in [marked.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        assert_reads("a.csv", "", &file, RECORDS);
        assert_reads("a.csv", r#""encoding": "windows-1252""#, &file, RECORDS);
        assert_reads("a.csv.gz", "", gzip(&file[..]), RECORDS);
    }
    let (first, second) = CLEAN.as_bytes().split_at(20);
    assert_reads("a.csv", "", [gzip(first), gzip(second)].concat(), RECORDS);
}

#[test]
fn cells_are_exactly_their_text() {
    for (name, file, records) in [
        ("a.csv", "a;b\n1,50;2,5\n", r#"{"a": "1,50", "b": "2,5"}"#),
        ("a.csv", "a,b\r\n\"x\r\ny\",\"5\"\" nail\"\r\n", r#"{"a": "x\r\ny", "b": "5\" nail"}"#),
        ("a.csv", "a,b\n 1 ,5\" nail\n", r#"{"a": " 1 ", "b": "5\" nail"}"#),
        ("a.csv", "a,b\n\"\",\n", r#"{"a": "", "b": ""}"#),
        ("a.csv", "name\nAda\nx;y\nBob\n", r#"{"name": "Ada"}, {"name": "x;y"}, {"name": "Bob"}"#),
        ("a.csv", ",a\n0,x\n", r#"{"column1": "0", "a": "x"}"#),
        ("a.tsv", "a\tb\n\"Heroes\" album\t1,2\n", r#"{"a": "\"Heroes\" album", "b": "1,2"}"#),
        ("a.csv", "a,b\n1, 2\n", r#"{"a": "1", "b": " 2"}"#),
        ("a.csv", "a,b\n", ""),
        ("a.csv", "", ""),
    ] {
        assert_reads(name, "", file, records);
    }
}

#[test]
fn options_override_what_would_be_found() {
    for (members, file, records) in [
        (r#""header": false"#, &b"1,2\n"[..], r#"{"column1": "1", "column2": "2"}"#),
        (r#""header": false, "columns": ["x", "y"]"#, b"1,2\n", r#"{"x": "1", "y": "2"}"#),
        (r#""columns": ["x", "y"]"#, b"a,a\n1,2\n", r#"{"x": "1", "y": "2"}"#),
        (r#""skip": 1"#, b"x,y\na,b\n1,2\n", r#"{"a": "1", "b": "2"}"#),
        (r#""delimiter": ":""#, b"a:b\n1,2:3\n", r#"{"a": "1,2", "b": "3"}"#),
        (r#""encoding": "windows-1252""#, b"\xe4,b\n\x80,2\n", r#"{"ä": "€", "b": "2"}"#),
    ] {
        assert_reads("a.csv", members, file, records);
    }
}

#[test]
fn a_bad_row_names_its_line_and_the_rest_goes_on() {
    assert_reads(
        "a.csv",
        "",
        b"a,b\n\"1\n1\",2\n3\n4,5,6\n\"7,8\n\xe4,9\n\n10,11\n",
        r#"{"a": "1\n1", "b": "2"},
        "file.badRecord: `a.csv`, line 4: the row has 1 cell, not 2",
        "file.badRecord: `a.csv`, line 5: the row has 3 cells, not 2",
        "file.badRecord: `a.csv`, line 6: a quote opens a cell, and none closes it at the cell's end",
        "file.encoding: `a.csv`, line 7: this is not UTF-8 text; set `encoding`, for example to `windows-1252`",
        {"a": "10", "b": "11"}"#,
    );
    assert_reads(
        "a.csv",
        r#""encoding": "shift_jis""#,
        b"a,b\n\x82 ,1\n\x82\xa0,2\n",
        r#""file.encoding: `a.csv`, line 2: this is not Shift_JIS text; set `encoding`", {"a": "あ", "b": "2"}"#,
    );
}

#[test]
fn a_file_that_cannot_be_told_names_the_cause_and_the_option() {
    for (members, file, parts) in [
        ("", &b"a,b;c\n1,2;3\n"[..], ["file.ambiguous", "`delimiter`"]),
        ("", b"a,a\n1,2\n", ["`a` twice", "`columns`"]),
        ("", b"Report,May\n\nsku,qty\n1,2\n", ["line 1, or line 3", "`skip`"]),
        ("", b"\xe4,b\n1,2\n", ["line 1", "`encoding`"]),
        ("", b"a\0,\0b\0\n\0", ["zero byte", "`encoding`"]),
        ("", b"PK\x03\x04", ["zip archive", "`format`"]),
        (r#""columns": ["b"]"#, b"a,b\n1,2\n", ["`columns`", "`b` in another place"]),
        ("", &gzip(CLEAN.as_bytes())[..12], ["file.malformed", "cut short"]),
    ] {
        assert_refused(&read("a.csv", members, file), &parts);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..<_>::default() })]

    #[test]
    fn any_text_is_read_alike_wherever_it_is_cut(header in "(a[,\t]b\n(1[,\t]2\n){10})?", rest in "[a1é ,;\t\"\r\n]{0,60}") {
        read("a.csv", "", header + &rest);
    }
}
