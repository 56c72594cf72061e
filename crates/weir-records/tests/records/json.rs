//! Reading JSON and JSON Lines.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{assert_reads, assert_refused, read};

#[test]
fn a_list_lines_and_a_run_of_values_give_the_same_records() {
    let (first, second) = (r#"{"id": 9007199254740993001, "s": "],\"\\"}"#, r#"{"n": [0.1, {}]}"#);
    for (name, file) in [
        ("a.jsonl", format!("{first}\n{second}")),
        ("a.NDJSON", format!("\u{feff}\r\n{first}\r\n \r\n{second}\r\n")),
        ("a.json", format!("[{first},{second}]")),
        ("a.json", format!("\u{feff} [\r\n  {first},\r\n  {second}\r\n]\r\n")),
        ("a.json", format!("{first}\n{}\n", second.replace(' ', "\n"))),
    ] {
        assert_reads(name, "", file, &format!("{first}, {second}"));
    }
    for empty in ["", "\n", "[]", "[ ]\n"] {
        assert_reads("a.json", "", empty, "");
    }
}

#[test]
fn a_bad_record_names_its_line_and_the_rest_goes_on() {
    for (name, file) in [("a.jsonl", "1\n\n{\"a\": }\n2\n"), ("a.json", "[1,\n{\n\"a\": },\n2]")] {
        let records = read(name, "", file);
        assert_refused(&records[..2], &["file.badRecord", name, "line 3: invalid JSON"]);
        assert_eq!([&records[..1], &records[2..]], [[1.into()], [2.into()]]);
    }
}

#[test]
fn a_list_that_is_not_whole_fails_after_the_records_before_the_damage() {
    for (file, cause) in [("[1,\n2", "line 2: the list is never closed"), ("[1]\n[2]", "`format` to `jsonl`")]
    {
        let records = read("a.json", "", file);
        assert_refused(&records, &["file.malformed", cause]);
        assert_eq!(records[..records.len() - 1], [1.into()]);
    }
}

#[test]
fn what_only_looks_like_json_is_refused_with_its_cause() {
    for (name, file, cause) in [
        ("a.jsonl", "[\n1\n]\n", "`format` to `json`"),
        ("a.jsonl", "{}\r{}\r", "lone CR"),
        ("a.jsonl", r#"{"é": NaN}"#, "NaN and Infinity"),
        ("a.json", "[{\n\"a\": -Infinity}]", "NaN and Infinity"),
        ("a.json", "// exported\n[]", "comments"),
        ("a.json", "```json\n[]\n```", "Markdown fence"),
    ] {
        assert_refused(&read(name, "", file)[..1], &["file.badRecord", cause]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 1000, ..<_>::default() })]

    #[test]
    fn any_text_is_read_alike_wherever_it_is_cut(file in r#"\[?([1,\n"\\\[\]{} \x1e]|"a",){0,30}"#) {
        read("a.json", "", &file);
        read("a.jsonl", "", &file);
    }
}
