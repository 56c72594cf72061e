//! Making one `insert` of several, for MySQL, where each statement costs a round trip.

use std::sync::LazyLock;

use regex::Regex;
use weir_value::Value;

use super::in_utc;
use crate::sql::statement::Bound;

/// Well within the server's limits on placeholders and packets.
const VALUES: usize = 4_000;
const BYTES: u64 = 1 << 20;

/// Only a row of nothing but parameters is sure to mean the same among others.
static PLAIN_INSERT: LazyLock<Regex> = LazyLock::new(|| {
    let row = r"\((?:[?,\s]|cast\(\? as decimal\(\d+, \d+\)\))+\)";
    Regex::new(&format!(r"(?i-u)^\s*insert\s+into\s[\w`.,()\s]*?\bvalues\s*({row})\s*$"))
        .expect("it is valid")
});

/// The statement that does what the first few do, and how many those are. `None` unless there are several.
pub(super) fn join_inserts(statements: &[Bound]) -> Option<(Bound, usize)> {
    let (head, _) = split(statements.first()?)?;
    let (mut rows, mut values, mut bytes) = (Vec::new(), Vec::new(), 0);
    for statement in statements {
        bytes += statement.values.iter().map(Value::size).sum::<u64>();
        let fits = bytes <= BYTES && values.len() + statement.values.len() <= VALUES;
        let Some((_, row)) = split(statement).filter(|(own, _)| fits && *own == head) else { break };
        rows.push(row);
        values.extend_from_slice(&statement.values);
    }
    (rows.len() > 1).then(|| (Bound { sql: format!("{head}{}", rows.join(",")).into(), values }, rows.len()))
}

/// What comes before the row, and the row. A time with a zone may have to be sent twice, so it goes alone.
fn split(Bound { sql, values }: &Bound) -> Option<(&str, &str)> {
    let row = PLAIN_INSERT.captures(sql)?.get(1)?;
    values.iter().all(|value| in_utc(value).is_none()).then(|| (&sql[..row.start()], row.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn joined(sql: &[&str]) -> Option<String> {
        let statements: Vec<_> =
            sql.iter().map(|&sql| Bound { sql: sql.into(), values: vec![1.into()] }).collect();
        join_inserts(&statements).map(|(joined, _)| joined.sql.into())
    }

    #[test]
    fn only_plain_inserts_into_one_table_are_joined() {
        let (whole, decimal) =
            ("INSERT into t (a) values (?)", "INSERT into t (a) values (cast(? as decimal(65, 2)))");
        let both = "INSERT into t (a) values (?),(cast(? as decimal(65, 2)))";
        assert_eq!(joined(&[whole, decimal, "insert into u values (?)", whole]).as_deref(), Some(both));
        for other in [
            "insert into t values (?, (select max(a) from t))",
            "insert into t values (?) on duplicate key update a = values(a)",
            "insert ignore into t values (?)",
            "update t set a = ?",
        ] {
            assert_eq!(joined(&[other, other]), None, "{other}");
        }
    }
}
