//! What QuickJS offers and `rquickjs` does not, behind safe functions. All `unsafe` code is here.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::{CStr, c_int};
use std::ptr::{self, NonNull};
use std::rc::Rc;
use std::{mem, slice};

use foldhash::HashSet;
use rquickjs::allocator::{Allocator, RustAllocator};
use rquickjs::{Context, Ctx, Error, Object, Result, Value, qjs};
use weir_expr::Env;

use crate::host::Host;

/// Only [`Bytecode::compile`] makes one, which is what makes it safe to load.
pub(crate) struct Bytecode(Box<[u8]>);

impl Bytecode {
    /// Compiles `code` as an indirect `eval` does: it has a completion value, its `let` and `const` are
    /// its own, and the globals that it declares can be deleted. QuickJS takes that mode from outside
    /// only when built without assertions, which is why the version of `rquickjs` is pinned.
    pub(crate) fn compile(ctx: &Ctx<'_>, code: &str, file: &CStr) -> Result<Self> {
        const FLAGS: c_int = (qjs::JS_EVAL_TYPE_INDIRECT | qjs::JS_EVAL_FLAG_COMPILE_ONLY) as c_int;
        let (raw, ended) = (ctx.as_raw().as_ptr(), [code, "\0"].concat());
        // SAFETY: the source has the NUL after its end that QuickJS requires.
        let function = unsafe {
            owned(ctx, qjs::JS_Eval(raw, ended.as_ptr().cast(), code.len() as _, file.as_ptr(), FLAGS))?
        };
        let mut length = 0;
        // SAFETY: QuickJS returns null or `length` bytes, which are ours to free once copied.
        unsafe {
            let bytes =
                qjs::JS_WriteObject(raw, &mut length, function.as_raw(), qjs::JS_WRITE_OBJ_BYTECODE as _);
            let bytes = NonNull::new(bytes).ok_or(Error::Exception)?.as_ptr();
            let copy = slice::from_raw_parts(bytes, length as _).into();
            qjs::js_free(raw, bytes.cast());
            Ok(Self(copy))
        }
    }

    /// Binds the code to the realm of `ctx`, where it can be [`run`] any number of times.
    pub(crate) fn load<'js>(&self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        let (raw, flags) = (ctx.as_raw().as_ptr(), qjs::JS_READ_OBJ_BYTECODE as _);
        // SAFETY: this very build of QuickJS wrote the bytes.
        unsafe { owned(ctx, qjs::JS_ReadObject(raw, self.0.as_ptr(), self.0.len() as _, flags)) }
    }
}

pub(crate) fn run<'js>(loaded: &Value<'js>) -> Result<Value<'js>> {
    let raw = loaded.ctx().as_raw().as_ptr();
    // SAFETY: the call uses up a reference, so it is given a new one. It checks the value's type itself.
    unsafe { owned(loaded.ctx(), qjs::JS_EvalFunction(raw, qjs::JS_DupValue(raw, loaded.as_raw()))) }
}

/// # Safety
/// `value` belongs to the runtime of `ctx`, and the caller gives up its reference.
unsafe fn owned<'js>(ctx: &Ctx<'js>, value: qjs::JSValue) -> Result<Value<'js>> {
    // SAFETY: as the caller promised.
    let value = unsafe { Value::from_raw(ctx.clone(), value) };
    if value.is_exception() { Err(Error::Exception) } else { Ok(value) }
}

/// Counts the stack limit from here, and not from where the runtime happened to be made.
pub(crate) fn mark_stack(context: &Context) {
    // SAFETY: `context` keeps its runtime alive.
    unsafe { qjs::JS_UpdateStackTop(context.get_runtime_ptr()) }
}

/// Asks `must_stop` every 10,000 jumps and calls. After a yes the runtime is of no more use: every call
/// fails, so that a built-in that swallows the interruption cannot be used to go on.
pub(crate) fn on_interrupt(context: &Context, must_stop: impl Fn() -> bool + 'static) {
    let runtime = context.get_runtime_ptr();
    context.runtime().set_interrupt_handler(Some(Box::new(move || {
        // SAFETY: only the runtime calls its handler, so it is alive.
        must_stop().then(|| unsafe { qjs::JS_SetMaxStackSize(runtime, 1) }).is_some()
    })));
}

pub(crate) fn throw_uncatchable(error: Value<'_>) -> Error {
    // SAFETY: it sets a flag on a live value, after checking that it is an `Error`.
    unsafe { qjs::JS_SetUncatchableError(error.ctx().as_raw().as_ptr(), error.as_raw()) };
    error.ctx().clone().throw(error)
}

/// Takes the stack trace of the last uncaught `throw`, which QuickJS keeps even when it threw no `Error`.
pub(crate) fn take_trace<'js>(ctx: &Ctx<'js>) -> Value<'js> {
    const ERROR_BACK_TRACE: c_int = 2;
    let mut trace = qjs::JS_UNDEFINED;
    // SAFETY: this command takes a context and a place, and moves the trace there.
    unsafe {
        qjs::js_std_cmd(ERROR_BACK_TRACE, ctx.as_raw().as_ptr(), &raw mut trace);
        Value::from_raw(ctx.clone(), trace)
    }
}

/// The prototype of every class that the engine knows, including those that no global leads to.
pub(crate) fn class_prototypes<'js>(ctx: &Ctx<'js>) -> Result<Vec<Value<'js>>> {
    let raw = ctx.as_raw().as_ptr();
    // SAFETY: only the ids of registered classes are looked up.
    unsafe {
        let classes = (1..256).filter(|&id| qjs::JS_IsRegisteredClass(qjs::JS_GetRuntime(raw), id));
        classes.map(|id| owned(ctx, qjs::JS_GetClassProto(raw, id))).collect()
    }
}

/// Whether it has nothing but properties, unlike an array, a date, a map or a proxy.
pub(crate) fn is_ordinary(object: &Object<'_>) -> bool {
    const CLASS_OBJECT: qjs::JSClassID = 1;
    // SAFETY: it only reads a live value.
    unsafe { qjs::JS_GetClassID(object.as_raw()) == CLASS_OBJECT }
}

/// Deletes all but the first `fixed` properties of an ordinary object, which cannot be deleted. False if
/// that leaves any other, or the object takes no new ones. A key such as `0` comes before the fixed ones,
/// and then the attempt on the last of those fails.
pub(crate) fn sweep(object: &Object<'_>, fixed: usize) -> bool {
    const KEYS: c_int = (qjs::JS_GPN_STRING_MASK | qjs::JS_GPN_SYMBOL_MASK) as c_int;
    let (raw, object) = (object.ctx().as_raw().as_ptr(), object.as_raw());
    let (mut keys, mut count) = (ptr::null_mut(), 0);
    // SAFETY: on success QuickJS returns `count` keys, which are ours to free.
    unsafe {
        if qjs::JS_GetOwnPropertyNames(raw, &mut keys, &mut count, object, KEYS) < 0 {
            return false;
        }
        let delete = |index| qjs::JS_DeleteProperty(raw, object, (*keys.add(index)).atom, 0) == 1;
        let is_swept = (fixed..count as usize).all(delete);
        qjs::JS_FreePropertyEnum(raw, keys, count);
        is_swept && qjs::JS_IsExtensible(raw, object) == 1
    }
}

pub(crate) fn copy_bytes(array: &rquickjs::TypedArray<'_, u8>) -> weir_value::Bytes {
    // SAFETY: no JavaScript runs while the bytes are borrowed.
    unsafe { array.as_bytes() }.unwrap_or_default().into()
}

/// Lends an [`Env`] to callbacks, which must be `'static` because they outlive each execution.
#[derive(Default)]
pub(crate) struct EnvSlot(Cell<Option<NonNull<dyn Env>>>);

impl EnvSlot {
    pub(crate) fn lend<T>(&self, env: &dyn Env, during: impl FnOnce() -> T) -> T {
        struct Return<'a>(&'a EnvSlot);
        impl Drop for Return<'_> {
            fn drop(&mut self) {
                self.0.0.set(None);
            }
        }
        let _at_the_end = Return(self);
        // SAFETY: only the lifetime changes, and the slot is emptied before it ends, even by a panic.
        self.0.set(Some(unsafe { mem::transmute::<NonNull<dyn Env + '_>, NonNull<dyn Env>>(env.into()) }));
        during()
    }

    /// `None` between executions.
    pub(crate) fn with<T>(&self, read: impl FnOnce(&dyn Env) -> T) -> Option<T> {
        // SAFETY: the slot is full only inside `lend`, whose borrow outlasts this call.
        self.0.get().map(|env| read(unsafe { env.as_ref() }))
    }
}

/// Rust's allocator, asking the host first. Unlike QuickJS's own limit, this tells why a script failed.
pub(crate) struct Metered {
    host: Rc<Host>,
    /// QuickJS loses a block now and then when it is refused memory. These are freed with the runtime.
    blocks: HashSet<*mut u8>,
}

impl Metered {
    pub(crate) fn new(host: Rc<Host>) -> Self {
        Self { host, blocks: HashSet::default() }
    }

    /// Accounts for `allocate` making a block of `size` bytes, in the place of `old` if there is one.
    fn replace(&mut self, old: Option<*mut u8>, size: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
        // SAFETY: both blocks that this measures are `RustAllocator`'s, and alive at the time.
        let measure = |block| unsafe { Self::usable_size(block) };
        let old_size = old.map_or(0, measure);
        let block =
            if self.host.may_grow(size.saturating_sub(old_size)) { allocate() } else { ptr::null_mut() };
        if !block.is_null() {
            self.host.resized(old_size, measure(block));
            if let Some(old) = old {
                self.blocks.remove(&old);
            }
            self.blocks.insert(block);
        }
        block
    }
}

impl Drop for Metered {
    fn drop(&mut self) {
        // SAFETY: `rquickjs` drops the allocator after the runtime, so nothing else can use these.
        self.blocks.drain().for_each(|block| unsafe { RustAllocator.dealloc(block) });
    }
}

// SAFETY: every block is made, measured and freed by `RustAllocator`, and null is always a valid answer.
unsafe impl Allocator for Metered {
    fn alloc(&mut self, size: usize) -> *mut u8 {
        self.replace(None, size, || RustAllocator.alloc(size))
    }

    fn calloc(&mut self, count: usize, size: usize) -> *mut u8 {
        self.replace(None, count.saturating_mul(size), || RustAllocator.calloc(count, size))
    }

    unsafe fn dealloc(&mut self, block: *mut u8) {
        self.blocks.remove(&block);
        // SAFETY: the caller got the block from here.
        unsafe {
            self.host.resized(Self::usable_size(block), 0);
            RustAllocator.dealloc(block);
        }
    }

    unsafe fn realloc(&mut self, block: *mut u8, size: usize) -> *mut u8 {
        // SAFETY: the caller got the block from here.
        self.replace(Some(block), size, || unsafe { RustAllocator.realloc(block, size) })
    }

    unsafe fn usable_size(block: *mut u8) -> usize {
        // SAFETY: the caller got the block from here.
        unsafe { RustAllocator::usable_size(block) }
    }
}
