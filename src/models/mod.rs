//! Models of a fleet's maps and of a die's layout.
//!
//! Nothing here knows of slices, sockets or racks: there are items, sets of items, and units that hold sets.
//! A random procedure is a method that makes one draw from a generator, so that the caller owns the loop.

pub mod change_point;
pub mod layout;
pub mod linear;
pub mod pairwise;
pub mod resampling;
pub mod segmentation;
pub mod sets;
