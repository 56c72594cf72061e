//! Compiling what is inside a template.

use foldhash::HashSet;

use super::{Action, Binding, Blend, Body, ComputedName, Instruction, Namespaces, Sort, Template};
use crate::namespace::{XML, XSLT};
use crate::xpath::{Path, Pattern, XPath};
use crate::{Error, ErrorKind, Kind, Name, Node, Result, Text, deeper, text, trim, words};

#[derive(Default)]
pub(super) struct Compiler {
    pub file: Text,
    pub globals: HashSet<Name>,
    pub templates: HashSet<Name>,
    locals: Vec<Name>,
}

pub(super) fn wrong(node: Node<'_>, message: impl Into<Text>) -> Error {
    Error::new(ErrorKind::Stylesheet, message).at(node)
}

pub(super) fn unsupported(node: Node<'_>, what: Text) -> Error {
    Error::new(ErrorKind::Unsupported, text!("{what} is not supported")).at(node)
}

pub(super) fn required<'a>(node: Node<'a>, name: &str) -> Result<&'a str> {
    node.attribute(name).ok_or_else(|| wrong(node, text!("<{}> needs `{name}`", node.name().written())))
}

/// Refuses every attribute without a namespace but the `known`.
pub(super) fn allow(node: Node<'_>, known: &[&str]) -> Result<()> {
    let is_default = |other: Node<'_>| other.local() == "disable-output-escaping" && other.value() == "no";
    let mut own = node.attributes().filter(|other| other.name().namespace.is_empty() && !is_default(*other));
    match own.find(|other| !known.contains(&other.local())) {
        Some(other) => {
            Err(unsupported(node, text!("`{:.40}` on <{}>", other.local(), node.name().written())))
        }
        None => Ok(()),
    }
}

/// The name of a variable, a template or a mode, which never takes the default namespace.
pub(super) fn name_in(node: Node<'_>, attribute: &str) -> Result<Option<Name>> {
    let lookup = |prefix: &str| node.lookup(prefix).filter(|_| !prefix.is_empty());
    let name = node.attribute(attribute).map(|written| Name::parse(trim(written), lookup));
    name.transpose().map_err(|error| error.of_kind(ErrorKind::Stylesheet).at(node))
}

/// The children that are more than layout.
fn content(parent: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let keeps_space = parent.lineage().find_map(|node| node.attribute_in(XML, "space")) == Some("preserve");
    let is_kept =
        move |node: &Node<'_>| node.kind() == Kind::Text && (keeps_space || !trim(node.value()).is_empty());
    parent.children().filter(move |node| node.is_element() || is_kept(node))
}

/// Refuses any child but the XSLT elements that are `known`.
fn only(parent: Node<'_>, known: &[&str]) -> Result<()> {
    let is_known = |node: &Node<'_>| {
        !node.is_element() && trim(node.value()).is_empty() || known.iter().any(|name| node.is(XSLT, name))
    };
    match content(parent).find(|node| !is_known(node)) {
        Some(other) => Err(wrong(other, text!("<{}> cannot hold this", parent.name().written()))),
        None => Ok(()),
    }
}

fn owned<'a>(namespaces: impl IntoIterator<Item = (&'a str, &'a str)>) -> Namespaces {
    namespaces.into_iter().map(|(prefix, namespace)| (prefix.into(), namespace.into())).collect()
}

impl Compiler {
    pub(super) fn template(&mut self, node: Node<'_>) -> Result<Template> {
        let is_parameter = |child: &Node<'_>| child.is(XSLT, "param");
        let mut parameters = Vec::new();
        for child in content(node).take_while(is_parameter) {
            let binding = self.binding(child)?;
            self.locals.push(binding.name.clone());
            parameters.push(binding);
        }
        let body = self.body(content(node).skip_while(is_parameter))?;
        self.locals.clear();
        Ok(Template { parameters, body })
    }

    pub(super) fn binding(&mut self, node: Node<'_>) -> Result<Binding> {
        allow(node, &["name", "select"])?;
        required(node, "name")?;
        let select =
            node.attribute("select").map(|path| only(node, &[]).and_then(|()| self.path(node, path)));
        Ok(Binding {
            name: name_in(node, "name")?.unwrap_or_default(),
            select: select.transpose()?,
            body: self.inside(node)?,
        })
    }

    pub(super) fn path(&self, node: Node<'_>, written: &str) -> Result<XPath> {
        const OWN: [(&str, &[usize]); 3] = [("current", &[0]), ("generate-id", &[0, 1]), ("key", &[2])];
        let bound = Path::parse_with(written, &OWN.map(|(name, _)| name))
            .and_then(|path| path.bind(|prefix| node.lookup(prefix)));
        let xpath = bound.map_err(|error| error.at(node))?;
        for call in xpath.path().calls() {
            let name = call.name.written();
            match OWN.iter().find(|(own, _)| name == *own) {
                Some((_, counts)) if counts.contains(&call.arguments.len()) => {}
                Some(_) => {
                    return Err(wrong(
                        node,
                        text!("`{name}` cannot take {} arguments", call.arguments.len()),
                    ));
                }
                None => return Err(unsupported(node, text!("the function `{name:.80}`"))),
            }
        }
        let mut read = xpath.path().variables().iter().map(|variable| xpath.name_of(variable));
        match read.find(|name| !self.locals.contains(name) && !self.globals.contains(name)) {
            Some(unknown) => Err(wrong(node, text!("`${:.80}` is not declared", unknown.written()))),
            None => Ok(xpath.clone()),
        }
    }

    pub(super) fn patterns(&self, node: Node<'_>, written: &str) -> Result<Vec<Pattern>> {
        Pattern::split(&self.path(node, written)?)
            .map_err(|error| error.of_kind(ErrorKind::Unsupported).at(node))
    }

    fn blend(&self, node: Node<'_>, mut rest: &str) -> Result<Blend> {
        let mut parts = Vec::new();
        while let Some(at) = rest.find(['{', '}']) {
            let (brace, after) = (&rest[at..=at], &rest[at + 1..]);
            if after.starts_with(brace) {
                parts.push((rest[..=at].into(), None));
                rest = &after[1..];
                continue;
            }
            let mut quote = None;
            let end = after.find(|c| {
                match quote {
                    None if matches!(c, '"' | '\'') => quote = Some(c),
                    Some(open) if open == c => quote = None,
                    _ => {}
                }
                quote.is_none() && c == '}'
            });
            let end = end
                .filter(|_| brace == "{")
                .ok_or_else(|| wrong(node, "a brace has no partner; write it twice"))?;
            parts.push((rest[..at].into(), Some(self.path(node, &after[..end])?)));
            rest = &after[end + 1..];
        }
        parts.push((rest.into(), None));
        Ok(Blend(parts))
    }

    fn inside(&mut self, node: Node<'_>) -> Result<Body> {
        self.body(content(node))
    }

    pub(super) fn body<'a>(&mut self, nodes: impl Iterator<Item = Node<'a>>) -> Result<Body> {
        let outer = self.locals.len();
        let body = nodes
            .map(|node| {
                Ok(Instruction {
                    action: deeper(|| self.action(node))?,
                    file: self.file.clone(),
                    line: node.line(),
                })
            })
            .collect();
        self.locals.truncate(outer);
        body
    }

    fn action(&mut self, node: Node<'_>) -> Result<Action> {
        if !node.is_element() {
            return Ok(Action::Text(node.text()));
        } else if node.name().namespace != XSLT {
            return self.literal(node);
        }
        let takes = |known: &[&str]| allow(node, known);
        Ok(match node.local() {
            "text" => match node.elements().next() {
                Some(inner) => return Err(wrong(inner, "<xsl:text> can only hold text")),
                None => takes(&[]).map(|()| Action::Text(node.text()))?,
            },
            "value-of" => Action::ValueOf(only(node, &[]).and_then(|()| self.sole_path(node, "select"))?),
            "copy-of" => Action::CopyOf(only(node, &[]).and_then(|()| self.sole_path(node, "select"))?),
            "copy" => Action::Copy(takes(&[]).and_then(|()| self.inside(node))?),
            "comment" => Action::Comment(takes(&[]).and_then(|()| self.inside(node))?),
            "element" => Action::Element(self.computed_name(node)?, self.inside(node)?),
            "attribute" => Action::Attribute(self.computed_name(node)?, self.inside(node)?),
            "processing-instruction" => {
                takes(&["name"])?;
                Action::Instruction(self.blend(node, required(node, "name")?)?, self.inside(node)?)
            }
            "variable" => {
                let binding = self.binding(node)?;
                self.locals.push(binding.name.clone());
                Action::Variable(binding)
            }
            "if" => Action::Choose(vec![(Some(self.sole_path(node, "test")?), self.inside(node)?)]),
            "choose" => {
                only(node, &["when", "otherwise"])?;
                let branch = |branch: Node<'_>| {
                    let test = (branch.local() == "when").then(|| self.sole_path(branch, "test"));
                    Ok((test.transpose()?, self.inside(branch)?))
                };
                Action::Choose(node.elements().map(branch).collect::<Result<_>>()?)
            }
            "for-each" => {
                let body = self.body(content(node).skip_while(|child| child.is(XSLT, "sort")))?;
                Action::ForEach(self.sole_path(node, "select")?, self.sorts(node)?, body)
            }
            "apply-templates" => {
                takes(&["select", "mode"]).and(only(node, &["sort", "with-param"]))?;
                let select = self.path(node, node.attribute("select").unwrap_or("node()"))?;
                Action::Apply {
                    select,
                    mode: name_in(node, "mode")?,
                    sorts: self.sorts(node)?,
                    arguments: self.arguments(node)?,
                }
            }
            "call-template" => {
                takes(&["name"]).and(only(node, &["with-param"]))?;
                let written = required(node, "name")?;
                let name = name_in(node, "name")?.filter(|name| self.templates.contains(name));
                let name =
                    name.ok_or_else(|| wrong(node, text!("there is no template named `{written:.80}`")))?;
                Action::Call(name, self.arguments(node)?)
            }
            "message" if node.attribute("terminate") == Some("yes") => Action::Terminate(self.inside(node)?),
            "message" => return Err(unsupported(node, "<xsl:message> without terminate=\"yes\"".into())),
            misplaced @ ("param" | "sort" | "when" | "otherwise" | "with-param" | "template") => {
                return Err(wrong(node, text!("<xsl:{misplaced}> cannot stand here")));
            }
            other => return Err(unsupported(node, text!("<xsl:{other:.40}>"))),
        })
    }

    /// The path in the only attribute that `node` may have.
    fn sole_path(&self, node: Node<'_>, attribute: &str) -> Result<XPath> {
        allow(node, &[attribute])?;
        self.path(node, required(node, attribute)?)
    }

    fn arguments(&mut self, node: Node<'_>) -> Result<Vec<Binding>> {
        node.named(XSLT, "with-param").map(|argument| self.binding(argument)).collect()
    }

    fn sorts(&self, node: Node<'_>) -> Result<Vec<Sort>> {
        let sort = |sort: Node<'_>| {
            allow(sort, &["select", "order", "data-type"])?;
            let is_second =
                |attribute, [first, second]: [&str; 2]| match sort.attribute(attribute).unwrap_or(first) {
                    given if given == first || given == second => Ok(given == second),
                    given => Err(unsupported(sort, text!("{attribute}=\"{given:.40}\""))),
                };
            Ok(Sort {
                key: self.path(sort, sort.attribute("select").unwrap_or("."))?,
                is_numeric: is_second("data-type", ["text", "number"])?,
                descends: is_second("order", ["ascending", "descending"])?,
            })
        };
        node.named(XSLT, "sort").map(sort).collect()
    }

    fn computed_name(&self, node: Node<'_>) -> Result<ComputedName> {
        allow(node, &["name", "namespace"])?;
        let in_scope = node
            .namespaces()
            .into_iter()
            .filter(|(prefix, _)| node.local() == "element" || !prefix.is_empty());
        Ok(ComputedName {
            name: self.blend(node, required(node, "name")?)?,
            namespace: node
                .attribute("namespace")
                .map(|namespace| self.blend(node, namespace))
                .transpose()?,
            in_scope: owned(in_scope),
        })
    }

    fn literal(&mut self, node: Node<'_>) -> Result<Action> {
        const EXCLUDE: &str = "exclude-result-prefixes";
        let mut excluded = vec![Text::from(XSLT)];
        for above in node.lineage() {
            let listed = above.attribute_in(if above.name().namespace == XSLT { "" } else { XSLT }, EXCLUDE);
            for prefix in words(listed.unwrap_or_default()) {
                let namespace = above.lookup(if prefix == "#default" { "" } else { prefix });
                excluded.push(
                    namespace
                        .ok_or_else(|| wrong(above, text!("the prefix `{prefix:.40}` is not declared")))?,
                );
            }
        }
        let mut attributes = Vec::new();
        for attribute in node.attributes() {
            match attribute.local() {
                _ if attribute.name().namespace != XSLT => {
                    attributes.push((attribute.name().clone(), self.blend(node, attribute.value())?))
                }
                "version" | EXCLUDE => {}
                other => return Err(unsupported(node, text!("`xsl:{other:.40}`"))),
            }
        }
        let kept = node
            .namespaces()
            .into_iter()
            .filter(|(_, namespace)| excluded.iter().all(|other| other != namespace));
        Ok(Action::Literal {
            name: node.name().clone(),
            namespaces: owned(kept),
            attributes,
            body: self.inside(node)?,
        })
    }
}
