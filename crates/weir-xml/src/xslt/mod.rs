//! XSLT 1.0. Whatever is not implemented is refused when a stylesheet is compiled.

mod compile;
mod instructions;
mod run;

use foldhash::HashMap;

use crate::xpath::{Item, Pattern, XPath};
use crate::{Load, Name, Result, Spend, Text, Xml};

#[derive(Debug, Default)]
pub struct Stylesheet {
    templates: Vec<Template>,
    /// The one that wins comes first.
    rules: Vec<Rule>,
    named: HashMap<Name, usize>,
    globals: HashMap<Name, Global>,
    keys: Vec<Key>,
    /// The one that wins comes first.
    spaces: Vec<Space>,
    gives_text: bool,
}

/// What a stylesheet makes, by the `method` of its `xsl:output`.
#[derive(Debug, Clone, PartialEq)]
pub enum Output {
    Xml(Xml),
    Text(Text),
}

impl Stylesheet {
    /// `file` is where `xml` is, for messages and for finding what it includes. What is right but not
    /// implemented fails as [`Unsupported`](crate::ErrorKind::Unsupported).
    pub fn compile(xml: &Xml, file: &str, load: Load<'_>) -> Result<Self> {
        compile::compile(xml, file, load)
    }

    /// A parameter that the stylesheet does not declare is ignored, as the standard says.
    pub fn apply<'a>(
        &'a self,
        source: &'a Xml,
        parameters: &[(Name, Item<'a>)],
        spend: Spend<'a>,
    ) -> Result<Output> {
        run::apply(self, source, parameters, spend)
    }
}

type Body = Vec<Instruction>;

#[derive(Debug)]
struct Template {
    parameters: Vec<Binding>,
    body: Body,
}

#[derive(Debug)]
struct Rule {
    pattern: Pattern,
    mode: Option<Name>,
    rank: Rank,
    template: usize,
}

/// Import precedence, then priority.
type Rank = (usize, f64);

#[derive(Debug)]
struct Space {
    pattern: Pattern,
    rank: Rank,
    strips: bool,
}

#[derive(Debug)]
struct Global {
    binding: Binding,
    is_parameter: bool,
}

#[derive(Debug)]
struct Key {
    name: Name,
    patterns: Vec<Pattern>,
    value: XPath,
}

#[derive(Debug)]
struct Binding {
    name: Name,
    select: Option<XPath>,
    body: Body,
}

#[derive(Debug)]
struct Sort {
    key: XPath,
    is_numeric: bool,
    descends: bool,
}

/// Text with paths in braces.
#[derive(Debug)]
struct Blend(Vec<(Text, Option<XPath>)>);

type Namespaces = Vec<(Text, Text)>;

#[derive(Debug)]
struct ComputedName {
    name: Blend,
    namespace: Option<Blend>,
    in_scope: Namespaces,
}

#[derive(Debug)]
struct Instruction {
    action: Action,
    file: Text,
    line: Option<u32>,
}

#[derive(Debug)]
enum Action {
    Text(Text),
    Literal { name: Name, namespaces: Namespaces, attributes: Vec<(Name, Blend)>, body: Body },
    Element(ComputedName, Body),
    Attribute(ComputedName, Body),
    Comment(Body),
    Instruction(Blend, Body),
    ValueOf(XPath),
    Copy(Body),
    CopyOf(XPath),
    Variable(Binding),
    Choose(Vec<(Option<XPath>, Body)>),
    ForEach(XPath, Vec<Sort>, Body),
    Apply { select: XPath, mode: Option<Name>, sorts: Vec<Sort>, arguments: Vec<Binding> },
    Call(Name, Vec<Binding>),
    Terminate(Body),
}
