//! Finding every schema document, and the global declarations in them.

use foldhash::HashMap;

use super::compile::{unsupported, wrong};
use crate::files::import;
use crate::namespace::{WSDL, XSD};
use crate::{ErrorKind, Load, Name, Node, Result, Text, Xml, resolve, text};

pub(super) struct Document {
    file: Text,
    xml: Xml,
    /// For a schema without a target namespace: that of the schema that includes it.
    adopted: Text,
}

/// A node of a schema, with what it takes from its document.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub node: Node<'a>,
    pub schema: Node<'a>,
    document: &'a Document,
}

impl Document {
    fn schemas(&self) -> impl Iterator<Item = Source<'_>> {
        let root = self.xml.root();
        let nodes = [root].into_iter().chain(root.named(WSDL, "types").flat_map(Node::elements));
        nodes.filter(|node| node.is(XSD, "schema")).map(|schema| Source {
            node: schema,
            schema,
            document: self,
        })
    }
}

pub(super) fn gather(files: &[(Text, Xml)], load: Load<'_>) -> Result<Vec<Document>> {
    let given = files.iter().map(|(file, xml)| Document {
        file: file.clone(),
        xml: xml.clone(),
        adopted: Text::new(),
    });
    let mut documents: Vec<_> = given.collect();
    let mut next = 0;
    while let Some(document) = documents.get(next) {
        let more = referred_to(document, &documents, load).map_err(|error| error.in_file(&document.file))?;
        documents.extend(more);
        next += 1;
    }
    Ok(documents)
}

fn referred_to(document: &Document, known: &[Document], load: Load<'_>) -> Result<Vec<Document>> {
    let root = document.xml.root();
    if !root.is(XSD, "schema") && !root.is(WSDL, "definitions") {
        return Err(wrong(root, text!("<{}> is neither a schema nor a WSDL", root.name().written())));
    }
    let mut more: Vec<Document> = Vec::new();
    for source in document.schemas().flat_map(Source::children) {
        let node = source.node;
        let (is_import, location) = match (node.local(), node.attribute("schemaLocation")) {
            ("redefine" | "override", _) => return Err(unsupported(node, text!("<xs:{}>", node.local()))),
            (kind @ ("import" | "include"), Some(location)) => (kind == "import", location),
            _ => continue,
        };
        let (file, adopted) =
            (resolve(&document.file, location), if is_import { "" } else { source.target() });
        let is_it = |other: &Document| {
            other.file == file
                && (other.adopted == adopted || other.xml.root().attribute("targetNamespace").is_some())
        };
        if known.iter().chain(&more).any(is_it) {
            continue;
        }
        let mut given = known.iter().flat_map(Document::schemas).map(Source::target);
        match import(load, &file, node, known.len() + more.len()) {
            // The location of an import is only a hint, and its namespace may have come another way.
            Err(error)
                if is_import
                    && error.kind() == ErrorKind::Missing
                    && given.any(|target| node.attribute("namespace") == Some(target)) => {}
            loaded => more.push(Document { xml: loaded?, file, adopted: adopted.into() }),
        }
    }
    Ok(more)
}

/// By what they declare, with both kinds of type as `type`.
pub(super) type Globals<'a> = HashMap<(&'a str, Name), Source<'a>>;

/// In the order of their files. Of two with one name the first counts, since WSDLs often repeat a schema.
pub(super) fn globals(documents: &[Document]) -> Result<(Vec<Source<'_>>, Globals<'_>)> {
    let (mut all, mut named) = (Vec::new(), Globals::default());
    for source in documents.iter().flat_map(Document::schemas).flat_map(Source::children) {
        let kind = match source.node.local() {
            "simpleType" | "complexType" => "type",
            kind @ ("element" | "attribute" | "group" | "attributeGroup") => kind,
            "import" | "include" | "notation" => continue,
            _ => return Err(source.unexpected().in_file(source.file())),
        };
        named.entry((kind, source.name().map_err(|error| error.in_file(source.file()))?)).or_insert_with(
            || {
                all.push(source);
                source
            },
        );
    }
    Ok((all, named))
}

impl<'a> Source<'a> {
    pub(super) fn file(self) -> &'a str {
        &self.document.file
    }

    pub(super) fn target(self) -> &'a str {
        self.schema.attribute("targetNamespace").unwrap_or(&self.document.adopted)
    }

    pub(super) fn children(self) -> impl Iterator<Item = Self> {
        let nodes =
            self.node.elements().filter(|node| node.name().namespace == XSD && node.local() != "annotation");
        nodes.map(move |node| Self { node, ..self })
    }

    pub(super) fn is_set(self, attribute: &str) -> bool {
        matches!(self.node.attribute(attribute), Some("true" | "1"))
    }

    pub(super) fn text(self, attribute: &str) -> Option<Text> {
        self.node.attribute(attribute).map(Text::from)
    }

    pub(super) fn block(self) -> Text {
        self.node.attribute("block").or(self.schema.attribute("blockDefault")).unwrap_or_default().into()
    }

    /// The name that it declares.
    pub(super) fn name(self) -> Result<Name> {
        let local = self
            .node
            .attribute("name")
            .ok_or_else(|| wrong(self.node, text!("<xs:{}> needs a `name`", self.node.local())))?;
        let default = self.schema.attribute(if self.node.local() == "element" {
            "elementFormDefault"
        } else {
            "attributeFormDefault"
        });
        let is_qualified = self.node.parent() == Some(self.schema)
            || self.node.attribute("form").or(default) == Some("qualified");
        Ok(Name::new(if is_qualified { self.target() } else { "" }, crate::trim(local)))
    }

    /// A name that it refers to.
    pub(super) fn resolve(self, written: &str) -> Result<Name> {
        let name = self.node.resolve(written).map_err(|error| error.of_kind(ErrorKind::Schema))?;
        let is_adopted = name.namespace.is_empty() && self.schema.attribute("targetNamespace").is_none();
        Ok(if is_adopted { Name::new(self.target(), name.local) } else { name })
    }

    pub(super) fn unexpected(self) -> crate::Error {
        unsupported(
            self.node,
            text!("<xs:{:.40}> in <xs:{}>", self.node.local(), self.node.parent().map_or("", Node::local)),
        )
    }
}
