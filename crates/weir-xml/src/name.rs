//! Names in namespaces.

use std::fmt;
use std::hash::{Hash, Hasher};

use crate::{Error, Result, Text, text};

/// The namespaces that have a meaning here.
pub mod namespace {
    pub const XML: &str = "http://www.w3.org/XML/1998/namespace";
    pub const XMLNS: &str = "http://www.w3.org/2000/xmlns/";
    pub const XSD: &str = "http://www.w3.org/2001/XMLSchema";
    pub const XSI: &str = "http://www.w3.org/2001/XMLSchema-instance";
    pub const XSLT: &str = "http://www.w3.org/1999/XSL/Transform";
    pub const WSDL: &str = "http://schemas.xmlsoap.org/wsdl/";
    pub const WSDL_SOAP: &str = "http://schemas.xmlsoap.org/wsdl/soap/";
    pub const SOAP: &str = "http://schemas.xmlsoap.org/soap/envelope/";
}

/// The prefix is only how the name would like to be written: it takes no part in `==`.
#[derive(Debug, Clone, Default, Eq)]
pub struct Name {
    /// Empty for none.
    pub namespace: Text,
    pub local: Text,
    pub prefix: Text,
}

impl Name {
    pub fn new(namespace: impl Into<Text>, local: impl Into<Text>) -> Self {
        Self { namespace: namespace.into(), local: local.into(), prefix: Text::new() }
    }

    #[must_use]
    pub fn with_prefix(self, prefix: impl Into<Text>) -> Self {
        Self { prefix: prefix.into(), ..self }
    }

    /// Reads `local`, `prefix:local` or `{namespace}local`. `lookup` is asked for the empty prefix too.
    pub fn parse(written: &str, lookup: impl FnOnce(&str) -> Option<Text>) -> Result<Self> {
        let name = match written.strip_prefix('{').and_then(|rest| rest.rsplit_once('}')) {
            Some((namespace, local)) => Self::new(namespace, local),
            None => match written.split_once(':') {
                Some((prefix, local)) if is_local_name(prefix) => {
                    let namespace =
                        if prefix == "xml" { Some(namespace::XML.into()) } else { lookup(prefix) };
                    let undeclared =
                        || Error::malformed(text!("the prefix of `{written:.80}` is not declared"));
                    Self::new(namespace.ok_or_else(undeclared)?, local).with_prefix(prefix)
                }
                _ => Self::new(lookup("").unwrap_or_default(), written),
            },
        };
        match is_local_name(&name.local) {
            true => Ok(name),
            false => Err(Error::malformed(text!("`{written:.80}` is not an XML name"))),
        }
    }

    pub fn is(&self, namespace: &str, local: &str) -> bool {
        self.local == local && self.namespace == namespace
    }

    /// `prefix:local`, as in a document.
    pub fn written(&self) -> Text {
        if self.prefix.is_empty() { self.local.clone() } else { text!("{}:{}", self.prefix, self.local) }
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.is(&other.namespace, &other.local)
    }
}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.local, &self.namespace).hash(state);
    }
}

/// `{namespace}local`, or `local` if it has no namespace.
impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.namespace.is_empty() {
            write!(f, "{{{}}}", self.namespace)?;
        }
        f.write_str(&self.local)
    }
}

/// Whether `text` is a name without a prefix.
pub fn is_local_name(text: &str) -> bool {
    text.starts_with(starts_name) && text.chars().all(continues_name)
}

pub(crate) fn starts_name(c: char) -> bool {
    matches!(c,
        'a'..='z' | 'A'..='Z' | '_' | '\u{c0}'..='\u{d6}' | '\u{d8}'..='\u{f6}' | '\u{f8}'..='\u{2ff}'
        | '\u{370}'..='\u{37d}' | '\u{37f}'..='\u{1fff}' | '\u{200c}'..='\u{200d}' | '\u{2070}'..='\u{218f}'
        | '\u{2c00}'..='\u{2fef}' | '\u{3001}'..='\u{d7ff}' | '\u{f900}'..='\u{fdcf}'
        | '\u{fdf0}'..='\u{fffd}' | '\u{10000}'..='\u{effff}')
}

pub(crate) fn continues_name(c: char) -> bool {
    starts_name(c)
        || matches!(c, '0'..='9' | '-' | '.' | '\u{b7}' | '\u{300}'..='\u{36f}' | '\u{203f}'..='\u{2040}')
}
