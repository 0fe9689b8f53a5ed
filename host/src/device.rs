//! Dev boards, real or emulated: their images, their serial line, their drive and their debug probe.

pub mod chooser;
pub mod computer;
pub mod dev_board;
pub mod drive;
pub mod emulator;
pub mod image;
pub mod link;
#[cfg(any(unix, feature = "flash"))]
mod log_decoder;
#[cfg(feature = "flash")]
pub mod probe;
pub mod probe_id;
pub mod volume;
