//! Compares `parallel` and `stages` on generated graphs with small models that share no code with the engine.

mod graph;
mod parallel;
mod stages;
