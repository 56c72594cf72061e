//! Writing, and reading back.

use std::io::{self, Cursor};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use weir_records::Encoder;
use weir_value::{Object, Value};
use zip::ZipArchive;

use crate::xlsx::SHEET;
use crate::{assert_reads, assert_refused, list, options, read_once, write};

#[test]
fn files_have_these_bytes_however_the_records_are_batched() {
    for (name, members, records, expected) in [
        (
            "a.csv",
            "",
            r#"{"a": 1.5, "b": null}, {"b": [1, "x"], "a": true}"#,
            &b"a,b\n1.5,\ntrue,\"[1,\"\"x\"\"]\"\n"[..],
        ),
        ("a.csv", "", r#"{"a": "x;\ny"}, {"a": ";"}, {"b": 2}"#, b"a,b\n\"x;\ny\",\n\";\",\n,2\n"),
        ("a.csv", r#""columns": ["b", "c"]"#, r#"{"a": 1, "b": 2}"#, b"b,c\n2,\n"),
        ("a.csv", r#""columns": ["b", "c"]"#, "", b"b,c\n"),
        ("a.csv", r#""delimiter": ";", "bom": true"#, r#"{"a": "1,5", "b": 2}"#, b"\xef\xbb\xbfa;b\n1,5;2\n"),
        ("a.csv", r#""encoding": "latin1", "header": false"#, r#"{"a": "ä"}"#, b"\xe4\n"),
        ("a.tsv", "", r#"{"a": "x,y", "b": 2}"#, b"a\tb\nx,y\t2\n"),
        ("a.json", "", r#"{"a": 1}, 2"#, b"[\n{\"a\":1},\n2\n]\n"),
        ("a.json", "", "", b"[]\n"),
        ("a.jsonl", "", r#"{"a": 1}, 2"#, b"{\"a\":1}\n2\n"),
        ("a.csv", "", "", b""),
    ] {
        for batch in [1, 100] {
            let (file, rejected) = write(name, members, &list(records), batch);
            assert_eq!(
                (file.escape_ascii().to_string(), rejected),
                (expected.escape_ascii().to_string(), vec![])
            );
        }
    }
}

#[test]
fn text_that_a_spreadsheet_would_execute_is_marked_in_csv() {
    let cells = ["=1+1", "+SUM(A1)", "-2+cmd|x", "@x!y", "-5", "+49 (30) 123", "@ada", "a=b"];
    let records: Vec<Value> =
        cells.iter().map(|&cell| Object::from_iter([("=h", cell), ("n", "1")]).into()).collect();
    let firsts = |members| {
        let file = String::from_utf8(write("a.csv", members, &records, 1).0).unwrap();
        file.lines().map(|line| line.split(',').next().unwrap()).collect::<Vec<_>>().join("  ")
    };
    assert_eq!(firsts(""), "'=h  '=1+1  '+SUM(A1)  '-2+cmd|x  '@x!y  -5  +49 (30) 123  @ada  a=b");
    assert_eq!(firsts(r#""formulas": "keep""#), format!("=h  {}", cells.join("  ")));
}

#[test]
fn in_a_sheet_text_stays_text_and_no_number_loses_a_digit() {
    let kept = r#""=a": "=1+1", "b": "<r></r></is></c><c><f>1</f></c><r></r>", "c": " _x000D_\r\u0001 ", "d": 0.1, "e": true"#;
    let records = list(&format!(r#"{{{kept}, "f": 9007199254740993001, "g": [1], "h": null}}"#));
    let (file, _) = write("a.xlsx", r#""sheet": "R&D""#, &records, 1);
    let expected = format!(r#"{{{kept}, "f": "9007199254740993001", "g": "[1]", "h": null}}"#);
    assert_reads("a.xlsx", r#""sheet": "R&D""#, &file, &expected);
    let sheet =
        io::read_to_string(ZipArchive::new(Cursor::new(file)).unwrap().by_name(SHEET).unwrap()).unwrap();
    assert!(!sheet.contains("<f"), "{sheet}");
    assert_reads("a.xlsx", "", write("a.xlsx", "", &[], 1).0, "");
}

#[test]
fn a_record_that_cannot_be_written_is_left_out_alone() {
    let records = list(r#"{"a": "x"}, 5, {"a": "あ"}, {"a": "y"}"#);
    let (file, rejected) = write("a.csv", r#""encoding": "windows-1252""#, &records, 100);
    assert_eq!(file, b"a\nx\ny\n");
    assert_refused(&rejected[..1], &["file.badRecord", "must be an object"]);
    assert_refused(&rejected, &["file.encoding", "windows-1252 has no 'あ'"]);
}

#[test]
fn a_pipe_takes_no_column_after_its_first_batch() {
    let mut encoder = Encoder::for_pipe(options("a.csv", "").unwrap()).unwrap();
    assert_eq!(encoder.encode(&list(r#"{"a": 1}, {"b": 2}"#)).unwrap().bytes, b"a,b\n1,\n,2\n");
    let later = encoder.encode(&list(r#"{"c": 3}, {"b": 4}"#)).unwrap();
    assert_eq!(later.bytes, b",4\n");
    assert!(matches!(&later.rejected[..], [(0, fault)] if fault.message().contains("`columns`")));
}

#[test]
fn options_that_make_no_sense_are_refused() {
    for (name, members, cause) in [
        ("a.txt", "", "set `format`"),
        ("a.csv", r#""format": "xml""#, "`format` must be"),
        ("a.csv", r#""delimiter": "ab""#, "`delimiter` must be"),
        ("a.csv", r#""encoding": "utf-16le""#, "read but not written"),
        ("a.csv", r#""columns": ["a", "a"]"#, "different names"),
        ("a.json", r#""sheet": "a""#, "`sheet` does not apply"),
        ("a.xlsx", r#""sheet": "a/b""#, "`sheet` must have"),
        ("a.xlsx.gz", "", "compressed already"),
    ] {
        let fault = options(name, members).and_then(Encoder::for_file).err().unwrap();
        assert!(fault.code() == "input" && fault.message().contains(cause), "{fault:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..<_>::default() })]

    #[test]
    fn a_table_of_texts_is_read_back_with_no_option(
        rows in (1..4_usize).prop_flat_map(|width| prop::collection::vec(prop::collection::vec("[a1é ,;|\t\"\r\n]{0,4}", width), 1..6)),
    ) {
        let record = |cells: &Vec<String>| Object::from_iter(["x", "y", "z"].into_iter().zip(cells.iter().map(String::as_str))).into();
        let records: Vec<Value> = rows.iter().map(record).collect();
        for name in ["a.csv", "a.tsv", "a.csv.gz", "a.json", "a.jsonl.gz"] {
            prop_assert_eq!(&read_once(name, "", &write(name, "", &records, 2).0), &records, "in {}", name);
        }
    }
}
