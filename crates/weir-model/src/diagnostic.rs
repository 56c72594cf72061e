//! What is wrong with a file. Rendering is left to whoever shows it.

use std::sync::Arc;

use weir_value::{Text, nearest, text};

use crate::{Name, Source, Span};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// The flow will not run.
    Error,
    Warning,
}

macro_rules! codes {
    ($($(#[doc = $meaning:literal])+ $name:ident = $id:literal,)+) => {
        /// A kind of mistake. Its id never changes and is never reused.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Code {
            $($(#[doc = $meaning])+ $name,)+
        }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$name),+];

            pub fn id(self) -> &'static str {
                match self {
                    $(Self::$name => $id,)+
                }
            }

            pub fn meaning(self) -> &'static str {
                match self {
                    $(Self::$name => concat!($($meaning),+).trim_ascii(),)+
                }
            }
        }
    };
}

codes! {
    /// The file is not well-formed YAML or JSON, or cannot be read as UTF-8 text.
    Syntax = "E0101",
    /// The file, or an expression in it, is over a limit of size or nesting.
    OverLimit = "E0102",
    /// One mapping has the same key twice.
    DuplicateKey = "E0103",
    /// The file uses something that Weir does not support.
    Unsupported = "E0104",
    /// An imported file breaks a rule of its own format.
    InvalidImport = "E0105",
    /// A key that has no meaning where it stands.
    UnknownKey = "E0201",
    /// A required key is missing.
    MissingKey = "E0202",
    /// A value of the wrong kind, or out of range.
    WrongValue = "E0203",
    /// A word that is not among the choices, such as an unknown step `type`.
    UnknownChoice = "E0204",
    /// Keys that cannot be used together.
    Conflict = "E0205",
    /// A step that has no meaning where it stands.
    Misplaced = "E0206",
    /// An expression or a path does not parse.
    BadExpression = "E0301",
    /// No function has that name.
    UnknownFunction = "E0302",
    /// A function is given too few, too many or the wrong kind of arguments.
    WrongArguments = "E0303",
    /// `$$` has no such member.
    UnknownContext = "E0304",
    /// The `code` of a `script` is not valid JavaScript.
    BadScript = "E0305",
    /// No built-in service, and no flow of the project, has that name.
    UnknownService = "E0401",
    /// The service has no such input or result.
    UnknownParameter = "E0402",
    /// The service needs an input that it never takes from the pipeline.
    MissingInput = "E0403",
    /// Two files of the project define the same flow.
    AmbiguousService = "E0404",
    /// `weir.yaml` has no connection of that name, or it is of another type.
    UnknownConnection = "E0405",
    /// No state, stage or step has the name that is referred to.
    UnknownTarget = "E0501",
    /// A name, or a link, that must be unique is not.
    Duplicate = "E0502",
    /// A link crosses a boundary that links cannot cross.
    LinkBoundary = "E0503",
    /// Links, together with the order of steps, make steps wait for each other.
    LinkCycle = "E0504",
    /// A `join` uses something other than its step's incoming links and logic.
    BadJoin = "E0505",
    /// The flow declares its input, and reads a name that is neither declared nor set.
    NeverSet = "W0101",
    /// Something is accepted but does nothing.
    NoEffect = "W0102",
    /// Something is legal, but probably not what was meant.
    Suspicious = "W0103",
    /// A part of an imported flow that Weir cannot run. A run that reaches it fails with `unsupported`.
    CannotRun = "W0104",
    /// A connection is not declared, in a project that has none or for an `optional` step. Using it will fail.
    UndeclaredConnection = "W0105",
}

impl Code {
    pub fn severity(self) -> Severity {
        if self.id().starts_with('E') { Severity::Error } else { Severity::Warning }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Diagnostic {
    pub code: Code,
    pub message: Text,
    pub span: Span,
    /// What to do about it.
    pub hint: Option<Text>,
    /// Other places in the file that it concerns.
    pub related: Vec<(Span, Text)>,
}

impl Diagnostic {
    pub fn hint(&mut self, hint: impl Into<Text>) -> &mut Self {
        self.hint = Some(hint.into());
        self
    }

    pub fn related(&mut self, span: Span, label: impl Into<Text>) -> &mut Self {
        self.related.push((span, label.into()));
        self
    }

    /// Offers the name in `known` that is nearest to `name`, or all of them if none is near and they are few.
    pub fn suggest<S: AsRef<str>>(&mut self, name: &str, known: impl IntoIterator<Item = S>) -> &mut Self {
        const LISTED_NAMES: usize = 24;
        let known: Vec<S> = known.into_iter().collect();
        let known: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
        match nearest(name, &known) {
            Some(near) => self.hint(text!("did you mean `{near}`?")),
            None if (1..=LISTED_NAMES).contains(&known.len()) => {
                self.hint(text!("known here: {}", known.join(", ")))
            }
            None => self,
        }
    }
}

/// The diagnostics of one file.
#[derive(Debug, Clone)]
pub struct Report {
    pub source: Arc<Source>,
    diagnostics: Vec<Diagnostic>,
    has_errors: bool,
    unknown_names: usize,
    citations: Vec<(Code, &'static str)>,
}

impl Report {
    pub fn new(source: Arc<Source>) -> Self {
        Self { source, diagnostics: Vec::new(), has_errors: false, unknown_names: 0, citations: Vec::new() }
    }

    /// For an imported file: names the rule of its own format that a later diagnostic with `code` is about.
    pub fn cite(&mut self, code: Code, rule: &'static str) {
        self.citations.push((code, rule));
    }

    pub fn add(&mut self, code: Code, span: Span, message: impl Into<Text>) -> &mut Diagnostic {
        self.has_errors |= code.severity() == Severity::Error;
        let message = match self.citations.iter().find(|(cited, _)| *cited == code) {
            Some((_, rule)) => text!("{rule}: {}", message.into()),
            None => message.into(),
        };
        self.diagnostics.push_mut(Diagnostic { code, message, span, hint: None, related: Vec::new() })
    }

    /// Adds a diagnostic about a `name` that is not among `known`, which may be many. Only the first few
    /// of a file get a suggestion, since each takes a look at all of them.
    pub fn add_unknown<S: AsRef<str>>(
        &mut self,
        code: Code,
        name: &Name,
        message: impl Into<Text>,
        known: impl IntoIterator<Item = S>,
    ) {
        const SUGGESTIONS: usize = 100;
        self.unknown_names += 1;
        let is_early = self.unknown_names <= SUGGESTIONS;
        let diagnostic = self.add(code, name.span, message);
        if is_early {
            diagnostic.suggest(name, known);
        }
    }

    pub fn has_errors(&self) -> bool {
        self.has_errors
    }

    /// In the order of the file. Complaints about placeholders are left out, since they only echo the
    /// mistake that caused the placeholder, and so are the repeats that a YAML alias causes.
    pub fn diagnostics(&self) -> Vec<&Diagnostic> {
        let has_cause = |diagnostic: &Diagnostic| {
            diagnostic.code.severity() == Severity::Error && !diagnostic.span.is_nowhere()
        };
        let hides_echoes = self.diagnostics.iter().any(has_cause);
        let mut shown: Vec<_> = self
            .diagnostics
            .iter()
            .filter(|diagnostic| !(hides_echoes && diagnostic.span.is_nowhere()))
            .collect();
        shown.sort_by_key(|diagnostic| (diagnostic.span, diagnostic.code.id(), &diagnostic.message));
        shown.dedup();
        shown
    }
}

/// A line for each diagnostic.
impl std::fmt::Display for Report {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        for Diagnostic { code, message, span, hint, .. } in self.diagnostics() {
            write!(f, "{}:{}: {}: {message}", self.source.name, self.source.line(*span), code.id())?;
            hint.iter().try_for_each(|hint| write!(f, "; {hint}"))?;
            writeln!(f)?;
        }
        Ok(())
    }
}
