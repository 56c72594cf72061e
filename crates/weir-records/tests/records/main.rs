//! The formats, in memory. Whatever is read here is read in several ways, which must all agree.

mod csv;
mod json;
mod limits;
mod writing;
mod xlsx;

use std::io::{self, Cursor, Read, Seek, Write};
use std::ops::ControlFlow;

use flate2::Compression;
use flate2::write::GzEncoder;
use weir_records::{Chunk, Encoder, Options, Position, Reader, decode};
use weir_value::json::Style;
use weir_value::{Fault, Result, Value};

fn value(json: &str) -> Value {
    weir_value::json::parse(json.as_bytes()).unwrap_or_else(|error| panic!("{error} in {json}"))
}

fn list(items: &str) -> Vec<Value> {
    value(&format!("[{items}]")).as_list().unwrap().to_vec()
}

/// From a file's name, and the JSON between the braces of the other inputs.
fn options(name: &str, members: &str) -> Result<Options> {
    Options::new(name.into(), value(&format!("{{{members}}}")).as_object().unwrap(), None)
}

fn describe(fault: &Fault) -> Value {
    format!("{}: {}", fault.code(), fault.message()).into()
}

/// The records, with a description in the place of each bad one and of the fault that ends the reading.
/// Each position comes with the number of records before it.
fn collect(
    read: impl FnOnce(&mut dyn FnMut(Chunk) -> ControlFlow<()>) -> Result<()>,
) -> (Vec<Value>, Vec<(usize, Position)>) {
    let (mut records, mut positions) = (Vec::new(), Vec::new());
    let outcome = read(&mut |chunk| {
        decode(&chunk.content, None, &mut |record| {
            records.push(record.unwrap_or_else(|bad| describe(&bad.fault)))
        });
        positions.push((records.len(), chunk.next));
        ControlFlow::Continue(())
    });
    records.extend(outcome.err().as_ref().map(describe));
    (records, positions)
}

fn read_once(name: &str, members: &str, file: &[u8]) -> Vec<Value> {
    let options = options(name, members).unwrap();
    collect(|deliver| Reader::new(&options).read_file(Cursor::new(file), deliver)).0
}

/// Also shows that neither the size of chunks nor resuming after any of them changes a record.
#[track_caller]
fn read(name: &str, members: &str, file: impl AsRef<[u8]>) -> Vec<Value> {
    let (file, options) = (file.as_ref(), options(name, members).unwrap());
    let records = read_once(name, members, file);
    let by = |reader: Reader| collect(|deliver| reader.read_file(Cursor::new(file), deliver));
    for chunk_bytes in [1, 50] {
        let (again, positions) = by(Reader::new(&options).with_chunk_bytes(chunk_bytes));
        assert_eq!(again, records, "in chunks of {chunk_bytes}");
        for (before, position) in positions {
            assert_eq!(
                by(Reader::new(&options).starting_at(position)).0,
                records[before..],
                "from {position:?}"
            );
        }
    }
    records
}

/// As JSON, which shows the order of members too.
fn spelled(records: &[Value]) -> String {
    let each = records.iter().map(|record| weir_value::json::to_text(record, Style::COMPACT).unwrap());
    each.collect::<Vec<_>>().join(", ")
}

#[track_caller]
fn assert_reads(name: &str, members: &str, file: impl AsRef<[u8]>, expected: &str) {
    let shown = String::from_utf8_lossy(file.as_ref());
    assert_eq!(spelled(&read(name, members, &file)), spelled(&list(expected)), "in {shown:.300?}");
}

#[track_caller]
fn assert_refused(records: &[Value], parts: &[&str]) {
    let last = records.last().and_then(Value::as_str).unwrap_or_default();
    assert!(parts.iter().all(|part| last.contains(part)), "no {parts:?} in {:.500}", spelled(records));
}

/// The file, and a description of each record that was left out.
fn write(name: &str, members: &str, records: &[Value], batch: usize) -> (Vec<u8>, Vec<Value>) {
    let mut encoder = Encoder::for_file(options(name, members).unwrap()).unwrap();
    let (mut body, mut rejected) = (Vec::new(), Vec::new());
    for batch in records.chunks(batch).chain([&[][..]]) {
        let encoded = encoder.encode(batch).unwrap();
        body.extend(encoded.bytes);
        rejected.extend(encoded.rejected.iter().map(|(_, fault)| describe(fault)));
    }
    let (mut file, mut rendered) = (tempfile::tempfile().unwrap(), Vec::new());
    encoder.render(&body[..], file.try_clone().unwrap()).unwrap();
    file.rewind().and_then(|()| file.read_to_end(&mut rendered)).unwrap();
    if let Some(suffix) = encoder.suffix() {
        assert_eq!([&body, suffix].concat(), rendered);
    }
    (rendered, rejected)
}

fn gzip(mut content: impl Read) -> Vec<u8> {
    let mut packed = GzEncoder::new(Vec::new(), Compression::default());
    io::copy(&mut content, &mut packed).and_then(|_| packed.flush()).unwrap();
    packed.finish().unwrap()
}
