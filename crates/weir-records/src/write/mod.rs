//! Writing: records into a body that only grows, and that body into a file.

mod columns;
mod csv;
mod xlsx;

use std::borrow::Cow;
use std::io::{self, BufRead, BufWriter, Write};

use encoding_rs::UTF_8;
use flate2::Compression;
use flate2::write::GzEncoder;
use rust_xlsxwriter::utility::check_sheet_name;
use weir_value::json::{self, Style};
use weir_value::{Fault, Result, Value, object, text};

use self::columns::Columns;
use crate::limits::RECORD_BYTES;
use crate::{Format, Options, fault, whole};

pub struct Encoder {
    options: Options,
    is_kept: bool,
    columns: Columns,
    /// The records in the body, and its length.
    records: u64,
    length: u64,
    csv: csv::Table,
}

/// The records of one batch.
pub struct Encoded {
    /// To be appended to the body.
    pub bytes: Vec<u8>,
    /// The places of the records that cannot be written.
    pub rejected: Vec<(usize, Fault)>,
}

impl Encoder {
    /// For a body that is kept, to be [completed](Self::suffix) or [rendered](Self::render) later.
    pub fn for_file(options: Options) -> Result<Self> {
        Self::new(options, true)
    }

    /// For a body that is [sent](Self::for_sending) as it comes, and so cannot gain a column.
    pub fn for_pipe(options: Options) -> Result<Self> {
        Self::new(options, false)
    }

    fn new(options: Options, is_kept: bool) -> Result<Self> {
        let Options { format, encoding, .. } = options;
        let refusal = match format {
            Format::Xlsx if !is_kept => "a workbook can only be written to a plain file".into(),
            Format::Xlsx if options.is_gzip => "a workbook is compressed already; leave out `.gz`".into(),
            Format::Xlsx if check_sheet_name(xlsx::sheet_name(&options)).is_err() => {
                r"`sheet` must have 1 to 31 characters, none of `\/?*[]:`, and no `'` at either end".into()
            }
            Format::Json | Format::JsonLines if encoding != UTF_8 => "JSON is only written as UTF-8".into(),
            _ if encoding.output_encoding() != encoding => {
                text!("{} can be read but not written", encoding.name())
            }
            _ if options.has_bom && encoding != UTF_8 => "`bom` is only for UTF-8".into(),
            _ => {
                let columns = Columns::new(&options)?;
                return Ok(Self {
                    options,
                    is_kept,
                    columns,
                    records: 0,
                    length: 0,
                    csv: csv::Table::default(),
                });
            }
        };
        Err(Fault::input(refusal))
    }

    /// All that is needed to [go on](Self::restore) from the end of the body so far.
    pub fn save(&self) -> Value {
        let Self { columns, records, length, csv, .. } = self;
        object! {"records" => *records, "length" => *length, "columns" => columns.save(), "widths" => csv.save()}
    }

    pub fn restore(&mut self, saved: &Value) {
        let member = |name| saved.get(name).unwrap_or(Value::NULL);
        (self.records, self.length) = (whole(member("records")), whole(member("length")));
        self.columns.restore(member("columns"));
        self.csv = csv::Table::restore(member("widths"));
    }

    /// Fails only if the file can take no more records. A kept body is the same however they are batched.
    pub fn encode(&mut self, records: &[Value]) -> Result<Encoded> {
        let (mut bytes, mut rejected) = (Vec::new(), Vec::new());
        self.columns.is_sent = !self.is_kept && self.length > 0;
        if !self.is_kept {
            // The header is about to go, so it takes in the whole batch. Refusals come again below.
            records.iter().for_each(|record| drop(self.admit(record)));
        }
        self.follow_columns(&mut bytes);
        for (index, record) in records.iter().enumerate() {
            if self.options.format == Format::Xlsx {
                xlsx::check_room(self.records, &self.options)?;
            }
            let admitted = self.admit(record);
            self.follow_columns(&mut bytes);
            let start = bytes.len();
            let written = admitted.and_then(|()| self.write(record, &mut bytes));
            let fits = |()| if bytes.len() - start > RECORD_BYTES { Err(fault::over_long()) } else { Ok(()) };
            match written.and_then(fits) {
                Ok(()) => self.records += 1,
                Err(fault) => {
                    bytes.truncate(start);
                    rejected.push((index, fault::in_file(fault, &self.options.file)));
                }
            }
        }
        self.length += bytes.len() as u64;
        Ok(Encoded { bytes, rejected })
    }

    /// Takes `blocks` from [`encode_line`] as the next part of a body of JSON Lines.
    pub fn append(&mut self, blocks: &[Value]) -> Vec<u8> {
        let blocks = blocks
            .iter()
            .filter_map(|block| if let Value::Bytes(bytes) = block { Some(&bytes[..]) } else { None });
        let bytes = blocks.collect::<Vec<_>>().concat();
        self.length += bytes.len() as u64;
        bytes
    }

    fn admit(&mut self, record: &Value) -> Result<()> {
        match self.options.format {
            Format::Json | Format::JsonLines => Ok(()),
            Format::Csv | Format::Tsv | Format::Xlsx => self.columns.admit(record, &self.options),
        }
    }

    fn follow_columns(&mut self, out: &mut Vec<u8>) {
        if matches!(self.options.format, Format::Csv | Format::Tsv) {
            self.csv.follow(out, self.length, &self.columns, &self.options);
        }
    }

    fn write(&self, record: &Value, out: &mut Vec<u8>) -> Result<()> {
        let (before, after): (&[u8], &[u8]) = match self.options.format {
            Format::JsonLines => (b"", b"\n"),
            Format::Json => (if self.records == 0 { b"[\n" } else { b",\n" }, b""),
            Format::Csv | Format::Tsv => {
                return csv::write_row(out, self.columns.cells(record), &self.options);
            }
            Format::Xlsx => return xlsx::write_row(out, self.columns.cells(record)),
        };
        out.extend_from_slice(before);
        let written = json::write(out, record, Style::COMPACT).map_err(fault::from_io);
        out.extend_from_slice(after);
        written
    }

    /// What makes the body a whole file when it is appended. `None` if the file has to be rendered.
    pub fn suffix(&self) -> Option<&'static [u8]> {
        let Options { format, is_gzip, encoding, .. } = self.options;
        let is_plain = !is_gzip && encoding == UTF_8 && format != Format::Xlsx && !self.csv.has_widened();
        is_plain.then(|| self.closing())
    }

    fn closing(&self) -> &'static [u8] {
        match (self.options.format, self.records) {
            (Format::Json, 0) => b"[]\n",
            (Format::Json, _) => b"\n]\n",
            _ => b"",
        }
    }

    /// Writes the whole file, given all of the body.
    pub fn render(&self, body: impl BufRead, file: impl Write + Send + 'static) -> io::Result<()> {
        if self.options.format == Format::Xlsx {
            return xlsx::render(body, file, &self.columns, &self.options).map_err(io::Error::other);
        }
        let mut file = BufWriter::with_capacity(64 << 10, file);
        if self.options.is_gzip {
            let mut packed =
                BufWriter::with_capacity(64 << 10, GzEncoder::new(&mut file, Compression::default()));
            self.render_text(body, &mut packed)?;
            packed.into_inner()?.finish()?;
        } else {
            self.render_text(body, &mut file)?;
        }
        file.flush()
    }

    fn render_text(&self, mut body: impl BufRead, out: &mut impl Write) -> io::Result<()> {
        match self.options.format {
            Format::Csv | Format::Tsv => self.csv.render(body, out, &self.columns, &self.options),
            _ => io::copy(&mut body, out).and_then(|_| out.write_all(self.closing())),
        }
    }

    /// A piece of the body as it goes into a pipe. With gzip, each is a member of its own.
    pub fn for_sending<'b>(&self, bytes: &'b [u8]) -> io::Result<Cow<'b, [u8]>> {
        let bytes = csv::in_charset(bytes, &self.options);
        if !self.options.is_gzip {
            return Ok(bytes);
        }
        let mut member = GzEncoder::new(Vec::new(), Compression::default());
        member.write_all(&bytes).and_then(|()| member.finish()).map(Cow::Owned)
    }

    /// What ends the document in a pipe. Any further records of a JSON list start another.
    pub fn end_document(&mut self) -> &'static [u8] {
        let closing = self.closing();
        self.records = 0;
        closing
    }
}

/// Appends `record` as a line of JSON, unless it is too long.
pub fn encode_line(record: &Value, out: &mut Vec<u8>) -> bool {
    let start = out.len();
    let fits = json::write(out, record, Style::COMPACT).is_ok() && out.len() - start < RECORD_BYTES;
    if fits {
        out.push(b'\n')
    } else {
        out.truncate(start)
    }
    fits
}
