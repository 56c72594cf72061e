//! Declaring a mapping with fixed keys, or a choice of words, once.
//!
//! The struct, its reader, its JSON Schema and its reference page all come from that declaration.

use weir_value::{nearest, text};

use crate::{Code, Field, Name, Node, Report, Shape, Span};

/// What a record's declaration says.
#[derive(Debug)]
pub struct Outline {
    pub(crate) doc: &'static [&'static str],
    pub members: &'static [Member],
}

#[derive(Debug, Clone, Copy)]
pub struct Member {
    pub key: &'static str,
    pub required: bool,
    pub shape: fn() -> Shape,
    pub(crate) doc: &'static [&'static str],
}

impl Outline {
    /// Markdown.
    pub fn description(&self) -> String {
        undent(self.doc).join("\n")
    }
}

impl Member {
    /// One line of Markdown.
    pub fn description(&self) -> String {
        undent(self.doc).join(" ")
    }
}

fn undent(doc: &[&'static str]) -> Vec<&'static str> {
    doc.iter().map(|line| line.strip_prefix(' ').unwrap_or(line)).collect()
}

/// The members of an included record, and then a record's own. `N` is how many there are.
pub(crate) const fn joined<const N: usize>(included: &[Member], own: &[Member]) -> [Member; N] {
    let mut all = [Member { key: "", required: false, shape: bool::shape, doc: &[] }; N];
    let (front, back) = all.split_at_mut(included.len());
    front.copy_from_slice(included);
    back.copy_from_slice(own);
    all
}

/// Reports the keys of `node` that none of `outlines` knows, and those that they require but miss.
pub(crate) fn check_keys(node: &Node, outlines: &[&Outline], report: &mut Report) {
    let Some(entries) = node.entries() else { return node.refuse("a mapping", report) };
    let members = || outlines.iter().flat_map(|outline| outline.members);
    let unused = || members().map(|member| member.key).filter(|key| node.get(key).is_none());
    let mut misspelt = Vec::new();
    for (key, _) in entries.iter().filter(|(key, _)| members().all(|member| member.key != key.value)) {
        report.add(Code::UnknownKey, key.span, text!("unknown key `{key}`")).suggest(key, unused());
        misspelt.extend(nearest(key, unused()));
    }
    for member in members().filter(|member| member.required && !misspelt.contains(&member.key)) {
        if node.get(member.key).is_none() {
            report
                .add(Code::MissingKey, node.span, text!("`{}` is missing", member.key))
                .hint(member.description());
        }
    }
}

pub(crate) fn read_member<T: Field>(node: &Node, key: &str, required: bool, report: &mut Report) -> T {
    let value = node.get(key).filter(|value| required || T::HOLDS_NULL || !value.is_null());
    value.map_or_else(T::default, |value| T::read(value, report))
}

/// `None` for what need not be written.
pub(crate) fn write_member<T: Field>(value: &T, key: &str, required: bool) -> Option<(Name, Node)> {
    (required || *value != T::default()).then(|| (Name::new(key, Span::default()), value.write()))
}

/// The position of the word that `node` holds.
pub(crate) fn read_choice(node: &Node, what: &str, words: &[&str], report: &mut Report) -> Option<usize> {
    let word = Name::read(node, report);
    let position = words.iter().position(|known| *known == word.value);
    if position.is_none() {
        report.add(Code::UnknownChoice, word.span, text!("`{word}` is not {what}")).suggest(&word, words);
    }
    position
}

macro_rules! is_required {
    (required) => {
        true
    };
    (optional) => {
        false
    };
}

/// A first line `..name: Record,` gives a record all the keys of another.
macro_rules! record {
    ($(
        $(#[doc = $doc:literal])*
        pub struct $record:ident {
            $(..$part:ident: $included:ty,)?
            $($(#[doc = $member_doc:literal])+ $presence:ident $key:literal => $member:ident: $type:ty,)*
        }
    )+) => {$(
        $(#[doc = $doc])*
        #[derive(Debug, Clone, Default, PartialEq)]
        pub struct $record {
            $(pub $part: $included,)?
            $($(#[doc = $member_doc])+ pub $member: $type,)*
        }

        impl $record {
            pub const OUTLINE: &$crate::Outline = &$crate::Outline {
                doc: &[$($doc),*],
                members: {
                    const INCLUDED: &[$crate::Member] = [$(<$included>::OUTLINE.members,)? &[]][0];
                    const OWN: &[$crate::Member] = &[$($crate::Member {
                        key: $key,
                        required: $crate::record::is_required!($presence),
                        shape: <$type as $crate::Field>::shape,
                        doc: &[$($member_doc),+],
                    }),*];
                    &$crate::record::joined::<{ INCLUDED.len() + OWN.len() }>(INCLUDED, OWN)
                },
            };

            /// Reads its own keys from `node`, which may have others.
            #[allow(unused_variables, reason = "a record may have no keys")]
            pub(crate) fn read_members(node: &$crate::Node, report: &mut $crate::Report) -> Self {
                Self {
                    $($part: <$included>::read_members(node, report),)?
                    $($member: $crate::record::read_member(node, $key, $crate::record::is_required!($presence), report),)*
                }
            }

            pub(crate) fn write_members(&self) -> Vec<($crate::Name, $crate::Node)> {
                let members: [Option<_>; _] =
                    [$($crate::record::write_member(&self.$member, $key, $crate::record::is_required!($presence))),*];
                std::iter::empty()$(.chain(self.$part.write_members()))?.chain(members.into_iter().flatten()).collect()
            }
        }

        impl $crate::Field for $record {
            fn shape() -> $crate::Shape {
                $crate::Shape::Record(Self::OUTLINE)
            }

            fn read(node: &$crate::Node, report: &mut $crate::Report) -> Self {
                $crate::record::check_keys(node, &[Self::OUTLINE], report);
                Self::read_members(node, report)
            }

            fn write(&self) -> $crate::Node {
                $crate::Content::Mapping(self.write_members()).into()
            }
        }
    )+};
}

/// The first word is the default.
macro_rules! choice {
    ($(
        pub enum $choice:ident: $what:literal {
            $first:ident = $first_word:literal, $($variant:ident = $word:literal,)*
        }
    )+) => {$(
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
        pub enum $choice {
            #[default]
            $first,
            $($variant,)*
        }

        impl $choice {
            const WORDS: &[&str] = &[$first_word, $($word),*];

            /// As a file writes it.
            pub fn word(self) -> &'static str {
                Self::WORDS[self as usize]
            }
        }

        impl $crate::Field for $choice {
            fn shape() -> $crate::Shape {
                $crate::Shape::Choice(Self::WORDS)
            }

            fn read(node: &$crate::Node, report: &mut $crate::Report) -> Self {
                let position = $crate::record::read_choice(node, $what, Self::WORDS, report);
                [Self::$first, $(Self::$variant),*][position.unwrap_or(0)]
            }

            fn write(&self) -> $crate::Node {
                $crate::Content::Text(self.word().into()).into()
            }
        }
    )+};
}

pub(crate) use {choice, is_required, record};
