//! Static analysis: each mistake is reported once, under its rule and on its line.

use super::{Files, process};
use crate::folder::Folder;

/// `<a>` is the source of the link `a`, and `</a>` its target.
fn linked(activities: &str) -> String {
    let activities = activities.replace("<a>", r#"<empty><sources><source linkName="a"/></sources></empty>"#);
    let activities =
        activities.replace("</a>", r#"<empty><targets><target linkName="a"/></targets></empty>"#);
    format!(r#"<flow><links><link name="a"/></links>{activities}</flow>"#)
}

#[test]
fn each_names_its_rule_and_its_line() {
    let handled = |handler: &str, body: &str| {
        format!("<scope><faultHandlers><catchAll>{handler}</catchAll></faultHandlers>{body}</scope>")
    };
    let declaring = |declarations: &str| format!("<scope>{declarations}<empty/></scope>");
    let joining =
        r#"<empty><targets><joinCondition>$n</joinCondition><target linkName="a"/></targets></empty>"#;
    #[rustfmt::skip]
    let mistakes = [
        ("SA00004", r#"<if><condition expressionLanguage="urn:lisp">t</condition><empty/></if>"#.into()),
        ("SA00006", "<rethrow/>".into()),
        ("SA00008", "<compensate/>".into()),
        ("SA00010", declaring(r#"<variables><variable name="v" messageType="d:Nothing"/></variables>"#)),
        ("SA00016", declaring(r#"<partnerLinks><partnerLink name="p" partnerLinkType="d:Desk"/></partnerLinks>"#)),
        ("SA00021", r#"<assign><copy><from variable="refusal" property="d:id"/><to variable="n"/></copy></assign>"#.into()),
        ("SA00023", declaring(r#"<variables><variable name="v" type="xs:int"/><variable name="v" type="xs:int"/></variables>"#)),
        ("SA00024", declaring(r#"<variables><variable name="v.w" type="xs:int"/></variables>"#)),
        ("SA00033", "<assign><copy><from>1</from><to>1 + 1</to></copy></assign>".into()),
        ("SA00034", r#"<assign><copy><from variable="n" part="p"/><to variable="n"/></copy></assign>"#.into()),
        ("SA00046", r#"<invoke ADD><by-id/><doubling-n/></invoke>"#.into()),
        ("SA00048", r#"<invoke ADD inputVariable="n"/>"#.into()),
        ("SA00055", r#"<receive partnerLink="client" operation="more" variable="more"><by-id/><fromParts/></receive>"#.into()),
        ("SA00064", linked("<a></a>").replace("<links>", r#"<links><link name="a"/>"#)),
        ("SA00065", r#"<empty><targets><target linkName="b"/></targets></empty>"#.into()),
        ("SA00066", linked("<a>")),
        ("SA00070", linked("<a><while><condition>true()</condition></a></while>")),
        ("SA00071", linked(&("<a>".to_owned() + &handled("</a>", "<empty/>")))),
        ("SA00072", linked("<sequence></a><a></sequence>")),
        ("SA00073", linked(&format!("<a>{joining}"))),
        ("SA00077", handled(r#"<compensateScope target="nobody"/>"#, "<empty/>")),
        ("SA00088", r#"<receive TELL><correlations><correlation set="nothing"/></correlations></receive>"#.into()),
        ("SA00091", r#"<scope isolated="yes"><scope isolated="yes"><empty/></scope></scope>"#.into()),
        ("did you mean `ask`", "<note>$aks.n</note>".into()),
        ("did you mean `sequence`", "<sequnce/>".into()),
        ("put them in a <sequence>", "<scope><empty/><empty/></scope>".into()),
        ("<d:script> is not supported", "<extensionActivity><d:script/></extensionActivity>".into()),
        ("d:split", "<note>d:split($log)</note>".into()),
    ];
    let line = process("MISTAKE").lines().position(|line| line.contains("MISTAKE")).unwrap() + 2;
    let misreported = mistakes.iter().filter_map(|(rule, body): &(_, String)| {
        let ended = Files::of(&format!("\n{body}\n")).write(Folder::new(), "").weir(&["check", "desk.bpel"]);
        let is_right = ended.stdout.contains(" 1 error") && ended.stderr.contains(rule);
        (!is_right || !ended.stderr.contains(&format!("desk.bpel:{line}:")))
            .then(|| format!("{rule}: {}", ended.stderr))
    });
    let misreported: String = misreported.collect();
    assert!(misreported.is_empty(), "{misreported}");
}

#[test]
fn a_descriptor_that_binds_an_unknown_partner_link_is_suspect() {
    let files = Files::of("")
        .described(r#"<invoke partnerLink="clrek"><service name="d:Clerk" port="Clerk"/></invoke>"#);
    files.write(Folder::new(), "").weir(&["check"]).assert_error(0, "did you mean `clerk`");
}
