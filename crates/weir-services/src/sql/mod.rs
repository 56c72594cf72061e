//! `system.sql`: statements, results and tables, alike on PostgreSQL, MySQL and SQLite.

mod call;
mod database;
mod dialect;
mod lease;
mod link;
mod rows;
mod script;
mod source;
mod statement;
mod table;
mod transaction;

use weir_model::Origin::Host;
use weir_model::{Input, Output, Role, Type};
use weir_value::{Object, Result, Value};

use self::call::Call;
pub(crate) use self::call::Shared;
pub(crate) use self::database::Database;
use self::rows::Rows;
pub(crate) use self::rows::imitate_query;
use self::script::Script;
use crate::builtin::Builtin;
use crate::{Reply, Request, Services};

mod code {
    pub(super) const CHANGED: &str = "sql.changed";
    pub(super) const CONFLICT: &str = "sql.conflict";
    pub(super) const CONSTRAINT: &str = "sql.constraint";
    pub(super) const FAILED: &str = "sql.failed";
    pub(super) const VALUE: &str = "sql.value";
}

const fn option(name: &'static str, kind: Type, summary: &'static str) -> Input {
    Input::optional(name, kind, summary).never_automatic()
}

const CONNECTION: Input =
    Input::required("connection", Type::Text, "The name of a connection of type `sql`.").naming(&["sql"]);
const SQL: Input =
    Input::required("sql", Type::Any, "One statement, or a list that runs as one transaction.")
        .code()
        .instead_of_splicing("write `:name` in the SQL, and give the value in `params: {name: ...}`");
const PARAMS: Input =
    option("params", Type::Any, "An object with a value for each `:name`, or a list with one for each `?`.");
const TRANSACTION: Input =
    option("transaction", Type::Boolean, "False keeps the call out of a transaction around it.");

pub(crate) static QUERY: Builtin = Builtin::new(
    "system.sql:Query",
    "Runs SQL that gives rows. In a stream it sends a message for each. See [SQL databases](sql.md).",
)
.takes(&[
    CONNECTION,
    SQL,
    PARAMS,
    option(
        "key",
        Type::Text,
        "In a stream: a unique column. Rows come in its order, and after a crash go on behind the last one.",
    ),
    TRANSACTION,
])
.gives(&[
    Output::new("rows", Host, "Outside a stream: the rows of the last statement, as objects."),
    Output::new("row", Host, "The first of them, or null."),
    Output::new("rowCount", Host, "How many there are or, if there are none, how many rows it changed."),
])
.example("connection: orders\nsql: select id, total from orders where total > :least\nparams: {least: 100}")
.role(Role::Source(source::decode))
.joins_transaction_if(joins)
.performed_by(|services, request| perform(services, request, query));

pub(crate) static EXECUTE: Builtin = Builtin::new(
    "system.sql:Execute",
    "Runs SQL that changes something: all of it, or none. See [SQL databases](sql.md).",
)
.takes(&[
    CONNECTION,
    SQL,
    PARAMS,
    option("rows", Type::List, "A batch: the SQL runs once for each, with that as its parameters."),
    TRANSACTION,
])
.gives(&[Output::new("rowsAffected", Host, "How many rows were inserted, updated or deleted.")])
.example(
    "connection: orders\nsql: update orders set total = :total where id = :id\nparams: {id: 7, total: 9.5}",
)
.joins_transaction_if(joins)
.performed_by(|services, request| perform(services, request, execute));

pub(crate) static WRITE: Builtin = Builtin::new(
    "system.sql:WriteRecords",
    "Inserts or upserts records into a table. In a stream each message is a record, and one that the \
     database refuses is an error of its own. See [SQL databases](sql.md#writing-records).",
)
.takes(&[
    CONNECTION,
    Input::required("table", Type::Text, "The table, with its schema if need be.").never_automatic(),
    Input::optional("records", Type::List, "The records. Required outside a stream, and unused in one."),
    option("key", Type::Any, "The column or columns of a unique index. With it, records are upserted."),
    option("existing", Type::Text, "`update` or `keep` a row that has the same key. Default: `update`."),
    option("columns", Type::List, "The members to write. Default: all that each record has."),
    option(
        "receipts",
        Type::Boolean,
        "False does without the table `weir_receipts`, and so may insert rows twice after a crash.",
    ),
    TRANSACTION,
])
.example("connection: orders\ntable: orders\nkey: id\nrecords: [{id: 7, total: 9.5}]")
.role(Role::Sink(table::encoding))
.joins_transaction_if(joins)
.writes_for_good_if(table::wants_receipts)
.performed_by(|services, request| perform(services, request, table::write));

fn joins(input: &Object) -> bool {
    input.get("transaction").is_none_or(Value::is_true)
}

fn perform(
    services: &Services,
    request: Request,
    service: fn(&Services, Call, Request) -> Result<Reply>,
) -> Reply {
    if let Some(joined) = request.transaction.filter(|joined| joined.is_ended_by(request.session.as_ref())) {
        return Reply::Later(Box::pin(services.sql.transaction(&request.run, joined.id).commit()));
    }
    let reply = Call::new(services, &request).and_then(|call| service(services, call, request));
    reply.unwrap_or_else(|fault| Reply::Now(Err(fault)))
}

fn query(services: &Services, call: Call, Request { input, run, session, .. }: Request) -> Result<Reply> {
    match session {
        Some(session) => {
            Ok(services.sessions.obey(run, session, |position| source::open(call, &input, position)))
        }
        None => {
            let script = Script::new(&call, &input)?.giving(Rows::in_list(call.secrets()));
            Ok(Reply::Later(Box::pin(call.make(script))))
        }
    }
}

fn execute(_: &Services, call: Call, request: Request) -> Result<Reply> {
    let script = Script::new(&call, &request.input)?;
    Ok(Reply::Later(Box::pin(call.make(script))))
}
