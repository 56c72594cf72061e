//! The declarations of the functions, and the page that is made from them.

use std::collections::BTreeSet;
use std::fmt::Write;

use weir_expr::functions::{self, CATEGORIES};

use crate::support::gives;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/functions.md");

const OPENING: &str = "\
<!-- Made from crates/weir-expr/src/functions by `WEIR_UPDATE_DOCS=1 cargo test -p weir-expr`. -->

# Functions

Any [expression](expressions.md) can call these. In a signature, `?` marks an optional argument, `...` stands for any
number of them, and `=>` is a lambda, which may leave out its later parameters. No function changes its arguments.
An argument of the wrong type fails with the code `expression`, and a result over a [limit](limits.md) with `tooLarge`.
";

fn page() -> Result<String, std::fmt::Error> {
    let mut page = format!("{OPENING}\n| Section | Functions |\n| --- | --- |\n");
    for category in CATEGORIES {
        let anchor = category.title.to_lowercase().replace(' ', "-");
        let names: Vec<_> =
            category.functions.iter().map(|function| format!("`{}`", function.name())).collect();
        writeln!(page, "| [{}](#{anchor}) | {} |", category.title, names.join(" "))?;
    }
    for category in CATEGORIES {
        writeln!(page, "\n## {}\n\n{}\n", category.title, category.introduction)?;
        writeln!(page, "| Function | Gives | Examples |\n| --- | --- | --- |")?;
        for function in category.functions {
            let examples: Vec<_> = function
                .examples
                .iter()
                .map(|(expression, result)| format!("`{expression}` → `{result}`"))
                .collect();
            let examples = examples.join("<br>").replace('|', "\\|");
            writeln!(page, "| `{}` | {} | {examples} |", function.signature, function.summary)?;
        }
    }
    Ok(page)
}

#[test]
fn every_example_gives_what_it_says() {
    let examples: Vec<_> = functions::all().flat_map(|function| function.examples).copied().collect();
    gives("{}", &examples);
}

#[test]
fn every_function_has_a_name_of_its_own_and_an_example_that_calls_it() {
    let mut names = BTreeSet::new();
    for function in functions::all() {
        let call = format!("{}(", function.name());
        assert!(names.insert(function.name()), "{call} is declared twice");
        assert!(function.examples.iter().any(|(expression, _)| expression.contains(&call)), "{call}");
    }
}

#[test]
fn the_reference_page_is_what_the_declarations_give() {
    let page = page().unwrap();
    if std::env::var_os("WEIR_UPDATE_DOCS").is_some() {
        std::fs::write(PAGE, &page).unwrap();
    }
    let saved = std::fs::read_to_string(PAGE).unwrap();
    assert!(
        saved.lines().eq(page.lines()),
        "docs/functions.md is stale; run this test with WEIR_UPDATE_DOCS=1"
    );
}
