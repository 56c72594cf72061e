//! The actors of Fabric, Broadway's platform, that need nothing of it.

use weir_expr::{Bindings, Expr};
use weir_value::{Object, Text, Value, text};

use super::collections::all;
use super::{ActorType, Port, any, from_step, gives, port};
use crate::broadway::call::{Built, Call, assign};
use crate::broadway::diagram::Actor;
use crate::broadway::term::{Cast, Kind, Term};
use crate::broadway::variables::Purpose;
use crate::write::member;

/// The argument that holds the session's variables. Flows that need it pass it to each other and back.
pub(in crate::broadway) const SESSION: &str = "fabricSession";

const KEY: Port = port("key", Cast::Text);
const ROWS: &str = "result";

pub(super) const TYPES: &[ActorType] = &[
    ActorType::new("FabricSet", &[KEY, port("value", Cast::Text)], &[]).built(|call| {
        let session = call.fill("put(fabricSession, #key, #value)", Kind::Object);
        call.add_own(assign([(SESSION.into(), session)], call.span));
        Ok(())
    }),
    ActorType::new(
        "FabricSetRead",
        &[KEY],
        &[gives("result", Kind::Any, "fabricSession[#key] ?? $$.vars[#key]")],
    ),
    ActorType::new(
        "MTableLookup",
        &[port("mtable", Cast::Text), any("mtableKey"), any("mtableCaseSensitive").or("true")],
        &[from_step(ROWS, Kind::List)],
    )
    .with_dynamic_inputs()
    .with_dynamic_outputs()
    .built(look_up),
];

pub(in crate::broadway) fn uses_session(actor: &Actor) -> bool {
    actor.is("FabricSet") || actor.is("FabricSetRead")
}

/// The variable with the rows of the project's CSV file of that name.
fn table(call: &mut Call<'_, '_, '_>) -> Result<Text, Text> {
    let name: Text = call.input("mtable").as_text().ok_or("the name of its table is not a constant")?.into();
    let purpose = Purpose::Table(name.clone());
    if !call.flow.initial.contains_key(&purpose) {
        let file = call.flow.project.neighbours.file(&text!("{name}.csv"));
        let file = file.ok_or_else(|| text!("the project has no file `{name}.csv`"))?;
        if let Some(problem) = file.diagnostics().first() {
            return Err(text!("{}: {}", file.source.name, problem.message));
        }
        let given = Bindings::new(
            Object::from_iter([("text", file.source.text.as_str())]).into(),
            Default::default(),
        );
        let rows = Expr::parse("parseCsv(text)").map_or(Ok(Value::Null), |parse| parse.evaluate(&given));
        let rows = rows.map_err(|fault| text!("{}: {}", file.source.name, fault.message()))?;
        call.flow.initial.insert(purpose.clone(), Term::of(rows));
    }
    Ok(call.variable(purpose))
}

/// Any other output is that column of the first row.
fn look_up(call: &mut Call<'_, '_, '_>) -> Built {
    let (table, row) = (table(call)?, call.variable(Purpose::Parameter("row")));
    let (minds_case, keys) = (call.input("mtableCaseSensitive"), call.input("mtableKey"));
    let same = |cell: Text, wanted: Term| {
        let wanted = wanted.cast(Cast::Text);
        let [exactly, loosely] =
            [text!("{cell} == {}", wanted.operand()), text!("lower({cell}) == lower({wanted})")]
                .map(Term::any);
        Term::choose(&minds_case, exactly, loosely)
    };
    let mut tests: Vec<_> =
        call.dynamic().into_iter().map(|(column, wanted)| same(member(&row, &column), wanted)).collect();
    if !keys.is_null() {
        let key = call.variable(Purpose::Parameter("key"));
        let test = same(text!("{row}[{key}]"), Term::any(text!("{}[{key}]", keys.operand())));
        tests.push(Term::any(text!("all(keys({keys}), {key} => {test})")));
    }
    let rows =
        if tests.is_empty() { table } else { text!("filter({table}, {row} => {})", all(tests.into_iter())) };
    let (place, rows) = (call.place(ROWS), Term::new(rows, Kind::List));
    call.note_output(ROWS, &rows);
    call.add_own(assign([(place.clone(), rows)], call.span));
    let columns = call.read_outputs().into_iter().filter(|port| port != ROWS);
    let columns: Vec<_> =
        columns.map(|column| (call.place(&column), Term::any(text!("{place}[0]")).member(&column))).collect();
    if !columns.is_empty() {
        call.add(assign(columns, call.span));
    }
    Ok(())
}
