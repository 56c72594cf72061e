//! Running a stylesheet.

use std::cell::{Cell, RefCell};
use std::cmp::Ordering;

use foldhash::HashMap;

use super::{Action, Binding, Blend, Body, ComputedName, Output, Sort, Stylesheet, Template};
use crate::namespace::XML;
use crate::xpath::{Focus, Host, Item, XPath};
use crate::{
    Builder, Error, ErrorKind, Fragment, Kind, Name, Node, Result, Spend, Text, Xml, deeper, edit, limits,
    text, trim,
};

pub(super) fn apply<'a>(
    sheet: &'a Stylesheet,
    source: &'a Xml,
    parameters: &[(Name, Item<'a>)],
    spend: Spend<'a>,
) -> Result<Output> {
    let stripped = strip(sheet, source)?;
    let top = stripped.document();
    let is_declared = |name: &Name| sheet.globals.get(name).is_some_and(|global| global.is_parameter);
    let given = parameters.iter().filter(|(name, _)| is_declared(name));
    let globals = RefCell::new(given.map(|(name, item)| (name.clone(), Some(item.clone()))).collect());
    let run = Run { sheet, top, globals, keys: RefCell::default(), spend, depth: Cell::new(0) };
    let mut out = Builder::new();
    run.apply(&[top], None, &[], &mut out)?;
    match sheet.gives_text {
        true => Ok(Output::Text(out.fragment().document().text())),
        false => out.finish().map(Output::Xml).map_err(|_| {
            failure("the result is not one element; for text, say <xsl:output method=\"text\"/>".into())
        }),
    }
}

fn failure(message: Text) -> Error {
    Error::new(ErrorKind::Stylesheet, message)
}

fn strip(sheet: &Stylesheet, source: &Xml) -> Result<Xml> {
    if sheet.spaces.is_empty() {
        return Ok(source.clone());
    }
    let mut blanks = Vec::new();
    for node in source
        .document()
        .descendants()
        .filter(|node| node.kind() == Kind::Text && trim(node.value()).is_empty())
    {
        let parent = node.parent().unwrap_or(node);
        let rule = sheet.spaces.iter().find(|space| space.pattern.matches(parent, &()) == Ok(true));
        let is_preserved =
            node.lineage().find_map(|above| above.attribute_in(XML, "space")) == Some("preserve");
        blanks.extend(rule.filter(|rule| rule.strips && !is_preserved).map(|_| node));
    }
    edit::remove(source, &blanks)
}

type Locals<'a> = Vec<(&'a Name, Item<'a>)>;
type Index<'a> = HashMap<Text, Vec<Node<'a>>>;

struct Run<'a> {
    sheet: &'a Stylesheet,
    top: Node<'a>,
    /// `None` while the value is being computed.
    globals: RefCell<HashMap<Name, Option<Item<'a>>>>,
    /// For each document, made on first use.
    keys: RefCell<HashMap<(Text, Text), Index<'a>>>,
    spend: Spend<'a>,
    depth: Cell<usize>,
}

/// What a path in the stylesheet sees.
struct Scope<'s, 'a> {
    run: &'s Run<'a>,
    locals: &'s [(&'a Name, Item<'a>)],
    current: Node<'a>,
}

impl<'a> Host<'a> for Scope<'_, 'a> {
    fn variable(&self, name: &Name) -> Result<Item<'a>> {
        match self.locals.iter().rev().find(|(local, _)| *local == name) {
            Some((_, item)) => Ok(item.clone()),
            None => self.run.global(name),
        }
    }

    fn call(&self, name: &Name, arguments: Vec<Item<'a>>, context: Option<Node<'a>>) -> Result<Item<'a>> {
        let context = context.unwrap_or(self.current);
        Ok(match (name.local.as_str(), &arguments[..]) {
            ("key", [key, wanted]) => Item::Nodes(self.run.keyed(&key.to_text(), wanted, context.top())?),
            ("current", _) => Item::Nodes(vec![self.current]),
            (_, [nodes]) => {
                Item::Text(nodes.clone().into_nodes()?.first().map(|node| node.id()).unwrap_or_default())
            }
            _ => Item::Text(context.id()),
        })
    }

    fn spend(&self, work: u64) -> Result<()> {
        (self.run.spend)(work)
    }
}

impl<'a> Run<'a> {
    fn nested<T>(&self, level: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.depth.get() == limits::TEMPLATE_DEPTH {
            return Err(Error::too_large(text!(
                "templates nest over the limit of {} levels",
                limits::TEMPLATE_DEPTH
            )));
        }
        (self.spend)(1)?;
        self.depth.update(|depth| depth + 1);
        let result = deeper(level);
        self.depth.update(|depth| depth - 1);
        result
    }

    fn global(&self, name: &Name) -> Result<Item<'a>> {
        if let Some(known) = self.globals.borrow().get(name) {
            return known.clone().ok_or_else(|| failure(text!("`${}` depends on itself", name.written())));
        }
        let Some(global) = self.sheet.globals.get(name) else { return ().variable(name) };
        self.globals.borrow_mut().insert(name.clone(), None);
        let item = self.nested(|| self.bind(&global.binding, Focus::on(self.top), &mut Vec::new()))?;
        self.globals.borrow_mut().insert(name.clone(), Some(item.clone()));
        Ok(item)
    }

    fn keyed(&self, name: &Text, wanted: &Item<'a>, top: Node<'a>) -> Result<Vec<Node<'a>>> {
        let which = (name.clone(), top.id());
        if !self.keys.borrow().contains_key(&which) {
            let index = self.nested(|| self.index(name, top))?;
            self.keys.borrow_mut().insert(which.clone(), index);
        }
        let keys = self.keys.borrow();
        let mut found: Vec<_> =
            wanted.texts().filter_map(|text| keys[&which].get(&text)).flatten().copied().collect();
        found.sort();
        found.dedup();
        (self.spend)(found.len() as u64).map(|()| found)
    }

    fn index(&self, name: &str, top: Node<'a>) -> Result<Index<'a>> {
        let keys: Vec<_> = self.sheet.keys.iter().filter(|key| key.name.written() == name).collect();
        if keys.is_empty() {
            return Err(failure(text!("there is no key named `{name:.80}`")));
        }
        (self.spend)(top.extent())?;
        let mut index = Index::default();
        for node in top.descendants().flat_map(|node| [node].into_iter().chain(node.attributes())) {
            let scope = Scope { run: self, locals: &[], current: node };
            for (key, pattern) in
                keys.iter().flat_map(|key| key.patterns.iter().map(move |pattern| (key, pattern)))
            {
                if pattern.matches(node, &scope)? {
                    key.value
                        .evaluate(Some(node), &scope)?
                        .texts()
                        .for_each(|text| index.entry(text).or_default().push(node));
                }
            }
        }
        Ok(index)
    }

    fn item(&self, xpath: &XPath, focus: Focus<'a>, locals: &Locals<'a>) -> Result<Item<'a>> {
        xpath.evaluate_at(focus, &Scope { run: self, locals, current: focus.node.unwrap_or(self.top) })
    }

    fn bind(&self, binding: &'a Binding, focus: Focus<'a>, locals: &mut Locals<'a>) -> Result<Item<'a>> {
        match &binding.select {
            Some(select) => self.item(select, focus, locals),
            None if binding.body.is_empty() => Ok(Item::Text(Text::new())),
            None => self.fragment(&binding.body, focus, locals).map(Item::Fragment),
        }
    }

    fn arguments(
        &self,
        bindings: &'a [Binding],
        focus: Focus<'a>,
        locals: &mut Locals<'a>,
    ) -> Result<Locals<'a>> {
        bindings.iter().map(|binding| Ok((&binding.name, self.bind(binding, focus, locals)?))).collect()
    }

    fn fragment(&self, body: &'a Body, focus: Focus<'a>, locals: &mut Locals<'a>) -> Result<Fragment> {
        let mut out = Builder::new();
        self.body(body, focus, locals, &mut out).map(|()| out.fragment())
    }

    fn text(&self, body: &'a Body, focus: Focus<'a>, locals: &mut Locals<'a>) -> Result<Text> {
        self.fragment(body, focus, locals).map(|fragment| fragment.document().text())
    }

    fn blend(&self, blend: &Blend, focus: Focus<'a>, locals: &Locals<'a>) -> Result<Text> {
        let mut all = Text::new();
        for (text, xpath) in &blend.0 {
            all.push_str(text);
            if let Some(xpath) = xpath {
                all.push_str(&self.item(xpath, focus, locals)?.to_text());
                limits::check_text(all.len())?;
            }
        }
        Ok(all)
    }

    fn name(&self, computed: &ComputedName, focus: Focus<'a>, locals: &Locals<'a>) -> Result<Name> {
        let given =
            computed.namespace.as_ref().map(|namespace| self.blend(namespace, focus, locals)).transpose()?;
        let in_scope =
            |prefix: &str| Some(computed.in_scope.iter().find(|(known, _)| known == prefix)?.1.clone());
        Name::parse(&self.blend(&computed.name, focus, locals)?, |prefix| given.or_else(|| in_scope(prefix)))
    }

    fn select(
        &self,
        select: &XPath,
        sorts: &[Sort],
        focus: Focus<'a>,
        locals: &Locals<'a>,
    ) -> Result<Vec<Node<'a>>> {
        let nodes = self.item(select, focus, locals)?.into_nodes()?;
        if sorts.is_empty() {
            return Ok(nodes);
        }
        let mut keyed = Vec::with_capacity(nodes.len());
        for (node, focus) in each(&nodes) {
            let keys = sorts.iter().map(|sort| Ok(SortKey::new(sort, &self.item(&sort.key, focus, locals)?)));
            keyed.push((keys.collect::<Result<Vec<_>>>()?, node));
        }
        keyed.sort_by(|(a, _), (b, _)| {
            let mut orders = sorts
                .iter()
                .zip(a.iter().zip(b))
                .map(|(sort, (a, b))| if sort.descends { b.partial_cmp(a) } else { a.partial_cmp(b) });
            orders.find_map(|order| order.filter(|order| order.is_ne())).unwrap_or(Ordering::Equal)
        });
        Ok(keyed.into_iter().map(|(_, node)| node).collect())
    }

    fn apply(
        &self,
        nodes: &[Node<'a>],
        mode: Option<&Name>,
        arguments: &[(&'a Name, Item<'a>)],
        out: &mut Builder,
    ) -> Result<()> {
        each(nodes).try_for_each(|(node, focus)| {
            let scope = Scope { run: self, locals: &[], current: node };
            for rule in self.sheet.rules.iter().filter(|rule| rule.mode.as_ref() == mode) {
                if rule.pattern.matches(node, &scope)? {
                    return self.call(&self.sheet.templates[rule.template], focus, arguments, out);
                }
            }
            match node.kind() {
                Kind::Document | Kind::Element => {
                    self.nested(|| self.apply(&node.children().collect::<Vec<_>>(), mode, &[], out))
                }
                Kind::Text | Kind::Attribute => out.text(node.value()),
                _ => Ok(()),
            }
        })
    }

    fn call(
        &self,
        template: &'a Template,
        focus: Focus<'a>,
        arguments: &[(&'a Name, Item<'a>)],
        out: &mut Builder,
    ) -> Result<()> {
        let mut locals = Vec::new();
        for parameter in &template.parameters {
            let item = match arguments.iter().find(|(name, _)| **name == parameter.name) {
                Some((_, given)) => given.clone(),
                None => self.bind(parameter, focus, &mut locals)?,
            };
            locals.push((&parameter.name, item));
        }
        self.body(&template.body, focus, &mut locals, out)
    }

    fn body(
        &self,
        body: &'a Body,
        focus: Focus<'a>,
        locals: &mut Locals<'a>,
        out: &mut Builder,
    ) -> Result<()> {
        let outer = locals.len();
        for instruction in body {
            self.nested(|| self.act(&instruction.action, focus, locals, out)).map_err(|error| {
                match (error.line(), instruction.line) {
                    (None, Some(line)) => error.on_line(line).in_file(&instruction.file),
                    _ => error,
                }
            })?;
        }
        locals.truncate(outer);
        Ok(())
    }

    fn act(
        &self,
        action: &'a Action,
        focus: Focus<'a>,
        locals: &mut Locals<'a>,
        out: &mut Builder,
    ) -> Result<()> {
        match action {
            Action::Text(text) => out.text(text),
            Action::ValueOf(select) => out.text(&self.item(select, focus, locals)?.to_text()),
            Action::Literal { name, namespaces, attributes, body } => {
                out.start(name.clone())?;
                namespaces.iter().try_for_each(|(prefix, namespace)| out.declare(prefix, namespace))?;
                attributes
                    .iter()
                    .try_for_each(|(name, value)| out.attribute(name, &self.blend(value, focus, locals)?))?;
                self.body(body, focus, locals, out).map(|()| out.end())
            }
            Action::Element(name, body) => {
                out.start(self.name(name, focus, locals)?)?;
                self.body(body, focus, locals, out).map(|()| out.end())
            }
            Action::Attribute(name, body) => {
                out.attribute(&self.name(name, focus, locals)?, &self.text(body, focus, locals)?)
            }
            Action::Comment(body) => out.comment(&self.text(body, focus, locals)?),
            Action::Instruction(name, body) => {
                out.instruction(&self.blend(name, focus, locals)?, &self.text(body, focus, locals)?)
            }
            Action::Copy(body) => match focus.node.unwrap_or(self.top) {
                node if node.is_element() => {
                    out.start_like(node).and_then(|()| out.declare_like(node))?;
                    self.body(body, focus, locals, out).map(|()| out.end())
                }
                node if node.kind() == Kind::Document => self.body(body, focus, locals, out),
                node => out.copy(node),
            },
            Action::CopyOf(select) => {
                let item = self.item(select, focus, locals)?;
                (self.spend)(item.weight())?;
                match item {
                    Item::Nodes(nodes) => nodes.into_iter().try_for_each(|node| out.copy(node)),
                    Item::Fragment(fragment) => out.copy(fragment.document()),
                    other => out.text(&other.to_text()),
                }
            }
            Action::Variable(binding) => {
                self.bind(binding, focus, locals).map(|item| locals.push((&binding.name, item)))
            }
            Action::Choose(branches) => {
                for (test, body) in branches {
                    if test
                        .as_ref()
                        .map_or(Ok(true), |test| self.item(test, focus, locals).map(|item| item.to_bool()))?
                    {
                        return self.body(body, focus, locals, out);
                    }
                }
                Ok(())
            }
            Action::ForEach(select, sorts, body) => each(&self.select(select, sorts, focus, locals)?)
                .try_for_each(|(_, focus)| self.body(body, focus, locals, out)),
            Action::Apply { select, mode, sorts, arguments } => {
                let nodes = self.select(select, sorts, focus, locals)?;
                self.apply(&nodes, mode.as_ref(), &self.arguments(arguments, focus, locals)?, out)
            }
            Action::Call(name, arguments) => self.call(
                &self.sheet.templates[self.sheet.named[name]],
                focus,
                &self.arguments(arguments, focus, locals)?,
                out,
            ),
            Action::Terminate(body) => Err(failure(text!("{:.1000}", self.text(body, focus, locals)?))),
        }
    }
}

fn each<'a>(nodes: &[Node<'a>]) -> impl Iterator<Item = (Node<'a>, Focus<'a>)> {
    nodes
        .iter()
        .zip(1..)
        .map(|(&node, position)| (node, Focus { node: Some(node), position, size: nodes.len() }))
}

#[derive(PartialEq, PartialOrd)]
enum SortKey {
    NotANumber,
    Number(f64),
    Text(Text),
}

impl SortKey {
    fn new(sort: &Sort, item: &Item<'_>) -> Self {
        match sort.is_numeric.then(|| item.to_number().to_f64()) {
            None => Self::Text(item.to_text()),
            Some(number) if number.is_nan() => Self::NotANumber,
            Some(number) => Self::Number(number),
        }
    }
}
