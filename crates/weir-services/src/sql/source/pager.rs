//! Rows into pages and back, and the position that lets a reading go on after a crash.
//!
//! A page is MessagePack: the list of the columns' names, and then one cell after another.

use std::sync::Arc;

use weir_model::BadRecord;
use weir_records::whole;
use weir_value::{Fault, Object, Projection, Result, Text, Value, object, text};

use super::Backlog;
use crate::sql::code;

const PAGE_BYTES: usize = 128 << 10;

pub(in crate::sql) struct Pager {
    backlog: Arc<Backlog>,
    page: Vec<u8>,
    names_length: usize,
    bookmark: Bookmark,
}

enum Bookmark {
    /// The query itself starts behind the `last` value.
    Key { name: Text, column: usize, last: Value },
    /// The query starts over. The rows that were sent before must come again, with the same checksum.
    Count { rows: u64, checksum: crc32fast::Hasher, sent: u64, sent_checksum: u64 },
}

impl Pager {
    pub(super) fn new(backlog: Arc<Backlog>, key: Option<&str>, position: &Value) -> Self {
        let number = |name| position.get(name).map_or(0, whole);
        let bookmark = match key {
            Some(name) => Bookmark::Key { name: name.into(), column: 0, last: position.get("after").into() },
            None => Bookmark::Count {
                rows: 0,
                checksum: crc32fast::Hasher::new(),
                sent: number("rows"),
                sent_checksum: number("checksum"),
            },
        };
        Self { backlog, page: Vec::new(), names_length: 0, bookmark }
    }

    pub(in crate::sql) fn name_columns(&mut self, names: &[Text]) -> Result<()> {
        self.page = weir_value::encode(&names);
        self.names_length = self.page.len();
        if let Bookmark::Key { name, column, .. } = &mut self.bookmark {
            let found = names.iter().position(|known| known == name);
            *column = found
                .ok_or_else(|| Fault::input(text!("the result has no column `{name}` to be its `key`")))?;
        }
        Ok(())
    }

    pub(in crate::sql) fn push(&mut self, cells: &[Value]) -> Result<()> {
        // A page goes out only once it is known that the next row has another key.
        self.check_key(cells)?;
        if self.page.len() - self.names_length >= PAGE_BYTES {
            self.turn_page()?;
        }
        let start = self.page.len();
        for cell in cells {
            rmp_serde::encode::write(&mut self.page, cell).expect("a value can always be written to memory");
        }
        match &mut self.bookmark {
            Bookmark::Key { column, last, .. } => *last = cells[*column].clone(),
            Bookmark::Count { rows, checksum, sent, sent_checksum } => {
                *rows += 1;
                checksum.update(&self.page[start..]);
                if rows == sent && u64::from(checksum.clone().finalize()) != *sent_checksum {
                    return Err(changed());
                }
                if rows <= sent {
                    self.page.truncate(start);
                }
            }
        }
        Ok(())
    }

    fn check_key(&self, cells: &[Value]) -> Result<()> {
        let Bookmark::Key { name, column, last } = &self.bookmark else { return Ok(()) };
        let found = match &cells[*column] {
            Value::Null => "null".into(),
            key if key == last => key.describe() + " twice",
            _ => return Ok(()),
        };
        Err(Fault::input(text!("the `key` must be unique and never null, but `{name}` has {found}")))
    }

    pub(in crate::sql) fn finish(mut self) -> Result<()> {
        match self.bookmark {
            Bookmark::Count { rows, sent, .. } if rows < sent => Err(changed()),
            _ if self.page.len() == self.names_length => Ok(()),
            _ => self.turn_page(),
        }
    }

    fn turn_page(&mut self) -> Result<()> {
        let position = match &self.bookmark {
            Bookmark::Key { last, .. } => object! {"after" => last},
            Bookmark::Count { rows, checksum, .. } => {
                object! {"rows" => *rows, "checksum" => checksum.clone().finalize()}
            }
        };
        self.backlog.push(&self.page, position).map(|()| self.page.truncate(self.names_length))
    }
}

fn changed() -> Fault {
    let message = "cannot go on reading: the rows that were sent before the restart have changed, or come in \
                   another order; give the query a `key`";
    Fault::new(code::CHANGED, message)
}

pub(in crate::sql) fn decode(
    page: &Value,
    _: Option<&Projection>,
    each: &mut dyn FnMut(Result<Value, BadRecord>),
) {
    let Value::Bytes(page) = page else { return };
    let mut rest = &page[..];
    let mut read = || -> Result<(), rmp_serde::decode::Error> {
        let names: Vec<Text> = rmp_serde::from_read(&mut rest)?;
        let mut reader = rmp_serde::Deserializer::new(rest);
        while !reader.get_ref().is_empty() {
            let mut members = Vec::with_capacity(names.len());
            for name in &names {
                members.push((name.clone(), serde::Deserialize::deserialize(&mut reader)?));
            }
            each(Ok(Object::of_distinct(members).into()));
        }
        Ok(())
    };
    if let Err(error) = read() {
        let fault = Fault::new(code::FAILED, text!("a part of the result is damaged: {error}"));
        each(Err(BadRecord { raw: Value::Null, fault }));
    }
}
