//! The `map` step.

use smallvec::SmallVec;
use weir_expr::Update;
use weir_model::step;
use weir_value::Key;

use crate::compile::{Compiler, Formula, Target};
use crate::run::{Attempt, Machine, Next};

#[derive(Debug)]
pub(crate) struct Map {
    /// `replace` comes first, as an assignment to the empty path.
    assignments: Vec<Assignment>,
    drops: Vec<Target>,
}

#[derive(Debug)]
struct Assignment {
    target: Target,
    value: Formula,
    grows_in_place: bool,
}

/// A `map` with `then`: several in a row, which happen all or not at all.
#[derive(Debug)]
pub(crate) struct Maps(Vec<Map>);

impl Maps {
    pub(super) fn compile(compiler: &mut Compiler<'_, '_>, map: &step::Map) -> Self {
        let later = map.then.iter().map(|set| step::Map { set: set.clone(), ..step::Map::default() });
        Self(std::iter::once(map.clone()).chain(later).map(|map| Map::compile(compiler, &map)).collect())
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        let targets =
            self.0.iter().flat_map(|map| map.assignments.iter().map(|set| &set.target).chain(&map.drops));
        let before: Vec<_> = targets.map(|target| (target, machine.root_of(target).cloned())).collect();
        let Err(failure) = self.0.iter().try_for_each(|map| map.apply(machine)) else {
            return Ok(Next::DONE);
        };
        for (target, value) in before {
            let path = target.name().cloned().map(Key::Member).into_iter().collect();
            let root = Target { path, span: target.span };
            match value {
                Some(value) => machine.write(&root, value)?,
                None => machine.remove(&root.path),
            }
        }
        Err(failure)
    }
}

impl Map {
    pub(super) fn compile(compiler: &mut Compiler<'_, '_>, map: &step::Map) -> Self {
        let mut assignments: Vec<Assignment> = Vec::new();
        let replace = map.replace.iter().map(|value| (None, value));
        for (path, value) in replace.chain(map.set.iter().map(|(path, value)| (Some(path), value))) {
            let target = path.map_or(Target::PIPELINE, |path| compiler.path(path));
            let value = compiler.data(value);
            let accumulates = value.expr.variables().iter().any(|(read, _)| Some(*read) == target.name());
            compiler.note_write(target.name(), accumulates);
            // An earlier assignment that reaches the same place would be grown instead of the old value.
            let grows_in_place = value.expr.grows(&target.path)
                && !assignments.iter().any(|earlier| earlier.may_reach(&target));
            assignments.push(Assignment { target, value, grows_in_place });
        }
        let drops: Vec<_> = map.drop.iter().map(|path| compiler.path(path)).collect();
        compiler.usage.ties +=
            drops.iter().filter_map(Target::name).filter(|name| compiler.names.is_local(name)).count();
        Self { assignments, drops }
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        self.apply(machine).map(|()| Next::DONE)
    }

    pub(super) fn apply(&self, machine: &mut Machine<'_>) -> Attempt<()> {
        match &self.assignments[..] {
            [Assignment { target, value, grows_in_place: false }] => {
                machine.write(target, machine.evaluate(value)?)?
            }
            several => assign_together(several, machine)?,
        }
        self.drops.iter().for_each(|target| machine.remove(&target.path));
        Ok(())
    }
}

#[inline(never)]
fn assign_together(assignments: &[Assignment], machine: &mut Machine<'_>) -> Attempt<()> {
    let mut updates = SmallVec::<Update, 8>::new();
    for assignment in assignments {
        updates.push(assignment.plan(machine)?);
    }
    assignments
        .iter()
        .zip(updates)
        .try_for_each(|(assignment, update)| machine.write(&assignment.target, update))
}

impl Assignment {
    fn may_reach(&self, other: &Target) -> bool {
        use Key::Member;
        !self.target.path.iter().zip(&other.path).any(|keys| matches!(keys, (Member(a), Member(b)) if a != b))
    }

    #[inline(always)]
    fn plan(&self, machine: &Machine<'_>) -> Attempt<Update> {
        if self.grows_in_place {
            self.value
                .expr
                .plan(&self.target.path, machine)
                .map_err(|fault| machine.fail_at(fault, self.value.span))
        } else {
            machine.evaluate(&self.value).map(Update::from)
        }
    }
}
