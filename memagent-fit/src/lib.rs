//! What the fitting tools share: the labelled cases, and the trainer of core's networks.
#![allow(clippy::exhaustive_structs, clippy::exhaustive_enums, reason = "it is not published")]

pub mod cases;
pub mod train;
pub mod vectors;
