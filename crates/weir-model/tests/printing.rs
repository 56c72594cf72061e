//! Printing a document as YAML.

use std::collections::BTreeMap;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use weir_model::document::{self, to_yaml};
use weir_model::{Content, Name, Node, Report, Source, Span};

fn read(yaml: &str) -> Node {
    let mut report = Report::new(Arc::new(Source::new("test.yaml", yaml)));
    let node = document::parse(&mut report);
    assert!(report.diagnostics().is_empty(), "{:?} in\n{yaml}", report.diagnostics());
    node.unwrap()
}

#[test]
fn a_tidy_document_is_printed_as_it_was_written() {
    let yaml = r#"name: Price an order
plain: [system.math:Add, no, 12:30, 1.10, null, größe]
quoted: ["007", "true", "", " a", "a: b", "a, b", "!done", '"\d"', "\u0007", "<<"]
total: ${sum(lines, line => line.price)}
steps:
  - {type: map, set: {total: "${total * 2}"}}
  - type: script
    code: |
      if (total > 100) {

        total - 5
      }
  - type: sequence
    steps: [{type: wait, for: 2s}]
    description: >-
      Text that is too long for its line is folded at its spaces, so that nobody has to scroll to
      the right to read it.
levels:
  - - {name: Large}
    - {name: Small, steps: []}
"#;
    assert_eq!(to_yaml(&read(yaml)), yaml);
}

fn any_text() -> impl Strategy<Value = String> {
    let awkward =
        ["null", "~", "1e9999", "0x1F", ".5", "<<", "---", "...", ": ", " #", "\n", "\n\n", " ", "\t"];
    let piece = prop_oneof![
        4 => proptest::sample::select(awkward.to_vec()).prop_map(String::from),
        4 => "[ -~]",
        4 => "[a-z]{1,12} ?",
        1 => "[\r\u{85}\u{a0}\u{2028}\u{feff}\u{0}é🦀]",
        1 => any::<char>().prop_map(String::from),
    ];
    prop_oneof![
        20 => proptest::collection::vec(piece.clone(), 0..4).prop_map(|pieces| pieces.concat()),
        6 => proptest::collection::vec(piece, 0..30).prop_map(|pieces| pieces.concat()),
        2 => "([!-~]{1,20} ){5,20}[a-z]",
        1 => "k{990,1100}",
    ]
}

fn any_node() -> impl Strategy<Value = Node> {
    let node = |content| Node { content, span: Span::default() };
    let number = |spelling: String| Content::Number(spelling.parse().unwrap(), spelling.into());
    let scalar = prop_oneof![
        1 => Just(Content::Null),
        1 => any::<bool>().prop_map(Content::Bool),
        1 => "-?[0-9]{1,25}(\\.[0-9]{1,5})?(e-?[0-9])?".prop_map(number),
        6 => any_text().prop_map(|text| Content::Text(text.into())),
    ];
    scalar.prop_map(node).prop_recursive(6, 40, 4, move |inner| {
        let mapping = |entries: BTreeMap<String, Node>| {
            Content::Mapping(
                entries.into_iter().map(|(key, node)| (Name::new(key, node.span), node)).collect(),
            )
        };
        prop_oneof![
            proptest::collection::vec(inner.clone(), 0..4).prop_map(Content::List),
            proptest::collection::btree_map(any_text(), inner, 0..4).prop_map(mapping),
        ]
        .prop_map(node)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn what_is_printed_reads_back_the_same(node in any_node()) {
        let printed = to_yaml(&node);
        let again = read(&printed);
        prop_assert_eq!(again.to_value().to_string(), node.to_value().to_string(), "{}", printed);
        prop_assert_eq!(to_yaml(&again), printed);
    }
}
