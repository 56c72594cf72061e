//! From schema documents to types and elements.

use std::collections::BTreeMap;

use super::builtin::BUILTINS;
use super::sources::{self, Globals, Source};
use super::{
    ANY_SIMPLE_TYPE, ANY_TYPE, Attribute, Complex, Element, ElementId, Particle, Rigour, Schemas, Shape,
    Term, Type, TypeId, Wildcard, facets, undeclared,
};
use crate::namespace::{XML, XSD};
use crate::{Error, ErrorKind, Load, Name, Node, Result, Text, Xml, deeper, limits, text, trim, words};

pub(super) fn wrong(node: Node<'_>, message: Text) -> Error {
    Error::new(ErrorKind::Schema, message).at(node)
}

pub(super) fn unsupported(node: Node<'_>, what: Text) -> Error {
    Error::new(ErrorKind::Unsupported, text!("{what} is not supported")).at(node)
}

pub(super) fn count(node: Node<'_>, written: &str) -> Result<usize> {
    trim(written).parse().map_err(|_| wrong(node, text!("`{written:.40}` is not a count")))
}

pub(super) fn compile(files: &[(Text, Xml)], load: Load<'_>) -> Result<Schemas> {
    let documents = sources::gather(files, load)?;
    let (all, globals) = sources::globals(&documents)?;
    let mut compiler = Compiler {
        schemas: builtins(),
        globals,
        types: Vec::new(),
        elements: Vec::new(),
        locals: BTreeMap::new(),
        depth: 0,
        parts: 0,
    };
    compiler.types.resize(compiler.schemas.types.len(), (Stage::Done(0), None));
    // Everything gets its number first, since declarations refer to each other in circles.
    for &source in &all {
        match source.node.local() {
            "simpleType" | "complexType" => {
                let kind = compiler.reserve_type(source);
                compiler.schemas.named_types.entry(source.name()?).or_insert(kind);
            }
            "element" => {
                let element = compiler.reserve_element(source);
                compiler.schemas.named_elements.insert(source.name()?, element);
            }
            _ => {}
        }
    }
    for &source in all.iter().filter(|source| source.node.local() == "attribute") {
        let attribute = compiler.within(source, |compiler| compiler.attribute(source))?;
        compiler.schemas.named_attributes.insert(attribute.name.clone(), attribute);
    }
    let (mut kind, mut element) = (0, 0);
    while kind < compiler.types.len() || element < compiler.elements.len() {
        if element < compiler.elements.len() {
            compiler.finish_element(element)?;
            element += 1;
        } else {
            compiler.finish_type(kind)?;
            kind += 1;
        }
    }
    Ok(compiler.schemas)
}

fn builtins() -> Schemas {
    let mut schemas = Schemas::default();
    let particles = vec![Particle { least: 0, most: usize::MAX, term: Term::Any(Wildcard::default()) }];
    let anything = Complex {
        is_mixed: true,
        particles,
        other_attributes: vec![Wildcard::default()],
        ..Complex::default()
    };
    schemas.types.push(Type { complex: Some(anything), ..Type::default() });
    schemas.named_types.insert(Name::new(XSD, "anyType"), ANY_TYPE);
    for builtin in BUILTINS {
        let base = schemas.named_types.get(&Name::new(XSD, builtin.base)).copied();
        schemas.named_types.insert(Name::new(XSD, builtin.name), schemas.types.len());
        schemas.types.push(Type { base, shape: Shape::Builtin(builtin), ..Type::default() });
    }
    schemas
}

#[derive(Clone, Copy)]
enum Stage {
    Waiting,
    /// With how many types reading one value may try.
    Done(usize),
}

struct Compiler<'a> {
    schemas: Schemas,
    globals: Globals<'a>,
    types: Vec<(Stage, Option<Source<'a>>)>,
    /// The source of each element that is not finished.
    elements: Vec<Option<Source<'a>>>,
    locals: BTreeMap<(Node<'a>, &'a str), ElementId>,
    depth: usize,
    parts: usize,
}

impl<'a> Compiler<'a> {
    /// One level of a definition that rests on others. A circle ends at the limit too.
    fn within<T>(&mut self, source: Source<'a>, level: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        self.parts += 1;
        let result = if self.depth > limits::SCHEMA_DEPTH {
            Err(too_deep(source))
        } else if self.parts > limits::SCHEMA_PARTS {
            Err(Error::too_large(text!("the schema's parts are over the limit of {}", limits::SCHEMA_PARTS)))
        } else {
            deeper(|| level(self))
        };
        self.depth -= 1;
        result.map_err(|error| error.at(source.node).in_file(source.file()))
    }

    fn reserve_type(&mut self, source: Source<'a>) -> TypeId {
        self.types.push((Stage::Waiting, Some(source)));
        self.schemas.types.push(Type::default());
        self.types.len() - 1
    }

    fn reserve_element(&mut self, source: Source<'a>) -> ElementId {
        self.elements.push(Some(source));
        self.schemas.elements.push(Element::default());
        self.elements.len() - 1
    }

    fn global(&self, kind: &'a str, source: Source<'a>, written: &str) -> Result<Source<'a>> {
        let key = (kind, source.resolve(written)?);
        self.globals.get(&key).copied().ok_or_else(|| undeclared(kind, &key.1).at(source.node))
    }

    fn element_named(&self, source: Source<'a>, written: &str) -> Result<ElementId> {
        Ok(self.schemas.named_elements[&self.global("element", source, written)?.name()?])
    }

    /// The type that `attribute` names, or else the one that is defined inside.
    fn type_of(&mut self, source: Source<'a>, attribute: &str) -> Result<Option<TypeId>> {
        if let Some(written) = source.node.attribute(attribute) {
            return self
                .schemas
                .type_named(&source.resolve(written)?)
                .map(Some)
                .map_err(|error| error.at(source.node));
        }
        Ok(source
            .children()
            .find(|child| child.node.local().ends_with("Type"))
            .map(|child| self.reserve_type(child)))
    }

    fn finish_element(&mut self, id: ElementId) -> Result<()> {
        let Some(source) = self.elements[id] else { return Ok(()) };
        self.schemas.elements[id] = self.within(source, |compiler| {
            if let Some(constraint) = source.children().find(|child| !child.node.local().ends_with("Type")) {
                return Err(constraint.unexpected());
            }
            let head = source
                .node
                .attribute("substitutionGroup")
                .map(|head| compiler.element_named(source, head))
                .transpose()?;
            head.map(|head| compiler.finish_element(head)).transpose()?;
            let inherited = head.map_or(ANY_TYPE, |head| compiler.schemas.elements[head].kind);
            Ok(Element {
                name: source.name()?,
                kind: compiler.type_of(source, "type")?.unwrap_or(inherited),
                is_nillable: source.is_set("nillable"),
                is_abstract: source.is_set("abstract"),
                block: source.block(),
                default: source.text("default"),
                fixed: source.text("fixed"),
                head,
            })
        })?;
        self.elements[id] = None;
        Ok(())
    }

    /// Gives how many types it rests on.
    fn finish_type(&mut self, id: TypeId) -> Result<usize> {
        let source = match self.types[id] {
            (Stage::Waiting, Some(source)) => source,
            (Stage::Done(weight), _) => return Ok(weight),
            (Stage::Waiting, None) => return Ok(0),
        };
        self.within(source, |compiler| {
            let kind = if source.node.local() == "simpleType" {
                compiler.simple(source)
            } else {
                compiler.complex(source)
            }?;
            let members = match &kind.shape {
                Shape::List(item) => std::slice::from_ref(item),
                Shape::Union(members) => members,
                _ => &[],
            };
            let weight = members
                .iter()
                .chain(&kind.base)
                .try_fold(1, |sum, &other| compiler.finish_type(other).map(|more| sum + more))?;
            if weight > limits::SCHEMA_DEPTH {
                return Err(too_deep(source));
            }
            compiler.schemas.types[id] = kind;
            compiler.types[id].0 = Stage::Done(weight);
            Ok(weight)
        })
    }

    fn base(&mut self, derivation: Source<'a>, attribute: &str) -> Result<TypeId> {
        let missing =
            || wrong(derivation.node, text!("<xs:{}> needs `{attribute}`", derivation.node.local()));
        let base = self.type_of(derivation, attribute)?.ok_or_else(missing)?;
        self.finish_type(base).map(|_| base)
    }

    fn simple(&mut self, source: Source<'a>) -> Result<Type> {
        let how =
            source.children().next().ok_or_else(|| wrong(source.node, "the simple type is empty".into()))?;
        let shape = match how.node.local() {
            "restriction" => {
                let base = self.base(how, "base")?;
                return Ok(Type {
                    base: Some(base),
                    facets: facets::read(&self.schemas, how.node, base)?,
                    ..Type::default()
                });
            }
            "list" => Shape::List(self.base(how, "itemType")?),
            "union" => {
                let named = words(how.node.attribute("memberTypes").unwrap_or_default());
                let mut members = named
                    .map(|name| self.schemas.type_named(&how.resolve(name)?))
                    .collect::<Result<Vec<_>>>()?;
                members.extend(how.children().map(|child| self.reserve_type(child)));
                Shape::Union(members)
            }
            _ => return Err(how.unexpected()),
        };
        Ok(Type { base: Some(ANY_SIMPLE_TYPE), shape, ..Type::default() })
    }

    fn complex(&mut self, source: Source<'a>) -> Result<Type> {
        let content = source.children().find(|child| child.node.local().ends_with("Content"));
        let derivation = content.and_then(|content| content.children().next());
        let base =
            derivation.map(|derivation| self.base(derivation, "base")).transpose()?.unwrap_or(ANY_TYPE);
        let extends = derivation.is_some_and(|derivation| derivation.node.local() == "extension");
        let mut complex = self.schemas.complex(base).cloned().unwrap_or_default();
        self.parts += complex.attributes.len() + complex.particles.len();
        if !extends {
            complex = Complex { attributes: complex.attributes, ..Complex::default() };
        }
        complex.has_simple_content |= content.is_some_and(|content| content.node.local() == "simpleContent");
        complex.is_mixed |= source.is_set("mixed") || content.is_some_and(|content| content.is_set("mixed"));
        let holder = derivation.unwrap_or(source);
        let has_facets = complex.has_simple_content && !extends;
        for child in holder.children() {
            match child.node.local() {
                "sequence" | "choice" | "all" | "group" => complex.particles.push(self.particle(child)?),
                "attribute" | "attributeGroup" | "anyAttribute" => {
                    self.add_attributes(child, &mut complex)?
                }
                other if has_facets && other != "simpleType" => {}
                _ => return Err(child.unexpected()),
            }
        }
        Ok(Type {
            base: Some(base),
            extends,
            is_abstract: source.is_set("abstract"),
            block: source.block(),
            shape: Shape::Inherited,
            facets: if has_facets { facets::read(&self.schemas, holder.node, base)? } else { Vec::new() },
            complex: Some(complex),
        })
    }

    fn add_attributes(&mut self, source: Source<'a>, complex: &mut Complex) -> Result<()> {
        self.within(source, |compiler| {
            match (source.node.local(), source.node.attribute("ref")) {
                ("attributeGroup", Some(name)) => {
                    let group = compiler.global("attributeGroup", source, name)?;
                    group.children().try_for_each(|child| compiler.add_attributes(child, complex))?;
                }
                ("anyAttribute", _) => complex.other_attributes.push(wildcard(source)),
                ("attribute", _) => {
                    let attribute = compiler.attribute(source)?;
                    complex.attributes.retain(|inherited| inherited.name != attribute.name);
                    complex
                        .attributes
                        .extend((source.node.attribute("use") != Some("prohibited")).then_some(attribute));
                }
                _ => return Err(source.unexpected()),
            }
            Ok(())
        })
    }

    fn attribute(&mut self, source: Source<'a>) -> Result<Attribute> {
        let (is_required, fixed) = (source.node.attribute("use") == Some("required"), source.text("fixed"));
        let Some(written) = source.node.attribute("ref") else {
            let kind = self.type_of(source, "type")?.unwrap_or(ANY_SIMPLE_TYPE);
            return Ok(Attribute { name: source.name()?, kind, is_required, fixed });
        };
        let name = source.resolve(written)?;
        match self.schemas.named_attributes.get(&name) {
            Some(global) => {
                Ok(Attribute { is_required, fixed: fixed.or(global.fixed.clone()), ..global.clone() })
            }
            None if name.namespace == XML => {
                Ok(Attribute { name, kind: ANY_SIMPLE_TYPE, is_required, fixed })
            }
            None => Err(undeclared("attribute", &name)),
        }
    }

    fn particle(&mut self, source: Source<'a>) -> Result<Particle> {
        self.within(source, |compiler| {
            let node = source.node;
            let mut inner = |source: Source<'a>| {
                source.children().map(|child| compiler.particle(child)).collect::<Result<_>>()
            };
            let term = match (node.local(), node.attribute("ref")) {
                ("sequence", _) => Term::Sequence(inner(source)?),
                ("choice", _) => Term::Choice(inner(source)?),
                ("all", _) => Term::All(inner(source)?),
                ("group", Some(name)) => {
                    let group = compiler.global("group", source, name)?;
                    Term::Sequence(
                        group.children().map(|child| compiler.particle(child)).collect::<Result<_>>()?,
                    )
                }
                ("element", Some(name)) => Term::Element(compiler.element_named(source, name)?),
                ("element", None) => Term::Element(compiler.local_element(source)),
                ("any", _) => Term::Any(wildcard(source)),
                _ => return Err(source.unexpected()),
            };
            let most = match node.attribute("maxOccurs").unwrap_or("1") {
                "unbounded" => usize::MAX,
                written => count(node, written)?,
            };
            Ok(Particle { least: count(node, node.attribute("minOccurs").unwrap_or("1"))?, most, term })
        })
    }

    /// One for each declaration, however often its group is used, so that a recursive group ends.
    fn local_element(&mut self, source: Source<'a>) -> ElementId {
        let key = (source.node, source.target());
        let known = self.locals.get(&key).copied();
        known.unwrap_or_else(|| {
            let id = self.reserve_element(source);
            self.locals.insert(key, id);
            id
        })
    }
}

fn too_deep(source: Source<'_>) -> Error {
    wrong(
        source.node,
        text!("this definition rests on itself, or on others over the limit of {}", limits::SCHEMA_DEPTH),
    )
}

fn wildcard(source: Source<'_>) -> Wildcard {
    let listed = |word| {
        Text::from(match word {
            "##targetNamespace" => source.target(),
            "##local" => "",
            namespace => namespace,
        })
    };
    let (namespaces, is_list) = match source.node.attribute("namespace").unwrap_or("##any") {
        "##any" => (Vec::new(), false),
        "##other" => (vec![source.target().into(), Text::new()], false),
        list => (words(list).map(listed).collect(), true),
    };
    let rigour = match source.node.attribute("processContents") {
        Some("lax") => Rigour::Lax,
        Some("skip") => Rigour::Skip,
        _ => Rigour::Strict,
    };
    Wildcard { namespaces, is_list, rigour }
}
