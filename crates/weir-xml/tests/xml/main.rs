//! XML and its standards, tested through the public API.

mod documents;
mod paths;
mod schemas;
mod services;
mod stylesheets;

use weir_xml::{Result, Xml, no_files};

#[track_caller]
fn xml(text: &str) -> Xml {
    Xml::parse(text).unwrap_or_else(|error| panic!("{error} in {text}"))
}

/// Loads one file.
fn only(name: &str, text: &str) -> impl FnMut(&str) -> Result<Xml> {
    move |location| if location == name { Xml::parse(text) } else { no_files(location) }
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "`{words}` is not in: {message}");
}
