//! Values in a self-describing binary format, for saved runs. Use [`json`](crate::json) for JSON.
//!
//! What such formats have no exact type for is written as bytes, after one byte that says what it is.

use std::fmt;

use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Bytes, List, Number, Object, Text, Value, Xml, shelf};

const NUMBER: u8 = b'n';
const BYTES: u8 = b'b';
const XML: u8 = b'x';
const PART: u8 = b'p';

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match shelf::shelve(self) {
            Some(part) => serializer.serialize_bytes(&[&[PART], &part.to_le_bytes()[..]].concat()),
            None => Tail(self, 0).serialize(serializer),
        }
    }
}

/// A value itself, never a reference to it. Of a list or an object, the members from a position on.
pub(crate) struct Tail<'v>(pub &'v Value, pub usize);

impl Serialize for Tail<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Null => serializer.serialize_unit(),
            Value::Bool(flag) => serializer.serialize_bool(*flag),
            Value::Number(number) => match number.as_i64() {
                Some(whole) => serializer.serialize_i64(whole),
                None => serializer.serialize_bytes(&[&[NUMBER], number.to_text().as_bytes()].concat()),
            },
            Value::Text(text) => serializer.serialize_str(text),
            Value::Bytes(bytes) => serializer.serialize_bytes(&[&[BYTES], &bytes[..]].concat()),
            Value::Xml(xml) => serializer.serialize_bytes(format!("{}{xml}", char::from(XML)).as_bytes()),
            Value::List(list) => serializer.collect_seq(&list[self.1..]),
            Value::Object(object) => serializer.collect_map(object.iter_from(self.1)),
        }
    }
}

impl Serialize for List {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Value::from(self.clone()).serialize(serializer)
    }
}

impl Serialize for Object {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Value::from(self.clone()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

impl<'de> Deserialize<'de> for List {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::List(list) => Ok(list),
            other => Err(de::Error::custom(format_args!("expected a list, found {}", other.describe()))),
        }
    }
}

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::Object(object) => Ok(object),
            other => Err(de::Error::custom(format_args!("expected an object, found {}", other.describe()))),
        }
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a stored value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_i64<E>(self, whole: i64) -> Result<Value, E> {
        Ok(whole.into())
    }

    fn visit_u64<E>(self, whole: u64) -> Result<Value, E> {
        Ok(whole.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_bytes<E: de::Error>(self, tagged: &[u8]) -> Result<Value, E> {
        match tagged {
            [NUMBER, digits @ ..] => Number::from_ascii(digits).map(Value::from).map_err(E::custom),
            [BYTES, bytes @ ..] => Ok(Bytes::from(bytes).into()),
            [XML, markup @ ..] => Xml::from_bytes(markup).map(Value::from).map_err(E::custom),
            [PART, number @ ..] if let Ok(number) = number.try_into() => {
                shelf::fetch(u64::from_le_bytes(number)).map_err(E::custom)
            }
            _ => Err(E::invalid_value(de::Unexpected::Bytes(tagged), &self)),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Value, A::Error> {
        Vec::<Value>::deserialize(de::value::SeqAccessDeserializer::new(items)).map(Value::from)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Value, A::Error> {
        let mut object = Object::new();
        while let Some((name, value)) = members.next_entry::<Text, Value>()? {
            object.insert(name, value);
        }
        Ok(object.into())
    }
}
