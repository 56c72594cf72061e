//! The tutorial, followed from top to bottom in one shell.

use std::fs;
use std::net::TcpListener;
use std::path::Path;

use crate::folder::{Ended, Folder, WEIR, repository};

/// Ends what one block has printed.
const SEPARATOR: &str = "<end of a block>";

#[test]
fn every_command_succeeds_and_prints_what_the_page_shows() {
    let page = fs::read_to_string(repository("docs/tutorial.md")).unwrap();
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    // A reader sees that the server has started before typing on.
    let serve = format!(
        "wait; weir serve --listen {address} &\nuntil curl -sf {address}/healthz; do jobs %%; sleep 0.1; done"
    );
    let mut script = format!("set -e; PATH='{}':$PATH\n", Path::new(WEIR).parent().unwrap().display());
    script += "trap 'kill -9 $(jobs -p) 2>/dev/null || true' EXIT\n";
    let mut expected = Vec::new();
    for (language, block) in page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
        match language {
            "yaml" => {
                script += &format!("cat >{} <<'END'\n{block}END\n", &block.lines().next().unwrap()[2..])
            }
            "sh" => {
                let block = block.replace("weir serve &", &serve).replace("localhost:8080", &address);
                script +=
                    &block.replace("sleep 1\n", "until weir runs | grep -q succeeded; do sleep 0.1; done\n");
                script += &format!("echo '{SEPARATOR}'\n");
                expected.push("");
            }
            _ => *expected.last_mut().unwrap() = block,
        }
    }
    let folder = Folder::new();
    let ended = Ended::of(&mut folder.command("timeout", &["60", "bash", "-c", &script]));
    for (printed, expected) in ended.output().split(SEPARATOR).zip(expected) {
        assert!(printed.ends_with(expected), "{printed:?} instead of {expected:?}");
    }
}
