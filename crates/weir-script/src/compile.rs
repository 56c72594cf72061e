//! From source to bytecode, or to a syntax error with its place.

use std::ffi::CStr;
use std::sync::atomic::{AtomicU64, Ordering};

use rquickjs::context::intrinsic::{Eval, RegExpCompiler};
use rquickjs::{Context, Ctx, Exception, Runtime};
use weir_value::{Text, text};

use crate::raw::{self, Bytecode};
use crate::thrown::{self, Place};
use crate::{SyntaxError, limits, tokens};

/// What stack traces call the user's code.
pub(crate) const FILE: &CStr = c"script";
/// The global where [`Program::exposing`] leaves a function that lists the values of variables.
pub(crate) const EXPOSED: &str = "weir:exposed";

thread_local! {
    /// Nothing ever runs here, so it needs no built-ins.
    static COMPILER: rquickjs::Result<Context> = Runtime::new().and_then(|runtime| {
        runtime.set_memory_limit(limits::MEMORY);
        runtime.set_max_stack_size(limits::STACK);
        Context::custom::<(Eval, RegExpCompiler)>(&runtime)
    });
}

pub(crate) struct Program {
    /// Never used again, so that a realm may remember what it has loaded.
    pub id: u64,
    pub bytecode: Bytecode,
}

impl Program {
    pub(crate) fn compile(code: &str) -> Result<Self, SyntaxError> {
        Self::compile_file(code, FILE)
    }

    /// Only code inside a script can see its `let` and `const`. A declaration has no completion value, so
    /// one can be added at the end without changing the result.
    pub(crate) fn exposing<'a>(
        code: &str,
        names: impl Iterator<Item = &'a Text>,
    ) -> Result<Self, SyntaxError> {
        let values: String =
            names.map(|name| format!("typeof {name} === 'undefined' ? null : {name},")).collect();
        Self::compile(&format!("{code}\n;const {{}} = this['{EXPOSED}'] = () => [{values}]"))
    }

    pub(crate) fn compile_file(code: &str, file: &CStr) -> Result<Self, SyntaxError> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let bytecode = COMPILER.with(|compiler| {
            let context =
                compiler.as_ref().map_err(|error| SyntaxError { message: text!("{error}"), at: 0..0 })?;
            raw::mark_stack(context);
            context.with(|ctx| Bytecode::compile(&ctx, code, file).map_err(|_| explain(&ctx, code)))
        })?;
        Ok(Self { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), bytecode })
    }
}

fn explain(ctx: &Ctx<'_>, code: &str) -> SyntaxError {
    let error = ctx.catch().into_object().and_then(Exception::from_object);
    let place = error.as_ref().and_then(Exception::stack).and_then(|trace| Place::in_trace(&trace));
    let start = place.map_or(0, |place| place.offset_in(code));
    let at = start..start + tokens::split(&code[start..]).first().map_or(0, |token| token.text.len());
    let message = match error.as_ref().and_then(Exception::message).as_deref() {
        Some("return not in a function") => {
            "a script has no `return`: the value of its last expression is its result".into()
        }
        Some("unexpected token in expression: ''") => "the script ends in the middle of an expression".into(),
        Some(thrown::STACK_OVERFLOW) => "the script is nested too deeply".into(),
        Some(message) => message.into(),
        None => "the script is too large to compile".into(),
    };
    SyntaxError { message, at }
}
