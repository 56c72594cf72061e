//! The engine as a host uses it, in simulated time.

mod dice;
mod generator;
mod project;
mod properties;
mod sim;
