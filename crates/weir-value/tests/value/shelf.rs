//! Storing a value again and again.

use std::collections::BTreeMap;

use proptest::prelude::*;
use weir_value::{List, Object, Piece, Shelf, Value};

/// Keeps what a store would.
#[derive(Default)]
struct Disk {
    shelf: Shelf,
    root: Vec<u8>,
    pieces: BTreeMap<(u64, u64), Piece>,
}

impl Disk {
    /// Says how many bytes that took.
    fn write(&mut self, value: &Object) -> usize {
        let packed = self.shelf.pack(value);
        let written = packed.root.len() + packed.pieces.iter().map(|piece| piece.bytes.len()).sum::<usize>();
        self.pieces.retain(|(part, _), _| !packed.discarded_parts.contains(part));
        for piece in packed.pieces {
            assert!(self.pieces.insert((piece.part, piece.offset), piece).is_none());
        }
        self.root = packed.root;
        written
    }

    fn read(&self) -> (Object, Shelf) {
        Shelf::unpack(&self.root, self.pieces.values().cloned().collect()).unwrap()
    }
}

fn numbers(count: usize) -> List {
    (0..count).collect()
}

fn change(pipeline: &mut Object, name: &str, change: impl FnOnce(&mut Value)) {
    let changed = pipeline.update(&name.into(), |value| {
        change(value);
        Ok(())
    });
    changed.unwrap();
}

#[test]
fn large_values_are_written_once_and_growing_ones_are_added_to() {
    let by_name: Object = (0..5000).map(|n| (n.to_string(), n)).collect();
    let mut pipeline = Object::from_iter([
        ("text", Value::from("x".repeat(1 << 20))),
        ("list", numbers(100_000).into()),
        ("byName", by_name.into()),
    ]);
    let mut disk = Disk::default();
    assert!(disk.write(&pipeline) > 1 << 20);
    for pass in 0..6 {
        if pass == 3 {
            (pipeline, disk.shelf) = disk.read();
        }
        pipeline.insert("pass", pass);
        change(&mut pipeline, "list", |list| {
            let Value::List(list) = list else { panic!() };
            list.push(pass.into()).unwrap();
        });
        change(&mut pipeline, "byName", |object| {
            let Value::Object(object) = object else { panic!() };
            object.insert(format!("new{pass}"), pass);
        });
        assert!(disk.write(&pipeline) < 100);
    }
    assert_eq!(disk.read().0, pipeline);
    disk.write(&Object::new());
    assert!(disk.pieces.is_empty() && disk.shelf.is_empty());
}

proptest! {
    #![proptest_config(crate::support::seeded(48))]

    #[test]
    fn what_is_read_is_what_was_written_last(edits in prop::collection::vec((0..9, 0..3_usize, 0..3_usize), 1..25)) {
        let (mut pipeline, mut disk) = (Object::new(), Disk::default());
        for (edit, target, source) in edits {
            let (target, other) = (target.to_string(), Value::from(pipeline.get(&source.to_string())));
            let other = if other.size() > 100_000 { Value::Null } else { other };
            change(&mut pipeline, &target, |value| match (edit, &mut *value) {
                (0, _) => *value = numbers(600).into(),
                (1, _) => *value = "é".repeat(5000 + source).into(),
                (2, _) => *value = other,
                (3 | 4, Value::List(list)) => list.push(other).unwrap(),
                (5, Value::List(list)) => list.update(0, |first| *first = other),
                (6, Value::List(list)) => _ = list.remove(0),
                (7, Value::List(list)) => list.update(list.len() - 1, |last| {
                    if let Value::List(inner) = last {
                        inner.push(7.into()).unwrap();
                    }
                }),
                _ => {}
            });
            disk.write(&pipeline);
            let (read, shelf) = disk.read();
            prop_assert!(read == pipeline);
            if edit == 8 {
                (pipeline, disk.shelf) = (read, shelf);
            }
        }
        disk.write(&Object::new());
        prop_assert!(disk.pieces.is_empty());
    }
}

#[test]
fn an_abridged_value_is_short_and_shows_every_member_that_fits() {
    let value = weir_value::object! {"rows" => numbers(100_000), "text" => "é".repeat(100_000), "id" => 7};
    let abridged = value.abridged(1000);
    assert!(abridged.size() < 1000);
    assert_eq!(abridged.get("id"), Some(&7.into()));
    let (note, shown) = abridged.get("rows").unwrap().as_list().unwrap().split_last().unwrap();
    assert_eq!(shown, &numbers(shown.len())[..]);
    assert_eq!(note.as_str().unwrap(), format!("… {} more", 100_000 - shown.len()));
}
