//! Finding the placeholders in a statement, and giving them values.

use weir_value::{Fault, Object, Result, Text, Value, nearest, text};

use super::dialect::Dialect;
use super::link::in_utc;

/// A statement in its database's own syntax, with a value for each placeholder.
#[derive(Clone)]
pub(super) struct Bound {
    pub sql: Text,
    pub values: Vec<Value>,
}

pub(super) struct Statement<'s> {
    dialect: Dialect,
    /// Each with the SQL before it.
    holes: Vec<(String, Hole<'s>)>,
    rest: String,
    /// The first two, in lower case.
    words: Vec<String>,
    /// Whether it has `returning`, and so both writes and gives rows.
    pub has_returning: bool,
}

struct Hole<'s> {
    /// `None` for a `?`.
    name: Option<&'s str>,
    usage: Usage,
}

#[derive(Clone, Copy, PartialEq)]
enum Usage {
    Value,
    /// Before `is null`, from which PostgreSQL can infer no type.
    NullTest,
    /// Beside `<` or `>`, or in `between`. There MySQL ignores the zone of a time, and does not refuse it.
    Limit,
    /// Alone in `in (...)`. The SQL before it ends before those words.
    Set {
        is_negated: bool,
    },
}

/// Where a statement's values come from.
pub(super) enum Values<'v> {
    /// The first object that has a name decides. With none, the value is null.
    Named([Option<&'v Object>; 2]),
    Listed(std::slice::Iter<'v, Value>),
}

impl<'s> Statement<'s> {
    /// `?` is also an operator of PostgreSQL's, so it is a placeholder only if the values are listed.
    pub(super) fn parse(sql: &'s str, dialect: Dialect, is_listed: bool) -> Result<Self> {
        let mut statement =
            Self { dialect, holes: Vec::new(), rest: String::new(), words: Vec::new(), has_returning: false };
        let (mut rest, mut previous) =
            (sql.trim_start_matches('\u{feff}').trim_end_matches([';', ' ', '\t', '\r', '\n']), "");
        while !rest.is_empty() {
            let (token, after) = rest.split_at(token_length(rest, previous, dialect));
            rest = after;
            match token.as_bytes() {
                b"??" if is_listed => statement.rest.push('?'),
                b"?" if is_listed || dialect != Dialect::Postgres => rest = statement.add_hole(None, rest),
                // In `list[1:n]` the colon is PostgreSQL's own.
                [b':', first, ..] if *first != b':' && !previous.ends_with(is_end_of_operand) => {
                    rest = statement.add_hole(Some(&token[1..]), rest);
                }
                _ => statement.rest += token,
            }
            if statement.words.len() < 2 && token.starts_with(is_in_word) {
                statement.words.push(token.to_ascii_lowercase());
            }
            if statement.words()[0] == "copy"
                && ["stdin", "stdout"].iter().any(|end| token.eq_ignore_ascii_case(end))
            {
                return Err(Fault::input(text!(
                    "`copy` has no `{token}` here; use `WriteRecords`, or a query in a stream"
                )));
            }
            statement.has_returning |= token.eq_ignore_ascii_case("returning");
            previous = token;
        }
        match statement.words() {
            ["", _] => Err(Fault::input("`sql` has a statement that is empty")),
            ["begin", "not"] => Ok(statement),
            [
                word @ ("begin" | "commit" | "rollback" | "end" | "abort" | "savepoint" | "release" | "xa"),
                _,
            ]
            | [word @ ("start" | "prepare"), "transaction"]
            | ["set", word @ "autocommit"] => Err(Fault::input(text!(
                "`{word}` cannot be used, since calls share connections; use a list in `sql`, or a `transaction` step"
            ))),
            _ => Ok(statement),
        }
    }

    fn words(&self) -> [&str; 2] {
        [0, 1].map(|position| self.words.get(position).map_or("", String::as_str))
    }

    /// Gives what is left of `after`.
    fn add_hole(&mut self, name: Option<&'s str>, after: &'s str) -> &'s str {
        let opening =
            self.rest.trim_end().strip_suffix('(').and_then(|before| without_last_word(before, "in"));
        let (usage, kept, after) = match (opening, after.trim_start().strip_prefix(')')) {
            (Some(before), Some(after)) => {
                let negated = without_last_word(before, "not");
                (Usage::Set { is_negated: negated.is_some() }, negated.unwrap_or(before).len(), after)
            }
            _ if is_null_test(after) => (Usage::NullTest, self.rest.len(), after),
            _ if is_limit(&self.rest, after) => (Usage::Limit, self.rest.len(), after),
            _ => (Usage::Value, self.rest.len(), after),
        };
        self.rest.truncate(kept);
        self.holes.push((std::mem::take(&mut self.rest), Hole { name, usage }));
        after
    }

    /// Its first word, if it would commit a transaction that it ran in.
    pub(super) fn implicit_commit(&self) -> Option<&str> {
        const WORDS: [&str; 16] = [
            "alter",
            "analyze",
            "check",
            "create",
            "drop",
            "flush",
            "grant",
            "install",
            "lock",
            "optimize",
            "rename",
            "repair",
            "reset",
            "revoke",
            "truncate",
            "uninstall",
        ];
        let [first, second] = self.words();
        (self.dialect == Dialect::Mysql && WORDS.contains(&first) && second != "temporary").then_some(first)
    }

    pub(super) fn question_marks(&self) -> usize {
        self.holes.iter().filter(|(_, hole)| hole.name.is_none()).count()
    }

    /// A name that none of `given` has is a mistake. One that only some rows of a batch lack is null there.
    pub(super) fn check_names<'v>(&self, given: impl Iterator<Item = &'v Object> + Clone) -> Result<()> {
        let mut names = self.holes.iter().filter_map(|(_, hole)| hole.name);
        let Some(name) = names.find(|name| !given.clone().any(|values| values.contains(name))) else {
            return Ok(());
        };
        let hint = nearest(name, given.take(2).flat_map(Object::keys))
            .map(|known| text!("; did you mean `:{known}`?"));
        Err(Fault::input(text!("there is no value for `:{name}`{}", hint.unwrap_or_default())))
    }

    pub(super) fn bind(&self, source: &mut Values<'_>) -> Bound {
        let (dialect, mut sql, mut values) =
            (self.dialect, String::new(), Vec::with_capacity(self.holes.len()));
        let mut place = |sql: &mut String, value: &Value| {
            values.push(value.clone());
            dialect.push_operand(sql, values.len(), value);
        };
        for (before, Hole { name, usage }) in &self.holes {
            sql += before;
            let value = source.take(*name);
            let Usage::Set { is_negated } = *usage else {
                let is_limit = (*usage, dialect) == (Usage::Limit, Dialect::Mysql);
                let local = if is_limit { in_utc(value) } else { None };
                place(&mut sql, local.as_ref().unwrap_or(value));
                if (*usage, dialect) == (Usage::NullTest, Dialect::Postgres) {
                    sql += "::text";
                }
                continue;
            };
            let items = value.as_list().map_or(std::slice::from_ref(value), |items| &items[..]);
            if dialect == Dialect::Postgres {
                sql += if is_negated { " <> all(" } else { " = any(" };
                place(&mut sql, &items.to_vec().into());
            } else {
                sql += if is_negated { " not in (" } else { " in (" };
                if items.is_empty() && dialect == Dialect::Mysql {
                    sql += "select null from dual where false";
                }
                for (position, item) in items.iter().enumerate() {
                    sql += if position == 0 { "" } else { ", " };
                    place(&mut sql, item);
                }
            }
            sql.push(')');
        }
        Bound { sql: (sql + &self.rest).into(), values }
    }
}

impl<'v> Values<'v> {
    fn take(&mut self, name: Option<&str>) -> &'v Value {
        let found = match self {
            Self::Named(objects) => objects.iter().flatten().find_map(|object| object.get(name?)),
            Self::Listed(values) => values.next(),
        };
        found.unwrap_or(Value::NULL)
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn is_end_of_operand(character: char) -> bool {
    is_in_word(character) || matches!(character, ')' | ']')
}

fn without_last_word<'t>(text: &'t str, word: &str) -> Option<&'t str> {
    let text = text.trim_end();
    let before = text.trim_end_matches(is_in_word);
    text[before.len()..].eq_ignore_ascii_case(word).then_some(before)
}

fn without_first_word<'t>(text: &'t str, word: &str) -> Option<&'t str> {
    let text = text.trim_start();
    let after = text.trim_start_matches(is_in_word);
    text[..text.len() - after.len()].eq_ignore_ascii_case(word).then_some(after)
}

fn is_null_test(after: &str) -> bool {
    let tested = without_first_word(after, "is").map(|rest| without_first_word(rest, "not").unwrap_or(rest));
    tested.and_then(|rest| without_first_word(rest, "null")).is_some()
}

fn is_limit(before: &str, after: &str) -> bool {
    const SIGNS: [char; 4] = ['<', '>', '=', '-'];
    let (before, after) = (before.trim_end(), after.trim_start());
    let sign_before = &before[before.trim_end_matches(SIGNS).len()..];
    let sign_after = &after[..after.len() - after.trim_start_matches(SIGNS).len()];
    [sign_before, sign_after].iter().any(|sign| ["<", "<=", ">", ">="].contains(sign))
        || without_first_word(after, "between").is_some()
        || without_last_word(before, "between").is_some()
        || (without_last_word(before, "and").is_some() && sign_after.is_empty())
}

/// Of the word, comment, quoted part, placeholder or other character that `sql` starts with.
fn token_length(sql: &str, previous: &str, dialect: Dialect) -> usize {
    let through =
        |end: &str, from: usize| sql[from..].find(end).map_or(sql.len(), |at| from + at + end.len());
    let word_end = |from: usize| sql.len() - sql[from..].trim_start_matches(is_in_word).len();
    match (sql.as_bytes(), dialect) {
        ([b'-', b'-', next, ..], Dialect::Mysql) if !next.is_ascii_whitespace() => 1,
        ([b'-', b'-', ..], _) | ([b'#', ..], Dialect::Mysql) => through("\n", 1),
        ([b'/', b'*', ..], Dialect::Postgres) => nested_comment_length(sql),
        ([b'/', b'*', ..], _) => through("*/", 2),
        ([b'\'' | b'"', ..], Dialect::Mysql) => escaped_length(sql),
        ([b'\'', ..], Dialect::Postgres) if previous.eq_ignore_ascii_case("e") => escaped_length(sql),
        ([b'\'' | b'"', ..], _) | ([b'`', ..], Dialect::Mysql | Dialect::Sqlite) => through(&sql[..1], 1),
        ([b'[', ..], Dialect::Sqlite) => through("]", 1),
        ([b'$', ..], Dialect::Postgres)
            if !previous.ends_with(is_in_word) && sql[word_end(1)..].starts_with('$') =>
        {
            through(&sql[..=word_end(1)], word_end(1) + 1)
        }
        ([b':', b':', ..] | [b'?', b'?', ..], _) => 2,
        ([b':', next, ..], _) if !next.is_ascii_digit() => word_end(1),
        _ => word_end(0).max(sql.ceil_char_boundary(1)),
    }
}

/// Of a quoted text in which a backslash escapes, as does a doubled quote.
fn escaped_length(sql: &str) -> usize {
    let (bytes, mut at) = (sql.as_bytes(), 1);
    while let Some(&byte) = bytes.get(at) {
        if byte == bytes[0] && bytes.get(at + 1) != Some(&byte) {
            return at + 1;
        }
        at += if byte == b'\\' || byte == bytes[0] { 2 } else { 1 };
    }
    sql.len()
}

fn nested_comment_length(sql: &str) -> usize {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 && at < sql.len() {
        (depth, at) = match sql.as_bytes()[at..] {
            [b'/', b'*', ..] => (depth + 1, at + 2),
            [b'*', b'/', ..] => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    at
}

#[cfg(test)]
mod tests {
    use weir_value::object;

    use super::Dialect::{Mysql, Postgres, Sqlite};
    use super::*;

    #[test]
    fn placeholders_are_found_only_outside_texts_names_and_comments() {
        let given =
            object! {"a" => 1, "ids" => vec![Value::from(1), 2.into()], "none" => Vec::<Value>::new()};
        for (dialect, written, expected) in [
            (Postgres, "select :a::int, b[1:a], c ? 'k', :a;", "select $1::int, b[1:a], c ? 'k', $2"),
            (
                Postgres,
                r#"select ':a''', ":a", E'\':a''\':a', :a"#,
                r#"select ':a''', ":a", E'\':a''\':a', $1"#,
            ),
            (Postgres, "select $$:a$$, $f$ $$ :a $f$, '\\', :a", "select $$:a$$, $f$ $$ :a $f$, '\\', $1"),
            (Postgres, "/* :a /* é */ :a */ select -- :a\n:a", "/* :a /* é */ :a */ select -- :a\n$1"),
            (Postgres, "select :a is null, b NOT IN ( :ids )", "select $1::text is null, b  <> all($2)"),
            (Mysql, "select '\\':a', `:a`, @v:=1--:a # :a", "select '\\':a', `:a`, @v:=1--? # :a"),
            (
                Postgres,
                "select :a is distinct from b, :a IS NOT NULL",
                "select $1 is distinct from b, $2::text IS NOT NULL",
            ),
            (Mysql, "select b in (:none)", "select b  in (select null from dual where false)"),
            (Sqlite, "select [:a], min(:a), b in (:ids)", "select [:a], min(?), b  in (?, ?)"),
            (Sqlite, "select 'never closed :a", "select 'never closed :a"),
        ] {
            let statement = Statement::parse(written, dialect, false).unwrap();
            assert_eq!(statement.bind(&mut Values::Named([given.as_object(), None])).sql, expected);
        }
    }

    #[test]
    fn among_listed_values_a_doubled_question_mark_is_the_operator() {
        let statement = Statement::parse("select c ?? ?, '?'", Postgres, true).unwrap();
        assert_eq!(statement.bind(&mut Values::Listed([].iter())).sql, "select c ? $1, '?'");
    }
}
