//! Writing many records at once, and narrowing a refusal down to the records that it is about.

use bytes::Bytes;
use weir_value::{Fault, Object, Result, Text, Value, text};

use super::Target;
use super::block::Block;
use super::shape::{Shape, Table, is_same_name};
use crate::sql::code;
use crate::sql::lease::Lease;

/// Rows that are refused together are tried again in so many parts.
const PARTS: usize = 8;

pub(super) struct Load<'a> {
    lease: &'a mut Lease,
    target: &'a Target,
    table: Table,
    rejections: Vec<Rejection>,
    stops_at_rejection: bool,
}

pub(super) struct Rejection {
    /// Of the record or the block.
    pub index: usize,
    /// The record's position in its block, and the record.
    pub in_block: Option<(usize, Value)>,
    pub fault: Fault,
}

impl<'a> Load<'a> {
    pub(super) async fn begin(lease: &'a mut Lease, target: &'a Target) -> Result<Self> {
        let table = Table::describe(lease, target).await?;
        Ok(Self { lease, target, table, rejections: Vec::new(), stops_at_rejection: false })
    }

    pub(super) fn until_a_rejection(self) -> Self {
        Self { stops_at_rejection: true, ..self }
    }

    pub(super) fn rejections(self) -> Vec<Rejection> {
        self.rejections
    }

    pub(super) async fn records(&mut self, records: &[Value]) -> Result<()> {
        let (columns, mut start) = (&self.target.columns, 0);
        let are_alike = |a: &Value, b: &Value| match (a, b) {
            (Value::Object(a), Value::Object(b)) => !columns.is_empty() || a.keys().eq(b.keys()),
            _ => false,
        };
        for alike in records.chunk_by(are_alike) {
            let names: Vec<Text> = match &alike[0] {
                Value::Object(_) if !columns.is_empty() => columns.clone(),
                first => first.as_object().into_iter().flat_map(Object::keys).cloned().collect(),
            };
            let refused = if names.is_empty() {
                let fault = Fault::new(
                    code::VALUE,
                    text!("a record must be an object with members, not {}", alike[0]),
                );
                (0..alike.len()).map(|position| (position, fault.clone())).collect()
            } else {
                let cells = |record: &Value| names.iter().map(|name| member(record, name).into()).collect();
                let rows: Vec<_> = alike.iter().map(cells).collect();
                self.sift(&self.table.shape(&names, self.target)?, &rows).await?
            };
            let reject = |(position, fault)| Rejection { index: start + position, in_block: None, fault };
            self.rejections.extend(refused.into_iter().map(reject));
            if self.stops_at_rejection && !self.rejections.is_empty() {
                break;
            }
            start += alike.len();
        }
        Ok(())
    }

    pub(super) async fn blocks(&mut self, blocks: &[Value]) -> Result<()> {
        let blocks = blocks.iter().enumerate().map(|(index, block)| Some((index, Block::read(block)?)));
        let blocks: Vec<_> =
            blocks.collect::<Option<_>>().ok_or_else(|| Fault::input("a block of records is damaged"))?;
        for alike in blocks.chunk_by(|(_, a), (_, b)| a.names == b.names) {
            let shape = self.table.shape(&alike[0].1.names, self.target)?;
            if let Some(copy) = &shape.copy {
                let parts =
                    alike.iter().map(|(_, block)| Bytes::copy_from_slice(block.rows.as_bytes())).collect();
                self.lease.begin().await?;
                let copied = self.lease.copy(copy, parts).await;
                if self.refusal_in(copied).await?.is_none() {
                    continue;
                }
            }
            for (index, block) in alike {
                let rows = block.decode();
                for (position, fault) in self.sift(&shape, &rows).await? {
                    let record = block.names.iter().zip(&rows[position]).collect::<Object>().into();
                    self.rejections.push(Rejection {
                        index: *index,
                        in_block: Some((position, record)),
                        fault,
                    });
                }
            }
        }
        Ok(())
    }

    /// Writes the rows that can be written, in order, and gives the positions of the others.
    async fn sift(&mut self, shape: &Shape, rows: &[Vec<Value>]) -> Result<Vec<(usize, Fault)>> {
        let (mut refused, mut positions, mut keyed) = (Vec::new(), Vec::new(), Vec::new());
        for (position, row) in rows.iter().enumerate() {
            match shape.check_key(row) {
                Ok(()) => {
                    positions.push(position);
                    keyed.push(&row[..]);
                }
                Err(fault) => refused.push((position, fault)),
            }
        }
        let mut pending = vec![(0, &keyed[..])];
        while let Some((start, some)) =
            pending.pop().filter(|_| refused.is_empty() || !self.stops_at_rejection)
        {
            self.lease.begin().await?;
            let written = shape.write(self.lease, some).await;
            match (self.refusal_in(written).await?, some) {
                (None, _) => {}
                (Some(fault), [_]) => refused.push((positions[start], fault)),
                (Some(_), _) => {
                    let length = some.len().div_ceil(PARTS);
                    pending.extend(
                        some.chunks(length)
                            .enumerate()
                            .rev()
                            .map(|(part, rows)| (start + part * length, rows)),
                    );
                }
            }
        }
        refused.sort_by_key(|(position, _)| *position);
        Ok(refused)
    }

    /// Ends an attempt. An error is one that leaving rows out could not mend.
    async fn refusal_in(&mut self, attempt: Result<()>) -> Result<Option<Fault>> {
        match self.lease.end(attempt).await {
            Err(fault)
                if !self.lease.is_broken()
                    && [code::VALUE, code::CONSTRAINT].contains(&fault.code().as_str()) =>
            {
                Ok(Some(fault))
            }
            ended => ended.map(|()| None),
        }
    }
}

/// `columns` may spell a name in another case than the record does.
fn member<'r>(record: &'r Value, name: &str) -> Option<&'r Value> {
    let alike =
        || record.as_object()?.iter().find(|(own, _)| is_same_name(own, name)).map(|(_, value)| value);
    record.get(name).or_else(alike)
}
