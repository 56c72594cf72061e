//! Quantities that a file gives outright, with no template. Each is above zero.

use weir_value::limits::TEXT_BYTES;
use weir_value::{Duration, Number, Text, Value, text};

use crate::{Content, Field, Node, Report, Shape};

/// A whole number.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Amount(pub usize);

/// Bytes, or text such as `500KB` or `2 MiB`. No more than one value can hold.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Size(pub usize);

/// Milliseconds, or text such as `30s`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Period(pub Duration);

/// The time between starts, from text such as `10/s` or `5/200ms`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Rate(pub Duration);

impl Rate {
    pub fn spacing(written: &str) -> Option<Duration> {
        let (count, period) = written.split_once('/')?;
        let period = period.trim();
        let one = if period.starts_with(char::is_alphabetic) { "1" } else { "" };
        Value::from(text!("{one}{period}")).to_duration().ok()?.checked_div(count.trim().parse().ok()?)
    }
}

const UNITS: [(&str, i64); 8] = [
    ("", 1),
    ("B", 1),
    ("KB", 1_000),
    ("MB", 1_000_000),
    ("GB", 1_000_000_000),
    ("KiB", 1 << 10),
    ("MiB", 1 << 20),
    ("GiB", 1 << 30),
];

fn parse_size(written: &Text) -> Option<usize> {
    let (number, unit) = written.split_at(written.trim_end_matches(char::is_alphabetic).len());
    let (_, bytes) = UNITS.iter().find(|(known, _)| known.eq_ignore_ascii_case(unit))?;
    number
        .trim_end()
        .parse::<Number>()
        .ok()?
        .multiply(&(*bytes).into())
        .ok()?
        .as_i64()?
        .try_into()
        .ok()
        .filter(|&bytes| bytes <= TEXT_BYTES)
}

macro_rules! quantities {
    ($($quantity:ident: $wanted:literal, $parse:expr, $spelling:literal;)+) => {$(
        impl Field for $quantity {
            fn shape() -> Shape {
                Shape::Text
            }

            fn read(node: &Node, report: &mut Report) -> Self {
                let read = node.spelling().and_then(|written| $parse(&written.value)).map(Self);
                read.filter(|read| *read != Self::default()).unwrap_or_else(|| {
                    node.refuse($wanted, report);
                    Self::default()
                })
            }

            fn write(&self) -> Node {
                Content::Text(text!($spelling, self.0)).into()
            }
        }
    )+};
}

quantities! {
    Amount: "a whole number above zero", |written: &Text| written.parse().ok(), "{}";
    Size: "a size from 1 byte to 128MiB, such as 500KB", parse_size, "{}";
    Period: "a duration above zero, such as 30s or 7d", |written| Value::from(written).to_duration().ok(), "{:?}";
    Rate: "a rate, such as `10/s`, `100/m` or `5/200ms`", |written: &Text| Self::spacing(written), "1/{:?}";
}
