//! How large a value may be, and the bookkeeping that makes the test cheap.

use crate::{Fault, Result, Value, text};

/// The bytes in one text, or in one value of bytes.
pub const TEXT_BYTES: usize = 128 << 20;
/// The items in one list.
pub const LIST_ITEMS: usize = 10_000_000;
/// The [size](Value::size) of one value.
pub const VALUE_SIZE: u64 = 512 << 20;
/// How deep lists and objects may nest.
pub const VALUE_DEPTH: u32 = 256;
/// The digits on each side of a number's decimal point.
pub const NUMBER_DIGITS: i64 = 1000;

/// What a value adds to a size whatever it holds, which is about the memory that it takes. A list or an
/// object has an allocation of its own, and a member has a name.
pub(crate) const VALUE_OVERHEAD: u64 = 24;
const CONTAINER_OVERHEAD: u64 = 96;
pub(crate) const NAME_OVERHEAD: u64 = 16;

const _: () = assert!(size_of::<Value>() as u64 <= VALUE_OVERHEAD);

/// Fails if a text of `bytes` would be too long. Call it before building one.
pub fn check_text(bytes: usize) -> Result<()> {
    if bytes <= TEXT_BYTES {
        return Ok(());
    }
    Err(Fault::too_large(text!("a text of {bytes} bytes is over the limit of {} MiB", TEXT_BYTES >> 20)))
}

/// Fails if a list of `items` would be too long. Call it before building one.
pub fn check_list(items: usize) -> Result<()> {
    if items <= LIST_ITEMS {
        return Ok(());
    }
    Err(Fault::too_large(text!("a list of {items} items is over the limit of {LIST_ITEMS}")))
}

/// Fails if a value of `size` would be too large. Call it while gathering the parts of one.
pub fn check_size(size: u64) -> Result<()> {
    Measure { size, depth: 0 }.check()
}

/// The size and depth of a list or an object, kept exact as members come and go.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Measure {
    pub size: u64,
    pub depth: u32,
}

impl Default for Measure {
    fn default() -> Self {
        Self { size: CONTAINER_OVERHEAD, depth: 1 }
    }
}

impl Measure {
    #[inline]
    pub(crate) fn add(&mut self, member: Self) {
        self.size = self.size.saturating_add(member.size);
        self.depth = self.depth.max(member.depth + 1);
    }

    /// Accounts for `old` having left. `members` is read only if `old` may have been the deepest.
    #[inline]
    pub(crate) fn subtract<'a>(&mut self, old: Self, members: impl Iterator<Item = &'a Value>) {
        self.size = self.size.saturating_sub(old.size);
        if old.depth > 0 && old.depth + 1 == self.depth {
            let mut deepest = 0;
            for member in members {
                deepest = deepest.max(member.measure().depth);
                if deepest == old.depth {
                    break;
                }
            }
            self.depth = deepest + 1;
        }
    }

    /// Accounts for a member that was `old` and is now `new`.
    #[inline(never)]
    pub(crate) fn replace<'a>(&mut self, old: Self, new: Self, members: impl Iterator<Item = &'a Value>) {
        self.add(new);
        self.subtract(if new.depth >= old.depth { Self { depth: 0, ..old } } else { old }, members);
    }

    #[inline]
    pub(crate) fn check(self) -> Result<()> {
        if self.size <= VALUE_SIZE && self.depth <= VALUE_DEPTH { Ok(()) } else { Err(self.refusal()) }
    }

    #[cold]
    fn refusal(self) -> Fault {
        let Self { size, depth } = self;
        Fault::too_large(if depth > VALUE_DEPTH {
            text!("a value nested {depth} deep is over the limit of {VALUE_DEPTH} levels")
        } else {
            text!("a value of {size} bytes is over the limit of {} MiB", VALUE_SIZE >> 20)
        })
    }
}
