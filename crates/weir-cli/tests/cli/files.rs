//! Files as other systems save them, and YAML and JSON as they are written.

use crate::folder::Folder;

const FLOW: &str = "steps:
  - type: invoke
    service: Grüße
  - type: map
    set:
      lines: |
        ${name}
        ${$$.vars.city}
";
const CALLEE: &str = "{\n\t\"steps\": [{\"type\": \"map\", \"set\": {\"smile\": \"\\ud83d\\ude00\"}}]\n}\n";

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

const WAYS_TO_SAVE: [fn(&str) -> Vec<u8>; 5] = [
    |text| text.into(),
    |text| format!("\u{feff}{text}").into(),
    |text| text.replace('\n', "\r\n").into(),
    |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
    |text| utf16(&text.replace('\n', "\r\n")),
];

#[test]
fn byte_order_marks_crlf_and_folders_with_spaces_and_accents_change_nothing() {
    for save in WAYS_TO_SAVE {
        let folder = Folder::new()
            .with("Mes flux à moi/weir.yaml", save("vars:\n  city: Köln\n"))
            .with("Mes flux à moi/née ici/le flux.yaml", save(FLOW))
            .with("Mes flux à moi/Grüße.json", save(CALLEE))
            .with("les données/in.json", save("{\n  \"name\": \"Zoë\"\n}\n"));
        let ended =
            folder.weir(&["run", "Mes flux à moi/née ici/le flux.yaml", "-i", "@les données/in.json"]);
        assert_eq!(ended.output(), r#"{"name":"Zoë","smile":"😀","lines":"Zoë\nKöln\n"}"#);
    }
}

#[test]
fn nor_do_they_move_a_mistake() {
    for save in WAYS_TO_SAVE {
        let folder = Folder::new().with("flow.yaml", save(&FLOW.replace("${name}", "${uper(name)}")));
        let ended = folder.run("{}");
        ended.assert_error(2, "--> flow.yaml:3:14");
        ended.assert_error(2, "--> flow.yaml:7:11");
    }
}

#[test]
fn plain_scalars_anchors_and_merges_mean_what_yaml_says() {
    for (yaml, json) in [
        ("[~, Null, TRUE, false, !!str 1]", r#"[null,null,true,false,"1"]"#),
        ("[0x1F, 0o17, +5, 1e3, .5, 0x+5, .inf]", r#"[31,15,5,1000,0.5,"0x+5",".inf"]"#),
        ("{1.10: a, null: b, true: c}", r#"{"1.10":"a","null":"b","true":"c"}"#),
        ("[&base {a: 1, b: 2}, {<<: *base, b: 3}]", r#"[{"a":1,"b":2},{"b":3,"a":1}]"#),
    ] {
        let flow = format!("---\nsteps: [{{type: map, replace: {yaml}}}]\n...\n");
        assert_eq!(Folder::with_flow(&flow).run("{}").output(), json);
    }
}
