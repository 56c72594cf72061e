//! What the sheets of a workbook share: their list, the table of texts and the cell formats.

use std::collections::HashMap;
use std::io::{Read, Seek};

use quick_xml::events::Event;
use weir_value::{Result, Text, limits, text};

use super::number::Meaning;
use super::xml::{Archive, attributes, damaged, unescape};

#[derive(Default)]
pub(super) struct Workbook {
    pub sheets: Vec<Sheet>,
    pub texts: Vec<Text>,
    /// By the number of a cell's style.
    pub meanings: Vec<Meaning>,
    pub starts_1904: bool,
}

pub(super) struct Sheet {
    pub name: Text,
    pub part: Text,
    pub is_hidden: bool,
}

/// The parts that one part refers to: by id, the kind and the name.
type Relations = HashMap<Text, (Text, Text)>;

impl Workbook {
    pub(super) fn read(archive: &mut Archive<impl Read + Seek>) -> Result<Self> {
        let main = of_kind(&relations(archive, "")?, "officeDocument")
            .ok_or_else(|| damaged("it has no main part"))?;
        let related = relations(archive, &main)?;
        let mut workbook = Self::default();
        archive.part(&main)?.each_element(|name, element| {
            if name == "workbookPr" {
                let [flag] = attributes(element, ["date1904"])?;
                workbook.starts_1904 |= flag == "1" || flag == "true";
            } else if name == "sheet" {
                let [name, id, state] = attributes(element, ["name", "id", "state"])?;
                let (kind, part) = related.get(&id).ok_or_else(|| damaged("a sheet is missing"))?;
                if kind == "worksheet" {
                    let is_hidden = !state.is_empty() && state != "visible";
                    workbook.sheets.push(Sheet { name: unescape(&name), part: part.clone(), is_hidden });
                }
            }
            Ok(())
        })?;
        if workbook.sheets.is_empty() {
            return Err(damaged("it has no sheet"));
        }
        if let Some(styles) = of_kind(&related, "styles") {
            workbook.meanings = meanings(archive, &styles)?;
        }
        if let Some(table) = of_kind(&related, "sharedStrings") {
            workbook.texts = texts(archive, &table)?;
        }
        Ok(workbook)
    }
}

fn relations(archive: &mut Archive<impl Read + Seek>, part: &str) -> Result<Relations> {
    let (folder, name) = part.split_at(part.rfind('/').map_or(0, |slash| slash + 1));
    let mut relations = Relations::new();
    archive.part(&text!("{folder}_rels/{name}.rels"))?.each_element(|_, element| {
        let [id, kind, target] = attributes(element, ["Id", "Type", "Target"])?;
        let part = target.strip_prefix('/').map_or_else(|| text!("{folder}{target}"), Text::from);
        relations.insert(id, (kind.rsplit('/').next().unwrap_or_default().into(), part));
        Ok(())
    })?;
    Ok(relations)
}

fn of_kind(relations: &Relations, wanted: &str) -> Option<Text> {
    relations.values().filter(|(kind, _)| kind == wanted).map(|(_, part)| part).min().cloned()
}

fn meanings(archive: &mut Archive<impl Read + Seek>, part: &str) -> Result<Vec<Meaning>> {
    let (mut spelled, mut meanings, mut section) = (HashMap::new(), Vec::new(), Text::new());
    archive.part(part)?.each_element(|name, element| {
        match (name, section.as_str()) {
            ("numFmts" | "cellStyleXfs" | "cellXfs" | "dxfs", _) => section = name.into(),
            ("numFmt", "numFmts") => {
                let [id, format] = attributes(element, ["numFmtId", "formatCode"])?;
                spelled.insert(id, Meaning::of(&format));
            }
            ("xf", "cellXfs") => {
                let [id] = attributes(element, ["numFmtId"])?;
                meanings.push(
                    spelled.get(&id).copied().unwrap_or_else(|| Meaning::built_in(id.parse().unwrap_or(0))),
                );
            }
            _ => {}
        }
        limits::check_list(meanings.len())
    })?;
    Ok(meanings)
}

fn texts(archive: &mut Archive<impl Read + Seek>, part: &str) -> Result<Vec<Text>> {
    let (mut part, mut texts, mut text) = (archive.part(part)?, Vec::new(), String::new());
    loop {
        match part.next()? {
            Event::Start(element) if element.local_name().into_inner() == "si" => {
                part.content(&mut text)?;
                texts.push(unescape(&text));
                limits::check_list(texts.len())?;
            }
            Event::Eof => return Ok(texts),
            _ => {}
        }
    }
}
