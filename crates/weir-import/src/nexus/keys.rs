//! Reading a mapping of which Nexus's documentation may not give all keys.

use weir_model::{Code, Content, Field, Name, Node, Report};
use weir_value::{nearest, text};

pub(super) struct Keys<'n> {
    pub node: &'n Node,
    asked: Vec<&'static str>,
}

impl<'n> Keys<'n> {
    pub(super) fn of(node: &'n Node, report: &mut Report) -> Option<Self> {
        if node.entries().is_none() && !node.is_null() {
            node.refuse("a mapping", report);
        }
        node.entries().map(|_| Self { node, asked: Vec::new() })
    }

    pub(super) fn find(&mut self, key: &'static str) -> Option<&'n Node> {
        self.asked.push(key);
        self.node.get(key).filter(|value| !value.is_null())
    }

    /// As it stands, and null if it is not there.
    pub(super) fn copy(&mut self, key: &'static str) -> Node {
        self.find(key).cloned().unwrap_or_default()
    }

    pub(super) fn get<T: Field>(&mut self, key: &'static str, report: &mut Report) -> Option<T> {
        self.find(key).map(|value| T::read(value, report))
    }

    pub(super) fn require(&mut self, key: &'static str, report: &mut Report) -> Option<Name> {
        let found = self.get::<Name>(key, report);
        if found.is_none() {
            report.add(Code::MissingKey, self.node.span, text!("`{key}` is missing"));
        }
        found.filter(|text| !text.span.is_nowhere())
    }

    /// Gives `given` if it is one of `words`, in their letter case.
    pub(super) fn among(
        given: Option<Name>,
        words: &[&'static str],
        report: &mut Report,
    ) -> Option<&'static str> {
        let given = given?;
        let found = words.iter().copied().find(|word| word.eq_ignore_ascii_case(&given));
        if found.is_none() {
            report
                .add(Code::UnknownChoice, given.span, text!("`{given}` is not supported here"))
                .suggest(&given, words);
        }
        found
    }

    pub(super) fn inner(&mut self, key: &'static str, report: &mut Report) -> Option<Self> {
        Self::of(self.find(key)?, report)
    }

    pub(super) fn items(&mut self, key: &'static str, report: &mut Report) -> Vec<Self> {
        match self.find(key) {
            Some(Node { content: Content::List(items), .. }) => {
                return items.iter().filter_map(|item| Self::of(item, report)).collect();
            }
            Some(other) => other.refuse("a list, with `-` before each item", report),
            None => {}
        }
        Vec::new()
    }

    pub(super) fn is_enabled(&mut self, report: &mut Report) -> bool {
        self.get("enabled", report).unwrap_or(true)
    }

    /// For keys that only describe.
    pub(super) fn pass_over(&mut self, keys: &[&'static str]) {
        self.asked.extend(keys);
    }

    /// Reports the keys that nobody has asked for, and says whether there are any.
    pub(super) fn finish(&self, code: Code, report: &mut Report) -> bool {
        let absent: Vec<_> = self.asked.iter().filter(|key| self.node.get(key).is_none()).collect();
        let keys = self.node.entries().unwrap_or_default().iter().map(|(key, _)| key);
        let unknown: Vec<_> = keys.filter(|key| !self.asked.contains(&key.as_str())).collect();
        for key in &unknown {
            let diagnostic = report.add(code, key.span, text!("Weir does not know the key `{key}`"));
            diagnostic.hint = nearest(key, &absent).map(|near| text!("did you mean `{near}`?"));
        }
        !unknown.is_empty()
    }
}
