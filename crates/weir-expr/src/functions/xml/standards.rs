//! Validating against schemas, and transforming with stylesheets.

use std::cell::RefCell;
use std::rc::Rc;

use weir_value::{List, Object, Result, Text, Value, Xml, text};
use weir_xml::xsd::{Problem, Schemas};
use weir_xml::xslt::{Output, Stylesheet};
use weir_xml::{Error, ErrorKind, Name};

use super::document;
use super::kept::{self, Kept};
use super::query::{Meter, item};
use crate::call::Call;

/// By a document, or several, and the files that they may import.
type BySource<T> = RefCell<Kept<(Value, Value), Rc<T>>>;

fn compiled<T>(
    kept: &'static std::thread::LocalKey<BySource<T>>,
    source: &Value,
    files: &Value,
    compile: impl FnOnce(weir_xml::Load<'_>) -> weir_xml::Result<T>,
) -> weir_xml::Result<Rc<T>> {
    let size = source.size() + files.size();
    kept::get(kept, &(source.clone(), files.clone()), size, || {
        compile(&mut |file| files.xml_file(file)).map(Rc::new)
    })
}

fn parsed(source: &Value, kind: ErrorKind) -> weir_xml::Result<Xml> {
    let parsed = source
        .to_xml()
        .unwrap_or_else(|| Err(Error::new(kind, text!("expected XML, not {}", source.describe()))));
    parsed.map_err(|error| error.of_kind(kind))
}

pub(super) fn schemas(source: &Value, files: &Value) -> weir_xml::Result<Rc<Schemas>> {
    thread_local!(static KEPT: BySource<Schemas> = RefCell::default());
    compiled(&KEPT, source, files, |load| {
        let each = source.as_list().map_or(std::slice::from_ref(source), |list| list);
        let documents = each.iter().map(|one| Ok((Text::new(), parsed(one, ErrorKind::Schema)?)));
        Schemas::compile(&documents.collect::<weir_xml::Result<Vec<_>>>()?, load)
    })
}

pub(super) fn stylesheet(source: &Value, files: &Value) -> weir_xml::Result<Rc<Stylesheet>> {
    thread_local!(static KEPT: BySource<Stylesheet> = RefCell::default());
    compiled(&KEPT, source, files, |load| {
        Stylesheet::compile(&parsed(source, ErrorKind::Stylesheet)?, "", load)
    })
}

pub(super) fn validate(call: &Call<'_>) -> Result<Value> {
    let [as_type, files] = call.options(2, ["type", "files"])?;
    let as_type = as_type
        .present()
        .map(|name| Ok::<_, weir_value::Fault>(Name::parse(&name.to_text()?, |_| None)?))
        .transpose()?;
    let (xml, schemas, meter) = (document(call, 0)?, schemas(call.whole(1)?, files)?, Meter::new(call));
    let problems = schemas.validate(xml.root(), as_type.as_ref(), &|work| meter.spend(work));
    let entry = |Problem { path, message }| {
        Object::from_iter([("path", Value::from(path)), ("message", message.into())])
    };
    Ok(problems.map_err(|error| meter.explain(error))?.into_iter().map(entry).collect::<List>().into())
}

pub(super) fn transform(call: &Call<'_>) -> Result<Value> {
    let [parameters, files] = call.options(2, ["parameters", "files"])?;
    let (xml, sheet, meter) = (document(call, 0)?, stylesheet(call.whole(1)?, files)?, Meter::new(call));
    let not_an_object = || call.fault(text!("`parameters` must be an object, not {}", parameters.describe()));
    let parameters =
        parameters.present().map(|given| given.as_object().ok_or_else(not_an_object)).transpose()?;
    let mut given = Vec::new();
    for (name, value) in parameters.into_iter().flat_map(Object::iter).filter(|(_, value)| !value.is_null()) {
        let unfit =
            || call.fault(text!("`{name:.80}` is {}, which a stylesheet cannot read", value.describe()));
        given.push((Name::parse(name, |_| None)?, item(value, given.len() + 1).ok_or_else(unfit)?));
    }
    let spend = |work| meter.spend(work);
    Ok(match sheet.apply(&xml, &given, &spend).map_err(|error| meter.explain(error))? {
        Output::Xml(xml) => xml.into(),
        Output::Text(text) => text.into(),
    })
}
