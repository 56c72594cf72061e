//! XSLT.

use weir_xml::xpath::Item;
use weir_xml::xslt::{Output, Stylesheet};
use weir_xml::{Name, Result, UNMETERED};

use crate::{assert_refused, only, xml};

const SOURCE: &str = r#"<r> <i g="b">10</i><i g="a">9</i><i g="b">2</i><!--c--></r>"#;

/// `<:name>` is short for `<xsl:name>`.
fn stylesheet(body: &str) -> String {
    let body = body.replace("<:", "<xsl:").replace("</:", "</xsl:");
    format!(
        "<xsl:stylesheet version='1.0' xmlns:xsl='http://www.w3.org/1999/XSL/Transform'>{body}</xsl:stylesheet>"
    )
}

fn compile(body: &str) -> Result<Stylesheet> {
    let base = stylesheet(
        "<:template match='i' priority='9'>base</:template><:template match='r'><o><:apply-templates select='i[1]'/></o></:template>",
    );
    Stylesheet::compile(&xml(&stylesheet(body)), "main.xsl", &mut only("base.xsl", &base))
}

fn run(body: &str) -> Result<String> {
    Ok(
        match compile(body)?.apply(
            &xml(SOURCE),
            &[(Name::new("", "p"), Item::Text("given".into()))],
            UNMETERED,
        )? {
            Output::Xml(xml) => xml.to_string(),
            Output::Text(text) => text.to_string(),
        },
    )
}

fn at_root(content: &str) -> String {
    format!("<:template match='/r'><o>{content}</o></:template>")
}

#[test]
fn stylesheets_give_what_the_standard_says() {
    let copy =
        "<:template match='@*|node()'><:copy><:apply-templates select='@*|node()'/></:copy></:template>";
    for (top, content, expected) in [
        (copy, None, SOURCE),
        ("<:output method='text'/>", None, " 1092"),
        ("<:output method='text'/><:strip-space elements='*'/>", None, "1092"),
        ("<:import href='base.xsl'/><:template match='*[@g]'>own</:template>", None, "<o>own</o>"),
        ("<:include href='base.xsl'/><:template match='*[@g]'>own</:template>", None, "<o>base</o>"),
        (
            "<:variable name='v' select='$p'/><:param name='p' select='1'/>",
            Some("<a k='{$v}{{{\"}\"}'/>"),
            r#"<o><a k="given{}"/></o>"#,
        ),
        (
            "",
            Some(
                "<:for-each select='i'><:sort data-type='number'/><:value-of select='concat(position(), \":\", .)'/>;</:for-each>",
            ),
            "<o>1:2;2:9;3:10;</o>",
        ),
        (
            "",
            Some(
                "<:for-each select='i'><:sort select='@g' order='descending'/><:sort/><:value-of select='.'/>;</:for-each>",
            ),
            "<o>10;2;9;</o>",
        ),
        (
            "<:template match='i' mode='m'>a</:template><:template match='r/i[2]' mode='m'>b</:template>",
            Some("<:apply-templates select='i' mode='m'/>"),
            "<o>aba</o>",
        ),
        (
            "<:key name='k' match='i' use='@g'/>",
            Some(
                "<:for-each select='i[generate-id() = generate-id(key(\"k\", @g))]'><:value-of select='sum(../i[@g = current()/@g])'/>;</:for-each>",
            ),
            "<o>12;9;</o>",
        ),
        (
            "<:template name='n'><:param name='n' select='3'/><:if test='$n'><:value-of select='$n'/><:call-template name='n'><:with-param name='n' select='$n - 1'/></:call-template></:if></:template>",
            Some("<:call-template name='n'/>"),
            "<o>321</o>",
        ),
        (
            "",
            Some(
                "<:variable name='v'><a>1</a></:variable><:choose><:when test='$v = 2'>no</:when><:otherwise><:copy-of select='$v'/></:otherwise></:choose>",
            ),
            "<o><a>1</a></o>",
        ),
        (
            "",
            Some(
                "<:element name='{name()}' namespace='urn:n'><:attribute name='k'>1</:attribute><:text> </:text><a/></:element>",
            ),
            r#"<o><r xmlns="urn:n" k="1"> <a xmlns=""/></r></o>"#,
        ),
    ] {
        assert_eq!(run(&(top.to_owned() + &content.map(at_root).unwrap_or_default())).unwrap(), expected);
    }
}

#[test]
fn what_is_wrong_or_unsupported_is_refused_though_it_would_never_run() {
    for (content, words) in [
        ("<:number/>", "main.xsl, line 1: <xsl:number> is not supported"),
        ("<:value-of select='document(\"a\")'/>", "`document` is not supported"),
        (
            "<:value-of select='.' disable-output-escaping='yes'/>",
            "`disable-output-escaping` on <xsl:value-of>",
        ),
        ("<a xsl:use-attribute-sets='s'/>", "`xsl:use-attribute-sets` is not supported"),
        ("<:call-template name='gone'/>", "no template named `gone`"),
        ("<a><:variable name='v'/></a><:copy-of select='$v'/>", "`$v` is not declared"),
    ] {
        assert_refused(compile(&format!("<:template match='never'>{content}</:template>")), words);
    }
    assert_refused(compile("<:output method='html'/>"), "`html` is not supported");
    assert_refused(compile("<:include href='main.xsl'/>"), "includes itself");
}

#[test]
fn a_run_that_cannot_end_well_says_why() {
    assert_refused(run(""), "not one element");
    assert_refused(run("<:template match='/'><:apply-templates select='.'/></:template>"), "10000 levels");
    assert_refused(
        run(&at_root("<:message terminate='yes'>no <:value-of select='i'/></:message>")),
        "line 1: no 10",
    );
    assert_refused(
        run(&("<:variable name='v' select='$v'/>".to_owned() + &at_root("<a k='{$v}'/>"))),
        "depends on itself",
    );
}
