//! The value type, and the casts that hold everywhere in Weir.

use std::borrow::Cow;
use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::limits::{self, Measure, VALUE_OVERHEAD};
use crate::{List, Number, Object, Result, Text, Xml, json, text};

/// Binary data. As text and in JSON it is written in base64.
pub type Bytes = ecow::EcoVec<u8>;

/// `==` here is strict: the same type and the same content. Flows compare with [`Value::equals`].
#[derive(Clone, Default, PartialEq, Eq)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Number(Number),
    Text(Text),
    Bytes(Bytes),
    /// One element. As text and in JSON it is its markup.
    Xml(Xml),
    List(List),
    Object(Object),
}

impl Value {
    pub const NULL: &'static Self = &Self::Null;

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// `None` for null.
    pub fn present(&self) -> Option<&Self> {
        (!self.is_null()).then_some(self)
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn as_xml(&self) -> Option<&Xml> {
        if let Self::Xml(xml) = self { Some(xml) } else { None }
    }

    /// XML as it is, or the XML that a text or bytes spell. `None` for any other type.
    pub fn to_xml(&self) -> Option<weir_xml::Result<Xml>> {
        match self {
            Self::Xml(xml) => Some(Ok(xml.clone())),
            Self::Text(text) => Some(Xml::parse(text)),
            Self::Bytes(bytes) => Some(Xml::from_bytes(bytes)),
            _ => None,
        }
    }

    /// The document at `location`, in an object of files by their locations.
    pub fn xml_file(&self, location: &str) -> weir_xml::Result<Xml> {
        self.get(location).and_then(Self::to_xml).unwrap_or_else(|| weir_xml::no_files(location))
    }

    pub fn as_list(&self) -> Option<&List> {
        if let Self::List(list) = self { Some(list) } else { None }
    }

    #[inline]
    pub fn as_object(&self) -> Option<&Object> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }

    /// The member called `name`, if this is an object that has one.
    #[inline]
    pub fn get(&self, name: &str) -> Option<&Self> {
        self.as_object()?.get(name)
    }

    /// The one rule of truth.
    #[inline]
    pub fn is_true(&self) -> bool {
        match self {
            Self::Null => false,
            Self::Bool(flag) => *flag,
            Self::Number(number) => !number.is_zero(),
            Self::Text(text) => !(text.is_empty() || text == "0" || text.eq_ignore_ascii_case("false")),
            Self::Bytes(bytes) => !bytes.is_empty(),
            Self::Xml(_) => true,
            Self::List(list) => !list.is_empty(),
            Self::Object(object) => !object.is_empty(),
        }
    }

    /// A number, or the number that a text spells.
    #[inline]
    pub fn to_number(&self) -> Option<Cow<'_, Number>> {
        match self {
            Self::Number(number) => Some(Cow::Borrowed(number)),
            Self::Text(text) => text.parse().ok().map(Cow::Owned),
            _ => None,
        }
    }

    /// The items of a list, or any other value alone; never null.
    pub fn items(&self) -> impl Iterator<Item = &Self> {
        self.as_list().map_or(std::slice::from_ref(self), |list| list).iter().filter_map(Self::present)
    }

    /// The value as a template shows it: null is empty, and lists and objects are compact JSON.
    pub fn to_text(&self) -> Result<Text> {
        Ok(match self {
            Self::Null => Text::new(),
            Self::Bool(flag) => if *flag { "true" } else { "false" }.into(),
            Self::Number(number) => number.to_text(),
            Self::Text(text) => text.clone(),
            Self::Bytes(bytes) => {
                limits::check_text(bytes.len().div_ceil(3) * 4)?;
                BASE64_STANDARD.encode(bytes).into()
            }
            Self::Xml(xml) => xml.print(weir_xml::Style::default())?.into(),
            Self::List(_) | Self::Object(_) => json::to_text(self, json::Style::COMPACT)?,
        })
    }

    /// The bytes of all its text and member names, plus what each part takes in memory. A shared part counts each
    /// time that it occurs, since that is what printing or storing the value would take.
    pub fn size(&self) -> u64 {
        self.measure().size
    }

    /// Fails with `tooLarge` if the value is over one of the [`limits`].
    #[inline]
    pub fn check_limits(&self) -> Result<()> {
        match self {
            Self::Null | Self::Bool(_) | Self::Number(_) | Self::Xml(_) => Ok(()),
            Self::Text(text) => limits::check_text(text.len()),
            Self::Bytes(bytes) => limits::check_text(bytes.len()),
            Self::List(list) => limits::check_list(list.len()).and_then(|()| list.measure().check()),
            Self::Object(object) => object.measure().check(),
        }
    }

    /// Names the value for a message, briefly: `the text "abc"`, `a list`.
    pub fn describe(&self) -> Text {
        const SHOWN_CHARS: usize = 40;
        let shorten = |text: &str| match text.char_indices().nth(SHOWN_CHARS) {
            Some((end, _)) => text!("{}…", &text[..end]),
            None => text.into(),
        };
        match self {
            Self::Null => "null".into(),
            Self::Bool(flag) => text!("{flag}"),
            Self::Number(number) => text!("the number {}", shorten(&number.to_text())),
            Self::Text(text) => text!("the text {:?}", shorten(text)),
            Self::Bytes(_) => "bytes".into(),
            Self::Xml(xml) => text!("the XML <{}>", shorten(&xml.root().name().written())),
            Self::List(_) => "a list".into(),
            Self::Object(_) => "an object".into(),
        }
    }

    #[inline]
    pub(crate) fn measure(&self) -> Measure {
        let scalar = |bytes: usize| Measure { size: VALUE_OVERHEAD + bytes as u64, depth: 0 };
        match self {
            Self::Null | Self::Bool(_) => scalar(0),
            Self::Number(number) => scalar(number.extra_bytes()),
            Self::Text(text) => scalar(text.len()),
            Self::Bytes(bytes) => scalar(bytes.len()),
            Self::Xml(xml) => scalar(xml.size() as usize),
            Self::List(list) => list.measure(),
            Self::Object(object) => object.measure(),
        }
    }
}

/// Compact JSON; indented with `{:#}`.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let style = json::Style { indent: f.alternate(), sort_keys: false };
        f.write_str(&json::to_text(self, style).unwrap_or_else(|too_large| text!("<{too_large}>")))
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}

macro_rules! value_from {
    ($($variant:ident: $($source:ty),+;)+) => {$($(
        impl From<$source> for Value {
            #[inline]
            fn from(source: $source) -> Self {
                Self::$variant(source.into())
            }
        }
    )+)+};
}

value_from! {
    Bool: bool;
    Number: Number, i32, i64, u16, u32, u64, usize;
    Text: Text, &Text, &str, String, Cow<'_, str>;
    Bytes: Bytes;
    Xml: Xml;
    List: List, Vec<Value>;
    Object: Object;
}

impl From<&Self> for Value {
    fn from(value: &Self) -> Self {
        value.clone()
    }
}

impl<T: Into<Self>> From<Option<T>> for Value {
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::Null, Into::into)
    }
}
