//! One execution of a script: its variables go in, it runs, and its results come out.

use std::cell::Cell;

use rquickjs::{Array, Ctx, Function};
use weir_expr::{Context, Env};
use weir_value::{Object, Result, Text, Value, text};

use crate::compile::EXPOSED;
use crate::realm::Realm;
use crate::survey::{self, Variable};
use crate::thrown::{Caught, to_fault};
use crate::{Evaluation, Script, fault, inward, outward, raw};

/// The work of an execution that does nothing.
const BASE_WORK: u64 = 50;

thread_local! {
    /// Taken out while in use, so that a panic cannot leave a dirty one behind.
    static SHARED: Cell<Option<Box<Realm>>> = const { Cell::new(None) };
}

pub(crate) fn run(script: &Script, env: &dyn Env, given: &Object, names: &[Text]) -> Evaluation {
    let realm = match script.survey.needs_own_realm {
        true => Realm::new().map(Box::new),
        false => SHARED.take().map_or_else(|| Realm::frozen().map(Box::new), Ok),
    };
    let mut evaluation =
        Evaluation { result: Ok(Value::Null), read_back: Vec::new(), sent: Vec::new(), logged: Vec::new() };
    let outcome =
        realm.map_err(|error| fault(text!("JavaScript could not start: {error}"))).and_then(|realm| {
            raw::mark_stack(&realm.context);
            let outcome = realm.host.env.lend(env, || {
                realm.context.with(|ctx| Execution { script, env, given, realm: &realm, ctx }.complete(names))
            });
            // Whatever a stopped script did next, such as catching the error, does not count.
            let outcome = realm.host.check().and(outcome);
            let ledger = realm.host.finish();
            (evaluation.sent, evaluation.logged) = (ledger.sent, ledger.logged);
            if realm.reset() {
                SHARED.set(Some(realm));
            }
            outcome
        });
    (evaluation.result, evaluation.read_back) = match outcome {
        Ok((result, read_back)) => (Ok(result), read_back),
        Err(fault) => (Err(fault), vec![Value::Null; names.len()]),
    };
    evaluation
}

struct Execution<'a, 'js> {
    script: &'a Script,
    env: &'a dyn Env,
    given: &'a Object,
    realm: &'a Realm,
    ctx: Ctx<'js>,
}

impl<'js> Execution<'_, 'js> {
    fn complete(&self, names: &[Text]) -> Result<(Value, Vec<Value>)> {
        let (ctx, host) = (&self.ctx, &*self.realm.host);
        host.spend(BASE_WORK)?;
        let exposes = names.iter().any(|name| self.script.survey.can_reach(name));
        let exposing = exposes.then(|| self.script.exposing(names)).transpose()?;
        let program = exposing.as_deref().unwrap_or(&self.script.program);

        let completion = self.bind().and_then(|()| raw::run(&self.realm.load(ctx, program)?));
        let result = outward::convert(&self.settle(completion.caught(ctx, host)?)?, host)?;
        let exposed = exposes.then(|| ctx.globals().get::<_, Function>(EXPOSED)?.call::<_, Array>(()));
        Ok((result, self.read_back(names, exposed.transpose().caught(ctx, host)?)?))
    }

    fn bind(&self) -> rquickjs::Result<()> {
        let (globals, survey) = (self.ctx.globals(), &self.script.survey);
        let bind = |name: &Text, kind| {
            let define = |value: &Value| inward::define(&globals, name, value, &self.realm.host);
            match (kind, self.given.get(name)) {
                (Variable::Fixed, _) | (Variable::BuiltIn, None) => Ok(()),
                (_, Some(given)) => define(given),
                (Variable::Pipeline, None) => define(&self.env.pipeline()),
                (Variable::Context, None) => {
                    let parts = Context::ALL.into_iter().map(|part| (part.name(), self.env.context(part)));
                    define(&parts.collect::<Object>().into())
                }
                (Variable::Member, None) => self.env.variable(name).map_or(Ok(()), define),
            }
        };
        if survey.computes_names {
            let (pipeline, always) = (self.env.pipeline(), ["$".into(), "$$".into()]);
            let members = pipeline.as_object().into_iter().flat_map(Object::keys);
            let unnamed = members.chain(self.given.keys()).chain(&always).filter(|name| !survey.names(name));
            unnamed.into_iter().try_for_each(|name| bind(name, survey::classify(name)))?;
        }
        survey.variables.iter().try_for_each(|(name, kind)| bind(name, *kind))
    }

    /// Runs what promises have left to do, and gives what the script's value came to.
    fn settle(&self, completion: rquickjs::Value<'js>) -> Result<rquickjs::Value<'js>> {
        let (ctx, host) = (&self.ctx, &*self.realm.host);
        if let Err(failed) = ctx.drain_jobs() {
            return Err(to_fault(&failed.into_value(ctx).caught(ctx, host)?, host));
        }
        let settled = match completion.as_promise() {
            Some(promise) => promise.result().transpose().caught(ctx, host)?,
            None => Some(completion),
        };
        match self.realm.unhandled_rejection(ctx) {
            Some(reason) => Err(to_fault(&reason, host)),
            None => settled.ok_or_else(|| fault("the script's value is a promise that nothing will settle")),
        }
    }

    /// `exposed` has a value for each name that the script can reach. The others cannot have changed.
    fn read_back(&self, names: &[Text], exposed: Option<Array<'js>>) -> Result<Vec<Value>> {
        let host = &*self.realm.host;
        let mut exposed = exposed.iter().flat_map(Array::iter::<rquickjs::Value>);
        let read = |name: &Text| match self.script.survey.can_reach(name).then(|| exposed.next()).flatten() {
            Some(value) => outward::convert(&value.caught(&self.ctx, host)?, host)
                .map_err(|fault| fault.within(format_args!("`{name}`"))),
            None => Ok(self.given.get(name).or_else(|| self.env.variable(name)).cloned().unwrap_or_default()),
        };
        names.iter().map(read).collect()
    }
}
