//! Putting the parts of a message into an envelope, and taking them out.

use super::Part;
use crate::edit::Content;
use crate::soap::{self, Envelope, wrong};
use crate::xsd::Schemas;
use crate::{Builder, Name, Node, Result, Text, Xml, text};

/// Where the parts of one message go.
#[derive(Debug, Clone, PartialEq)]
pub struct Layout {
    /// In the RPC style, the element around the parts of the body.
    pub wrapper: Option<Name>,
    pub body: Vec<Part>,
    pub headers: Vec<Part>,
}

impl Part {
    /// Text is the content of the part's element. So is what is in an element, if the part has a type.
    fn write(&self, out: &mut Builder, content: Content<'_>) -> Result<()> {
        match content {
            Content::Text(text) => out.leaf(self.element.clone(), text),
            Content::Element(element) if self.of_type.is_some() => {
                out.start(self.element.clone())?;
                out.copy_content(element).map(|()| out.end())
            }
            Content::Element(element) => out.copy(element),
        }
    }
}

impl Layout {
    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.body.iter().chain(&self.headers)
    }

    /// The first element of the body, by which a server knows the operation. `None` if the body is empty.
    pub fn signature(&self) -> Option<&Name> {
        self.wrapper.as_ref().or(self.body.first().map(|part| &part.element))
    }

    /// An envelope with the `value` of each part, after the `headers`. Only a header's part may have none.
    pub fn pack<'v>(
        &self,
        headers: &[Node<'_>],
        value: impl Fn(&Part) -> Option<Content<'v>>,
    ) -> Result<Xml> {
        let mut own = Builder::new();
        self.headers
            .iter()
            .try_for_each(|part| value(part).map_or(Ok(()), |content| part.write(&mut own, content)))?;
        let own = own.fragment();
        let headers: Vec<_> = headers.iter().copied().chain(own.document().elements()).collect();
        soap::envelope(&headers, |out| {
            self.wrapper.iter().try_for_each(|wrapper| out.start(wrapper.clone()))?;
            self.body.iter().try_for_each(|part| {
                let content =
                    value(part).ok_or_else(|| wrong(text!("the part `{}` has no value", part.name)))?;
                if self.wrapper.is_none() || part.of_type.is_some() {
                    return part.write(out, content);
                }
                out.start(Name::new("", part.name.clone()))?;
                part.write(out, content).map(|()| out.end())
            })
        })
    }

    /// Each part by its name, in its [element](Part::element).
    pub fn unpack(&self, envelope: &Envelope<'_>) -> Result<Vec<(Text, Xml)>> {
        let mut parts = Vec::new();
        for (position, part) in self.body.iter().enumerate() {
            let found = match self.wrapper {
                None => envelope
                    .body
                    .get(position)
                    .copied()
                    .filter(|found| part.of_type.is_some() || *found.name() == part.element),
                Some(_) => {
                    let holder = envelope
                        .body
                        .iter()
                        .take(1)
                        .flat_map(|wrapper| wrapper.elements())
                        .find(|holder| holder.local() == part.name);
                    holder.and_then(|holder| {
                        if part.of_type.is_some() { Some(holder) } else { holder.elements().next() }
                    })
                }
            };
            let missing = || wrong(text!("the body has no <{}> for the part `{}`", part.element, part.name));
            parts.push((part, found.ok_or_else(missing)?));
        }
        let header =
            |part: &Part| envelope.headers.iter().copied().find(|header| *header.name() == part.element);
        parts.extend(self.headers.iter().filter_map(|part| Some((part, header(part)?))));
        let copy = |(part, element): (&Part, Node<'_>)| {
            let mut out = Builder::new();
            part.write(&mut out, Content::Element(element))?;
            Ok((part.name.clone(), out.finish()?))
        };
        parts.into_iter().map(copy).collect()
    }

    /// An envelope for a person to fill in.
    pub fn sample(&self, schemas: &Schemas) -> Result<Xml> {
        let samples =
            self.parts().map(|part| Ok((part, schemas.sample(&part.element, part.of_type.as_ref())?)));
        let samples = samples.collect::<Result<Vec<_>>>()?;
        self.pack(&[], |part| {
            samples.iter().find(|(known, _)| *known == part).map(|(_, xml)| Content::Element(xml.root()))
        })
    }
}
