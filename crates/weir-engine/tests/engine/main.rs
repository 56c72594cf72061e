//! The engine as a host uses it, in simulated time.

mod calls;
mod dice;
mod generator;
mod joins;
mod models;
mod project;
mod properties;
mod saving;
mod sessions;
mod sim;
mod streams;
mod tables;
