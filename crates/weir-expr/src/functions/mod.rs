//! The function library: one file for each section of the reference.

mod lists;

use crate::{Category, Function};

pub const CATEGORIES: &[Category] = &[lists::CATEGORY];

pub fn all() -> impl Iterator<Item = &'static Function> {
    CATEGORIES.iter().flat_map(|category| category.functions)
}

pub fn find(name: &str) -> Option<&'static Function> {
    all().find(|function| function.signature.strip_prefix(name).is_some_and(|rest| rest.starts_with('(')))
}
