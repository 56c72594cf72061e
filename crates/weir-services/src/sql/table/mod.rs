//! `WriteRecords`: each order is one transaction, which leaves out only the records that the database refuses.

mod block;
mod load;
mod receipt;
mod shape;

use weir_model::{Encode, Order, Session};
use weir_records::whole;
use weir_value::{Fault, List, Object, Result, Text, Value, object, text};

use self::load::Load;
use self::receipt::Receipt;
use super::call::{Call, Work};
use super::dialect::Dialect;
use super::lease::Lease;
use crate::{Reply, Request, Services};

struct Target {
    dialect: Dialect,
    /// As the flow has it, and quoted.
    name: Text,
    table: String,
    key: Vec<Text>,
    updates_existing: bool,
    columns: Vec<Text>,
}

pub(super) fn encoding(input: &Object) -> Option<Encode> {
    (!input.contains("columns")).then_some(block::encode)
}

/// An upsert may be repeated, and an insert may not.
pub(super) fn wants_receipts(input: &Object) -> bool {
    !input.contains("key") && input.get("receipts").is_none_or(Value::is_true)
}

/// A session keeps nothing but its position, which is the number of its last order.
pub(super) fn write(_: &Services, call: Call, request: Request) -> Result<Reply> {
    let Request { input, run, session, is_recorded, .. } = request;
    let target = Target::new(call.dialect(), &input)?;
    let Some(Session { id, position, order }) = session else {
        let records = input.get("records").and_then(Value::as_list).cloned();
        let records = records.ok_or_else(|| Fault::input("`records` is required outside a stream"))?;
        return Ok(Reply::Later(Box::pin(call.make(WriteAll { target, records }))));
    };
    let number = whole(&position) + 1;
    let has_receipts = is_recorded && !call.is_in_transaction() && wants_receipts(&input);
    let receipt = has_receipts.then(|| Receipt::new(text!("{run}/{id}"), number));
    Ok(Reply::Later(Box::pin(call.make(Obey { target, order, number, receipt }))))
}

impl Target {
    fn new(dialect: Dialect, input: &Object) -> Result<Self> {
        let name: Text = input.get("table").and_then(Value::as_str).unwrap_or_default().into();
        let updates_existing = match input.get("existing").and_then(Value::as_str) {
            Some(_) if !input.contains("key") => return Err(Fault::input("`existing` needs a `key`")),
            None | Some("update") => true,
            Some("keep") => false,
            Some(other) => {
                return Err(Fault::input(text!("`existing` must be `update` or `keep`, not `{other}`")));
            }
        };
        let (key, columns) = (names(input, "key")?, names(input, "columns")?);
        Ok(Self { dialect, table: dialect.quote_table(&name)?, name, key, updates_existing, columns })
    }
}

fn names(input: &Object, option: &str) -> Result<Vec<Text>> {
    let Some(given) = input.get(option) else { return Ok(Vec::new()) };
    let items = given.as_list().map_or(std::slice::from_ref(given), |items| &items[..]);
    let names = items.iter().map(|item| item.as_str().map(Text::from)).collect::<Option<Vec<_>>>();
    names
        .filter(|names| !names.is_empty())
        .ok_or_else(|| Fault::input(text!("`{option}` must name at least one column")))
}

/// Outside a stream.
struct WriteAll {
    target: Target,
    records: List,
}

impl Work for WriteAll {
    async fn run(self, lease: &mut Lease) -> Result<Object> {
        lease.begin().await?;
        let result = async {
            let mut load = Load::begin(lease, &self.target).await?.until_a_rejection();
            load.records(&self.records).await?;
            load.rejections().into_iter().next().map_or(Ok(Object::new()), |first| {
                Err(first.fault.within(format_args!("`records[{}]`", first.index)))
            })
        }
        .await;
        lease.end(result).await
    }
}

struct Obey {
    target: Target,
    order: Order,
    number: u64,
    receipt: Option<Receipt>,
}

impl Work for Obey {
    async fn run(self, lease: &mut Lease) -> Result<Object> {
        if let Some(receipt) = &self.receipt {
            receipt.make_table(lease).await?;
        }
        lease.begin().await?;
        let rejected = self.obey_once(lease).await;
        let rejected = lease.end(rejected).await?;
        Ok(Object::from_iter([("rejected", rejected), ("position", self.number.into())]))
    }
}

impl Obey {
    async fn obey_once(&self, lease: &mut Lease) -> Result<Value> {
        let Some(receipt) = &self.receipt else { return self.obey(lease).await };
        if self.order == Order::Publish {
            // The run has been committed with this order, so no earlier one can come again.
            receipt.discard(lease).await?;
            return self.obey(lease).await;
        }
        if let Some(rejected) = receipt.find(lease).await? {
            return Ok(rejected);
        }
        let rejected = self.obey(lease).await?;
        receipt.keep(lease, &rejected).await.map(|()| rejected)
    }

    /// Even with nothing to write, a table that is missing is an error.
    async fn obey(&self, lease: &mut Lease) -> Result<Value> {
        let mut load = Load::begin(lease, &self.target).await?;
        match &self.order {
            Order::Write(records) => load.records(records).await?,
            Order::Append(blocks) => load.blocks(blocks).await?,
            Order::Publish => {}
            Order::Read => return Err(Fault::input("a sink cannot be read")),
        }
        let describe = |load::Rejection { index, in_block, fault }| {
            let (position, value) = Option::unzip(in_block);
            object! {"index" => index, "position" => position, "value" => value, "code" => fault.code(), "message" => fault.message()}
        };
        Ok(load.rejections().into_iter().map(describe).collect::<List>().into())
    }
}
