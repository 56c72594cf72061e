//! A JavaScript world for scripts to run in: its built-ins, its limits, and making it as good as new.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::LazyLock;

use foldhash::HashMap;
use rquickjs::context::intrinsic::{Date, Eval, Json, MapSet, Promise, Proxy, RegExp, TypedArrays};
use rquickjs::function::{Opt, Rest};
use rquickjs::{Context, Ctx, Error, Function, Object, Persistent, Result, Runtime, Value};

use crate::compile::Program;
use crate::host::{Host, shorten};
use crate::raw::{self, Metered};
use crate::thrown::{show, throw};
use crate::{inward, limits, outward};

/// No `performance`, which is a clock, and no `WeakRef`, which shows when garbage is collected.
type Intrinsics = (Date, Eval, RegExp, Json, Proxy, MapSet, TypedArrays, Promise);

/// The work of the 10,000 jumps and calls between two interrupts.
const WORK_PER_INTERRUPT: u64 = 10_000;
/// A realm that has ever held this much is not kept, so that its garbage and the code of scripts that are
/// gone take little from the next script's memory.
const KEPT_MEMORY: usize = 16 << 20;
/// `undefined`, `NaN` and `Infinity`.
const FIXED_GLOBALS: usize = 3;

static PRELUDE: LazyLock<Program> = LazyLock::new(|| own_code(include_str!("js/prelude.js")));
static FREEZE: LazyLock<Program> = LazyLock::new(|| own_code(include_str!("js/freeze.js")));

fn own_code(code: &str) -> Program {
    Program::compile_file(code, c"weir").expect("Weir's own JavaScript is valid")
}

type Kept = Persistent<Value<'static>>;

/// Values must be dropped before their runtime, so `context` comes last.
pub(crate) struct Realm {
    pub host: Rc<Host>,
    /// The frozen prototype of the global object, if the realm is to be used again.
    built_ins: Option<Persistent<Object<'static>>>,
    loaded: RefCell<HashMap<u64, Kept>>,
    rejections: Rc<RefCell<Rejections>>,
    pub context: Context,
}

/// The rejected promises that nothing has handled yet, each with its turn and its reason.
#[derive(Default)]
struct Rejections {
    unhandled: HashMap<Kept, (u64, Kept)>,
    count: u64,
}

impl Realm {
    /// For one execution, which may change anything.
    pub(crate) fn new() -> Result<Self> {
        let host = Rc::<Host>::default();
        let runtime = Runtime::new_with_alloc(Metered::new(host.clone()))?;
        runtime.set_max_stack_size(limits::STACK);
        let context = Context::custom::<Intrinsics>(&runtime)?;
        let realm =
            Self { host, built_ins: None, loaded: RefCell::default(), rejections: Rc::default(), context };

        let host = realm.host.clone();
        raw::on_interrupt(&realm.context, move || host.spend(WORK_PER_INTERRUPT).is_err() && host.must_end());
        let rejections = realm.rejections.clone();
        runtime.set_host_promise_rejection_tracker(Some(Box::new(
            move |ctx, promise, reason, is_handled| {
                let (Rejections { unhandled, count }, keep) =
                    (&mut *rejections.borrow_mut(), Persistent::save);
                *count += 1;
                match is_handled {
                    true => unhandled.remove(&keep(&ctx, promise)),
                    false => unhandled.insert(keep(&ctx, promise), (*count, keep(&ctx, reason))),
                };
            },
        )));
        realm.context.with(|ctx| {
            let helpers: Object = function(&ctx, &PRELUDE)?.call((natives(&ctx, &realm.host)?,))?;
            ctx.store_userdata(helpers).map(drop).map_err(|_| Error::Unknown)
        })?;
        Ok(realm)
    }

    /// For any number of executions, none of which can change a built-in.
    pub(crate) fn frozen() -> Result<Self> {
        let mut realm = Self::new()?;
        realm.built_ins = Some(realm.context.with(|ctx| {
            let built_ins: Object = function(&ctx, &FREEZE)?.call((raw::class_prototypes(&ctx)?,))?;
            Ok::<_, Error>(Persistent::save(&ctx, built_ins))
        })?);
        Ok(realm)
    }

    pub(crate) fn load<'js>(&self, ctx: &Ctx<'js>, program: &Program) -> Result<Value<'js>> {
        if let Some(loaded) = self.loaded.borrow().get(&program.id) {
            return loaded.clone().restore(ctx);
        }
        let loaded = program.bytecode.load(ctx)?;
        self.loaded.borrow_mut().insert(program.id, Persistent::save(ctx, loaded.clone()));
        Ok(loaded)
    }

    /// The reason of the first promise that was rejected with nothing to handle it.
    pub(crate) fn unhandled_rejection<'js>(&self, ctx: &Ctx<'js>) -> Option<Value<'js>> {
        let rejections = self.rejections.borrow();
        let (_, reason) = rejections.unhandled.values().min_by_key(|(turn, _)| *turn)?;
        reason.clone().restore(ctx).ok()
    }

    /// Removes every trace of an execution. False if that cannot be done, and the realm must be dropped.
    pub(crate) fn reset(&self) -> bool {
        let Some(built_ins) = &self.built_ins else { return false };
        let is_spent = self.host.check().is_err() || self.host.peak_memory() > KEPT_MEMORY;
        if is_spent || self.context.runtime().is_job_pending() {
            return false;
        }
        self.rejections.borrow_mut().unhandled.clear();
        self.context.with(|ctx| {
            drop((ctx.catch(), raw::take_trace(&ctx)));
            let globals = ctx.globals();
            raw::sweep(&globals, FIXED_GLOBALS)
                && globals.get_prototype() == built_ins.clone().restore(&ctx).ok()
        })
    }
}

impl Drop for Realm {
    /// The runtime's tracker shares the rejections, and would keep them too long.
    fn drop(&mut self) {
        self.rejections.take();
    }
}

/// One of the functions that the prelude returns. Scripts cannot reach them.
pub(crate) fn helper<'js>(ctx: &Ctx<'js>, name: &str) -> Result<Function<'js>> {
    ctx.userdata::<Object>().ok_or(Error::Unknown)?.get(name)
}

fn function<'js>(ctx: &Ctx<'js>, program: &Program) -> Result<Function<'js>> {
    raw::run(&program.bytecode.load(ctx)?)?.get()
}

/// What the prelude needs from Rust.
fn natives<'js>(ctx: &Ctx<'js>, shared: &Rc<Host>) -> Result<Object<'js>> {
    let natives = Object::new(ctx.clone())?;

    let host = shared.clone();
    let now = move || host.env.with(|env| env.now().to_timestamp().as_millisecond() as f64);
    natives.set("now", Function::new(ctx.clone(), now)?)?;

    let host = shared.clone();
    let random = move || host.env.with(|env| (env.random() >> 75) as f64 / (1u64 << 53) as f64);
    natives.set("random", Function::new(ctx.clone(), random)?)?;

    let host = shared.clone();
    let send = move |ctx: Ctx<'js>, Opt(message): Opt<Value<'js>>| {
        let message =
            message.map_or(Ok(weir_value::Value::Null), |message| outward::convert(&message, &host));
        let sent = message.and_then(|message| host.ledger.borrow_mut().send(message));
        sent.map_err(|fault| throw(&ctx, &host, fault))
    };
    natives.set("send", Function::new(ctx.clone(), send)?)?;

    let host = shared.clone();
    let log = move |ctx: Ctx<'js>, Rest(values): Rest<Value<'js>>| {
        let shown: Vec<_> = values.iter().map(|value| shorten(&show(value, &host))).collect();
        host.ledger.borrow_mut().log(&shown.join(" "));
        host.check().map_err(|stop| throw(&ctx, &host, stop))
    };
    natives.set("log", Function::new(ctx.clone(), log)?)?;

    let host = shared.clone();
    let load = move |ctx: Ctx<'js>, index: usize| {
        let value = host.ledger.borrow().deferred.get(index).cloned();
        inward::convert(&ctx, &value.unwrap_or_default(), &host)
    };
    natives.set("load", Function::new(ctx.clone(), load)?)?;
    Ok(natives)
}
