//! Where names live: a pipeline, and chains of variables in front of it.
//!
//! A scope lasts as long as anything holds it: a fiber, a scope inside it, or an undo record.

use serde::{Deserialize, Serialize};
use weir_expr::Update;
use weir_value::{Key, Result, Value};

use super::arena::Arena;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct ScopeId(u32);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum ScopeKind {
    /// The end of a chain, which takes every name that no scope before it has.
    Pipeline { input: Value, call_depth: u32 },
    /// Stands in for the pipeline, and hides it. Variables behind it stay in view.
    View,
    /// As a view, for a message of a stream.
    Message,
    /// The variables of a `scope` step.
    Local,
    /// A loop's item and index. Each pass has its own, so loops that run side by side cannot clash.
    Pass,
    /// What an `undo` remembers. Writing one of these names brings it back into the live pipeline.
    Recalled,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Scope {
    kind: ScopeKind,
    variables: Value,
    outer: Option<ScopeId>,
    holders: u32,
}

impl Scope {
    fn is_pipeline(&self) -> bool {
        matches!(self.kind, ScopeKind::Pipeline { .. } | ScopeKind::View | ScopeKind::Message)
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Scopes(Arena<Scope>);

impl Scopes {
    pub(super) fn open_pipeline(&mut self, input: Value, keeps_input: bool, call_depth: u32) -> ScopeId {
        let kept = if keeps_input { input.clone() } else { Value::Null };
        self.add(ScopeKind::Pipeline { input: kept, call_depth }, input, None)
    }

    pub(super) fn open(&mut self, kind: ScopeKind, variables: Value, outer: ScopeId) -> ScopeId {
        let outer = self.hold(outer);
        self.add(kind, variables, Some(outer))
    }

    /// A private copy of the whole chain.
    pub(super) fn copy(&mut self, id: ScopeId) -> ScopeId {
        let Scope { kind, variables, outer, .. } = self.0.get(id.0).clone();
        let outer = outer.map(|outer| self.copy(outer));
        self.add(kind, variables, outer)
    }

    /// As [`copy`](Self::copy), among the scopes of another run.
    pub(super) fn copy_into(&self, id: ScopeId, other: &mut Self) -> ScopeId {
        let Scope { kind, variables, outer, .. } = self.0.get(id.0).clone();
        let outer = outer.map(|outer| self.copy_into(outer, other));
        other.add(kind, variables, outer)
    }

    #[inline]
    pub(super) fn swap_variables(&mut self, id: ScopeId, variables: &mut Value) {
        std::mem::swap(&mut self.0.get_mut(id.0).variables, variables);
    }

    /// `$$.parent`: the pipeline of the nearest stream itself.
    pub(super) fn around_message(&self, id: ScopeId) -> Option<Value> {
        let (_, message) = self.chain(id).find(|(_, scope)| matches!(scope.kind, ScopeKind::Message))?;
        Some(self.pipeline(message.outer?))
    }

    fn add(&mut self, kind: ScopeKind, variables: Value, outer: Option<ScopeId>) -> ScopeId {
        ScopeId(self.0.insert(Scope { kind, variables, outer, holders: 1 }))
    }

    pub(super) fn hold(&mut self, id: ScopeId) -> ScopeId {
        self.0.get_mut(id.0).holders += 1;
        id
    }

    pub(super) fn release(&mut self, id: ScopeId) {
        let holders = &mut self.0.get_mut(id.0).holders;
        *holders -= 1;
        if *holders == 0 {
            let outer = self.0.take(id.0).outer;
            self.0.free(id.0);
            outer.into_iter().for_each(|outer| self.release(outer));
        }
    }

    #[inline]
    fn chain(&self, id: ScopeId) -> impl Iterator<Item = (ScopeId, &Scope)> {
        let with_scope = |id: ScopeId| (id, self.0.get(id.0));
        std::iter::successors(Some(with_scope(id)), move |(_, scope)| scope.outer.map(with_scope))
    }

    fn root(&self, id: ScopeId) -> &Scope {
        self.chain(id).last().expect("a chain is never empty").1
    }

    fn nearest_pipeline(&self, id: ScopeId) -> (ScopeId, &Scope) {
        self.chain(id).find(|(_, scope)| scope.is_pipeline()).expect("a chain ends in a pipeline")
    }

    #[inline]
    pub(super) fn read(&self, id: ScopeId, name: &str) -> Option<&Value> {
        let scope = self.0.get(id.0);
        match scope.variables.get(name) {
            None if scope.outer.is_some() => Some(self.find(id, name)?.1),
            found => found,
        }
    }

    /// The nearest scope that has `name` and is not hidden, with the value.
    #[inline(never)]
    fn find(&self, id: ScopeId, name: &str) -> Option<(ScopeId, &Value)> {
        let mut pipelines = 0;
        self.chain(id).find_map(|(id, scope)| {
            pipelines += usize::from(scope.is_pipeline());
            let is_hidden = pipelines > 1 && scope.is_pipeline();
            Some((id, scope.variables.get(name).filter(|_| !is_hidden)?))
        })
    }

    /// The `scope` step's scope that `name` is a variable of.
    pub(super) fn declaring(&self, id: ScopeId, name: &str) -> Option<ScopeId> {
        let (owner, _) = self.find(id, name)?;
        matches!(self.0.get(owner.0).kind, ScopeKind::Local).then_some(owner)
    }

    pub(super) fn bare_pipeline(&self, id: ScopeId) -> &Value {
        &self.nearest_pipeline(id).1.variables
    }

    /// `$`: the pipeline, with the loop items and recalled values that stand in front of it.
    pub(super) fn pipeline(&self, id: ScopeId) -> Value {
        let scope = self.0.get(id.0);
        let Some(outer) = scope.outer.filter(|_| !scope.is_pipeline()) else {
            return scope.variables.clone();
        };
        match (self.pipeline(outer), &scope.variables, &scope.kind) {
            (
                Value::Object(mut pipeline),
                Value::Object(variables),
                ScopeKind::Pass | ScopeKind::Recalled,
            ) => {
                variables.iter().for_each(|(name, value)| pipeline.insert(name, value));
                pipeline.into()
            }
            (pipeline, ..) => pipeline,
        }
    }

    pub(super) fn input(&self, id: ScopeId) -> &Value {
        if let ScopeKind::Pipeline { input, .. } = &self.root(id).kind { input } else { Value::NULL }
    }

    pub(super) fn call_depth(&self, id: ScopeId) -> u32 {
        if let ScopeKind::Pipeline { call_depth, .. } = self.root(id).kind { call_depth } else { 0 }
    }

    #[inline(always)]
    pub(super) fn write(&mut self, id: ScopeId, path: &[Key], update: Update) -> Result<()> {
        self.owner(id, path).variables.update_at(path, |value| update.apply(value))
    }

    /// A declared variable cannot go, so it becomes null.
    pub(super) fn remove(&mut self, id: ScopeId, path: &[Key]) {
        match (self.owner(id, path), path) {
            (
                Scope { kind: ScopeKind::Local, variables: Value::Object(variables), .. },
                [Key::Member(name)],
            ) => {
                variables.insert(name, Value::Null);
            }
            (scope, _) => scope.variables.remove_at(path),
        }
    }

    /// The scope in which `path` is to be written.
    #[inline]
    fn owner(&mut self, id: ScopeId, path: &[Key]) -> &mut Scope {
        let is_own = |scope: &Scope| scope.outer.is_none() || (path.is_empty() && scope.is_pipeline());
        let id = if is_own(self.0.get(id.0)) { id } else { self.find_owner(id, path) };
        self.0.get_mut(id.0)
    }

    #[inline(never)]
    fn find_owner(&mut self, id: ScopeId, path: &[Key]) -> ScopeId {
        let Some(Key::Member(name)) = path.first() else { return self.nearest_pipeline(id).0 };
        let owner = self.find(id, name).map_or_else(|| self.nearest_pipeline(id).0, |(owner, _)| owner);
        let Scope { kind: ScopeKind::Recalled, variables: Value::Object(recalled), .. } =
            self.0.get_mut(owner.0)
        else {
            return owner;
        };
        let value = recalled.remove(name);
        let live = self.find_owner(id, path);
        if let Value::Object(variables) = &mut self.0.get_mut(live.0).variables {
            variables.insert(name, value);
        }
        live
    }
}
