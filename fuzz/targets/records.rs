//! Record files. The first line of an input is the options, as JSON, and the rest is the file.

#![no_main]

use std::io::{Cursor, Write};
use std::ops::ControlFlow;

use weir_records::{Format, Options, Position, Reader, decode};
use weir_value::{Value, json};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    check(data);
});

/// Neither the size of chunks nor resuming after one changes a record.
fn check(data: &[u8]) -> Option<()> {
    let (options, content) = data.split_at(data.iter().position(|&byte| byte == b'\n')?);
    let options = Options::new("file".into(), json::parse(options).ok()?.as_object()?, None).ok()?;
    let file = if options.format == Format::Xlsx { workbook(&content[1..])? } else { content[1..].into() };
    let whole = read(Reader::new(&options), &file);
    let chunked = read(Reader::new(&options).with_chunk_bytes(1), &file);
    assert_eq!(chunked.records, whole.records);
    let (before, position) = chunked.positions.get(chunked.positions.len() / 2)?;
    assert_eq!(read(Reader::new(&options).starting_at(*position), &file).records, whole.records[*before..]);
    if options.format == Format::JsonLines {
        check_learning(&file);
    }
    Some(())
}

/// The parser that learns the shape of documents agrees with the plain one.
fn check_learning(lines: &[u8]) {
    let mut parser = json::Parser::new(None);
    for line in lines.split(|&byte| byte == b'\n') {
        assert_eq!(format!("{:?}", parser.parse(line)), format!("{:?}", json::parse(line)));
    }
}

#[derive(Default)]
struct Reading {
    /// With a message in the place of each bad one, and of the fault that ends the reading.
    records: Vec<Value>,
    /// Each with the number of records before it.
    positions: Vec<(usize, Position)>,
}

fn read(reader: Reader, file: &[u8]) -> Reading {
    let Reading { mut records, mut positions } = Reading::default();
    let outcome = reader.read_file(Cursor::new(file), &mut |chunk| {
        decode(&chunk.content, None, &mut |record| {
            records.push(record.unwrap_or_else(|bad| bad.fault.message().into()));
        });
        positions.push((records.len(), chunk.next));
        ControlFlow::Continue(())
    });
    records.extend(outcome.err().map(|fault| fault.message().into()));
    Reading { records, positions }
}

/// No mutation would get past an archive's checksums, so the input has names and contents, each ended by a NUL.
fn workbook(entries: &[u8]) -> Option<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let mut parts = entries.split(|&byte| byte == 0);
    while let Some((name, content)) = parts.next().zip(parts.next()) {
        zip.start_file(str::from_utf8(name).ok()?, stored).ok()?;
        zip.write_all(content).ok()?;
    }
    zip.finish().ok().map(Cursor::into_inner)
}
