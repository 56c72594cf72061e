//! What `Query` and `Execute` send: their statements, each with its values.

use weir_value::{Fault, Object, Result, Value, text};

use super::call::{Call, Work};
use super::dialect::Dialect;
use super::lease::Lease;
use super::rows::Rows;
use super::statement::{Bound, Statement, Values};

pub(super) struct Script {
    statements: Vec<Bound>,
    /// How many of them each row of a batch makes.
    per_row: usize,
    is_batch: bool,
    has_returning: bool,
    /// Takes the result of the last.
    rows: Option<Rows>,
}

impl Script {
    pub(super) fn new(call: &Call, input: &Object) -> Result<Self> {
        let (sql, params) = (input.get("sql").unwrap_or(Value::NULL), input.get("params"));
        let batch = input.get("rows").and_then(Value::as_list);
        let sets = batch.map_or(std::slice::from_ref(params.unwrap_or(Value::NULL)), |rows| &rows[..]);
        let is_listed = sets.first().is_none_or(|first| first.as_list().is_some());
        let statements = parse(sql, call.dialect(), is_listed)?;
        if let Some(word) = statements.iter().find_map(Statement::implicit_commit)
            && (call.is_in_transaction() || statements.len() > 1 || batch.is_some())
        {
            return Err(Fault::input(text!(
                "MySQL commits at `{word}`, so that needs a call of its own, outside any transaction"
            )));
        }
        let shared = params.filter(|_| batch.is_some());
        if shared.is_some_and(|shared| shared.as_object().is_none() || (is_listed && !sets.is_empty())) {
            return Err(Fault::input("with both `rows` and `params`, all values must go by name"));
        }
        if !sets.is_empty() {
            let given = sets.iter().chain(shared).filter_map(Value::as_object);
            statements.iter().try_for_each(|statement| statement.check_names(given.clone()))?;
        }
        let marks: usize = statements.iter().map(Statement::question_marks).sum();
        let mut bound = Vec::with_capacity(sets.len() * statements.len());
        for (index, set) in sets.iter().enumerate() {
            let refuse = |problem| {
                let place = if batch.is_some() { text!("rows[{index}]") } else { "params".into() };
                Err(Fault::input(text!("`{place}` {problem}")))
            };
            let mut values = match set {
                Value::List(values) if is_listed && values.len() == marks => Values::Listed(values.iter()),
                Value::List(values) if is_listed => {
                    return refuse(text!("has {} values, and `sql` has {marks} `?`", values.len()));
                }
                _ if marks > 0 => return refuse(text!("must be a list, since `sql` has `?`")),
                Value::Object(own) => Values::Named([Some(own), shared.and_then(Value::as_object)]),
                Value::Null if batch.is_none() => Values::Named([None, None]),
                other => return refuse(text!("must be an object, not {}", other.describe())),
            };
            bound.extend(statements.iter().map(|statement| statement.bind(&mut values)));
        }
        let has_returning = statements.iter().any(|statement| statement.has_returning);
        Ok(Self {
            statements: bound,
            per_row: statements.len(),
            is_batch: batch.is_some(),
            has_returning,
            rows: None,
        })
    }

    pub(super) fn giving(self, rows: Rows) -> Self {
        Self { rows: Some(rows), ..self }
    }

    /// Has the result come in the order of the column `key`, from behind the value `after`.
    pub(super) fn order_by(&mut self, dialect: Dialect, key: &str, after: Option<&Value>) {
        let Some(Bound { sql, values }) = self.statements.last_mut() else { return };
        let (key, mut filter) = (dialect.quote(key), String::new());
        if let Some(after) = after {
            values.push(after.clone());
            filter = format!("where {key} > ");
            dialect.push_operand(&mut filter, values.len(), after);
        }
        *sql = text!("select * from ({sql}\n) as result {filter} order by {key}");
    }

    async fn send(mut self, lease: &mut Lease) -> Result<Object> {
        let Self { per_row, is_batch, .. } = self;
        let locate = |(index, fault): (usize, Fault)| {
            let fault =
                if per_row > 1 { fault.within(format_args!("`sql[{}]`", index % per_row)) } else { fault };
            if is_batch { fault.within(format_args!("`rows[{}]`", index / per_row)) } else { fault }
        };
        let query = self.rows.and_then(|rows| Some((self.statements.pop()?, rows)));
        let affected = lease.execute_all(self.statements).await.map_err(locate)?;
        match query {
            Some((last, rows)) => lease.query(last, rows).await.map_err(|fault| locate((per_row - 1, fault))),
            None => Ok(Object::from_iter([("rowsAffected", affected)])),
        }
    }
}

fn parse(sql: &Value, dialect: Dialect, is_listed: bool) -> Result<Vec<Statement<'_>>> {
    let texts =
        sql.as_list().filter(|list| !list.is_empty()).map_or(std::slice::from_ref(sql), |list| &list[..]);
    let mut statements = Vec::new();
    for text in texts {
        let text =
            text.as_str().ok_or_else(|| Fault::input("`sql` must be a statement, or a list of some"))?;
        statements.push(Statement::parse(text, dialect, is_listed)?);
    }
    Ok(statements)
}

impl Work for Script {
    async fn run(self, lease: &mut Lease) -> Result<Object> {
        // Some statements, such as `vacuum`, refuse to run in a transaction, and one alone needs none,
        // unless reading its result may fail after it has written.
        let may_fail_late = self.has_returning && self.rows.is_some();
        if self.statements.len() <= 1 && !may_fail_late && !lease.is_in_transaction() {
            return self.send(lease).await;
        }
        lease.begin().await?;
        let result = self.send(lease).await;
        lease.end(result).await
    }
}
