//! Finding the header of a table below whatever titles stand above it, and naming the columns.

use std::collections::HashSet;

use weir_value::{Fault, Result, Text, Value, text};

use crate::{Options, fault};

/// How many rows are looked at, and how many of them may be titles.
pub(super) const SAMPLE_ROWS: usize = 100;
const TITLE_ROWS: usize = 30;

/// One of the first rows that are not blank.
pub(super) struct Row {
    pub line: u64,
    pub follows_blank: bool,
    pub cells: Vec<Value>,
}

impl Row {
    fn filled(&self) -> impl Iterator<Item = &Value> {
        self.cells.iter().filter(|cell| !is_blank(cell))
    }

    /// The cells up to the last that is filled.
    pub(super) fn span(&self) -> usize {
        self.cells.iter().rposition(|cell| !is_blank(cell)).map_or(0, |last| last + 1)
    }

    fn is_lone(&self) -> bool {
        self.filled().count() <= 1
    }

    fn is_all_words(&self) -> bool {
        self.filled().all(is_word)
    }

    /// Whether it reads like one text with punctuation: `Lovelace, Ada`.
    fn is_prose(&self) -> bool {
        self.cells.len() > 1
            && self.cells[1..].iter().all(|cell| cell.as_str().is_some_and(|cell| cell.starts_with(' ')))
    }
}

pub(super) fn is_blank(cell: &Value) -> bool {
    cell.is_null() || cell.as_str().is_some_and(|text| trim(text).is_empty())
}

/// Text with a letter in it, as names have and numbers and dates have not.
fn is_word(cell: &Value) -> bool {
    cell.as_str().is_some_and(|text| text.contains(char::is_alphabetic))
}

fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
}

/// Which of `rows`, at least one, starts the table. `is_delimiter_sure` is false if the table might just as
/// well be one column whose cells hold that character.
pub(super) fn find(rows: &[Row], options: &Options, is_delimiter_sure: bool) -> Result<usize> {
    if options.skip.is_some() || !options.has_header {
        return Ok(0);
    }
    // The later rows are the ones that are surely data.
    let body = |index: usize| &rows[(index + 1).max(rows.len() / 2)..];
    let mostly = |rows: &[Row], test: &dyn Fn(&Row) -> bool| {
        rows.iter().filter(|row| test(row)).count() * 2 >= rows.len()
    };
    let is_set_apart = |index: usize| rows[1..=index].iter().any(|row| row.follows_blank);
    let could_head = |&index: &usize| {
        let span = rows[index].span();
        (!rows[index].is_lone() || heads_an_index(&rows[index..]))
            && mostly(body(index), &|row| row.span() <= span)
            && (index == 0 || is_set_apart(index) || mostly(body(index), &|row| row.cells.len() > 1))
    };
    let heads_numbers = |index: usize| {
        let below = rows.get(index + 1);
        rows[index].is_all_words() && below.is_some_and(|below| !below.is_all_words())
    };
    let doubt = |index: usize| Err(two_headers(&rows[0], &rows[index]));

    let index = (0..rows.len().min(TITLE_ROWS)).find(could_head).unwrap_or(0);
    if index == 0 {
        // Nothing is narrower than the table, so only a blank row can mark a title.
        let is_marked =
            matches!(rows, [_, second, third, ..] if second.follows_blank && !third.follows_blank);
        return match is_marked && rows[1].is_all_words() && rows[1].span() >= rows[0].span() {
            true if heads_numbers(1) && rows[0].is_prose() && !rows[1].is_prose() => Ok(1),
            true if heads_numbers(1) || rows[0].is_lone() => doubt(1),
            _ => Ok(0),
        };
    }
    let (row, has_lone_titles) = (&rows[index], rows[..index].iter().all(Row::is_lone));
    let is_sure = is_set_apart(index) || (is_delimiter_sure && !row.is_prose() && index + 1 < rows.len());
    if heads_numbers(index)
        || (row.is_all_words() && is_set_apart(index))
        || (has_lone_titles && is_sure && row.filled().next().is_some_and(is_word))
    {
        Ok(index)
    } else if row.is_all_words() || (has_lone_titles && row.filled().any(is_word)) {
        doubt(index)
    } else {
        Ok(0)
    }
}

/// A data frame leaves the column of its row numbers without a name, so one name can head two columns.
fn heads_an_index(rows: &[Row]) -> bool {
    let is_numbered = |row: &Row| !is_blank(&row.cells[0]) && !is_word(&row.cells[0]);
    rows[0].span() == 2 && rows.get(1).is_some_and(|next| next.span() > 0 && is_numbered(next))
}

fn two_headers(first: &Row, second: &Row) -> Fault {
    let (first, second) = (first.line, second.line);
    fault::ambiguous(text!(
        "the header could be line {first}, or line {second} below a title; set `skip` to {} or {}",
        first - 1,
        second - 1
    ))
}

/// The names of the columns that `first` starts. A column that the header leaves blank has an empty name.
pub(super) fn names(first: &Row, options: &Options) -> Result<Vec<Text>> {
    let at_header = |fault| fault::at_line(fault, &options.file, first.line);
    if !options.has_header {
        let numbered = || (0..first.cells.len()).map(|index| stand_in(index, &[])).collect();
        return Ok(options.columns.clone().unwrap_or_else(numbered));
    }
    let name = |cell: &Value| cell.to_text().map(|name| Text::from(trim(&name)));
    let found = first.cells[..first.span()].iter().map(name).collect::<Result<Vec<_>>>()?;
    if let Some(given) = &options.columns {
        return check_renaming(&found, given).map(|()| given.clone()).map_err(at_header);
    }
    let mut seen = HashSet::new();
    match found.iter().find(|name| !name.is_empty() && !seen.insert(*name)) {
        Some(twice) => Err(at_header(fault::ambiguous(text!(
            "the header has `{twice:.60}` twice; name the columns in `columns`, and set `header: false` if it is no header"
        )))),
        None => Ok(found),
    }
}

/// Somebody who takes `columns` for a selection must not get one column under the name of another.
fn check_renaming(found: &[Text], given: &[Text]) -> Result<()> {
    let known: HashSet<_> = found.iter().collect();
    let problem = match given.iter().zip(found).find(|(new, old)| new != old && known.contains(new)) {
        Some((moved, _)) => text!("the header has `{moved:.60}` in another place"),
        None if given.len() < found.len() => text!("the header has {}", found.len()),
        None => return Ok(()),
    };
    Err(Fault::input(text!("`columns` must name every column, in order, but {problem}")))
}

/// The name for a cell in a column that has none.
pub(super) fn stand_in(index: usize, names: &[Text]) -> Text {
    let mut name = text!("column{}", index + 1);
    while names.contains(&name) {
        name.push('_');
    }
    name
}
