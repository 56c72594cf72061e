//! Where the rows of a result go as they arrive.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use weir_value::{Fault, List, Object, Result, Text, Value, text};

use super::code;
use super::source::Pager;
use crate::connection::Secrets;

pub(super) struct Rows {
    secrets: Arc<Secrets>,
    names: Vec<Text>,
    /// Of the row that is being read.
    cells: Vec<Value>,
    destination: Destination,
}

enum Destination {
    List(List),
    Pages(Box<Pager>),
}

impl Rows {
    pub(super) fn in_list(secrets: Arc<Secrets>) -> Self {
        Self { secrets, names: Vec::new(), cells: Vec::new(), destination: Destination::List(List::new()) }
    }

    pub(super) fn in_pages(secrets: Arc<Secrets>, pager: Pager) -> Self {
        Self { destination: Destination::Pages(Box::new(pager)), ..Self::in_list(secrets) }
    }

    pub(super) fn name_columns(&mut self, names: Vec<Text>) -> Result<()> {
        let mut seen = HashSet::new();
        if let Some(name) = names.iter().find(|name| !seen.insert(*name)) {
            let message = text!("the result has two columns named `{name}`; rename one with `as`");
            return Err(Fault::new(code::FAILED, message));
        }
        self.names = names;
        match &mut self.destination {
            Destination::List(_) => Ok(()),
            Destination::Pages(pager) => pager.name_columns(&self.names),
        }
    }

    /// Takes the cells of one row after another.
    pub(super) fn push(&mut self, cell: Result<Value>) -> Result<()> {
        let in_column =
            |fault: Fault| fault.within(format_args!("the column `{}`", self.names[self.cells.len()]));
        let cell = cell.and_then(|cell| cell.check_limits().map(|()| cell)).map_err(in_column)?;
        let hidden = match cell.as_str().map(|text| self.secrets.hide_in_data(text.as_bytes())) {
            Some(Cow::Owned(hidden)) => Some(String::from_utf8_lossy_owned(hidden).into()),
            _ => None,
        };
        self.cells.push(hidden.unwrap_or(cell));
        if self.cells.len() < self.names.len() {
            return Ok(());
        }
        let cells = self.cells.drain(..);
        match &mut self.destination {
            Destination::List(rows) => rows
                .push(Object::of_distinct(self.names.iter().cloned().zip(cells).collect()).into())
                .map_err(|full| Fault::too_large(text!("{}; read the result in a stream", full.message()))),
            Destination::Pages(pager) => pager.push(cells.as_slice()),
        }
    }

    /// The results of the call.
    pub(super) fn finish(self, affected: u64) -> Result<Object> {
        match self.destination {
            Destination::List(rows) => Ok(results(rows, affected)),
            Destination::Pages(pager) => pager.finish().map(|()| Object::new()),
        }
    }
}

fn results(rows: List, affected: u64) -> Object {
    let (first, count) = (rows.first().into(), if rows.is_empty() { affected } else { rows.len() as u64 });
    Object::from_iter([("rows", Value::from(rows)), ("row", first), ("rowCount", count.into())])
}

pub(crate) fn imitate_query(given: &Object) -> Object {
    let rows = given.get("rows").or(given.get("row")).into_iter().flat_map(Value::items);
    let mut results = results(rows.collect(), 0);
    given.iter().for_each(|(name, value)| results.insert(name, value));
    results
}
