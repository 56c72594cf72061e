//! `system.string`: changes to one text.

use weir_model::Origin::Formula;
use weir_model::{Input, Output, Type};

use crate::builtin::Builtin;

const TEXT: &[Input] = &[Input::required("text", Type::Text, "The text to change.")];

pub(crate) static UPPERCASE: Builtin = Builtin::new("system.string:Uppercase", "Puts a text in upper case.")
    .takes(TEXT)
    .gives(&[Output::new("result", Formula("upper(text)"), "The text in upper case.")])
    .example("text: de-4711");

pub(crate) static LOWERCASE: Builtin = Builtin::new("system.string:Lowercase", "Puts a text in lower case.")
    .takes(TEXT)
    .gives(&[Output::new("result", Formula("lower(text)"), "The text in lower case.")])
    .example("text: Ada@Example.com");

pub(crate) static TRIM: Builtin =
    Builtin::new("system.string:Trim", "Removes white space from both ends of a text.")
        .takes(TEXT)
        .gives(&[Output::new("result", Formula("trim(text)"), "What is left.")])
        .example("text: \"  Ada  \"");
