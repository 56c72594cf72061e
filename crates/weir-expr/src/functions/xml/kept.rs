//! What has been compiled, kept so that a loop or a server compiles it once.

use std::cell::RefCell;
use std::hash::Hash;
use std::thread::LocalKey;

use foldhash::HashMap;
use weir_value::Text;
use weir_xml::Result;
use weir_xml::xpath::Path;

/// How much source text may be kept of each kind, with an allowance for each entry.
const ROOM: u64 = 4 << 20;
const ENTRY: u64 = 256;

pub(super) struct Kept<K, V> {
    entries: HashMap<K, V>,
    size: u64,
}

impl<K, V> Default for Kept<K, V> {
    fn default() -> Self {
        Self { entries: HashMap::default(), size: 0 }
    }
}

pub(super) fn get<K: Hash + Eq + Clone, V: Clone>(
    kept: &'static LocalKey<RefCell<Kept<K, V>>>,
    source: &K,
    size: u64,
    compile: impl FnOnce() -> Result<V>,
) -> Result<V> {
    kept.with_borrow_mut(|kept| {
        if let Some(compiled) = kept.entries.get(source) {
            return Ok(compiled.clone());
        }
        let compiled = compile()?;
        if kept.size > ROOM {
            *kept = Kept::default();
        }
        kept.size += size + ENTRY;
        kept.entries.insert(source.clone(), compiled.clone());
        Ok(compiled)
    })
}

pub(super) fn path(text: &Text) -> Result<Path> {
    thread_local!(static PATHS: RefCell<Kept<Text, Path>> = RefCell::default());
    get(&PATHS, text, text.len() as u64, || Path::parse(text))
}
