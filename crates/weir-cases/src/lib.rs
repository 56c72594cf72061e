//! The test cases of flows.
//!
//! A [`Suite`] is a file of cases, checked against the flow that it tests. Each [`Case`] is one run of the
//! engine under a host of its own, whose clock jumps to whatever happens next and whose calls go to mocks.

mod case;
mod coverage;
mod expect;
mod mock;
mod partners;
mod pattern;
mod reader;
mod recording;
mod rehearsal;
mod sandbox;
mod steps;
mod suite;
mod verdict;
mod world;

pub use case::Case;
pub use coverage::{Coverage, FlowCoverage};
pub use recording::{Recording, case_to_append};
pub use suite::Suite;
pub use verdict::{Problem, Verdict};
pub use world::World;
