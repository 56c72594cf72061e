//! The top level of a stylesheet: its files, templates, variables and keys.

use foldhash::HashSet;

use super::instructions::{Compiler, allow, name_in, required, unsupported, wrong};
use super::{Global, Key, Rank, Rule, Space, Stylesheet, Template};
use crate::files::import;
use crate::namespace::XSLT;
use crate::xpath::{Number, Pattern, XPath};
use crate::{Kind, Load, Name, Node, Result, Text, Xml, resolve, text, trim, words};

/// A file, with the files that it is included in and imports.
struct Module {
    file: Text,
    xml: Xml,
    precedence: usize,
}

pub(super) fn compile(xml: &Xml, file: &str, load: Load<'_>) -> Result<Stylesheet> {
    let mut loader = Loader { load, modules: Vec::new(), open: Vec::new(), loaded: 0, precedence: 0 };
    loader.import(xml, file)?;
    let modules = loader.modules;
    let mut compiler = Compiler::default();
    let mut seen = HashSet::default();
    for module in &modules {
        for node in module.xml.root().elements().filter(|_| !is_simplified(&module.xml)) {
            let names = match node.local() {
                _ if node.name().namespace != XSLT => continue,
                "variable" | "param" => &mut compiler.globals,
                "template" => &mut compiler.templates,
                _ => continue,
            };
            let Some(name) = name_in(node, "name").map_err(|error| error.in_file(&module.file))? else {
                continue;
            };
            if !seen.insert((node.local() == "template", name.clone(), module.precedence)) {
                return Err(
                    wrong(node, text!("`{}` is declared twice", name.written())).in_file(&module.file)
                );
            }
            names.insert(name);
        }
    }
    let mut sheet = Stylesheet::default();
    for module in &modules {
        compiler.file = module.file.clone();
        sheet.add_module(module, &mut compiler).map_err(|error| error.in_file(&module.file))?;
    }
    // Among equals the last one wins.
    let by_rank = |a: Rank, b: Rank| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1));
    sheet.rules.reverse();
    sheet.rules.sort_by(|a, b| by_rank(a.rank, b.rank));
    sheet.spaces.reverse();
    sheet.spaces.sort_by(|a, b| by_rank(a.rank, b.rank));
    Ok(sheet)
}

/// Whether the whole file is one template for the document.
fn is_simplified(xml: &Xml) -> bool {
    xml.root().attribute_in(XSLT, "version").is_some()
}

struct Loader<'l> {
    load: Load<'l>,
    /// From the lowest precedence to the highest.
    modules: Vec<Module>,
    open: Vec<Text>,
    loaded: usize,
    precedence: usize,
}

impl Loader<'_> {
    fn import(&mut self, xml: &Xml, file: &str) -> Result<()> {
        let mut peers = Vec::new();
        self.include(xml, file, &mut peers)?;
        self.precedence += 1;
        let precedence = self.precedence;
        self.modules.extend(peers.into_iter().map(|(file, xml)| Module { file, xml, precedence }));
        Ok(())
    }

    fn include(&mut self, xml: &Xml, file: &str, peers: &mut Vec<(Text, Xml)>) -> Result<()> {
        self.open.push(file.into());
        let mut references =
            xml.root().elements().filter(|node| node.is(XSLT, "import") || node.is(XSLT, "include"));
        references
            .try_for_each(|node| {
                let location = resolve(file, required(node, "href")?);
                if self.open.contains(&location) {
                    return Err(wrong(node, text!("`{location:.200}` includes itself")));
                }
                let other = import(self.load, &location, node, self.loaded)?;
                self.loaded += 1;
                crate::deeper(|| match node.local() {
                    "import" => self.import(&other, &location),
                    _ => self.include(&other, &location, peers),
                })
            })
            .map_err(|error| error.in_file(file))?;
        self.open.pop();
        peers.push((file.into(), xml.clone()));
        Ok(())
    }
}

impl Stylesheet {
    fn add_module(&mut self, module: &Module, compiler: &mut Compiler) -> Result<()> {
        let root = module.xml.root();
        if is_simplified(&module.xml) {
            self.add_rules(Pattern::split(&XPath::at("/", root)?)?, None, module.precedence, None);
            self.templates
                .push(Template { parameters: Vec::new(), body: compiler.body([root].into_iter())? });
            return Ok(());
        }
        if !root.is(XSLT, "stylesheet") && !root.is(XSLT, "transform") {
            return Err(wrong(root, text!("<{}> is not an XSLT stylesheet", root.name().written())));
        }
        allow(root, &["version", "id", "exclude-result-prefixes"])?;
        root.children().try_for_each(|node| match node.kind() {
            Kind::Text if !trim(node.value()).is_empty() => {
                Err(wrong(node, "text must be inside a template"))
            }
            Kind::Element if node.name().namespace == XSLT => self.add(node, module.precedence, compiler),
            Kind::Element if node.name().namespace.is_empty() => {
                Err(wrong(node, text!("<{}> must be inside a template", node.local())))
            }
            _ => Ok(()),
        })
    }

    fn add(&mut self, node: Node<'_>, precedence: usize, compiler: &mut Compiler) -> Result<()> {
        match node.local() {
            "import" | "include" => {}
            "template" => self.add_template(node, precedence, compiler)?,
            "variable" | "param" => {
                let binding = compiler.binding(node)?;
                self.globals
                    .insert(binding.name.clone(), Global { binding, is_parameter: node.local() == "param" });
            }
            "key" => {
                allow(node, &["name", "match", "use"])?;
                let name = name_in(node, "name")?.ok_or_else(|| wrong(node, "a key needs a `name`"))?;
                let patterns = compiler.patterns(node, required(node, "match")?)?;
                self.keys.push(Key { name, patterns, value: compiler.path(node, required(node, "use")?)? });
            }
            "strip-space" | "preserve-space" => {
                for name in words(required(node, "elements")?) {
                    self.spaces.extend(compiler.patterns(node, name)?.into_iter().map(|pattern| Space {
                        rank: (precedence, pattern.default_priority()),
                        pattern,
                        strips: node.local() == "strip-space",
                    }));
                }
            }
            "output" => {
                // The result is a value, so how it would be written as bytes is for whoever prints it.
                allow(
                    node,
                    &[
                        "method",
                        "version",
                        "encoding",
                        "indent",
                        "omit-xml-declaration",
                        "standalone",
                        "media-type",
                    ],
                )?;
                match node.attribute("method") {
                    Some(method @ ("xml" | "text")) => self.gives_text = method == "text",
                    Some(other) => return Err(unsupported(node, text!("the output method `{other:.40}`"))),
                    None => {}
                }
            }
            other => return Err(unsupported(node, text!("<xsl:{other:.40}> at the top level"))),
        }
        Ok(())
    }

    fn add_template(&mut self, node: Node<'_>, precedence: usize, compiler: &mut Compiler) -> Result<()> {
        allow(node, &["match", "name", "mode", "priority"])?;
        let priority = node.attribute("priority").map(|priority| Number::parse(priority).to_f64());
        if priority.is_some_and(f64::is_nan) {
            return Err(wrong(node, "`priority` must be a number"));
        }
        if let Some(pattern) = node.attribute("match") {
            self.add_rules(compiler.patterns(node, pattern)?, name_in(node, "mode")?, precedence, priority);
        }
        match name_in(node, "name")? {
            Some(name) => _ = self.named.insert(name, self.templates.len()),
            None => _ = required(node, "match")?,
        }
        self.templates.push(compiler.template(node)?);
        Ok(())
    }

    /// For the template that is added next.
    fn add_rules(
        &mut self,
        patterns: Vec<Pattern>,
        mode: Option<Name>,
        precedence: usize,
        priority: Option<f64>,
    ) {
        for pattern in patterns {
            let rank = (precedence, priority.unwrap_or_else(|| pattern.default_priority()));
            self.rules.push(Rule { pattern, mode: mode.clone(), rank, template: self.templates.len() });
        }
    }
}
