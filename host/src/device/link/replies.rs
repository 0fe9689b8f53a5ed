//! The lines that come back on a wire.

use std::collections::VecDeque;
use std::time::Duration;
use std::{io, mem};

use super::Wire;

/// Longer than any reply, and yet a device that never ends a line can't fill the memory.
const MAX_LINE: usize = 16 * 1024;

#[derive(Default)]
pub(super) struct Replies {
    unread: VecDeque<u8>,
    line: Vec<u8>,
    /// When the last byte came, other than a NUL.
    pub(super) last_byte_at: Option<Duration>,
}

impl Replies {
    /// The next line that is not empty, less its NULs. Part of a line is kept for the next call.
    pub(super) fn next(
        &mut self,
        wire: &mut impl Wire,
        deadline: Duration,
    ) -> io::Result<Option<Vec<u8>>> {
        loop {
            while let Some(byte) = self.unread.pop_front() {
                if !matches!(byte, b'\n' | b'\r') {
                    self.line.push(byte);
                }
                if byte == b'\n' && !self.line.is_empty() || self.line.len() >= MAX_LINE {
                    return Ok(Some(mem::take(&mut self.line)));
                }
            }
            let time_left = deadline.saturating_sub(wire.now());
            if time_left.is_zero() {
                return Ok(None);
            }
            let mut buffer = [0; 256];
            let length = wire.read(&mut buffer, time_left)?;
            self.unread
                .extend(buffer[..length].iter().filter(|&&byte| byte != 0));
            if !self.unread.is_empty() {
                self.last_byte_at = Some(wire.now());
            }
        }
    }
}
