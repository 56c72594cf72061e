//! Values as parameters. They go as text, which the server reads as whatever type the statement needs.

use std::error::Error;

use bytes::{BufMut, BytesMut};
use tokio_postgres::types::{Format, IsNull, Kind, ToSql, Type, to_sql_checked};
use weir_value::{Result, Value, text};

use super::base_of;

#[derive(Debug)]
pub(super) struct Parameter<'v>(pub &'v Value);

impl ToSql for Parameter<'_> {
    fn to_sql(&self, kind: &Type, out: &mut BytesMut) -> Result<IsNull, Box<dyn Error + Sync + Send>> {
        match (self.0, base_of(kind).kind()) {
            (Value::Null, _) => return Ok(IsNull::Yes),
            (Value::Bytes(bytes), _) => out.put_slice(bytes),
            (Value::List(items), Kind::Array(item)) => write_array(items, base_of(item), out)?,
            (other, _) => out.put_slice(other.to_text()?.as_bytes()),
        }
        Ok(IsNull::No)
    }

    fn encode_format(&self, kind: &Type) -> Format {
        if *base_of(kind) == Type::BYTEA { Format::Binary } else { Format::Text }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

fn write_array(items: &[Value], kind: &Type, out: &mut BytesMut) -> Result<()> {
    out.put_u8(b'{');
    for (position, item) in items.iter().enumerate() {
        out.put_slice(if position == 0 { b"" } else { b"," });
        match item {
            Value::Null => out.put_slice(b"null"),
            Value::List(inner) if !matches!(*kind, Type::JSON | Type::JSONB) => {
                write_array(inner, kind, out)?
            }
            Value::Bytes(bytes) => out.put_slice(text!(r#""\\x{}""#, hex::encode(bytes)).as_bytes()),
            other => {
                let escaped = other.to_text()?.replace("\\", r"\\").replace("\"", r#"\""#);
                out.put_slice(text!("\"{escaped}\"").as_bytes());
            }
        }
    }
    out.put_u8(b'}');
    Ok(())
}
