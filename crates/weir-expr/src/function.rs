//! How a function declares itself. Checking, the reference page and its tests all read this.

use weir_value::{Result, Value};

use crate::call::Call;

/// A section of the reference.
#[derive(Debug)]
pub struct Category {
    pub title: &'static str,
    /// What holds for all of its functions.
    pub introduction: &'static str,
    pub functions: &'static [Function],
}

#[derive(Debug)]
pub struct Function {
    /// As the reference shows it: `round(number, places?)`, `concat(list, ...more)`,
    /// `map(list, (item, index) => value)`. A `?` marks an optional parameter, lambdas too.
    pub signature: &'static str,
    pub summary: &'static str,
    /// Expressions with the JSON that each gives.
    pub examples: &'static [(&'static str, &'static str)],
    pub(crate) body: Body,
}

#[derive(Debug)]
pub(crate) enum Body {
    Plain(fn(&Call<'_>) -> Result<Value>),
    /// Adds the other arguments to the first, which it must leave as it was if it fails.
    Grow(Grow),
}

pub(crate) type Grow = fn(&mut Value, &[Value]) -> Result<()>;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Parameter {
    pub name: &'static str,
    pub optional: bool,
    /// It stands for any number of arguments.
    pub repeats: bool,
    /// For a lambda, how many values it is given.
    pub lambda_parameters: Option<usize>,
}

impl Function {
    pub fn name(&self) -> &'static str {
        self.signature.split_once('(').map_or(self.signature, |(name, _)| name)
    }

    pub(crate) fn parameters(&self) -> impl Iterator<Item = Parameter> {
        let list = &self.signature[self.name().len() + 1..self.signature.len() - 1];
        let mut inside_lambda = false;
        list.split(move |c| {
            inside_lambda = (inside_lambda || c == '(') && c != ')';
            c == ',' && !inside_lambda
        })
        .filter(|spelling| !spelling.is_empty())
        .map(|spelling| {
            let spelling = spelling.trim();
            let repeats = spelling.starts_with("...");
            Parameter {
                name: spelling.trim_start_matches('.').trim_end_matches('?'),
                optional: repeats || spelling.ends_with('?'),
                repeats,
                lambda_parameters: spelling.split_once("=>").map(|(given, _)| given.split(',').count()),
            }
        })
    }

    /// The parameter that takes the argument at `position`.
    pub(crate) fn parameter(&self, position: usize) -> Option<Parameter> {
        self.parameters()
            .enumerate()
            .find(|(at, parameter)| *at == position || parameter.repeats)
            .map(|(_, found)| found)
    }
}
