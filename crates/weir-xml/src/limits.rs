//! How large and how deep XML, and what works on it, may be.

/// How deep elements may nest.
pub const DEPTH: usize = 256;
/// The [size](crate::Xml::size) of one document.
pub const SIZE: u64 = 256 << 20;
/// The attributes of one element, and the namespace declarations in scope at one.
pub const ATTRIBUTES: usize = 1000;
/// The bytes in a text that is printed, or that a path computes.
pub const TEXT_BYTES: usize = 128 << 20;
/// How deep brackets and calls may nest in a path.
pub const PATH_DEPTH: usize = 48;
/// The bytes in a path.
pub const PATH_BYTES: usize = 256 << 10;
/// How deep templates and their instructions may nest while a stylesheet runs.
pub const TEMPLATE_DEPTH: usize = 10_000;
/// The files that one schema, stylesheet or WSDL may bring in.
pub const FILES: usize = 1000;
/// How long a chain of derived types, or of groups in groups, may be.
pub const SCHEMA_DEPTH: usize = 64;
/// The definitions in a set of schemas, where a group counts each time that it is used.
pub const SCHEMA_PARTS: usize = 1_000_000;
/// The problems that one validation lists.
pub const PROBLEMS: usize = 100;

pub(crate) fn check_text(bytes: usize) -> crate::Result<()> {
    if bytes <= TEXT_BYTES {
        return Ok(());
    }
    Err(crate::Error::too_large(crate::text!("a text is over the limit of {} MiB", TEXT_BYTES >> 20)))
}
