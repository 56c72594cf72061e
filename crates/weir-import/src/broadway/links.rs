//! The value that links bring to an input.

use std::collections::BTreeMap;

use weir_value::{Text, text};

use super::diagram::{Input, Link, Mode, Role};
use super::loops::{self, Port};
use super::term::{Cast, Kind, Term, listed};
use super::translate::Translator;
use super::variables::{self, Purpose};
use crate::write::{member, quoted};

impl Translator<'_, '_> {
    /// Null if the input has no links.
    pub(super) fn linked(&mut self, target: usize, input: &Input) -> Term {
        let mut entries = self.entries(target, input);
        if has_positions(input) { Term::list(&entries) } else { entries.pop().unwrap_or_else(Term::null) }
    }

    /// One for each position that has links.
    pub(super) fn entries(&mut self, target: usize, input: &Input) -> Vec<Term> {
        let mut links = BTreeMap::<_, Vec<&Link>>::new();
        input
            .links
            .iter()
            .for_each(|link| links.entry((link.position.unwrap_or(0), link.actor)).or_default().push(link));
        let sources = variables::sources(self.diagram, input);
        let entry = |(position, sources): (u64, Vec<usize>)| {
            let last_from = |&source: &usize| Some((source, *links[&(position, Some(source))].last()?));
            let latest = self.latest(target, &sources.iter().filter_map(last_from).collect::<Vec<_>>());
            let arguments = links.get(&(position, None)).into_iter().flatten();
            arguments.fold(latest, |value, link| value.or(self.follow(target, link)))
        };
        sources.into_iter().map(entry).collect()
    }

    /// The value from whichever actor ran most recently.
    fn latest(&mut self, target: usize, links: &[(usize, &Link)]) -> Term {
        let mut values: Vec<Term> = links.iter().map(|(_, link)| self.follow(target, link)).collect();
        if values.len() < 2 {
            return values.pop().unwrap_or_else(Term::null);
        }
        let kind = values.iter().fold(values[0].kind, |kind, value| kind.shared_with(value.kind));
        let marker = Purpose::Latest(links.iter().map(|(source, _)| *source).collect());
        let code = if let Some(marker) = self.variables.existing(&marker).cloned() {
            let cases: Vec<_> =
                links.iter().map(|(source, _)| self.turn_label(*source)).zip(values).collect();
            text!("{}[{marker}]", Term::object(&cases, links[0].1.port.span))
        } else {
            // An actor's variable is null until it has run.
            let names: Vec<Text> =
                links.iter().map(|(source, _)| self.variables.name(Purpose::Actor(*source))).collect();
            let port = &links[0].1.port;
            if names.iter().zip(&values).all(|(name, value)| value.code == member(name, port)) {
                member(&text!("({})", names.into_iter().rev().collect::<Vec<_>>().join(" ?? ")), port)
            } else {
                let later = names.iter().zip(&values).skip(1).rev();
                let tests: String =
                    later.map(|(name, value)| format!("!isNull({name}) ? {} : ", value.operand())).collect();
                text!("{tests}{}", values[0])
            }
        };
        Term::new(code, kind).or_null()
    }

    /// What an actor calls itself among its rivals.
    pub(super) fn turn_label(&self, actor: usize) -> Text {
        let name = &self.diagram.actors[actor].name.value;
        if self.named[name].len() == 1 { name.clone() } else { text!("{name} #{actor}") }
    }

    fn follow(&mut self, target: usize, link: &Link) -> Term {
        let level = self.diagram.level_of(target);
        let whole = self.output(&loops::port(link), Some(target));
        let over =
            self.loops.over(self.diagram, link).filter(|&over| self.loops.all[over].levels.start <= level);
        let is_inside = over.is_some_and(|over| level < self.loops.all[over].levels.end);
        match (link.mode, over) {
            (Mode::Iterate, Some(over)) => {
                let row = match is_inside {
                    true => Term::any(self.variables.name(Purpose::Pass(over, "item"))),
                    false => self.rows(over).call("last", Kind::Any),
                };
                let mut element = at(self.element(over, row, link), &link.path);
                if let Some((source, [])) = link.actor.map(|source| (source, &link.path[..])) {
                    element.kind = self.diagram.actors[source]
                        .built_in
                        .as_ref()
                        .map_or(Kind::Any, |built_in| built_in.element);
                }
                element
            }
            (Mode::Value, Some(over)) if is_inside && !link.path.is_empty() => {
                self.look_into(over, whole, link)
            }
            (Mode::Value, _) => dig(whole, &link.path),
            (Mode::First | Mode::Iterate, _) => picked(whole, &link.path, Mode::First),
        }
    }

    /// A link by value sees the current element of a list that its path goes through, but a list that it
    /// ends at whole.
    fn look_into(&mut self, over: usize, whole: Term, link: &Link) -> Term {
        let row = Term::any(self.variables.name(Purpose::Pass(over, "item")));
        let row = self.element(over, row, link);
        let iterated = &self.loops.all[over].sources[&loops::port(link)];
        let shared = |path: &Vec<Text>| path.iter().zip(&link.path).take_while(|(a, b)| a == b).count();
        let shared = iterated.iter().map(shared).max().unwrap_or(0);
        if iterated.iter().all(Vec::is_empty) && whole.kind != Kind::List {
            // The loop may be going through the values of a map.
            let is_map = Term::any(text!("type({whole}) == 'object'"));
            return Term::choose(&is_map, dig(whole, &link.path), dig(row, &link.path));
        }
        if shared < link.path.len() {
            let (opened, rest) = link.path.split_at(shared + 1);
            return dig(at(row, opened), rest);
        }
        let on_the_way =
            (0..shared).map(|depth| at(whole.clone(), &link.path[..depth]).call("type", Kind::Text));
        let crosses_list = Term::any(text!("'array' in [{}]", listed(on_the_way)));
        Term::choose(&crosses_list, at(row, &link.path), at(whole, &link.path))
    }

    /// The list that a loop goes through. With several sources, each row has a member for each.
    pub(super) fn rows(&mut self, over: usize) -> Term {
        let sources = &self.loops.all[over].sources;
        let (mut members, mut all_paths) = (Vec::new(), Vec::new());
        for (port, paths) in sources {
            let whole = self.output(port, None);
            if sources.len() == 1 {
                return rows_of(whole, &paths.iter().map(Vec::as_slice).collect::<Vec<_>>());
            }
            let column = self.column(port);
            all_paths.extend(paths.iter().map(|path| [std::slice::from_ref(&column), path].concat()));
            members.push((column, whole));
        }
        let side_by_side = Term::object(&members, self.loops.all[over].span);
        rows_of(side_by_side, &all_paths.iter().map(Vec::as_slice).collect::<Vec<_>>())
    }

    /// The part of a loop's row that stands for the port that `link` comes from.
    fn element(&mut self, over: usize, row: Term, link: &Link) -> Term {
        if self.loops.all[over].sources.len() == 1 {
            row
        } else {
            row.member(&self.column(&loops::port(link)))
        }
    }

    fn column(&mut self, (actor, port): &Port) -> Text {
        actor.map_or_else(|| port.clone(), |actor| self.variables.name(Purpose::Column(actor, port.clone())))
    }

    fn output(&mut self, (actor, port): &Port, reader: Option<usize>) -> Term {
        match *actor {
            None => Term::any(member("$", port)),
            Some(source) if self.diagram.actors[source].is_disabled => Term::null(),
            Some(source) => {
                let (kind, may_be_null) =
                    self.kinds.get(&(source, port.clone())).copied().unwrap_or((Kind::Any, true));
                let value = Term::new(self.variables.place(source, port), kind);
                if may_be_null || !self.has_surely_run(source, reader) { value.or_null() } else { value }
            }
        }
    }

    /// With no `reader`, at the start of the next level.
    fn has_surely_run(&self, source: usize, reader: Option<usize>) -> bool {
        let (diagram, stage) = (self.diagram, self.diagram.stage_of(source));
        let is_alone = diagram.levels[stage.level].len() == 1;
        let (level, comes_through) = match reader
            .map(|reader| (&diagram.actors[reader], diagram.stage_of(reader)))
        {
            None => (stage.level + 1, is_alone),
            Some((reader, own)) if own.level == stage.level => {
                (own.level, reader.stage == diagram.actors[source].stage && reader.role == Role::Plain)
            }
            Some((_, own)) => {
                (own.level, is_alone || matches!(&own.parents[..], [only] if only.value == stage.name.value))
            }
        };
        let is_in_same_pass =
            self.loops.innermost(stage.level).is_none_or(|inner| level < self.loops.all[inner].levels.end);
        comes_through && is_in_same_pass && !stage.has_handler
    }
}

pub(super) fn has_positions(input: &Input) -> bool {
    input.links.iter().any(|link| link.position.is_some())
}

/// A row for each pass of a loop over `paths`, in which they cross no list any more.
fn rows_of(whole: Term, paths: &[&[Text]]) -> Term {
    let written = paths.iter().filter_map(|path| match path {
        [] => None,
        [name] => Some(quoted(name)),
        names => Some(text!("[{}]", listed(names.iter().map(|name| quoted(name))))),
    });
    match listed(written) {
        paths if paths.is_empty() => whole.cast(Cast::List).or(Term::of(Vec::new())),
        paths => Term::new(text!("unnest({whole}, {paths})"), Kind::List),
    }
}

/// What a link gives that has no loop to run in. Of all the passes, the last would be left.
pub(super) fn picked(whole: Term, path: &[Text], mode: Mode) -> Term {
    let pick = match mode {
        Mode::Value => return dig(whole, path),
        Mode::First => "first",
        Mode::Iterate => "last",
    };
    at(rows_of(whole, &[path]).call(pick, Kind::Any), path)
}

fn at(value: Term, path: &[Text]) -> Term {
    path.iter().fold(value, |value, name| value.member(name))
}

/// What lies at `path`, in the first element of any list on the way.
fn dig(value: Term, path: &[Text]) -> Term {
    match path {
        [] => value,
        [name] if value.kind == Kind::Object => value.member(name),
        _ => Term::any(text!("dig({value}, {})", listed(path.iter().map(|name| quoted(name))))),
    }
}
