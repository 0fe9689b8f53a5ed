//! The client's end of the serial line: it writes checked requests, and reads their replies. For the
//! device's end, use a [`Service`](crate::Service).
//!
//! A request or a reply is a [`Frame`]: one line of text with a sign, a sequence number, some words,
//! and a CRC-32 of all that. A request depends on no earlier one, so a client may send it again until
//! an undamaged reply comes. `docs/protocol.md` in the repository is the full description.
//!
//! ```
//! use marble_core::{Question, board};
//! use marble_firmware::protocol::{Frame, Reply, Request};
//!
//! let board = board!("3 5\n#####\n#ORB#\n#####");
//! let request = Frame::new(7, Request::Solve(Question::default(), board));
//! assert_eq!(request.to_string(), "@7 solve 13460 10 3 5/#####/#ORB#/#####/ *f9e0ee65");
//!
//! let reply = Frame::<Reply>::parse(b"=7 answer -1 *23dcf074");
//! assert_eq!(reply, Some(Frame::new(7, Reply::Answer(b"-1"))));
//! ```
//!
//! To ask about many boards, put several in each request with a [`Batch`].

mod batch;
mod frame;
pub(crate) mod packed;
mod reply;
mod request;
mod words;

pub use batch::{Batch, BatchFull};
pub use frame::Frame;
pub(crate) use frame::{Checksum, TRAILER_LEN, write_head};
pub use reply::Reply;
pub use request::Request;
pub(crate) use request::{Received, RequestError};
pub(crate) use words::Words;

/// The baud rate of the line. Its framing is 8N1, with no flow control.
pub const BAUD_RATE: u32 = 115_200;

/// Ctrl-C, which makes the device drop whatever it has half received. There is no reply.
pub const CANCEL: u8 = 0x03;
