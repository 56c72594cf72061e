//! Where names live: a pipeline, and chains of variables in front of it.
//!
//! A scope lasts as long as anything holds it: a fiber, a scope inside it, or an undo record.

use serde::{Deserialize, Serialize};
use weir_expr::Update;
use weir_value::{Key, Object, Result, Value};

use super::arena::Arena;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ScopeId(u32);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum ScopeKind {
    /// The end of a chain, which takes every name that no scope before it has.
    Pipeline { input: Value, call_depth: u32 },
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

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Scopes(Arena<Scope>);

impl Scopes {
    pub(super) fn open_pipeline(&mut self, input: Value, keeps_input: bool, call_depth: u32) -> ScopeId {
        let kept = if keeps_input { input.clone() } else { Value::Null };
        self.add(ScopeKind::Pipeline { input: kept, call_depth }, input, None)
    }

    pub(super) fn open(&mut self, kind: ScopeKind, variables: Object, outer: ScopeId) -> ScopeId {
        let outer = self.hold(outer);
        self.add(kind, variables.into(), Some(outer))
    }

    /// A private copy of the whole chain.
    pub(super) fn copy(&mut self, id: ScopeId) -> ScopeId {
        let Scope { kind, variables, outer, .. } = self.0.get(id.0).clone();
        let outer = outer.map(|outer| self.copy(outer));
        self.add(kind, variables, outer)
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
    fn chain(&self, id: ScopeId) -> impl Iterator<Item = &Scope> {
        std::iter::successors(Some(self.0.get(id.0)), |scope| Some(self.0.get(scope.outer?.0)))
    }

    fn root(&self, id: ScopeId) -> &Scope {
        self.chain(id).last().expect("a chain is never empty")
    }

    #[inline]
    pub(super) fn read(&self, id: ScopeId, name: &str) -> Option<&Value> {
        let mut scope = self.0.get(id.0);
        loop {
            match scope.variables.get(name) {
                None => scope = self.0.get(scope.outer?.0),
                found => return found,
            }
        }
    }

    pub(super) fn bare_pipeline(&self, id: ScopeId) -> &Value {
        &self.root(id).variables
    }

    /// `$`: the pipeline with the loop items and recalled values that are in view.
    pub(super) fn pipeline(&self, id: ScopeId) -> Value {
        let scope = self.0.get(id.0);
        match (scope.outer.map(|outer| self.pipeline(outer)), &scope.variables) {
            (Some(Value::Object(mut pipeline)), Value::Object(variables)) => {
                variables.iter().for_each(|(name, value)| pipeline.insert(name, value));
                pipeline.into()
            }
            (Some(pipeline), _) => pipeline,
            (None, pipeline) => pipeline.clone(),
        }
    }

    pub(super) fn input(&self, id: ScopeId) -> &Value {
        if let ScopeKind::Pipeline { input, .. } = &self.root(id).kind { input } else { Value::NULL }
    }

    pub(super) fn call_depth(&self, id: ScopeId) -> u32 {
        if let ScopeKind::Pipeline { call_depth, .. } = self.root(id).kind { call_depth } else { 0 }
    }

    #[inline]
    pub(super) fn write(&mut self, id: ScopeId, path: &[Key], update: Update) -> Result<()> {
        self.owner(id, path).update_at(path, |value| update.apply(value))
    }

    pub(super) fn remove(&mut self, id: ScopeId, path: &[Key]) {
        self.owner(id, path).remove_at(path);
    }

    /// The variables among which `path` is to be written.
    #[inline]
    fn owner(&mut self, id: ScopeId, path: &[Key]) -> &mut Value {
        let id = if self.0.get(id.0).outer.is_none() { id } else { self.find_owner(id, path) };
        &mut self.0.get_mut(id.0).variables
    }

    fn find_owner(&mut self, mut id: ScopeId, path: &[Key]) -> ScopeId {
        let mut recalled = None;
        loop {
            let scope = self.0.get_mut(id.0);
            let (Some(Key::Member(name)), Value::Object(variables)) = (path.first(), &mut scope.variables)
            else {
                let Some(outer) = scope.outer else { return id };
                id = outer;
                continue;
            };
            match (scope.outer, &scope.kind) {
                (Some(outer), ScopeKind::Recalled) => {
                    (recalled, id) = (recalled.or(variables.remove(name)), outer)
                }
                (Some(outer), _) if !variables.contains(name) => id = outer,
                _ => {
                    recalled.into_iter().for_each(|value| variables.insert(name, value));
                    return id;
                }
            }
        }
    }
}
