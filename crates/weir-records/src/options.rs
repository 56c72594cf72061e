//! What a flow can say about a record file, and what the file's name says.

use encoding_rs::{Encoding, UTF_8};
use weir_value::{Fault, Object, Result, Text, Value, text};

use crate::limits::COLUMNS;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Csv,
    Tsv,
    Json,
    JsonLines,
    Xlsx,
}

/// Each name is an extension too.
const FORMATS: [(&str, Format); 6] = [
    ("csv", Format::Csv),
    ("tsv", Format::Tsv),
    ("json", Format::Json),
    ("jsonl", Format::JsonLines),
    ("ndjson", Format::JsonLines),
    ("xlsx", Format::Xlsx),
];
const FORMAT_NAMES: &str = "`csv`, `tsv`, `json`, `jsonl` or `xlsx`";

const TABLES: &[Format] = &[Format::Csv, Format::Tsv, Format::Xlsx];
const DELIMITED: &[Format] = &[Format::Csv, Format::Tsv];

/// The options that only some formats have.
const PARTICULAR: [(&str, &[Format]); 8] = [
    ("encoding", &[Format::Csv, Format::Tsv, Format::Json, Format::JsonLines]),
    ("delimiter", DELIMITED),
    ("bom", DELIMITED),
    ("formulas", TABLES),
    ("header", TABLES),
    ("skip", TABLES),
    ("columns", TABLES),
    ("sheet", &[Format::Xlsx]),
];

/// The delimiters that are found without being named.
pub(crate) const DELIMITERS: [u8; 4] = *b",;\t|";

#[derive(Debug, Clone)]
pub struct Options {
    /// What messages call the file.
    pub(crate) file: Text,
    pub format: Format,
    /// Whether to write gzip. Reading goes by the content.
    pub(crate) is_gzip: bool,
    pub(crate) encoding: &'static Encoding,
    pub(crate) delimiter: Option<u8>,
    pub(crate) has_header: bool,
    pub(crate) has_bom: bool,
    pub(crate) keeps_formulas: bool,
    pub(crate) skip: Option<u64>,
    pub(crate) columns: Option<Vec<Text>>,
    pub(crate) sheet: Option<Text>,
}

impl Options {
    /// `usual` is the format if neither `input` nor the file's extension names one.
    pub fn new(file: Text, input: &Object, usual: Option<Format>) -> Result<Self> {
        let delimiter = option(input, "delimiter", "one ASCII character other than a quote", delimiter)?;
        let named = option(input, "format", FORMAT_NAMES, |name| {
            let (format, is_gzip) = extension(name.as_str()?);
            Some((format?, is_gzip))
        })?;
        let (by_name, is_gzip) = extension(&file);
        let format = named.map(|(format, _)| format).or(by_name).or(delimiter.map(|_| Format::Csv)).or(usual);
        let format = format.ok_or_else(|| {
            Fault::input(text!("`{file:.200}` has no known extension; set `format` to {FORMAT_NAMES}"))
        })?;
        if let Some((name, _)) =
            PARTICULAR.iter().find(|(name, of)| input.contains(name) && !of.contains(&format))
        {
            return Err(Fault::input(text!("`{name}` does not apply to the format `{}`", format.name())));
        }
        let charset = |label: &Value| Encoding::for_label_no_replacement(label.as_str()?.as_bytes());
        let formulas =
            |word: &Value| ["escape", "keep"].iter().position(|known| Some(*known) == word.as_str());
        let count = |count: &Value| u64::try_from(count.to_number()?.as_i64()?).ok();
        Ok(Self {
            file,
            format,
            is_gzip: is_gzip || named.is_some_and(|(_, is_gzip)| is_gzip),
            encoding: option(input, "encoding", "a charset such as `windows-1252`", charset)?
                .unwrap_or(UTF_8),
            delimiter,
            has_header: input.get("header").is_none_or(Value::is_true),
            has_bom: input.get("bom").is_some_and(Value::is_true),
            keeps_formulas: option(input, "formulas", "`escape` or `keep`", formulas)? == Some(1),
            skip: option(input, "skip", "a number of lines", count)?,
            columns: option(input, "columns", "a list of different names", columns)?,
            sheet: option(input, "sheet", "a sheet's name", |name| name.to_text().ok())?,
        })
    }

    pub(crate) fn usual_delimiter(&self) -> u8 {
        self.delimiter.unwrap_or(if self.format == Format::Tsv { b'\t' } else { b',' })
    }
}

impl Format {
    fn name(self) -> &'static str {
        FORMATS.iter().find(|(_, format)| *format == self).map_or("", |(name, _)| name)
    }
}

fn option<T>(
    input: &Object,
    name: &str,
    wanted: &str,
    read: impl Fn(&Value) -> Option<T>,
) -> Result<Option<T>> {
    let refuse = |value: &Value| Fault::input(text!("`{name}` must be {wanted}, not {}", value.describe()));
    input.get(name).map(|value| read(value).ok_or_else(|| refuse(value))).transpose()
}

/// The format that `name` ends in, and whether `.gz` follows.
fn extension(name: &str) -> (Option<Format>, bool) {
    let name = name.to_ascii_lowercase();
    let inner = name.strip_suffix(".gz");
    let last = inner.unwrap_or(&name).rsplit('.').next();
    (FORMATS.iter().find(|(known, _)| Some(*known) == last).map(|(_, format)| *format), inner.is_some())
}

fn delimiter(value: &Value) -> Option<u8> {
    match value.as_str()?.as_bytes() {
        b"tab" | br"\t" => Some(b'\t'),
        &[byte] if !b"\"\r\n".contains(&byte) => Some(byte),
        _ => None,
    }
}

fn columns(value: &Value) -> Option<Vec<Text>> {
    let list = value.as_list().filter(|list| (1..=COLUMNS).contains(&list.len()))?;
    let names: Vec<Text> = list.iter().map(|name| name.to_text().ok()).collect::<Option<_>>()?;
    let different = Object::from_iter(names.iter().map(|name| (name, Value::Null))).len();
    (different == names.len()).then_some(names)
}
