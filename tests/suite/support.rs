//! All that test files share: ways to drive the product from outside, and mocks of what it meets.

pub mod client;
pub mod console;
pub mod decode;
pub mod drive_files;
pub mod embedding_recipes;
#[cfg(unix)]
pub mod emulated;
pub mod images;
#[cfg(unix)]
pub mod line_ends;
#[cfg(unix)]
#[path = "../rigs/linux/mod.rs"]
pub mod linux;
pub mod marble;
pub mod mock_computer;
pub mod mock_usb;
pub mod reader;
#[cfg(unix)]
#[path = "../rigs/renode/mod.rs"]
pub mod renode;
#[cfg(unix)]
pub mod send;
