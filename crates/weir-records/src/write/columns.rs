//! The columns of a table that is being written, which grow as records bring new members.

use weir_value::{Fault, Object, Result, Text, Value, text};

use super::{csv, xlsx};
use crate::limits::COLUMNS;
use crate::{Format, Options, fault};

pub(super) struct Columns {
    /// An object is an ordered set that is quick to search. Each value is the name again, as a cell.
    names: Object,
    /// Whether the header has gone down a pipe.
    pub is_sent: bool,
}

impl Columns {
    pub(super) fn new(options: &Options) -> Result<Self> {
        let mut columns = Self { names: Object::new(), is_sent: false };
        if let Some(given) = &options.columns {
            columns.add(&given.iter().collect::<Vec<_>>(), options)?;
        }
        Ok(columns)
    }

    pub(super) fn save(&self) -> Value {
        self.names.clone().into()
    }

    pub(super) fn restore(&mut self, saved: &Value) {
        self.names = saved.as_object().cloned().unwrap_or_default();
    }

    pub(super) fn len(&self) -> usize {
        self.names.len()
    }

    pub(super) fn header(&self) -> impl ExactSizeIterator<Item = &Value> {
        self.names.values()
    }

    pub(super) fn cells<'r>(&'r self, record: &'r Value) -> impl ExactSizeIterator<Item = &'r Value> {
        // Most records have their members in the order of the columns, and need no search.
        let mut members = record.as_object().map(Object::iter).into_iter().flatten();
        self.names.keys().map(move |name| match members.next() {
            Some((next, cell)) if next == name => cell,
            _ => record.get(name).unwrap_or(Value::NULL),
        })
    }

    /// Makes room for the members of `record`.
    pub(super) fn admit(&mut self, record: &Value, options: &Options) -> Result<()> {
        let Some(members) = record.as_object() else {
            return Err(fault::bad_record(text!("a row must be an object, not {}", record.describe())));
        };
        // Whoever names the columns has chosen to leave the other members out.
        if options.columns.is_some() || (!members.is_empty() && members.keys().eq(self.names.keys())) {
            return Ok(());
        }
        match &members.keys().filter(|name| !self.names.contains(name)).collect::<Vec<_>>()[..] {
            [] if self.names.is_empty() => {
                Err(fault::bad_record("a table cannot start with an empty object"))
            }
            [] => Ok(()),
            new if !self.is_sent => self.add(new, options),
            [name, ..] => Err(fault::bad_record(text!(
                "`{name:.60}` is new, but the first rows have been sent; list every column in `columns`"
            ))),
        }
    }

    fn add(&mut self, names: &[&Text], options: &Options) -> Result<()> {
        if self.len() + names.len() > COLUMNS {
            return Err(Fault::too_large(text!("the table would be over the limit of {COLUMNS} columns")));
        }
        // Writing the names once now means that writing the header cannot fail.
        let cells: Vec<Value> = names.iter().map(|&name| name.into()).collect();
        match options.format {
            Format::Xlsx => xlsx::write_row(&mut Vec::new(), cells.iter()),
            _ => csv::write_row(&mut Vec::new(), cells.iter(), options),
        }?;
        names.iter().zip(cells).for_each(|(&name, cell)| self.names.insert(name, cell));
        Ok(())
    }
}
