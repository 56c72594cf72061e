//! Finding what a method and a path lead to.

use hyper::Method;
use matchit::Match;

use crate::problem::{Problem, Result};

/// In a pattern, `{name}` stands for one segment. Where several patterns fit, the most literal one wins.
pub(crate) struct Router<T>(Vec<(Method, matchit::Router<T>)>);

impl<T> Router<T> {
    pub(crate) fn new() -> Self {
        Self(Vec::new())
    }

    /// The pattern must be well formed, and differ from the method's others in more than names.
    pub(crate) fn add(&mut self, method: Method, pattern: &str, target: T) {
        let known = self.0.iter().position(|(known, _)| *known == method);
        let (_, paths) = match known {
            Some(position) => &mut self.0[position],
            None => self.0.push_mut((method, matchit::Router::new())),
        };
        paths.insert(pattern, target).expect("patterns are checked before they are added");
    }

    pub(crate) fn find<'p>(&self, method: &Method, path: &'p str) -> Result<Match<'_, 'p, &T>> {
        let under = |method: &Method| self.0.iter().find(|(known, _)| known == method)?.1.at(path).ok();
        let found = under(method).or_else(|| (method == Method::HEAD).then(|| under(&Method::GET))?);
        found.ok_or_else(|| {
            let mut others =
                self.0.iter().map(|(method, _)| method).filter(|other| under(other).is_some()).peekable();
            match others.peek() {
                Some(_) => Problem::wrong_method(others),
                None => Problem::not_found("nothing is served at this path"),
            }
        })
    }
}
