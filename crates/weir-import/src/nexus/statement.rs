//! Turning the `${field}` holes of a statement into parameters, so that data is never part of the SQL.

use std::ops::Range;

use weir_model::{Code, Content, Name, Node, Report};
use weir_value::{Text, text};

use super::word;

const HOLE: &str = "${";
/// What opens a part of a statement, and what closes it.
const BRACKETS: [(&str, &str); 6] =
    [(HOLE, "}"), ("'", "'"), ("\"", "\""), ("`", "`"), ("--", "\n"), ("/*", "*/")];

/// The statement with `:p1` and so on, and its `params`. Text in quotes that has a hole is one parameter.
pub(super) fn bind(sql: &Name, report: &mut Report) -> Option<(String, Node)> {
    let (mut statement, mut params, mut done) = (String::new(), Vec::new(), 0);
    while let Some((opener, range)) = next_part(sql, done) {
        statement += &sql[done..range.start];
        let part = &sql[range.clone()];
        done = range.end;
        let span = || report.source.span_within(sql, range.clone());
        let template: Result<Text, &str> = match opener {
            _ if !part.contains(HOLE) || matches!(opener, "--" | "/*") => {
                statement += &part.replace(HOLE, "{");
                continue;
            }
            HOLE => Ok(part.into()),
            "'" if part.contains('\\') => {
                Err("databases differ on a backslash in quotes, so no hole can stand beside one")
            }
            "'" => part[1..]
                .strip_suffix('\'')
                .map(|text| text.replace("''", "'").into())
                .ok_or("the quote is not closed"),
            _ => Err("a hole is bound as a value, so it cannot be part of a name"),
        };
        let (name, span) = (text!("p{}", params.len() + 1), span());
        let template = template.map_err(|reason| _ = report.add(Code::Unsupported, span, reason)).ok()?;
        statement += &text!(":{name}");
        params.push((Name::new(name, span), word(&template, span)));
    }
    statement += &sql[done..];
    let content = if params.is_empty() { Content::Null } else { Content::Mapping(params) };
    Some((statement, Node { content, span: sql.span }))
}

/// The first hole, quoted text or comment from `from` on. One that is not closed lasts to the end.
fn next_part(sql: &str, from: usize) -> Option<(&'static str, Range<usize>)> {
    let opening =
        |at: usize| BRACKETS.iter().find(|(opener, _)| sql.as_bytes()[at..].starts_with(opener.as_bytes()));
    let (start, &(opener, closer)) = (from..sql.len()).find_map(|at| Some((at, opening(at)?)))?;
    let mut end = start;
    // A quote that is doubled stands for itself.
    while end == start || (opener == closer && sql[end..].starts_with(opener)) {
        let inside = end + opener.len();
        end = sql[inside..].find(closer).map_or(sql.len(), |length| inside + length + closer.len());
    }
    Some((opener, start..end))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use weir_model::Source;

    use super::*;

    #[test]
    fn every_hole_becomes_a_parameter_or_is_refused() {
        for (sql, expected) in [
            ("a = ${a} or b in (${b.c})", r#"a = :p1 or b in (:p2) {"p1":"${a}","p2":"${b.c}"}"#),
            (
                "é like '%${q}''s%' and 'it''s' = '${x}'",
                r#"é like :p1 and 'it''s' = :p2 {"p1":"%${q}'s%","p2":"${x}"}"#,
            ),
            ("1 -- isn't ${a}\n/* ' */ + ${b}", "1 -- isn't {a}\n/* ' */ + :p1 {\"p1\":\"${b}\"}"),
            ("select '', \"it's\"", "select '', \"it's\" null"),
            ("select * from \"t_${name}\"", "a hole is bound as a value, so it cannot be part of a name"),
            ("a = '${a}", "the quote is not closed"),
        ] {
            let mut report = Report::new(Arc::new(Source::new("a.adapter", sql)));
            let bound = bind(&Name::new(sql, (0..sql.len()).into()), &mut report);
            let bound = bound.map(|(statement, params)| text!("{statement} {}", params.to_value()));
            assert_eq!(bound.unwrap_or_else(|| report.diagnostics()[0].message.clone()), expected);
        }
    }
}
