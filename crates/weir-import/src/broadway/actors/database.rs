//! Actors on databases. An actor's `interface` is the name of a connection.

use weir_value::{Text, text};

use super::{ActorType, Output, Port, any, from_step, list, port};
use crate::broadway::call::{Built, Call, assign};
use crate::broadway::term::{Cast, Kind, Term};
use crate::broadway::variables::Purpose;
use crate::write::{member, quoted};

const INTERFACE: Port = port("interface", Cast::Text);
const PARAMS: Port = any("params");
/// `batch` and `size` only tune Broadway's driver, and Weir knows the `dialect` from the connection.
const STATEMENT: &[Port] = &[INTERFACE, port("sql", Cast::Text), PARAMS, any("batch"), any("size")];
const TABLE: &[Port] = &[
    INTERFACE,
    port("command", Cast::Text).or(r#""insert""#),
    any("schema"),
    port("table", Cast::Text),
    list("fields"),
    list("keys"),
    PARAMS,
    any("batch"),
    any("dialect"),
];
const RESULT: &str = "result";
const AFFECTED: Output = from_step("affected", Kind::Integer);

pub(super) const TYPES: &[ActorType] = &[
    ActorType::new("DbCommand", STATEMENT, &[from_step(RESULT, Kind::List), AFFECTED])
        .with_dynamic_inputs()
        .built(|call| query(call, &[("rows", RESULT), ("rowCount", AFFECTED.name)])),
    ActorType::new("DbFetchFirstRow", STATEMENT, &[from_step(RESULT, Kind::Any)])
        .with_dynamic_inputs()
        .built(|call| query(call, &[("row", RESULT)])),
    ActorType::new("DbFetchField", STATEMENT, &[from_step(RESULT, Kind::Any)]).with_dynamic_inputs().built(
        |call| {
            query(call, &[("row", RESULT)])?;
            let field = call.fill("first(values(@result))", Kind::Any);
            set_if_wanted(call, RESULT, field);
            Ok(())
        },
    ),
    ActorType::new("DbLoad", TABLE, &[AFFECTED]).with_dynamic_inputs().built(load),
    ActorType::new("DbDelete", TABLE, &[AFFECTED])
        .with_dynamic_inputs()
        .built(|call| change(call, Change::Delete)),
    ActorType::new("NoTx", &[INTERFACE], &[]).built(|call| {
        call.input(INTERFACE.name).as_text().ok_or("its interface is not a constant")?;
        call.compute()
    }),
];

fn invoke(
    call: &mut Call<'_, '_, '_>,
    service: &str,
    input: Vec<(&str, Term)>,
    results: &[(&str, &str)],
) -> Built {
    let interface = call.input(INTERFACE.name);
    match interface.as_text() {
        Some(name) if name.eq_ignore_ascii_case("fabric") => {
            return Err("its interface is Fabric's own database".into());
        }
        Some(name) if name.is_empty() || name.starts_with("jdbc:") => {
            return Err("its interface must be the name of a connection in weir.yaml".into());
        }
        _ => {}
    }
    let exempting = call.flow.diagram.actors.iter().filter(|actor| actor.is("NoTx") && !actor.is_disabled);
    let exempt: Vec<_> = exempting
        .filter_map(|actor| Some(actor.input(INTERFACE.name)?.constant.as_ref()?.to_value()))
        .collect();
    let joins = match &interface.constant {
        Some(name) if exempt.contains(name) => Term::of(false),
        None if !exempt.is_empty() => Term::any(text!("!contains({}, {interface})", Term::of(exempt))),
        _ => Term::null(),
    };
    call.invoke(
        service,
        [vec![("connection", interface)], input, vec![("transaction", joins)]].concat(),
        results,
    )
}

fn set_if_wanted(call: &mut Call<'_, '_, '_>, port: &str, value: Term) {
    if call.is_wanted(port) {
        let place = call.place(port);
        call.add(assign([(place, value)], call.span));
    }
}

/// The dynamic inputs, over the members of `params`.
fn named_values(call: &mut Call<'_, '_, '_>) -> Term {
    let (params, named) = (call.input(PARAMS.name), Term::object(&call.dynamic(), call.span));
    if params.is_null() {
        named
    } else {
        Term::new(text!("merge(first(list({params})), {named})"), Kind::Object)
    }
}

/// `${x}` and `?` are bound, and `${@x}` is spliced.
fn query(call: &mut Call<'_, '_, '_>, results: &[(&str, &str)]) -> Built {
    let (sql, listed) = (call.input("sql"), call.input(PARAMS.name).cast(Cast::List));
    let (sql, params) = match sql.as_text() {
        Some(written) => match rewrite(call, written) {
            (sql, bound) if !bound.is_empty() => (sql, Term::object(&bound, call.span)),
            (sql, _) => (
                sql,
                if written.contains('?') && !call.input(PARAMS.name).is_null() {
                    listed
                } else {
                    Term::null()
                },
            ),
        },
        None => {
            let (values, hole) = (named_values(call), quoted(r"\$\{(\w+)\}"));
            let bound = text!("replacePattern({sql}, {hole}, ' :$1')");
            let spliced = text!("fillIn(replace({bound}, '{{@', '{{'), {values})");
            let params =
                text!("matches({sql}, {hole}) ? {values} : (contains({sql}, '?') ? {listed} : null)");
            (Term::any(spliced), Term::any(params))
        }
    };
    invoke(call, "system.sql:Query", vec![("sql", sql), ("params", params)], results)
}

/// Gives the SQL with Weir's placeholders, and their values.
fn rewrite(call: &mut Call<'_, '_, '_>, mut written: &str) -> (Term, Vec<(Text, Term)>) {
    let (named, params) = (call.dynamic(), call.input(PARAMS.name));
    let value_of = |name: &str| match named.iter().find(|(known, _)| known == name) {
        Some((_, value)) => value.clone(),
        None if params.is_null() => Term::null(),
        None => Term::any(text!("dig({params}, {})", quoted(name))),
    };
    let (mut parts, mut bound) = (Vec::new(), Vec::new());
    while let Some((before, (name, after))) =
        written.split_once("${").and_then(|(before, inside)| Some((before, inside.split_once('}')?)))
    {
        push_with_globals(&mut parts, before);
        parts.push(name.strip_prefix('@').map_or_else(
            || {
                let placeholder = text!("p{}", bound.len() + 1);
                bound.push((placeholder.clone(), value_of(name)));
                Term::of(text!("{}:{placeholder}", if before.ends_with([' ', '(']) { "" } else { " " }))
            },
            value_of,
        ));
        written = after;
    }
    push_with_globals(&mut parts, written);
    (as_code(Term::template(&parts)), bound)
}

/// `@NAME@` is one of Fabric's globals.
fn push_with_globals(parts: &mut Vec<Term>, written: &str) {
    let is_name = |name: &str| {
        !name.is_empty() && name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
    };
    let mut rest = written;
    while let Some((before, after)) = rest.split_once('@') {
        let (part, after) = match after.split_once('@') {
            Some((name, after)) if is_name(name) => {
                (Term::any(member("$$.vars", name)).or(Term::of(text!("@{name}@"))), after)
            }
            _ => (Term::of("@"), after),
        };
        parts.extend([Term::of(before), part]);
        rest = after;
    }
    parts.push(Term::of(rest));
}

/// `sql` takes a whole expression, but no template.
fn as_code(sql: Term) -> Term {
    if sql.constant.is_some() { sql } else { Term::any(sql.code) }
}

fn table(call: &mut Call<'_, '_, '_>) -> Term {
    let (schema, table) = (call.input("schema"), call.input("table"));
    Term::choose(&schema, Term::template(&[schema.clone(), Term::of("."), table.clone()]), table)
}

fn load(call: &mut Call<'_, '_, '_>) -> Built {
    let command = call.input("command").as_text().ok_or("its command is not a constant")?.to_lowercase();
    let key = match command.as_str() {
        "insert" => Term::null(),
        "upsert" if call.uncast("keys").is_null() => return Err("an upsert needs `keys`".into()),
        "upsert" => call.input("keys"),
        "update" => return change(call, Change::Update),
        "delete" => return change(call, Change::Delete),
        _ => return Err(text!("its command `{command}` is not `insert`, `upsert`, `update` or `delete`")),
    };
    let (records, columns) = (Term::list(&[named_values(call)]), call.uncast("fields"));
    let input = vec![("table", table(call)), ("records", records), ("columns", columns), ("key", key)];
    invoke(call, "system.sql:WriteRecords", input, &[])?;
    set_if_wanted(call, AFFECTED.name, Term::of(1));
    Ok(())
}

enum Change {
    Update,
    Delete,
}

/// Names are spliced, so they come from `fields`, `keys` or the inputs' own names, and never from a record.
fn change(call: &mut Call<'_, '_, '_>, change: Change) -> Built {
    let inputs: Vec<_> = call.dynamic().into_iter().map(|(name, _)| Term::of(name)).collect();
    let mut names = |port: &str, are_inputs_meant: bool| match call.uncast(port).is_null() {
        false => Ok(call.input(port)),
        true if are_inputs_meant && !inputs.is_empty() => Ok(Term::list(&inputs)),
        true => Err(text!("it has no `{port}`")),
    };
    let equations = |names: &Term, separator| {
        Term::any(text!("join(map({names}, name => join([name, ' = ?'])), '{separator}')"))
    };
    let keys = names("keys", matches!(change, Change::Delete))?;
    let (verb, set, bound) = match change {
        Change::Delete => ("delete from ", Term::null(), keys.clone()),
        Change::Update => {
            let fields = Term::any(text!("difference({}, {keys})", names("fields", true)?));
            let set = Term::template(&[Term::of(" set "), equations(&fields, ", ")]);
            ("update ", set, Term::any(text!("concat({fields}, {keys})")))
        }
    };
    let sql =
        Term::template(&[Term::of(verb), table(call), set, Term::of(" where "), equations(&keys, " and ")]);
    let name = call.variable(Purpose::Parameter("column"));
    let params = Term::any(text!("map({bound}, {name} => dig({}, {name}))", named_values(call)));
    invoke(
        call,
        "system.sql:Execute",
        vec![("sql", as_code(sql)), ("params", params)],
        &[("rowsAffected", AFFECTED.name)],
    )
}
