//! What tells the messages of a stream apart, in whatever order they arrive.

use serde::{Deserialize, Serialize};

/// A digest of the choices that led to a message: which record, which `emit`, which wire.
///
/// Timing plays no part in it, so a message that is made again after a crash has the same one.
/// Step keys depend on it, so how it is computed must never change.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Lineage(pub(super) u64);

impl Lineage {
    /// The output of SplitMix64 at position `choice`. Different choices never give the same.
    #[inline]
    #[must_use]
    pub(crate) fn then(self, choice: u64) -> Self {
        let bits = self.0.wrapping_add(choice.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(bits ^ (bits >> 31))
    }

    #[must_use]
    pub(crate) fn with(self, other: Self) -> Self {
        self.then(other.0)
    }

    #[must_use]
    pub(super) fn at(self, path: &str) -> Self {
        let word = |bytes: &[u8]| bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
        path.as_bytes().chunks(8).map(word).fold(self, Self::then)
    }
}
