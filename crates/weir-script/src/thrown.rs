//! From what a script throws to a fault, and from a fault to what a built-in throws.

use rquickjs::convert::Coerced;
use rquickjs::{Ctx, Exception};
use weir_value::{Fault, Object, Text, code, text};

use crate::compile::FILE;
use crate::host::{Host, shorten};
use crate::{fault, limits, outward, raw};

pub(crate) const STACK_OVERFLOW: &str = "Maximum call stack size exceeded";

/// Both count from 1, and the column is in bytes.
pub(crate) struct Place {
    line: usize,
    column: usize,
}

impl Place {
    /// The innermost place in the user's code, from lines such as `at price (script:3:14)`.
    pub(crate) fn in_trace(trace: &str) -> Option<Self> {
        trace.lines().find_map(|frame| {
            let mut parts = frame.trim_end_matches(')').rsplit([':', '(', ' ']);
            let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
            (parts.next()?.as_bytes() == FILE.to_bytes()).then_some(Self { line, column })
        })
    }

    pub(crate) fn offset_in(&self, code: &str) -> usize {
        let before: usize = code.split_inclusive('\n').take(self.line.saturating_sub(1)).map(str::len).sum();
        code.floor_char_boundary(before + self.column.saturating_sub(1))
    }
}

/// Makes a result of `rquickjs` into one of Weir, taking the pending exception.
pub(crate) trait Caught<T> {
    fn caught(self, ctx: &Ctx<'_>, host: &Host) -> weir_value::Result<T>;
}

impl<T> Caught<T> for rquickjs::Result<T> {
    #[inline]
    fn caught(self, ctx: &Ctx<'_>, host: &Host) -> weir_value::Result<T> {
        self.map_err(|error| match error {
            rquickjs::Error::Exception => to_fault(&ctx.catch(), host),
            other => fault(text!("{other}")),
        })
    }
}

#[cold]
pub(crate) fn to_fault(thrown: &rquickjs::Value<'_>, host: &Host) -> Fault {
    if let Err(stop) = host.check() {
        return stop;
    }
    let last_trace = raw::take_trace(thrown.ctx());
    let member = |name: &str| text_of(&thrown.as_object()?.get(name).ok()?);
    let (name, message) = (member("name"), member("message").filter(|message| !message.is_empty()));

    let mut data = Object::new();
    let traces = member("stack").into_iter().chain(text_of(&last_trace));
    data.insert("line", traces.filter_map(|trace| Place::in_trace(&trace)).next().map(|place| place.line));
    if let Some(limit) = message.as_deref().filter(|_| thrown.is_error()).and_then(limit_behind) {
        return Fault::too_large(text!("the script is over its {limit}")).with_data(data);
    }
    for (key, value) in [("name", name), ("code", member("code"))] {
        if let Some(value) = value {
            data.insert(key, value);
        }
    }
    fault(shorten(&message.unwrap_or_else(|| show(thrown, host)))).with_data(data)
}

/// QuickJS tells the errors of its own limits from others by their messages alone.
fn limit_behind(message: &str) -> Option<Text> {
    match message {
        STACK_OVERFLOW => Some(text!("stack limit of {} KiB", limits::STACK >> 10)),
        "string too long" | "invalid string length" => Some("limit on the length of a string".into()),
        _ if message.starts_with("BigInt is too large") => Some("limit on the size of a BigInt".into()),
        _ => None,
    }
}

/// A mistake is the script's to catch, but a limit ends it.
pub(crate) fn throw(ctx: &Ctx<'_>, host: &Host, fault: Fault) -> rquickjs::Error {
    if fault.code() == code::TOO_LARGE {
        host.stop(fault.clone());
    }
    let must_end = host.must_end();
    let error = Exception::throw_type(ctx, fault.message());
    if must_end { raw::throw_uncatchable(ctx.catch()) } else { error }
}

/// Any value as a person would read it: data as JSON, and the rest as JavaScript prints it.
pub(crate) fn show(value: &rquickjs::Value<'_>, host: &Host) -> Text {
    let as_data = || host.showing(|| outward::convert(value, host).and_then(|data| data.to_text()).ok());
    let as_string = || outward::text(value.get::<Coerced<rquickjs::String>>().ok()?.0).ok();
    let data = (value.is_object() && !value.is_error()).then(as_data).flatten();
    data.or_else(as_string).unwrap_or_else(|| text!("[{}]", value.type_name()))
}

fn text_of(value: &rquickjs::Value<'_>) -> Option<Text> {
    outward::text(value.as_string()?.clone()).ok()
}
