//! What the text of a script shows: the variables that it names, and what kind of realm it needs.

use weir_value::Text;

use crate::tokens::{self, HEADS, Kind, Token};

/// Every global of a realm but the fixed three. A test keeps the list true.
const BUILT_INS: &str = "AggregateError Array ArrayBuffer AsyncDisposableStack BigInt BigInt64Array \
    BigUint64Array Boolean DataView Date DisposableStack Error EvalError Float16Array Float32Array \
    Float64Array Function Int16Array Int32Array Int8Array InternalError Iterator JSON Map Math Number Object \
    Promise Proxy RangeError ReferenceError Reflect RegExp Set String SuppressedError Symbol SyntaxError \
    TypeError URIError Uint16Array Uint32Array Uint8Array Uint8ClampedArray WeakMap WeakSet console decodeURI \
    decodeURIComponent encodeURI encodeURIComponent escape eval globalThis isFinite isNaN parseFloat parseInt \
    print queueMicrotask send unescape";
const RESERVED: &str = "break case catch class const continue debugger default delete do else enum export \
    extends false finally for function if import in instanceof new null return super switch this throw true \
    try typeof var void while with";
/// With these, a script can use a variable that its text does not name.
const REFLECTIVE: [&str; 3] = ["eval", "Function", "globalThis"];
/// With these, it can get hold of a built-in that its text does not name.
const REVEALING: [&str; 5] = ["prototype", "__proto__", "constructor", "getPrototypeOf", "with"];
/// Methods that do nothing with a function but call it.
const CALLERS: [&str; 9] = ["map", "flatMap", "filter", "forEach", "find", "some", "every", "then", "catch"];

pub(crate) struct Survey {
    /// Every name that may be a global variable, sorted.
    pub variables: Vec<(Text, Variable)>,
    pub computes_names: bool,
    pub needs_own_realm: bool,
    pub sends: bool,
}

/// What a name means, unless the step gives it a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Variable {
    /// Not even the step can change it.
    Fixed,
    BuiltIn,
    Pipeline,
    Context,
    Member,
}

pub(crate) fn classify(name: &str) -> Variable {
    match name {
        "undefined" | "NaN" | "Infinity" => Variable::Fixed,
        "$" => Variable::Pipeline,
        "$$" => Variable::Context,
        _ if is_among(BUILT_INS, name) => Variable::BuiltIn,
        _ => Variable::Member,
    }
}

fn is_among(words: &str, word: &str) -> bool {
    words.as_bytes().split(|&byte| byte == b' ').any(|known| known == word.as_bytes())
}

impl Survey {
    pub(crate) fn of(code: &str) -> Self {
        let code = Code(tokens::split(code));
        let uses: Vec<usize> = (0..code.0.len()).filter(|&at| code.is_variable(at)).collect();
        let mut names: Vec<&str> = uses.iter().map(|&at| code.text(at)).collect();
        names.sort_unstable();
        names.dedup();
        // An escape can spell any name.
        let computes_names = names.iter().any(|name| REFLECTIVE.contains(name) || name.contains('\\'));
        names.retain(|name| !is_among(RESERVED, name));

        let mut survey = Self {
            variables: names.into_iter().map(|name| (name.into(), classify(name))).collect(),
            computes_names,
            needs_own_realm: computes_names || (0..code.0.len()).any(|at| code.reveals_built_in(at)),
            sends: code.uses_global(uses.iter().copied().filter(|&at| code.text(at) == "send").collect()),
        };
        let is_built_in = |at| survey.variable(code.text(at)) == Some(Variable::BuiltIn);
        survey.needs_own_realm |= uses.iter().any(|&at| is_built_in(at) && !code.is_only_read(at));
        survey
    }

    fn variable(&self, name: &str) -> Option<Variable> {
        let at = self.variables.binary_search_by(|(known, _)| known.as_str().cmp(name)).ok()?;
        Some(self.variables[at].1)
    }

    pub(crate) fn names(&self, name: &str) -> bool {
        self.variable(name).is_some()
    }

    /// Whether the script may have set or changed a variable called `name`.
    pub(crate) fn can_reach(&self, name: &str) -> bool {
        let is_name = || {
            name.starts_with(|c: char| !c.is_ascii_digit())
                && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '$'))
                && !is_among(RESERVED, name)
        };
        self.names(name) || self.computes_names && is_name()
    }
}

/// Tokens, with questions about the one at an index. Outside the code all text is empty.
struct Code<'a>(Vec<Token<'a>>);

impl<'a> Code<'a> {
    fn text(&self, at: usize) -> &'a str {
        self.0.get(at).map_or("", |token| token.text)
    }

    fn before(&self, at: usize, steps: usize) -> &'a str {
        self.text(at.wrapping_sub(steps))
    }

    /// What follows the bracket that opens at `at`.
    fn after_bracket(&self, at: usize) -> usize {
        self.0.get(at).and_then(|token| token.closed_at).map_or(self.0.len(), |end| end + 1)
    }

    fn is_member(&self, at: usize) -> bool {
        matches!(self.before(at, 1), "." | "?.")
    }

    /// `this.name` counts, since `this` may be the global object.
    fn is_variable(&self, at: usize) -> bool {
        let is_key = matches!(self.before(at, 1), "{" | ",") && self.text(at + 1) == ":";
        self.0[at].kind == Kind::Word && !is_key && (!self.is_member(at) || self.before(at, 2) == "this")
    }

    fn reveals_built_in(&self, at: usize) -> bool {
        let word = self.text(at).trim_matches(['"', '\'', '`']);
        let is_harmless = || match word {
            "constructor" if !self.is_member(at) => self.text(at + 1) == "(",
            "with" => self.is_member(at) || self.text(at + 1) != "(",
            _ => self.text(at + 1) == "." && self.ends_in_read(at + 1),
        };
        REVEALING.contains(&word) && !is_harmless()
    }

    /// Whether the built-in at `at` is used in a way that can neither change it nor pass it on.
    fn is_only_read(&self, at: usize) -> bool {
        match (self.before(at, 1), self.text(at + 1)) {
            ("function" | "delete" | "++" | "--", _) => false,
            ("*", _) if self.before(at, 2) == "function" => false,
            (_, "." | "?." | "[" | "(") => self.ends_in_read(at + 1),
            ("new" | "instanceof" | "typeof" | "extends", _) => true,
            ("(", ")") => CALLERS.contains(&self.before(at, 2)) && self.is_member(at.wrapping_sub(2)),
            _ => false,
        }
    }

    /// Whether a chain of members such as `.max.name`, starting at `at`, is not assigned to.
    fn ends_in_read(&self, mut at: usize) -> bool {
        loop {
            match self.text(at) {
                "." | "?." if self.text(at + 1) != "(" => at += 2,
                "[" => at = self.after_bracket(at),
                "==" | "===" | "!=" | "!==" | "<=" | ">=" => return true,
                next => return !(next.ends_with('=') || matches!(next, "++" | "--")),
            }
        }
    }

    /// Whether any of `uses`, all of one name, lies outside every scope that declares that name.
    fn uses_global(&self, uses: Vec<usize>) -> bool {
        let mut scopes: Vec<_> = uses.iter().filter_map(|&at| self.scope_declared(at)).collect();
        scopes.sort_by_key(|scope| scope.start);
        let (mut scopes, mut covered_to) = (scopes.into_iter().peekable(), 0);
        uses.into_iter().any(|at| {
            while let Some(scope) = scopes.next_if(|scope| scope.start <= at) {
                covered_to = covered_to.max(scope.end);
            }
            let is_method = self.text(at + 1) == "(" && self.text(self.after_bracket(at + 1)) == "{";
            let is_passed = self.before(at, 1) != "typeof" && self.text(at + 1) != "=";
            at >= covered_to && !self.is_member(at) && !is_method && is_passed
        })
    }

    /// The tokens that see the name at `at`, if it is declared there.
    fn scope_declared(&self, at: usize) -> Option<std::ops::Range<usize>> {
        let block = |at: usize| match self.0[at].inside {
            Some(opener) if self.text(opener) == "(" => {
                opener..self.statement_end(self.after_bracket(opener))
            }
            Some(opener) => opener..self.after_bracket(opener),
            None => 0..self.0.len(),
        };
        let is_declared = |at| matches!(self.before(at, 1), "function" | "class" | "var" | "let" | "const");
        if self.text(at + 1) == "=>" {
            return Some(at..self.statement_end(at + 2));
        }
        if is_declared(at) || self.text(at + 1) == "=" && !self.is_member(at) {
            return Some(block(at));
        }
        // What is left is a parameter, or a name in a pattern.
        let mut part = at;
        while matches!(self.before(part, 1), "(" | "[" | "{" | "," | ":" | "...") && self.text(at + 1) != "("
        {
            let opener = self.0[part].inside?;
            if self.text(opener) == "(" {
                let has_body = matches!(self.text(self.after_bracket(opener)), "{" | "=>");
                return (has_body && !HEADS.contains(&self.before(opener, 1))).then(|| block(part));
            }
            if is_declared(opener) {
                return Some(block(opener));
            }
            part = opener;
        }
        None
    }

    /// Where a function's body, or a statement, that starts at `at` ends.
    fn statement_end(&self, mut at: usize) -> usize {
        at += usize::from(self.text(at) == "=>");
        if self.text(at) == "{" {
            return self.after_bracket(at);
        }
        loop {
            match self.text(at) {
                "" | ";" | "," | ")" | "]" | "}" => return at,
                "(" | "[" | "{" | "${" => at = self.after_bracket(at),
                _ => at += 1,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use weir_expr::Bindings;
    use weir_value::Object;

    use super::*;
    use crate::Script;

    #[test]
    fn the_list_of_built_ins_is_true() {
        let code = "Object.getOwnPropertyNames(globalThis).filter(name => !name.startsWith('$')).sort()";
        let globals = Script::compile(code).unwrap().run(&Bindings::default(), &Object::new(), &[]);
        let globals = globals.result.unwrap();
        let names = globals.as_list().unwrap().iter().filter_map(|name| name.as_str());
        let names: Vec<_> = names.filter(|name| classify(name) != Variable::Fixed).collect();
        assert_eq!(names.join(" "), BUILT_INS);
    }

    #[test]
    fn everyday_scripts_share_a_realm() {
        for code in [
            "Math.max(...items.map(Number).filter(Boolean)) * Math.PI",
            "JSON.stringify({Date: new Date, ok: x instanceof Map}); lines.forEach(send)",
            "Object.prototype.hasOwnProperty.call(order, 'id') && order.constructor.name === 'Object'",
            "class Late extends Error { constructor(m) { super(m); this.name = 'Late' } }",
            "2 * Number(a) + list.with(0, 1)[0] // Array.prototype.x = 1",
            "console.log(`Math = ${Number.EPSILON}`, /Object = /.test(a))",
        ] {
            assert!(!Survey::of(code).needs_own_realm, "{code}");
        }
    }
}
