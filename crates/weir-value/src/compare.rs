//! How flows compare values.

use std::cmp::Ordering;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::Value;

impl Value {
    /// The `==` of expressions: numeric text is a number beside a number, and null equals `''`.
    pub fn equals(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Text(text)) | (Self::Text(text), Self::Null) => text.is_empty(),
            (Self::Number(_), Self::Text(_)) | (Self::Text(_), Self::Number(_)) => {
                self.to_number() == other.to_number()
            }
            (Self::List(a), Self::List(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.equals(b)),
            (Self::Object(a), Self::Object(b)) => {
                a.len() == b.len() && a.iter().all(|(name, a)| b.get(name).is_some_and(|b| a.equals(b)))
            }
            _ => self == other,
        }
    }

    /// The order behind `<` and `>`. Only numbers and texts have one; two numeric texts go by value.
    #[inline]
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        if let Some(a) = self.to_number()
            && let Some(b) = other.to_number()
        {
            return Some(a.cmp(&b));
        }
        Some(self.as_str()?.cmp(other.as_str()?))
    }
}

/// Agrees with the strict `==`, so the order of an object's members does not count.
impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Null => {}
            Self::Bool(flag) => flag.hash(state),
            Self::Number(number) => number.hash(state),
            Self::Text(text) => text.hash(state),
            Self::Bytes(bytes) => bytes.hash(state),
            Self::Xml(xml) => xml.hash(state),
            Self::List(list) => list[..].hash(state),
            Self::Object(object) => {
                let hash_member = |member| {
                    let mut hasher = DefaultHasher::new();
                    Hash::hash(&member, &mut hasher);
                    hasher.finish()
                };
                state.write_u64(object.iter().map(hash_member).fold(0, u64::wrapping_add));
            }
        }
    }
}
