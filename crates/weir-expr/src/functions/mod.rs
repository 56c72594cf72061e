//! The function library: one file for each section of the reference.

mod csv;
mod dates;
mod encodings;
mod grouping;
mod hashes;
mod lists;
mod nesting;
mod numbers;
mod objects;
mod ordering;
mod patterns;
mod random;
mod texts;
mod types;
mod xml;

use weir_value::{Fault, Value, text};

pub use self::csv::is_formula;
pub(crate) use self::xml::check_constants;
use crate::{Category, Function};

pub const CATEGORIES: &[Category] = &[
    texts::CATEGORY,
    lists::CATEGORY,
    ordering::CATEGORY,
    grouping::CATEGORY,
    objects::CATEGORY,
    nesting::CATEGORY,
    numbers::CATEGORY,
    types::CATEGORY,
    dates::CATEGORY,
    encodings::CATEGORY,
    csv::CATEGORY,
    xml::CATEGORY,
    hashes::CATEGORY,
    patterns::CATEGORY,
    random::CATEGORY,
];

pub fn all() -> impl Iterator<Item = &'static Function> {
    CATEGORIES.iter().flat_map(|category| category.functions)
}

pub fn find(name: &str) -> Option<&'static Function> {
    all().find(|function| function.signature.strip_prefix(name).is_some_and(|rest| rest.starts_with('(')))
}

/// The fault of a growing function, which has no [`Call`](crate::call::Call) to make one.
#[cold]
fn expected(wanted: &str, found: &Value) -> Fault {
    Fault::expression(text!("expected {wanted}, not {}", found.describe()))
}
