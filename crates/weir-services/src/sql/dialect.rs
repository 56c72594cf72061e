//! How the three databases differ in what Weir has to write.

use weir_value::{Fault, Number, Result, Value, text};

/// The most digits that a decimal of MySQL's has: in all, and behind its point.
const DECIMAL_DIGITS: usize = 65;
const DECIMAL_PLACES: usize = 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Postgres,
    Mysql,
    Sqlite,
}

impl Dialect {
    /// `number` counts from 1.
    pub(super) fn push_placeholder(self, sql: &mut String, number: usize) {
        match self {
            Self::Postgres => *sql += &text!("${number}"),
            Self::Mysql | Self::Sqlite => sql.push('?'),
        }
    }

    /// For a `value` that may be part of an expression. MySQL gets a decimal as text, and would reckon with
    /// that as a float.
    pub(super) fn push_operand(self, sql: &mut String, number: usize, value: &Value) {
        match (self, value) {
            (Self::Mysql, Value::Number(decimal)) if let Some(places) = places_of(decimal) => {
                *sql += &text!("cast(? as decimal({DECIMAL_DIGITS}, {places}))");
            }
            _ => self.push_placeholder(sql, number),
        }
    }

    /// SQLite would take an unknown name in double quotes for a text.
    pub(super) fn quote(self, name: &str) -> String {
        let mark = if self == Self::Postgres { "\"" } else { "`" };
        format!("{mark}{}{mark}", name.replace(mark, &mark.repeat(2)))
    }

    /// Quotes `table` or `schema.table`. As in SQL, a part in double quotes may hold dots and keeps its case.
    pub(super) fn quote_table(self, written: &str) -> Result<String> {
        let (mut parts, mut part, mut is_quoted) = (Vec::new(), String::new(), false);
        let mut characters = written.chars().peekable();
        while let Some(character) = characters.next() {
            match character {
                '"' if is_quoted && characters.next_if_eq(&'"').is_some() => part.push('"'),
                '"' => is_quoted = !is_quoted,
                '.' if !is_quoted => parts.push(std::mem::take(&mut part)),
                _ if !is_quoted && self == Self::Postgres => part.push(character.to_ascii_lowercase()),
                _ => part.push(character),
            }
        }
        parts.push(part);
        if is_quoted || parts.iter().any(String::is_empty) {
            return Err(Fault::input(text!("`{written}` is not the name of a table")));
        }
        Ok(parts.iter().map(|part| self.quote(part)).collect::<Vec<_>>().join("."))
    }

    /// What makes an insert set the `updated` columns of a row that has its `key`. All names are quoted.
    pub(super) fn on_conflict(self, key: &[&str], updated: &[&str]) -> String {
        let set = |assign: fn(&&str) -> String| updated.iter().map(assign).collect::<Vec<_>>().join(", ");
        match (self, updated) {
            (Self::Mysql, []) => format!(" on duplicate key update {0} = {0}", key[0]),
            (Self::Mysql, _) => {
                format!(" on duplicate key update {}", set(|name| format!("{name} = values({name})")))
            }
            (_, []) => format!(" on conflict ({}) do nothing", key.join(", ")),
            _ => format!(
                " on conflict ({}) do update set {}",
                key.join(", "),
                set(|name| format!("{name} = excluded.{name}"))
            ),
        }
    }
}

/// `None` for what MySQL takes as an integer, and for what fits none of its decimals.
fn places_of(number: &Number) -> Option<usize> {
    let spelling = number.to_text();
    let is_integer = number.as_i64().is_some() || spelling.parse::<u64>().is_ok();
    let places = spelling.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    let digits = spelling.bytes().filter(u8::is_ascii_digit).count();
    let fits = digits <= DECIMAL_DIGITS && places <= DECIMAL_PLACES;
    (fits && !is_integer).then_some(places)
}
