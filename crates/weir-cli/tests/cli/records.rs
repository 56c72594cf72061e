//! Record files in streams, and in a shell's pipes.

use std::fs::File;

use crate::folder::{Ended, Folder, WEIR};

const COPY: &str = r#"
steps:
  - type: stream
    components:
      read:
        type: invoke
        service: system.file:ReadRecords
        input: {path: "${from}", format: "${format}", encoding: "${encoding}"}
      write: {type: invoke, service: "system.file:WriteRecords", input: {path: "${$$.parent.to}"}}
      why: {type: map, replace: {row: "${value}", code: "${error.code}", at: "${error.data}"}}
      rejects: {type: invoke, service: "system.file:WriteRecords", input: {path: rejects.jsonl}}
    wires: [read -> write, read.error -> why -> rejects]
"#;

#[test]
fn a_real_world_csv_file_gives_exactly_its_text_and_a_ragged_row_goes_down_the_error_wire() {
    let text = " Nr ;Größe;Preis\r\n01;\"two\r\nlines\";1,50\r\n02;ragged\r\n03;;2,00\r\n";
    let windows: Vec<u8> = text.chars().map(|character| character as u8).collect();
    for (file, encoding) in [(format!("\u{feff}{text}").into(), "null"), (windows, r#""windows-1252""#)] {
        let folder = Folder::with_flow(COPY).with("IN.CSV", file);
        folder.run(&format!(r#"{{"from": "IN.CSV", "to": "out.jsonl", "encoding": {encoding}}}"#)).output();
        assert_eq!(
            folder.read("out.jsonl").lines().collect::<Vec<_>>(),
            [
                r#"{"Nr":"01","Größe":"two\r\nlines","Preis":"1,50"}"#,
                r#"{"Nr":"03","Größe":"","Preis":"2,00"}"#
            ]
        );
        assert_eq!(
            folder.read("rejects.jsonl").trim_end(),
            r#"{"row":"02;ragged","code":"file.badRecord","at":{"file":"IN.CSV","line":4}}"#
        );
    }
}

#[test]
fn records_pass_through_every_format_and_through_standard_input_and_output() {
    let folder = Folder::with_flow(COPY).with("in.txt", "sku;qty\n007;1,5\n");
    let piped = |input: &str| {
        let mut command = folder.command(WEIR, &["run", "flow.yaml", "--input", input]);
        Ended::of(command.stdin(File::open(folder.path("in.txt")).unwrap()))
    };
    piped(r#"{"from": "-", "format": "csv", "to": "a.xlsx"}"#).output();
    for pair in ["a.xlsx", "b.tsv.gz", "c.json", "d.csv"].windows(2) {
        folder.run(&format!(r#"{{"from": "{}", "to": "{}"}}"#, pair[0], pair[1])).output();
    }
    assert_eq!(piped(r#"{"from": "d.csv", "to": "-"}"#).output(), r#"{"sku":"007","qty":"1,5"}"#);
}
