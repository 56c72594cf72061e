//! The list that a loop goes through, and the names that each pass has.

use weir_model::{Code, Name, Node, Report};
use weir_value::{Fault, List, Object, Text, Value, text};

use crate::compile::{Compiler, Formula};
use crate::run::{Attempt, Machine};

#[derive(Debug)]
pub(super) struct Items {
    list: Formula,
    item: Text,
    index: Option<Text>,
}

impl Items {
    pub(super) fn compile(
        compiler: &mut Compiler<'_, '_>,
        list: &Node,
        item: &Name,
        index: Option<&Name>,
    ) -> Self {
        let list = compiler.data(list);
        let index = index.filter(|index| !index.is_empty());
        let report = &mut compiler.report;
        if list.expr.as_constant().is_some_and(|items| items.as_list().is_none()) {
            report
                .add(Code::WrongValue, list.span, "`in` must be a list")
                .hint("to read a name, write \"${name}\"");
        }
        index.into_iter().chain([item]).for_each(|name| check_plain_name(name, report));
        if let Some(twin) = index.filter(|index| index.value == item.value) {
            report.add(Code::Conflict, twin.span, "`item` and `index` need different names");
        }
        Self { list, item: item.value.clone(), index: index.map(|index| index.value.clone()) }
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &Text> {
        std::iter::once(&self.item).chain(&self.index)
    }

    pub(super) fn list(&self, machine: &Machine<'_>) -> Attempt<List> {
        match machine.evaluate(&self.list)? {
            Value::List(items) => Ok(items),
            other => {
                let fault = Fault::expression(text!("`in` must be a list, not {}", other.describe()));
                Err(machine.fail_at(fault, self.list.span))
            }
        }
    }

    pub(super) fn variables(&self, item: &Value, index: usize) -> Object {
        self.names().zip([item.clone(), index.into()]).collect()
    }
}

/// A variable is not a path.
pub(super) fn check_plain_name(name: &Name, report: &mut Report) {
    if name.contains(['.', '[', '$']) {
        report.add(Code::WrongValue, name.span, "expected a plain name, such as `line`");
    }
}
