//! `forEach`: a loop over a range, inside a scope that has its bounds and counts its passes.

use weir_model::step::{Loop, Scope};
use weir_model::{Count, Expression, Step};
use weir_value::text;
use weir_xml::Node;

use super::element::{Element, Rules, span};
use super::scope::{Frame, Parts};
use super::translator::{Translator, assigning_any, entries, name, spliced, step};
use crate::write::{computed, throw};

impl<'a> Translator<'a, '_> {
    pub(super) fn for_each(&mut self, node: Node<'a>) -> Option<Step> {
        let branches = node.listed("completionCondition", "branches").next();
        let [first, last, needed, completed] =
            ["first", "last", "needed", "completed"].map(|word| self.helper(word));
        let mut variables = Vec::new();
        for (word, bound) in [
            (&first, node.child("startCounterValue")),
            (&last, node.child("finalCounterValue")),
            (&needed, branches),
        ] {
            variables.extend(bound.and_then(|bound| Some((word.clone(), self.typed(bound, "unsignedInt")?))));
        }
        variables.extend(branches.map(|_| (completed.clone(), "0".into())));

        let (scope, is_parallel, counter) =
            (node.child("scope")?, node.is_yes("parallel"), node.word("counterName"));
        if let Some(twin) =
            scope.listed("variables", "variable").find(|variable| variable.word("name") == counter)
        {
            self.report.refuse(
                twin,
                "SA00076",
                text!("`{counter}` is the counter of the forEach, and cannot be declared again"),
            );
        }
        self.frames.push(Frame::new(node));
        let counter = self.declare_counter(counter);
        self.open_frame(scope, is_parallel);
        // Every pass is counted as it ends, so one that has had a fault takes itself off first.
        let count = |change| assigning_any(vec![(completed.clone(), text!("{completed} {change} 1"))], node);
        let after_fault =
            branches.filter(|branches| branches.is_yes("successfulBranchesOnly")).and_then(|_| count('-'));
        let pass = self.close_scope(scope, Parts { after_fault, ..Parts::default() });
        let pass = self.with_standard_parts(pass, scope);
        self.frames.pop();

        // Otherwise the loop would remove a variable of the process that has the counter's name.
        variables.push((counter.clone(), "null".into()));
        let passes = Loop {
            items: computed(text!("range({first}, max([{first}, {last} + 1]))"), span(node)),
            item: name(counter, node),
            concurrency: is_parallel.then(|| Count(spliced(&text!("{last} + 1"), node))),
            shared: is_parallel,
            until: branches.map(|branches| Expression(name(text!("{completed} >= {needed}"), branches))),
            steps: [Some(pass), branches.and_then(|_| count('+'))].into_iter().flatten().collect(),
            ..Loop::default()
        };
        let check = |code, message, condition| {
            branches.map(|branches| throw(code, message, Some(condition), span(branches)))
        };
        let steps = [
            check(
                "invalidBranchCondition",
                "more branches are needed than there are",
                text!("{needed} > max([0, {last} - {first} + 1])"),
            ),
            Some(step(passes, node)),
            check(
                "completionConditionFailure",
                "too few branches have completed",
                text!("{completed} < {needed}"),
            ),
        ];
        let steps = steps.into_iter().flatten().collect();
        Some(step(Scope { variables: entries(variables, node), steps, ..Scope::default() }, node))
    }
}
