//! Cost models against the clock.

mod planned;

pub(crate) use planned::Planned;
