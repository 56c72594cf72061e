//! From JavaScript's values to Weir's, within the limits of a value at every moment.

use std::fmt::Write;

use foldhash::HashMap;
use rquickjs::atom::PredefinedAtom;
use rquickjs::convert::Coerced;
use rquickjs::function::This;
use rquickjs::{Array, Atom, Type};
use weir_value::{Fault, Key, List, Number, Object, Result, Text, Value, limits, text};

use crate::host::Host;
use crate::realm::helper;
use crate::thrown::Caught;
use crate::{fault, raw};

/// A part of this [size](Value::size) is remembered, so that one that occurs many times is converted once.
const REMEMBERED_SIZE: u64 = 1 << 10;
/// The work of converting this much is reported at once.
const METERED_SIZE: u64 = 64 << 10;
const SIZE_PER_UNIT: u64 = 8;

pub(crate) fn convert(value: &rquickjs::Value<'_>, host: &Host) -> Result<Value> {
    let mut converter = Converter {
        host,
        open: Vec::new(),
        remembered: HashMap::default(),
        size: 0,
        unmetered: 0,
        trail: None,
    };
    let converted = converter.value(value);
    host.spend(converter.unmetered / SIZE_PER_UNIT)?;
    converted.map_err(|fault| converter.locate(fault))
}

/// Half of a surrogate pair is not Unicode, and becomes U+FFFD.
pub(crate) fn text(string: rquickjs::String<'_>) -> rquickjs::Result<Text> {
    const SURROGATE_LEAD: [u8; 1] = [0xed];
    let encoded = string.to_cstring()?;
    Ok(str::from_utf8(encoded.as_bytes()).map(Text::from).unwrap_or_else(|_| {
        // Each half is three bytes, which are found wanting one by one.
        let mark = |invalid: &[u8]| if invalid == SURROGATE_LEAD { "\u{fffd}" } else { "" };
        let pieces =
            encoded.as_bytes().utf8_chunks().flat_map(|chunk| [chunk.valid(), mark(chunk.invalid())]);
        pieces.collect::<String>().into()
    }))
}

/// Prices and the like are found without printing them: no other decimal of 15 digits means the same double.
fn short_decimal(float: f64) -> Option<Number> {
    const SCALE: u32 = 4;
    const UNIT: f64 = 10u32.pow(SCALE) as f64;
    let units = (float * UNIT).round();
    (units.abs() < 1e15 && units / UNIT == float).then(|| Number::scaled((units as i64).into(), SCALE))
}

struct Converter<'a, 'js> {
    host: &'a Host,
    /// The objects that are being converted, outermost first.
    open: Vec<rquickjs::Object<'js>>,
    remembered: HashMap<rquickjs::Value<'js>, Value>,
    /// Of all that is converted so far.
    size: u64,
    unmetered: u64,
    /// The way back out from a refused value.
    trail: Option<Vec<Key>>,
}

impl<'js> Converter<'_, 'js> {
    fn value(&mut self, value: &rquickjs::Value<'js>) -> Result<Value> {
        if !self.remembered.is_empty()
            && let Some(known) = self.remembered.get(value)
        {
            self.size += known.size();
            return limits::check_size(self.size).map(|()| known.clone());
        }
        let before = self.size;
        let converted = match value.as_object() {
            Some(object) => self.nested(object)?,
            None => self.primitive(value)?,
        };
        converted.check_limits()?;
        let size = converted.size();
        self.grow((before + size).saturating_sub(self.size))?;
        if size >= REMEMBERED_SIZE && !self.open.is_empty() {
            self.remembered.insert(value.clone(), converted.clone());
        }
        Ok(converted)
    }

    fn grow(&mut self, size: u64) -> Result<()> {
        self.size += size;
        self.unmetered += size;
        if self.unmetered >= METERED_SIZE {
            self.host.spend(std::mem::take(&mut self.unmetered) / SIZE_PER_UNIT)?;
        }
        limits::check_size(self.size)
    }

    fn primitive(&mut self, value: &rquickjs::Value<'js>) -> Result<Value> {
        let (ctx, host) = (value.ctx(), self.host);
        let spelled = || value.get().and_then(|Coerced(string)| text(string)).caught(ctx, host);
        if let Some(whole) = value.as_int() {
            return Ok(whole.into());
        }
        if let Some(number) = value.as_float().and_then(short_decimal) {
            return Ok(number.into());
        }
        if let Some(string) = value.as_string() {
            return text(string.clone()).caught(ctx, host).map(Value::Text);
        }
        match value.type_of() {
            Type::Undefined | Type::Null => Ok(Value::Null),
            Type::Bool => Ok(value.as_bool().into()),
            Type::Float if !value.as_float().is_some_and(f64::is_finite) => Err(self.refuse(&spelled()?)),
            Type::Float | Type::BigInt => {
                spelled()?.parse().map(Value::Number).map_err(|error| Fault::too_large(text!("{error}")))
            }
            _ => Err(self.refuse("a symbol")),
        }
    }

    fn nested(&mut self, object: &rquickjs::Object<'js>) -> Result<Value> {
        if self.open.contains(object) {
            return Err(self.refuse("a value that contains itself"));
        }
        if self.open.len() > limits::VALUE_DEPTH as usize {
            let limit = limits::VALUE_DEPTH;
            return Err(Fault::too_large(text!("a value is nested deeper than the limit of {limit} levels")));
        }
        self.open.push(object.clone());
        let converted = match object.as_value().as_array() {
            // Older scripts use an empty array as a map.
            Some(array) if array.is_empty() && object.keys::<Atom>().len() > 0 => self.object(object),
            Some(array) => self.list(array),
            None if raw::is_ordinary(object) => self.object(object),
            None => self.special(object),
        };
        self.open.pop();
        converted
    }

    fn list(&mut self, array: &Array<'js>) -> Result<Value> {
        let length = array.len();
        limits::check_list(length)?;
        let mut items = Vec::with_capacity(length.min(REMEMBERED_SIZE as usize));
        for index in 0..length {
            let item: rquickjs::Value = array.get(index).caught(array.ctx(), self.host)?;
            items.push(match item.is_function() {
                true => Value::Null,
                false => self.value(&item).inspect_err(|_| self.leave(Key::Index(index as i64)))?,
            });
        }
        Ok(List::from(items).into())
    }

    fn object(&mut self, object: &rquickjs::Object<'js>) -> Result<Value> {
        let (ctx, host) = (object.ctx(), self.host);
        let to_json: rquickjs::Value = object.get(PredefinedAtom::ToJSON).caught(ctx, host)?;
        if let Some(to_json) = to_json.as_function() {
            let data: rquickjs::Value = to_json.call((This(object.clone()),)).caught(ctx, host)?;
            if data != **object {
                return self.value(&data);
            }
        }
        let keys = object.keys::<Atom>();
        let mut members = Object::with_capacity(keys.len());
        for key in keys {
            let key = key.caught(ctx, host)?;
            let name = key.to_js_string().and_then(text).caught(ctx, host)?;
            let member: rquickjs::Value = object.get(key).caught(ctx, host)?;
            if !member.is_function() {
                self.grow(name.len() as u64)?;
                let member = self.value(&member).inspect_err(|_| self.leave(Key::Member(name.clone())))?;
                members.insert(name, member);
            }
        }
        Ok(members.into())
    }

    /// Dates, maps and the like are easier to take apart in JavaScript.
    fn special(&mut self, object: &rquickjs::Object<'js>) -> Result<Value> {
        if let Some(bytes) = object.as_typed_array::<u8>() {
            return Ok(raw::copy_bytes(bytes).into());
        }
        let simplified =
            helper(object.ctx(), "simplify").and_then(|simplify| simplify.call((object.clone(),)));
        let outcome: rquickjs::Object = simplified.caught(object.ctx(), self.host)?;
        match outcome.get::<_, Option<String>>("refused").caught(object.ctx(), self.host)? {
            Some(what) => Err(self.refuse(&what)),
            None => self.value(&outcome.get("data").caught(object.ctx(), self.host)?),
        }
    }

    #[cold]
    fn refuse(&mut self, what: &str) -> Fault {
        self.trail = Some(Vec::new());
        fault(text!("{what} cannot leave a script"))
    }

    fn leave(&mut self, key: Key) {
        if let Some(trail) = &mut self.trail {
            trail.push(key);
        }
    }

    #[cold]
    fn locate(self, refusal: Fault) -> Fault {
        let Some(trail) = self.trail.filter(|trail| !trail.is_empty()) else { return refusal };
        let mut path = String::new();
        for key in trail.iter().rev() {
            let _ = match key {
                Key::Member(name) => write!(path, ".{name}"),
                Key::Index(index) => write!(path, "[{index}]"),
            };
        }
        fault(text!("{}, found at `{}`", refusal.message(), path.strip_prefix('.').unwrap_or(&path)))
    }
}
