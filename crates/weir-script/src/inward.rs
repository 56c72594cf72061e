//! From Weir's values to JavaScript's.

use rquickjs::object::Property;
use rquickjs::{Array, BigInt, Ctx, Object, Result, TypedArray};
use weir_value::{Number, Value};

use crate::host::Host;
use crate::realm::helper;

/// Beyond this, two whole numbers may share a double.
const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;
/// A member of this [size](Value::size) takes longer to convert than to put off.
const DEFERRED_SIZE: u64 = 4 << 10;

pub(crate) fn convert<'js>(ctx: &Ctx<'js>, value: &Value, host: &Host) -> Result<rquickjs::Value<'js>> {
    Ok(match value {
        Value::Null => rquickjs::Value::new_null(ctx.clone()),
        Value::Bool(flag) => rquickjs::Value::new_bool(ctx.clone(), *flag),
        Value::Number(number) => convert_number(ctx, number)?,
        Value::Text(text) => rquickjs::String::from_str(ctx.clone(), text)?.into_value(),
        Value::Bytes(bytes) => TypedArray::<u8>::new_copy(ctx.clone(), bytes)?.into_value(),
        Value::Xml(xml) => rquickjs::String::from_str(ctx.clone(), &xml.to_string())?.into_value(),
        Value::List(list) => {
            let array = Array::new(ctx.clone())?;
            for (index, item) in list.iter().enumerate() {
                array.set(index, convert(ctx, item, host)?)?;
            }
            array.into_value()
        }
        Value::Object(members) => {
            let object = Object::new(ctx.clone())?;
            for (name, member) in members.iter() {
                define(&object, name, member, host)?;
            }
            object.into_value()
        }
    })
}

/// Defines rather than assigns, so that `__proto__` is a name like any other.
pub(crate) fn define(object: &Object<'_>, name: &str, value: &Value, host: &Host) -> Result<()> {
    let ctx = object.ctx();
    if value.size() < DEFERRED_SIZE {
        return object
            .prop(name, Property::from(convert(ctx, value, host)?).writable().enumerable().configurable());
    }
    let index = host.ledger.borrow().deferred.len();
    host.ledger.borrow_mut().deferred.push(value.clone());
    helper(ctx, "defer")?.call((object.clone(), name, index))
}

fn convert_number<'js>(ctx: &Ctx<'js>, number: &Number) -> Result<rquickjs::Value<'js>> {
    match number.as_i64() {
        Some(whole) if whole.unsigned_abs() > MAX_SAFE_INTEGER => {
            Ok(BigInt::from_i64(ctx.clone(), whole)?.into_value())
        }
        None if number.is_whole() => helper(ctx, "bigInt")?.call((number.to_text().as_str(),)),
        _ => Ok(rquickjs::Value::new_number(ctx.clone(), number.to_f64())),
    }
}
