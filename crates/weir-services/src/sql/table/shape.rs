//! How records with the same members are written to one table.

use bytes::Bytes;
use weir_value::{Fault, Result, Text, Value, nearest, text};

use super::{Target, block};
use crate::sql::code;
use crate::sql::dialect::Dialect;
use crate::sql::link::{Column, Holds, Link, in_utc};
use crate::sql::statement::Bound;

/// The most rows, placeholders and bytes in one `insert`. SQLite takes 32,766 placeholders, and old MySQL servers 4 MB.
const INSERT_ROWS: usize = 256;
const INSERT_VALUES: usize = 30_000;
const INSERT_BYTES: u64 = 2 << 20;
/// For fewer rows, `copy` takes longer to start than it saves.
const COPY_ROWS: usize = 32;

pub(super) struct Table {
    columns: Vec<Column>,
    /// Positions in `columns`.
    key: Vec<usize>,
    takes_copy: bool,
}

pub(super) struct Shape {
    dialect: Dialect,
    holds: Vec<Holds>,
    /// The columns of the table's key, each with its position among the members if it is one.
    key: Vec<(Text, Option<usize>)>,
    /// Before and after the rows of an `insert`.
    insert: [String; 2],
    pub copy: Option<String>,
}

impl Table {
    pub(super) async fn describe(link: &mut Link, target: &Target) -> Result<Self> {
        let mut table =
            Self { columns: link.columns_of(&target.table).await?, key: Vec::new(), takes_copy: false };
        table.key = target.key.iter().map(|name| table.find(name, target)).collect::<Result<_>>()?;
        match (link.dialect(), target.key.is_empty()) {
            (Dialect::Mysql, false) => table.check_unique_index(link, target).await?,
            (Dialect::Postgres, true) => {
                // `copy` refuses views and row security, and passes over rules.
                let sql = "select oid from pg_class where oid = $1::text::regclass \
                           and relkind in ('r', 'p') and not relrowsecurity and not relhasrules";
                table.takes_copy =
                    !link.look_up(sql.into(), vec![target.table.as_str().into()]).await?.is_empty();
            }
            _ => {}
        }
        Ok(table)
    }

    /// MySQL's upsert names no key, so without an index it would insert every record.
    async fn check_unique_index(&self, link: &mut Link, target: &Target) -> Result<()> {
        let sql = text!("show index from {} where Non_unique = 0", target.table);
        let parts = link.look_up(sql, Vec::new()).await?;
        let is_in_key = |part: &Value| {
            let name = part.get("Column_name").and_then(Value::as_str);
            self.key.iter().any(|&column| Some(self.columns[column].name.as_str()) == name)
        };
        let mut indexes = parts.chunk_by(|a, b| a.get("Key_name") == b.get("Key_name"));
        if indexes.any(|index| index.len() == self.key.len() && index.iter().all(is_in_key)) {
            return Ok(());
        }
        let message = text!("`{}` has no unique index on just `{}`", target.name, target.key.join("`, `"));
        Err(Fault::new(code::FAILED, message))
    }

    fn find(&self, name: &str, target: &Target) -> Result<usize> {
        let names = self.columns.iter().map(|column| &column.name);
        let exact = names.clone().position(|known| known == name);
        exact.or_else(|| names.clone().position(|known| is_same_name(known, name))).ok_or_else(|| {
            let hint = nearest(name, names)
                .map_or("; `columns` can leave it out".into(), |known| text!("; did you mean `{known}`?"));
            Fault::new(code::FAILED, text!("`{}` has no column `{name}`{hint}", target.name))
        })
    }

    pub(super) fn shape(&self, names: &[Text], target: &Target) -> Result<Shape> {
        let Target { dialect, table, .. } = target;
        let used = names.iter().map(|name| self.find(name, target)).collect::<Result<Vec<_>>>()?;
        if let Some((name, _)) =
            names.iter().zip(1..).find(|(_, next)| used[*next..].contains(&used[next - 1]))
        {
            return Err(Fault::new(
                code::FAILED,
                text!("two members of a record both stand for the column `{name}`"),
            ));
        }
        let holds: Vec<_> = used.iter().map(|&column| self.columns[column].holds).collect();
        let quoted: Vec<_> = self.columns.iter().map(|column| dialect.quote(&column.name)).collect();
        let those = |is_wanted: &dyn Fn(usize) -> bool| -> Vec<&str> {
            used.iter().filter(|&&column| is_wanted(column)).map(|&column| quoted[column].as_str()).collect()
        };
        let columns = those(&|_| true).join(", ");
        let key: Vec<_> = self.key.iter().map(|&column| quoted[column].as_str()).collect();
        let updated = those(&|column| target.updates_existing && !self.key.contains(&column));
        let upsert = if key.is_empty() { String::new() } else { dialect.on_conflict(&key, &updated) };
        let copy = (self.takes_copy && !holds.contains(&Holds::BytesOrLists)).then(|| {
            let nullable = those(&|column| self.columns[column].holds != Holds::Text).join(", ");
            let nullable = if nullable.is_empty() { nullable } else { format!(", force_null ({nullable})") };
            format!("copy {table} ({columns}) from stdin (format csv{nullable})")
        });
        let in_members = |&column: &usize| {
            (self.columns[column].name.clone(), used.iter().position(|&used| used == column))
        };
        let (key, insert) = (
            self.key.iter().map(in_members).collect(),
            [format!("insert into {table} ({columns}) values "), upsert],
        );
        Ok(Shape { dialect: *dialect, holds, key, insert, copy })
    }
}

impl Shape {
    /// A row without its key would be inserted again each time that it is written.
    pub(super) fn check_key(&self, row: &[Value]) -> Result<()> {
        let is_missing = |position: usize| fit(&row[position], self.holds[position]).is_null();
        match self.key.iter().find(|(_, position)| position.is_none_or(is_missing)) {
            Some((name, _)) => {
                Err(Fault::new(code::VALUE, text!("the record has no value for its key `{name}`")))
            }
            None => Ok(()),
        }
    }

    pub(super) async fn write(&self, link: &mut Link, rows: &[&[Value]]) -> Result<()> {
        if let Some(copy) = self.copy.as_ref().filter(|_| rows.len() >= COPY_ROWS) {
            let mut csv = Vec::new();
            if rows.iter().all(|row| block::write_row(row.iter(), &mut csv)) {
                return link.copy(copy, vec![Bytes::from(csv)]).await;
            }
        }
        let (mut statements, mut rest) = (Vec::<Bound>::new(), rows);
        while let Some(some) =
            rest.split_off(..self.rows_for_one_insert(rest)).filter(|some| !some.is_empty())
        {
            let fitted = some
                .iter()
                .flat_map(|row| row.iter().zip(&self.holds).map(|(value, &holds)| fit(value, holds)));
            let values: Vec<_> = fitted.collect();
            let alike = statements.last().filter(|last| last.values.len() == values.len());
            statements.push(Bound {
                sql: alike.map_or_else(|| self.insert(some.len()), |last| last.sql.clone()),
                values,
            });
        }
        link.execute(statements).await
    }

    /// A power of two, so that few statements have to be prepared.
    fn rows_for_one_insert(&self, rows: &[&[Value]]) -> usize {
        let mut size = 0;
        let has_room = |row: &&&[Value]| {
            let is_first = size == 0;
            size += row.iter().map(Value::size).sum::<u64>();
            is_first || size <= INSERT_BYTES
        };
        let most = (INSERT_VALUES / self.holds.len()).clamp(1, INSERT_ROWS);
        rows.iter().take(most).take_while(has_room).count().checked_ilog2().map_or(0, |power| 1 << power)
    }

    fn insert(&self, rows: usize) -> Text {
        let (mut sql, width) = (self.insert[0].clone(), self.holds.len());
        for index in 0..rows * width {
            sql += match index {
                0 => "(",
                _ if index % width == 0 => "), (",
                _ => ", ",
            };
            self.dialect.push_placeholder(&mut sql, index + 1);
        }
        text!("{sql}){}", self.insert[1])
    }
}

pub(super) fn is_same_name(one: &str, other: &str) -> bool {
    one.chars().flat_map(char::to_lowercase).eq(other.chars().flat_map(char::to_lowercase))
}

/// Files spell null, truth and time in ways that not every database takes.
fn fit(value: &Value, holds: Holds) -> Value {
    match (value.as_str(), holds) {
        (_, Holds::Text) | (None, _) => value.clone(),
        (Some(""), _) => Value::Null,
        (Some(text), Holds::Flags) if let Ok(flag) = text.to_ascii_lowercase().parse::<bool>() => flag.into(),
        (_, Holds::LocalTimes) if let Some(local) = in_utc(value) => local,
        _ => value.clone(),
    }
}
