//! Saved runs. An input is a flow, since only a run of one can make state that gets past the checksum.

#![no_main]

use std::hash::{DefaultHasher, Hash, Hasher};

use weir_engine::Run;
use weir_fuzz::flows::compile;
use weir_fuzz::host::Host;
use weir_value::Shelf;

weir_fuzz::text_target!(check);

/// The format without a checksum, in which any bytes reach the decoder, and how long a header with one is.
const UNCHECKED_FORMAT: u8 = 1;
const HEADER: usize = 5;

fn check(text: &str) {
    let Some(program) = compile("main.yaml", text).1 else { return };
    let Some(host) = Host::new(&program) else { return };
    let mut dice = DefaultHasher::new();
    let reloaded = host.run(|run| {
        let saved = run.save(&program, &mut Shelf::default());
        text.hash(&mut dice);
        let (mut damaged, roll) = (saved.root.clone(), dice.finish());
        damaged[(roll >> 8) as usize % saved.root.len()] ^= (roll as u8).max(1);
        assert!(Run::load(&program, &damaged, saved.pieces.clone()).is_err());
        _ = Run::load(&program, &[&[UNCHECKED_FORMAT], &damaged[HEADER..]].concat(), saved.pieces.clone());
        *run = Run::load(&program, &saved.root, saved.pieces).unwrap().0;
    });
    // As text, since equality overlooks the order of an object's members.
    assert_eq!(format!("{reloaded:?}"), format!("{:?}", host.run(|_| {})));
}
