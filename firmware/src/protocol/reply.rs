//! The replies that the device sends to the host.

use core::fmt::{self, Write};

use marble_core::__private::Decimal;

use super::{Frame, Words};

/// What the device answers. The text is as the device sent it, and may hold any byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Reply<'a> {
    /// The firmware's name, version and board.
    Hello(&'a [u8]),
    /// What the problem prints, with a space where it would start a new line. The answers to a
    /// request with several boards have commas between them.
    Answer(&'a [u8]),
    /// Why the request can't be served. Sending it again won't help.
    Error(&'a [u8]),
}

impl Reply<'_> {
    pub(crate) const SIGN: u8 = b'=';
    pub(crate) const HELLO: &'static str = "hello";
    pub(crate) const ANSWER: &'static str = "answer";
    pub(crate) const ERROR: &'static str = "error";
    const WINDOW: &'static str = "window=";

    /// Puts `?` for each byte of a dev board's name that could be taken for anything but text. An `=`
    /// would make an offer or start a frame, and a control character could end the line.
    pub(crate) fn mask_name(name: &mut [u8]) {
        for byte in name {
            if !matches!(*byte, b' '..=b'~') || *byte == b'=' {
                *byte = b'?';
            }
        }
    }

    /// Writes the word at the end of a [`Hello`](Self::Hello) that offers a window, if there is one.
    pub(crate) fn write_window(window: u8, out: &mut dyn Write) -> fmt::Result {
        if window <= 1 {
            return Ok(());
        }
        out.write_str(" ")?;
        out.write_str(Self::WINDOW)?;
        Decimal(window.into()).write(out)
    }

    /// How many requests may be in flight at once. It is 1 unless this is a
    /// [`Hello`](Self::Hello) that says otherwise.
    ///
    /// ```
    /// use marble_firmware::protocol::Reply;
    ///
    /// assert_eq!(Reply::Hello(b"marble 0.4.0 pico window=5").window(), 5);
    /// assert_eq!(Reply::Hello(b"marble 0.4.0 pico").window(), 1);
    /// ```
    #[must_use]
    pub fn window(&self) -> u32 {
        let Self::Hello(text) = self else {
            return 1;
        };
        let mut words = Words::new(text);
        let number = words.find_map(|word| word.strip_prefix(Self::WINDOW.as_bytes()));
        number
            .and_then(|number| Words::new(number).number())
            .unwrap_or(1)
            .max(1)
    }
}

impl<'a> Frame<Reply<'a>> {
    /// Finds the undamaged reply that ends a line, given without its ending. Anything may come
    /// before it, such as a USB bridge's banner.
    #[must_use]
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        let mut starts = (0..line.len()).filter(|&start| line[start] == Reply::SIGN);
        let Frame { sequence, mut body } =
            starts.find_map(|at| Frame::open(Reply::SIGN, &line[at..]))?;
        let reply = match str::from_utf8(body.next()?).ok()? {
            Reply::HELLO => Reply::Hello(body.rest()),
            Reply::ANSWER => Reply::Answer(body.rest()),
            Reply::ERROR => Reply::Error(body.rest()),
            _ => return None,
        };
        Some(Self::new(sequence, reply))
    }
}
