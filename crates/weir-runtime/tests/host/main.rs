//! The durable host, on a real store and with a real partner on loopback.

mod concurrency;
mod damage;
mod fixture;
mod retrying;
mod rig;
mod serving;
mod waiting;
