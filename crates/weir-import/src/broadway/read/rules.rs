//! The rules of shape that Broadway's designer keeps, and that a file edited by hand may break.

use std::collections::{BTreeMap, BTreeSet};

use weir_model::{Code, Report};
use weir_value::text;

use crate::broadway::diagram::{Diagram, Role};

pub(super) fn check(diagram: &Diagram, report: &mut Report) {
    let Diagram { levels, stages, .. } = diagram;
    if let Some(second) = stages.get(1).filter(|second| second.level == 0) {
        report.add(Code::InvalidImport, second.name.span, "the first level has only one stage");
    }
    let mut known = BTreeMap::new();
    for (position, stage) in stages.iter().enumerate() {
        if let Some(first) = known.insert(&stage.name.value, stage.name.span) {
            let message = text!("two stages are named `{}`", stage.name);
            report.add(Code::Duplicate, stage.name.span, message).related(first, "the other");
        }
        check_roles(diagram, position, report);
    }
    let before = std::iter::once(0..0).chain(levels.iter().cloned());
    for (before, level) in before.zip(levels) {
        let (before, level) = (&stages[before], &stages[level.clone()]);
        let names: BTreeSet<_> = before.iter().map(|stage| &stage.name.value).collect();
        let parents = || level.iter().flat_map(|stage| &stage.parents);
        if let Some(stray) = parents().find(|parent| !names.contains(&parent.value)) {
            let message = text!("the level before this one has no stage named `{stray}`");
            report.add(Code::UnknownTarget, stray.span, message).suggest(stray, &names);
        } else if level.iter().all(|stage| !stage.parents.is_empty()) {
            let parents: BTreeSet<_> = parents().map(|parent| &parent.value).collect();
            for childless in before.iter().filter(|stage| !parents.contains(&stage.name.value)) {
                let message = text!("no stage of the next level depends on `{}`", childless.name);
                report
                    .add(Code::InvalidImport, childless.name.span, message)
                    .hint("give it an empty stage as a child");
            }
        }
    }
}

fn check_roles(diagram: &Diagram, stage: usize, report: &mut Report) {
    let actors = diagram.actors_of(stage);
    let mut running =
        actors.iter().filter(|actor| !actor.is_disabled).skip_while(|actor| actor.role != Role::Plain);
    if let Some(late) = running.find(|actor| matches!(actor.role, Role::Condition(_))) {
        let message =
            text!("`{}` is the condition of its stage, so it runs before the actors above it", late.name);
        report.add(Code::Suspicious, late.name.span, message);
    }
    let conditions = actors.iter().filter(|actor| matches!(actor.role, Role::Condition(_)));
    let handlers = actors.iter().filter(|actor| matches!(actor.role, Role::Handler(_)));
    for (extra, role) in conditions
        .skip(1)
        .map(|actor| (actor, "condition"))
        .chain(handlers.skip(1).map(|actor| (actor, "error handler")))
    {
        report.add(Code::InvalidImport, extra.name.span, text!("a stage has at most one {role}"));
    }
}
