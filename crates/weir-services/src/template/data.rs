//! Values on their way into a template and out of it, with numbers kept exact.
//!
//! A template compares and sorts fractions as floats. Each float remembers the number that it stands for,
//! and that is what gets written.

use std::collections::HashMap;

use minijinja::value::ValueKind;
use minijinja::{Error, State, Value as Jinja};
use weir_value::limits::{NUMBER_DIGITS, VALUE_DEPTH};
use weir_value::{Number, Object, Result, Rounding, Value, text};

use super::invalid;

/// The numbers of the data that are not integers to a template, by the bits of their floats.
#[derive(Debug, Default)]
struct Fractions(HashMap<u64, Number>);

impl minijinja::value::Object for Fractions {}

/// Where the context holds them. No template can spell it.
const FRACTIONS: &str = "exact fractions";

pub(super) fn context(data: &Value) -> Result<Jinja> {
    let mut fractions = Fractions::default();
    let members = data.as_object().map(|data| fractions.members(data)).transpose()?.unwrap_or_default();
    Ok(Jinja::from_pairs(members.into_iter().chain([(FRACTIONS, Jinja::from_object(fractions))])))
}

impl Fractions {
    fn members<'v>(&mut self, object: &'v Object) -> Result<Vec<(&'v str, Jinja)>> {
        object.iter().map(|(name, value)| Ok((name.as_str(), self.inward(value)?))).collect()
    }

    fn inward(&mut self, value: &Value) -> Result<Jinja> {
        Ok(match value {
            Value::Null => ().into(),
            Value::Bool(flag) => (*flag).into(),
            Value::Number(number) => self.number(number),
            Value::Text(_) | Value::Bytes(_) | Value::Xml(_) => value.to_text()?.as_str().into(),
            Value::List(items) => items.iter().map(|item| self.inward(item)).collect::<Result<_>>()?,
            Value::Object(object) => Jinja::from_pairs(self.members(object)?),
        })
    }

    fn number(&mut self, number: &Number) -> Jinja {
        if let Some(whole) = number.as_i64() {
            return whole.into();
        }
        if let Ok(whole) = number.to_text().parse::<i128>() {
            return whole.into();
        }
        let float = number.to_f64();
        match self.0.entry(float.to_bits()).or_insert_with(|| number.clone()) == number {
            true => float.into(),
            false => Jinja::from_object(Twin(number.clone())),
        }
    }
}

/// A number whose float stands for another already.
#[derive(Debug)]
struct Twin(Number);

impl minijinja::value::Object for Twin {
    fn repr(self: &std::sync::Arc<Self>) -> minijinja::value::ObjectRepr {
        minijinja::value::ObjectRepr::Plain
    }

    fn render(self: &std::sync::Arc<Self>, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0.to_text())
    }
}

pub(super) fn outward(state: &State, value: &Jinja, depth: u32) -> Result<Value, Error> {
    if depth > VALUE_DEPTH {
        return Err(invalid(text!("a value is nested over the limit of {VALUE_DEPTH} levels")));
    }
    let inner = |value: &Jinja| state.consume_fuel(1).and_then(|()| outward(state, value, depth + 1));
    Ok(match value.kind() {
        ValueKind::None => Value::Null,
        ValueKind::Undefined if depth == 0 => "".into(),
        ValueKind::Undefined => return Err(minijinja::ErrorKind::UndefinedError.into()),
        ValueKind::Bool => value.is_true().into(),
        ValueKind::Number => number(state, value)?.into(),
        ValueKind::Seq | ValueKind::Iterable => {
            value.try_iter()?.map(|item| inner(&item)).collect::<Result<Vec<_>, _>>()?.into()
        }
        ValueKind::Map => {
            let member = |name: Jinja| Ok((name.to_string(), inner(&value.get_item(&name)?)?));
            value.try_iter()?.map(member).collect::<Result<Object, Error>>()?.into()
        }
        _ => match (value.as_str(), value.downcast_object_ref()) {
            (Some(text), _) => state.consume_fuel(text.len() as u64 / 64).map(|()| text.into())?,
            (_, Some(Twin(number))) => number.clone().into(),
            _ => return Err(invalid(text!("a {} cannot be written", value.kind()))),
        },
    })
}

fn number(state: &State, value: &Jinja) -> Result<Number, Error> {
    let exact = match value.is_integer() {
        true => Number::from_ascii(value.to_string().as_bytes()).ok(),
        false => {
            let float = f64::try_from(value.clone())?;
            let fractions = state.lookup(FRACTIONS).and_then(|found| found.downcast_object::<Fractions>());
            fractions.and_then(|fractions| fractions.0.get(&float.to_bits()).cloned())
        }
    };
    exact.ok_or_else(|| invalid("a fraction made in a template would not be exact; compute it in `data`"))
}

/// The filter that writes a number with exactly so many places.
pub(super) fn fixed(state: &State, value: &Jinja, places: usize) -> Result<String, Error> {
    if places > NUMBER_DIGITS as usize {
        return Err(invalid(text!("`fixed` takes at most {NUMBER_DIGITS} places")));
    }
    let value = outward(state, value, 1)?;
    let number = value
        .to_number()
        .ok_or_else(|| invalid(text!("`fixed` needs a number, not {}", value.describe())))?;
    let digits =
        number.round(places as i64, Rounding::HalfUp).map_err(|fault| invalid(fault.message()))?.to_text();
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    Ok(if places == 0 { whole.into() } else { format!("{whole}.{fraction:0<places$}") })
}
