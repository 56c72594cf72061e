//! Declaring a mapping whose `type` says which record it is.

use weir_value::text;

use crate::record::{check_keys, read_choice, record};
use crate::{Code, Name, Node, Outline, Report};

/// Each value of `type`, with the keys that it brings.
pub type Variants = &'static [(&'static str, &'static Outline)];

/// One of the records that `Whole` can be.
pub trait Variant<Whole> {
    /// Its `type`.
    const TYPE: &'static str;

    fn of(whole: &Whole) -> Option<&Self>;
}

record! {
    pub struct Tag {
        /// Which kind this is.
        required "type" => name: Name,
    }
}

/// The `type` of `node`, once its keys have been held against that type's.
pub(crate) fn read_tag(
    node: &Node,
    what: &str,
    variants: Variants,
    report: &mut Report,
) -> Option<&'static str> {
    let names: Vec<_> = variants.iter().map(|(name, _)| *name).collect();
    let Some(tag) = node.get("type") else {
        match node.entries() {
            Some(_) => _ = report.add(Code::MissingKey, node.span, "`type` is missing").suggest("", &names),
            None => node.refuse("a mapping with `type`", report),
        }
        return None;
    };
    let (name, outline) = variants[read_choice(tag, &text!("a type of {what}"), &names, report)?];
    check_keys(node, &[Tag::OUTLINE, outline], report);
    Some(name)
}

macro_rules! tagged {
    ($(#[doc = $doc:literal])* pub enum $whole:ident: $what:literal { $($name:literal => $record:ident,)+ }) => {
        $(#[doc = $doc])*
        #[derive(Debug, Clone, Default, PartialEq)]
        pub enum $whole {
            /// The placeholder for one whose type is missing or unknown.
            #[default]
            Unreadable,
            $($record(Box<$record>),)+
        }

        impl $whole {
            pub const VARIANTS: $crate::Variants = &[$(($name, $record::OUTLINE)),+];

            pub fn type_name(&self) -> &'static str {
                match self {
                    Self::Unreadable => "",
                    $(Self::$record(_) => $name,)+
                }
            }
        }

        impl $crate::Field for $whole {
            fn shape() -> $crate::Shape {
                $crate::Shape::Tagged(Self::VARIANTS)
            }

            fn read(node: &$crate::Node, report: &mut $crate::Report) -> Self {
                match $crate::tagged::read_tag(node, $what, Self::VARIANTS, report) {
                    $(Some($name) => $record::read_members(node, report).into(),)+
                    _ => Self::Unreadable,
                }
            }

            fn write(&self) -> $crate::Node {
                let name = $crate::Name::new(self.type_name(), $crate::Span::default());
                let mut members = $crate::tagged::Tag { name }.write_members();
                match self {
                    Self::Unreadable => {}
                    $(Self::$record(record) => members.extend(record.write_members()),)+
                }
                $crate::Content::Mapping(members).into()
            }
        }

        $(
            impl From<$record> for $whole {
                fn from(record: $record) -> Self {
                    Self::$record(Box::new(record))
                }
            }

            impl $crate::Variant<$whole> for $record {
                const TYPE: &'static str = $name;

                fn of(whole: &$whole) -> Option<&Self> {
                    if let $whole::$record(record) = whole { Some(record) } else { None }
                }
            }
        )+
    };
}

pub(crate) use tagged;
