//! How a sink knows, after a crash, whether the order under way was committed: a row that the same transaction wrote.

use weir_value::{Fault, Result, Text, Value, json, text};

use crate::sql::code;
use crate::sql::dialect::Dialect;
use crate::sql::link::Link;
use crate::sql::statement::{Bound, Statement, Values};

const TABLE: &str = "weir_receipts";

pub(super) struct Receipt {
    session: Text,
    /// The number of the order.
    number: u64,
}

impl Receipt {
    pub(super) fn new(session: Text, number: u64) -> Self {
        Self { session, number }
    }

    /// Outside a transaction. A user who may not create tables gets by with one that is there.
    pub(super) async fn make_table(&self, link: &mut Link) -> Result<()> {
        if self.number > 1 || link.columns_of(TABLE).await.is_ok() {
            return Ok(());
        }
        let text = if link.dialect() == Dialect::Mysql { "longtext" } else { "text" };
        let sql =
            format!("create table {TABLE} (id varchar(100) primary key, batch bigint, rejected {text})");
        match link.command(&sql).await {
            // Another run may just have made it.
            Err(fault) if fault.code() == code::FAILED && link.columns_of(TABLE).await.is_err() => {
                let advice = text!("run `{sql}`, or give the sink a `key` or `receipts: false`");
                Err(Fault::new(code::FAILED, text!("{}; {advice}", fault.message())))
            }
            _ => Ok(()),
        }
    }

    /// What the order rejected, if it has been committed. Writing the row first waits for a commit under way.
    pub(super) async fn find(&self, link: &mut Link) -> Result<Option<Value>> {
        let lock =
            format!("insert into {TABLE} (id) values (?){}", link.dialect().on_conflict(&["id"], &["id"]));
        link.execute(vec![self.bind(link.dialect(), &lock, [])?]).await?;
        let sql = format!("select rejected from {TABLE} where batch >= ? and id = ?");
        let Bound { sql, values } = self.bind(link.dialect(), &sql, [self.number.into()])?;
        let rows = link.look_up(sql, values).await?;
        let rejected = rows.first().and_then(|row| row.get("rejected")?.as_str());
        rejected
            .map(|json| json::parse(json.as_bytes()).map_err(|error| error.into_fault(code::FAILED)))
            .transpose()
    }

    pub(super) async fn keep(&self, link: &mut Link, rejected: &Value) -> Result<()> {
        let sql = format!("update {TABLE} set batch = ?, rejected = ? where id = ?");
        link.execute(vec![self.bind(link.dialect(), &sql, [self.number.into(), rejected.clone()])?]).await
    }

    pub(super) async fn discard(&self, link: &mut Link) -> Result<()> {
        link.execute(vec![self.bind(link.dialect(), &format!("delete from {TABLE} where id = ?"), [])?]).await
    }

    /// The last placeholder is the session's.
    fn bind<const N: usize>(&self, dialect: Dialect, sql: &str, values: [Value; N]) -> Result<Bound> {
        let values = [&values[..], &[Value::from(&self.session)]].concat();
        Ok(Statement::parse(sql, dialect, true)?.bind(&mut Values::Listed(values.iter())))
    }
}
