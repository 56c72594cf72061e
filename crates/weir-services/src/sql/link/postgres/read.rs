//! Cells in PostgreSQL's binary formats, as values.

use std::error::Error;
use std::fmt::Write;
use std::net::IpAddr;

use bytes::{Buf, TryGetError};
use jiff::SignedDuration;
use jiff::civil::{DateTime, Time, datetime};
use tokio_postgres::types::{FromSql, Kind, Type};
use weir_value::{Fault, Number, Result, Value, text};

use super::super::{read_float, read_json, read_text, unreadable};
use super::{base_of, is_text};

const EPOCH: DateTime = datetime(2000, 1, 1, 0, 0, 0, 0);
const MICROS_PER_DAY: i64 = 86_400_000_000;

pub(super) struct Cell(pub Result<Value>);

impl FromSql<'_> for Cell {
    fn from_sql(kind: &Type, raw: &[u8]) -> Result<Self, Box<dyn Error + Sync + Send>> {
        Ok(Self(read(kind, raw).map_err(|Unreadable(fault)| fault)))
    }

    fn from_sql_null(_: &Type) -> Result<Self, Box<dyn Error + Sync + Send>> {
        Ok(Self(Ok(Value::Null)))
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}

struct Unreadable(Fault);

impl From<Fault> for Unreadable {
    fn from(fault: Fault) -> Self {
        Self(fault)
    }
}

impl From<TryGetError> for Unreadable {
    fn from(error: TryGetError) -> Self {
        Self(unreadable(error))
    }
}

fn read(kind: &Type, mut raw: &[u8]) -> Result<Value, Unreadable> {
    let kind = base_of(kind);
    Ok(match *kind {
        Type::BOOL => (raw.try_get_u8()? != 0).into(),
        Type::INT2 => i64::from(raw.try_get_i16()?).into(),
        Type::INT4 => raw.try_get_i32()?.into(),
        Type::INT8 => raw.try_get_i64()?.into(),
        Type::OID => raw.try_get_u32()?.into(),
        Type::FLOAT4 => read_float(raw.try_get_f32()?),
        Type::FLOAT8 => read_float(raw.try_get_f64()?),
        Type::NUMERIC => numeric(raw)?,
        Type::BYTEA => Value::Bytes(raw.into()),
        Type::JSON => read_json(raw)?,
        Type::JSONB => read_json(raw.get(1..).unwrap_or_default())?,
        Type::UUID => text!("{}", uuid::Uuid::from_u128(raw.try_get_u128()?)).into(),
        Type::DATE => match raw.try_get_i32()? {
            i32::MAX => "infinity".into(),
            i32::MIN => "-infinity".into(),
            days => text!("{}", after_epoch(i64::from(days).saturating_mul(MICROS_PER_DAY))?.date()).into(),
        },
        Type::TIMESTAMP | Type::TIMESTAMPTZ => match raw.try_get_i64()? {
            i64::MAX => "infinity".into(),
            i64::MIN => "-infinity".into(),
            micros => {
                text!("{}{}", after_epoch(micros)?, if *kind == Type::TIMESTAMP { "" } else { "Z" }).into()
            }
        },
        Type::TIME => match raw.try_get_i64()? {
            MICROS_PER_DAY => "24:00:00".into(),
            micros => text!("{}", Time::MIN + SignedDuration::from_micros(micros)).into(),
        },
        Type::INTERVAL => interval(raw.try_get_i64()?, raw.try_get_i32()?, raw.try_get_i32()?),
        Type::INET | Type::CIDR => address(raw)?,
        Type::VOID => Value::Null,
        Type::XML => read_text(raw)?,
        _ if is_text(kind) || matches!(kind.kind(), Kind::Enum(_)) => read_text(raw)?,
        _ if let Kind::Array(item) = kind.kind() => array(item, raw)?,
        _ => {
            return Err(unreadable(format_args!(
                "its type `{kind}` cannot be read; cast it, as in `name::text`"
            ))
            .into());
        }
    })
}

fn after_epoch(micros: i64) -> Result<DateTime> {
    let time = EPOCH.checked_add(SignedDuration::from_micros(micros)).ok().filter(|time| time.year() > 0);
    time.ok_or_else(|| unreadable("its year is not from 1 to 9999; cast it, as in `name::text`"))
}

/// Its digits are in base 10,000, and `weight` is the power of the first.
fn numeric(mut raw: &[u8]) -> Result<Value, Unreadable> {
    let (count, weight, sign, _scale) =
        (raw.try_get_u16()?, raw.try_get_i16()?, raw.try_get_u16()?, raw.try_get_u16()?);
    let is_negative = match sign {
        0xC000 => return Ok("NaN".into()),
        0xD000 => return Ok("Infinity".into()),
        0xF000 => return Ok("-Infinity".into()),
        sign => sign != 0,
    };
    let digits = raw.as_chunks().0.iter().map(|digit| u16::from_be_bytes(*digit));
    let exponent = (i32::from(weight) + 1 - i32::from(count)) * 4;
    if count <= 8 && (-32..=0).contains(&exponent) {
        let units = digits.fold(0, |units, digit| units * 10_000 + i128::from(digit));
        return Ok(Number::scaled(if is_negative { -units } else { units }, exponent.unsigned_abs()).into());
    }
    let mut spelling = String::from(if is_negative { "-0" } else { "0" });
    digits.for_each(|digit| _ = write!(spelling, "{digit:04}"));
    Ok(format!("{spelling}e{exponent}").parse::<Number>().map_err(unreadable)?.into())
}

/// As ISO 8601, with a sign on each part, which is how the server reads it back.
fn interval(micros: i64, days: i32, months: i32) -> Value {
    let (minutes, seconds) = (micros / 60_000_000, Number::scaled((micros % 60_000_000).into(), 6));
    let part = |count: Number, unit| if count.is_zero() { String::new() } else { format!("{count}{unit}") };
    let date = part((months / 12).into(), 'Y') + &part((months % 12).into(), 'M') + &part(days.into(), 'D');
    let time = part((minutes / 60).into(), 'H') + &part((minutes % 60).into(), 'M') + &part(seconds, 'S');
    match (date.is_empty(), time.is_empty()) {
        (true, true) => "PT0S".into(),
        (false, true) => format!("P{date}").into(),
        (_, false) => format!("P{date}T{time}").into(),
    }
}

fn address(mut raw: &[u8]) -> Result<Value, Unreadable> {
    let [_family, bits, is_network, length] = raw.try_get_u32()?.to_be_bytes();
    let address = if length == 4 {
        IpAddr::V4(raw.try_get_u32()?.into())
    } else {
        IpAddr::V6(raw.try_get_u128()?.into())
    };
    let is_host = is_network == 0 && u32::from(bits) == u32::from(length) * 8;
    Ok(if is_host { text!("{address}") } else { text!("{address}/{bits}") }.into())
}

fn array(kind: &Type, mut raw: &[u8]) -> Result<Value, Unreadable> {
    let (dimensions, _has_nulls, _kind) = (raw.try_get_u32()?, raw.try_get_u32()?, raw.try_get_u32()?);
    let mut lengths = Vec::new();
    for _ in 0..dimensions {
        lengths.push(raw.try_get_u32()?.max(1) as usize);
        let _lower_bound = raw.try_get_i32()?;
    }
    let mut items = Vec::new();
    while raw.has_remaining() {
        items.push(match usize::try_from(raw.try_get_i32()?) {
            Ok(length) => read(kind, raw.split_off(..length).unwrap_or_default())?,
            Err(_) => Value::Null,
        });
    }
    for &length in lengths.iter().skip(1).rev() {
        items = items.chunks(length).map(|inner| inner.to_vec().into()).collect();
    }
    Ok(items.into())
}
