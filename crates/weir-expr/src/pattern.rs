//! Compiled regular expressions, kept so that a loop compiles its pattern once.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;
use regex::Regex;
use weir_value::{Fault, Result, Text, text};

const KEPT_PATTERNS: usize = 128;
/// Parsing a pattern takes many times its length in memory.
const PATTERN_BYTES: usize = 256 << 10;

thread_local! {
    static COMPILED: RefCell<HashMap<Text, Rc<Regex>>> = RefCell::default();
}

pub(crate) fn check_length(pattern: &str) -> Result<()> {
    if pattern.len() <= PATTERN_BYTES {
        return Ok(());
    }
    let (bytes, limit) = (pattern.len(), PATTERN_BYTES >> 10);
    Err(Fault::too_large(text!("a pattern of {bytes} bytes is over the limit of {limit} KiB")))
}

pub(crate) fn compile(pattern: &str) -> Result<Rc<Regex>> {
    check_length(pattern)?;
    COMPILED.with_borrow_mut(|compiled| {
        if let Some(regex) = compiled.get(pattern) {
            return Ok(Rc::clone(regex));
        }
        let regex = Rc::new(Regex::new(pattern).map_err(|error| {
            let explanation = error.to_string();
            let cause = explanation.lines().last().unwrap_or_default().trim_start_matches("error: ");
            Fault::expression(text!("`{pattern:.80}` is not a regular expression: {cause}"))
        })?);
        if compiled.len() == KEPT_PATTERNS {
            compiled.clear();
        }
        compiled.insert(pattern.into(), Rc::clone(&regex));
        Ok(regex)
    })
}
