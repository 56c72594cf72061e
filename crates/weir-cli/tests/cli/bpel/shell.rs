//! A process with no server.

use super::{Files, element, envelope, process, text_of};
use crate::folder::Folder;

const HALVE: &str = "<if><condition>$ask.n mod 2</condition><fail/></if><note>$ask.n div 2</note>";

#[test]
fn it_runs_on_one_message_from_a_file() {
    let folder = Files::of(HALVE).write(Folder::new(), "").with("desk.zip", Files::of(HALVE).zip());
    let folder = folder.with("bare.xml", element("ask 8")).with("whole.xml", envelope(&element("ask 8")));
    for (process, input) in [("desk.bpel", "@bare.xml"), ("desk.zip", "@whole.xml")] {
        assert_eq!(text_of(folder.weir(&["run", process, "-i", input]).output(), "answer").unwrap(), "4");
    }
    folder.weir(&["run", "desk.bpel", "-i", &element("ask 3")]).assert_error(1, "oops");
    folder.weir(&["run", "desk.bpel", "-i", &element("aks 3")]).assert_error(2, "no operation takes");
    folder.weir(&["run", "desk.bpel"]).assert_error(2, "such as");
}

#[test]
fn the_namespace_of_the_drafts_is_read_too() {
    let draft = "http://schemas.xmlsoap.org/ws/2004/03/business-process/";
    let process = process(HALVE).replace("http://docs.oasis-open.org/wsbpel/2.0/process/executable", draft);
    let folder = Files::of("").with("desk.bpel", process).write(Folder::new(), "");
    assert_eq!(
        text_of(folder.weir(&["run", "desk.bpel", "-i", &element("ask 8")]).output(), "answer").unwrap(),
        "4"
    );
}

#[test]
fn it_is_converted_to_a_flow_that_can_be_read() {
    let folder = Files::of(HALVE).write(Folder::new(), "");
    insta::assert_snapshot!(folder.weir(&["convert", "desk.bpel"]).output());
}
