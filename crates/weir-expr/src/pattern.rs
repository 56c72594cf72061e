//! Compiled regular expressions, kept so that a loop compiles its pattern once.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;
use smallvec::SmallVec;
use weir_value::{Fault, Result, Text, text};

const KEPT_PATTERNS: usize = 128;
/// Parsing a pattern takes many times its length in memory.
const PATTERN_BYTES: usize = 256 << 10;

thread_local! {
    static COMPILED: RefCell<HashMap<Text, Rc<Pattern>>> = RefCell::default();
}

pub(crate) fn check_length(pattern: &str) -> Result<()> {
    if pattern.len() <= PATTERN_BYTES {
        return Ok(());
    }
    let (bytes, limit) = (pattern.len(), PATTERN_BYTES >> 10);
    Err(Fault::too_large(text!("a pattern of {bytes} bytes is over the limit of {limit} KiB")))
}

pub(crate) fn compile(pattern: &str) -> Result<Rc<Pattern>> {
    check_length(pattern)?;
    COMPILED.with_borrow_mut(|compiled| {
        if let Some(regex) = compiled.get(pattern) {
            return Ok(Rc::clone(regex));
        }
        let regex = Rc::new(Pattern::new(pattern)?);
        if compiled.len() == KEPT_PATTERNS {
            compiled.clear();
        }
        compiled.insert(pattern.into(), Rc::clone(&regex));
        Ok(regex)
    })
}

pub(crate) enum Pattern {
    Linear(regex::Regex),
    /// Only for what the other kind lacks: look-around and back-references.
    Backtracking(fancy_regex::Regex),
}

/// Where each group of a match lies. The first is the whole match.
pub(crate) type Groups = SmallVec<Option<Range<usize>>, 4>;

impl Pattern {
    fn new(pattern: &str) -> Result<Self> {
        regex::Regex::new(pattern).map(Self::Linear).or_else(|error| {
            let explanation = error.to_string();
            let mut cause =
                explanation.lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned();
            if cause.starts_with("look-around") || cause.starts_with("backreferences") {
                match fancy_regex::Regex::new(pattern) {
                    Ok(regex) => return Ok(Self::Backtracking(regex)),
                    Err(error) => cause = error.to_string(),
                }
            }
            Err(Fault::expression(text!("`{pattern:.80}` is not a regular expression: {cause}")))
        })
    }

    pub(crate) fn is_match(&self, text: &str) -> Result<bool> {
        match self {
            Self::Linear(regex) => Ok(regex.is_match(text)),
            Self::Backtracking(regex) => regex.is_match(text).map_err(gave_up),
        }
    }

    pub(crate) fn matches<'a>(&'a self, text: &'a str) -> Box<dyn Iterator<Item = Result<Groups>> + 'a> {
        match self {
            Self::Linear(regex) => Box::new(
                regex
                    .captures_iter(text)
                    .map(|found| Ok(found.iter().map(|group| Some(group?.range())).collect())),
            ),
            Self::Backtracking(regex) => {
                Box::new(regex.captures_iter(text).map(|found| {
                    Ok(found.map_err(gave_up)?.iter().map(|group| Some(group?.range())).collect())
                }))
            }
        }
    }

    /// One for each of the [`Groups`].
    pub(crate) fn group_names(&self) -> Vec<Option<&str>> {
        match self {
            Self::Linear(regex) => regex.capture_names().collect(),
            Self::Backtracking(regex) => regex.capture_names().collect(),
        }
    }
}

fn gave_up(_: fancy_regex::Error) -> Fault {
    Fault::too_large("a search with look-around or back-references is over the limit of a million steps back")
}
