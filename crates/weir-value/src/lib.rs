//! The data that flows work on.
//!
//! A [`Value`] clones in constant time and changes in place when nothing else holds it. Lists and
//! objects know their own size and depth, so testing one against the [`limits`] is constant too.

mod abridge;
mod compare;
mod fault;
pub mod json;
pub mod limits;
mod list;
mod nearest;
mod number;
mod object;
mod path;
mod projection;
mod shelf;
mod stored;
mod time;
mod value;

pub use ecow::{EcoString as Text, eco_format as text};
pub use fault::{Fault, Result, code};
pub use list::List;
pub use nearest::nearest;
pub use number::{Number, ParseNumberError, Rounding};
pub use object::Object;
pub use path::Key;
pub use projection::{Projection, Wanted};
pub use shelf::{Packed, Piece, Shelf, encode};
pub use time::{Duration, Time, find_zone};
pub use value::{Bytes, Value};
pub use weir_xml::Xml;
