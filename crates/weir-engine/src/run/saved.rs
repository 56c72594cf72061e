//! A run as bytes.
//!
//! Saved state names each node by its address in the flow, so it outlives changes to the compiler.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use weir_value::{Packed, Piece, Shelf, Text};

use super::{Next, Run};
use crate::Program;
use crate::program::NodeId;

const FORMAT_VERSION: u8 = 2;
/// The same, without a checksum.
const UNCHECKED_VERSION: u8 = 1;

/// Follows the version byte and the checksum. The run's node ids are positions in `addresses`.
#[derive(Serialize, Deserialize)]
struct Saved {
    addresses: Vec<Text>,
    run: Run,
}

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("the run was saved in format {0}, and this version of Weir reads format {FORMAT_VERSION}")]
    UnknownFormat(u8),
    #[error("the saved run is damaged: {0}")]
    Damaged(#[from] rmp_serde::decode::Error),
    #[error("the saved run is damaged: its checksum does not match")]
    Altered,
    #[error("the run is at `{0}`, which its flow does not have")]
    UnknownStep(Text),
}

impl Run {
    /// `shelf` is the one that the run was last saved or loaded with.
    pub fn save(&self, program: &Program, shelf: &mut Shelf) -> Packed {
        let mut saved = Saved { addresses: Vec::new(), run: self.clone() };
        let mut positions = BTreeMap::new();
        for node in saved.run.node_ids() {
            *node = *positions.entry(*node).or_insert_with(|| {
                saved.addresses.push(program[*node].address());
                NodeId(saved.addresses.len() as u32 - 1)
            });
        }
        let mut packed = shelf.pack(&saved);
        let checksum = crc32fast::hash(&packed.root).to_le_bytes();
        packed.root.splice(..0, [FORMAT_VERSION].into_iter().chain(checksum));
        packed
    }

    /// `program` must be compiled from the same flows as the one with which the run was saved.
    pub fn load(program: &Program, bytes: &[u8], pieces: Vec<Piece>) -> Result<(Self, Shelf), LoadError> {
        let encoded = match bytes {
            // The parts of a run refer to each other, and a turn relies on that. So it is not enough that they decode.
            [FORMAT_VERSION, rest @ ..] => match rest.split_first_chunk() {
                Some((checksum, encoded)) if *checksum == crc32fast::hash(encoded).to_le_bytes() => encoded,
                _ => return Err(LoadError::Altered),
            },
            [UNCHECKED_VERSION, encoded @ ..] => encoded,
            _ => return Err(LoadError::UnknownFormat(bytes.first().copied().unwrap_or_default())),
        };
        let (Saved { addresses, mut run }, shelf) = Shelf::unpack(encoded, pieces)?;
        for node in run.node_ids() {
            let address = addresses.get(node.0 as usize).cloned().unwrap_or_default();
            *node = program.node_at(&address).ok_or(LoadError::UnknownStep(address))?;
        }
        Ok((run, shelf))
    }

    fn node_ids(&mut self) -> Vec<&mut NodeId> {
        let in_fibers = self.fibers.iter_mut().flat_map(|fiber| {
            let starting = if let Next::Start(node) = &mut fiber.next { Some(node) } else { None };
            fiber.frames.iter_mut().map(|frame| &mut frame.node).chain(starting)
        });
        let in_undo_log = self.undo_log.0.iter_mut().map(|record| &mut record.steps);
        in_fibers.chain(in_undo_log).chain(self.setback.iter_mut().flat_map(|run| run.node_ids())).collect()
    }
}
