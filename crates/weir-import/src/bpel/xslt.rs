//! `doXslTransform`. The stylesheet goes into the flow's `vars`, with all that it includes.

use std::collections::BTreeMap;

use weir_value::{Text, text};
use weir_xml::xslt::Stylesheet;
use weir_xml::{ErrorKind, Node, resolve};

use super::element::Rules;
use super::expression::{object, string_literal};
use super::faults::failing;
use super::translator::{Translator, literal, mapping};

impl<'a> Translator<'a, '_> {
    pub(super) fn transform(&mut self, node: Node<'a>, arguments: &[&str]) -> Option<Text> {
        let [location, source, parameters @ ..] = arguments else {
            return self.refuse(node, "", "doXslTransform needs a stylesheet and a source");
        };
        let Some(location) = string_literal(location) else {
            return self.refuse(node, "SA00039", "the stylesheet of doXslTransform must be named in quotes");
        };
        let (pairs, []) = parameters.as_chunks() else {
            return self.refuse(
                node,
                "SA00040",
                "the parameters of doXslTransform must be pairs of a name and a value",
            );
        };
        let mut given = Vec::new();
        for [name, value] in pairs {
            let Some(name) = string_literal(name) else {
                return self.refuse(node, "SA00041", "a parameter of doXslTransform must be named in quotes");
            };
            let name =
                weir_xml::Name::parse(name, |prefix| node.lookup(prefix).filter(|_| !prefix.is_empty()));
            given.push((
                self.report.accept(node, "SA00041", name)?.to_string(),
                self.selection(node, value)?.all(),
            ));
        }
        let (found, source) = (self.helper("found"), self.selection(node, source)?.all());
        let result = match self.stylesheet(&resolve("", location)) {
            Ok(sheet) => {
                let parameters = object(given.iter().map(|(name, value)| (name.as_str(), value.clone())));
                text!(
                    "transformXml({found}[0], {sheet}.text, {{files: {sheet}.files, parameters: {parameters}}})"
                )
            }
            // The standard has faults for these, so a process may count on catching them.
            Err(error) if matches!(error.kind(), ErrorKind::Missing | ErrorKind::Stylesheet) => {
                let code = if error.kind() == ErrorKind::Missing {
                    "xsltStylesheetNotFound"
                } else {
                    "subLanguageExecutionFault"
                };
                self.report.warn(node, "", text!("this fails with {code} when it is evaluated: {error}"));
                failing(code, &text!("{error}"))
            }
            Err(error) => self.report.accept(node, "", Err(error))?,
        };
        let is_one_element =
            text!("type({found}) == 'array' && len({found}) == 1 && type({found}[0]) == 'xml'");
        let otherwise = failing("xsltInvalidSource", "the source must be one element");
        Some(text!("first(map([{source}], {found} => {is_one_element} ? {result} : {otherwise}))"))
    }

    /// The expression for its constant.
    fn stylesheet(&mut self, location: &str) -> weir_xml::Result<Text> {
        let ((text, xml), mut included) = (self.files.parse(location)?, BTreeMap::new());
        let compiled = Stylesheet::compile(&xml, "", &mut |file| {
            let (text, xml) = self.files.parse(&resolve(location, file))?;
            included.insert(Text::from(file), literal(text));
            Ok(xml)
        });
        compiled.map_err(|error| {
            if error.file().is_some() {
                error
            } else {
                weir_xml::Error::new(error.kind(), text!("{location}: {error}"))
            }
        })?;
        let sheet = mapping([("text", literal(text)), ("files", mapping(included))]);
        Ok(self.constant("stylesheets", location, sheet).unwrap_or_default())
    }
}
