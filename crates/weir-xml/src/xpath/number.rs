//! XPath's numbers are doubles. Whole ones are kept exactly here, so that a long id survives `+ 1` and `=`.

use std::cmp::Ordering;
use std::fmt;

use super::syntax::Operator;
use crate::trim;

#[derive(Debug, Clone, Copy)]
pub enum Number {
    Whole(i128),
    Double(f64),
}

impl Number {
    /// Anything but digits, with perhaps a point and a minus sign, is not a number.
    pub fn parse(text: &str) -> Self {
        let text = trim(text);
        let digits = text.strip_prefix('-').unwrap_or(text);
        if !digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
            return Self::Double(f64::NAN);
        }
        match text.parse() {
            Ok(whole) if whole != 0 || digits == text => Self::Whole(whole),
            _ => Self::Double(text.parse().unwrap_or(f64::NAN)),
        }
    }

    pub fn to_f64(self) -> f64 {
        match self {
            Self::Whole(whole) => whole as f64,
            Self::Double(double) => double,
        }
    }

    pub(super) fn apply(self, operator: Operator, other: Self) -> Self {
        if let (Self::Whole(a), Self::Whole(b)) = (self, other) {
            let exact = match operator {
                Operator::Add => a.checked_add(b),
                Operator::Subtract => a.checked_sub(b),
                Operator::Multiply => a.checked_mul(b),
                Operator::Divide => a.checked_div(b).filter(|_| a % b == 0),
                _ => a.checked_rem(b),
            };
            let is_negative_zero = match operator {
                Operator::Multiply | Operator::Divide => (a < 0) != (b < 0),
                Operator::Modulo => a < 0,
                _ => false,
            };
            match exact {
                Some(0) if is_negative_zero => return Self::Double(-0.0),
                Some(whole) => return Self::Whole(whole),
                None => {}
            }
        }
        let (a, b) = (self.to_f64(), other.to_f64());
        Self::Double(match operator {
            Operator::Add => a + b,
            Operator::Subtract => a - b,
            Operator::Multiply => a * b,
            Operator::Divide => a / b,
            _ => a % b,
        })
    }

    pub(super) fn negated(self) -> Self {
        self.apply(Operator::Multiply, Self::Whole(-1))
    }

    /// Applies a rounding, which leaves a whole number as it is.
    pub(super) fn rounded(self, round: fn(f64) -> f64) -> Self {
        if let Self::Double(double) = self { Self::Double(round(double)) } else { self }
    }
}

impl From<usize> for Number {
    fn from(count: usize) -> Self {
        Self::Whole(count as i128)
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Whole(a), Self::Whole(b)) => Some(a.cmp(b)),
            _ => self.to_f64().partial_cmp(&other.to_f64()),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Whole(whole) => write!(f, "{whole}"),
            Self::Double(0.0) => f.write_str("0"),
            Self::Double(f64::INFINITY) => f.write_str("Infinity"),
            Self::Double(f64::NEG_INFINITY) => f.write_str("-Infinity"),
            Self::Double(double) => write!(f, "{double}"),
        }
    }
}
