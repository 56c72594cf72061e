//! The rows of one sheet, as values.

use quick_xml::events::Event;
use rust_xlsxwriter::utility::column_number_to_name;
use weir_value::{Result, Text, Value, text};

use super::number;
use super::workbook::Workbook;
use super::xml::{Part, attributes, cut_short, damaged, unescape};
use crate::limits::COLUMNS;
use crate::read::header;

#[derive(Default)]
pub(super) struct SheetRow {
    pub line: u64,
    /// Those that have a value, by column.
    pub cells: Vec<(usize, Value)>,
    /// Why a cell has none although it should.
    pub problem: Option<Text>,
}

impl SheetRow {
    pub(super) fn dense(&self) -> Vec<Value> {
        let width = self.cells.iter().map(|(column, _)| column + 1).max().unwrap_or(0);
        let mut dense = vec![Value::Null; width];
        self.cells.iter().for_each(|(column, value)| dense[*column] = value.clone());
        dense
    }
}

/// The rows that are not blank.
pub(super) struct Rows<'w> {
    part: Part<'w>,
    workbook: &'w Workbook,
    line: u64,
    text: String,
    has_closed: bool,
}

impl<'w> Rows<'w> {
    pub(super) fn new(part: Part<'w>, workbook: &'w Workbook) -> Self {
        Self { part, workbook, line: 0, text: String::new(), has_closed: false }
    }

    /// Goes on to the very end of the part, since only there is its checksum tested.
    fn read(&mut self) -> Result<Option<SheetRow>> {
        let (mut row, mut column) = (SheetRow::default(), 0);
        self.part.allow_one_row();
        loop {
            match self.part.next()? {
                Event::Start(element) if element.local_name().into_inner() == "row" => {
                    let [number] = attributes(&element, ["r"])?;
                    self.line = number.parse::<u32>().map_or(0, u64::from).max(self.line + 1);
                    (row, column) = (SheetRow { line: self.line, ..SheetRow::default() }, 0);
                    self.part.allow_one_row();
                }
                Event::Start(element) if element.local_name().into_inner() == "c" => {
                    let [place, kind, style] = attributes(&element, ["r", "t", "s"])?;
                    let index = if place.is_empty() { Some(column) } else { column_index(&place) };
                    column = index.filter(|index| (column..COLUMNS).contains(index)).ok_or_else(|| {
                        damaged(format_args!("a cell in row {} is out of place", self.line))
                    })?;
                    match self.cell(&kind, &style)? {
                        Ok(Value::Null) => {}
                        Ok(value) => row.cells.push((column, value)),
                        Err(problem) => {
                            row.problem = Some(text!(
                                "cell {}{} {problem}",
                                column_number_to_name(column as u16),
                                self.line
                            ))
                        }
                    }
                    column += 1;
                }
                Event::End(element) => match element.local_name().into_inner() {
                    "row"
                        if row.problem.is_some()
                            || !row.cells.iter().all(|(_, cell)| header::is_blank(cell)) =>
                    {
                        return Ok(Some(SheetRow { line: self.line.max(1), ..row }));
                    }
                    name => self.has_closed |= name == "worksheet",
                },
                Event::Eof => return if self.has_closed { Ok(None) } else { Err(cut_short()) },
                _ => {}
            }
        }
    }

    /// The inner error concerns this cell alone.
    fn cell(&mut self, kind: &str, style: &str) -> Result<Result<Value, &'static str>> {
        let found = self.part.content(&mut self.text)?;
        let (spelling, workbook) = (self.text.trim_ascii(), self.workbook);
        let value = match kind {
            "str" | "inlineStr" if found.has_value => Some(unescape(&self.text).into()),
            _ if spelling.is_empty() && found.has_formula => {
                return Ok(Err("has a formula that was never calculated; open the workbook and save it"));
            }
            _ if spelling.is_empty() => Some(Value::Null),
            "s" => spelling.parse().ok().and_then(|index: usize| workbook.texts.get(index)).map(Value::from),
            "b" => Some(matches!(spelling, "1" | "true").into()),
            "d" | "e" => Some(spelling.into()),
            "" | "n" => number::parse(spelling, found.has_formula).map(|number| {
                let meaning = workbook.meanings.get(style.parse().unwrap_or(0)).copied().unwrap_or_default();
                meaning.apply(number, workbook.starts_1904)
            }),
            _ => None,
        };
        Ok(value.ok_or("is damaged"))
    }
}

impl Iterator for Rows<'_> {
    type Item = Result<SheetRow>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}

/// The column of a cell such as `AB7`, counted from 0.
fn column_index(cell: &str) -> Option<usize> {
    let letters = cell.bytes().take_while(u8::is_ascii_alphabetic).take(4);
    letters
        .fold(0, |number, letter| number * 26 + usize::from(letter.to_ascii_uppercase() - b'@'))
        .checked_sub(1)
}
