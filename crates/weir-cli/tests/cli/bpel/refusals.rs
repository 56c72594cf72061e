//! What is refused at the door, and changes nothing.

use super::{Files, WSDL, element, envelope, process, text_of};
use crate::folder::Folder;
use crate::serve::{Served, column};

const DOCTYPE: &str = r#"<!DOCTYPE x [<!ENTITY e SYSTEM "beside.txt">]>"#;

fn deep() -> String {
    "<a>".repeat(100_000) + &"</a>".repeat(100_000)
}

fn serving_one() -> Served {
    let served = Served::start(Folder::new().with("beside.wsdl", WSDL));
    served.upload("desk", &Files::of("<note>'first'</note>")).expect(201);
    served
}

#[test]
fn uploads() {
    let (served, good) = (serving_one(), || Files::of(""));
    let importing = |location: &str| good().with("desk.bpel", process("").replace("desk.wsdl", location));
    let beside = served.folder.path("beside.wsdl");
    let nested = "<sequence>".repeat(70) + "<empty/>" + &"</sequence>".repeat(70);
    for (files, cause) in [
        (good().with("desk.bpel", DOCTYPE.to_owned() + &process("")), "DTD"),
        (good().with("desk.wsdl", DOCTYPE.to_owned() + WSDL), "DTD"),
        (good().with("deploy.xml", DOCTYPE.to_owned() + "<deploy/>"), "DTD"),
        (importing("../beside.wsdl"), "outside the package"),
        (importing(beside.to_str().unwrap()), "beside.wsdl"),
        (importing(&format!("{}/healthz", served.url)), "/healthz"),
        (good().with("desk.wsdl", WSDL.replace("types/", "types/../../")), "outside the package"),
        (good().with("../escaped.txt", "x"), "escaped.txt"),
        (good().with("zeros.xsd", vec![0; 65 << 20]), "limit of 64 MiB"),
        (good().with("desk.bpel", deep()), "256"),
        (Files::of(&nested), "limit of 64"),
        (good().without("desk.bpel"), "no process"),
        (good().with("twin.bpel", process("")), "also defines"),
    ] {
        served.upload("desk", &files).assert_problem(422, cause);
    }
    served.upload("a%2Fb", &good()).assert_problem(422, "a package's name");
    served.post("/api/v1/packages?name=desk", "{}").assert_problem(422, "not a zip");

    let served = served.restart();
    assert_eq!(column(&served.get("/api/v1/packages").expect(200), "packages", "name"), ["desk"]);
    assert_eq!(served.call("desk", "ask 1"), "first");
}

#[test]
fn messages() {
    let (served, good) = (serving_one(), envelope(&element("ask 1")));
    let header = r#"<s:Header><h xmlns="urn:h" s:mustUnderstand="1"/></s:Header><s:Body>"#;
    for (message, status, cause) in [
        (DOCTYPE.to_owned() + &good, 400, "DTD"),
        (envelope(&deep()), 413, "256"),
        (good[..60].into(), 400, ""),
        (element("ask 1"), 500, "expected a SOAP envelope"),
        (envelope(&element("aks 1")), 500, "there are <{urn:desk}ask>"),
        (good.replace("<s:Body>", header), 500, "is not understood"),
    ] {
        let answer = served.request("POST", "/soap/desk/Desk").body("text/xml", message).send();
        assert!(
            answer.status == status && text_of(&answer.body, "faultstring").unwrap().contains(cause),
            "{answer:?}"
        );
    }
    assert_eq!(column(&served.get("/api/v1/runs").expect(200), "runs", "id"), [""; 0]);
}
