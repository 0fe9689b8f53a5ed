//! The service over embedded-io, blocking or async.
//!
//! Both read a byte at a time. So however they end, no input is left in a buffer of theirs.

use embedded_io::{Error, ErrorKind, Read, Write};
use marble_core::Solver;

use crate::{LineFault, PIECE, Service};

impl Service<'_> {
    /// Serves until `rx` ends, and flushes each reply.
    ///
    /// Input waits in `rx` while a board is solved, so give it a buffer of its own.
    ///
    /// ```
    /// use marble_core::Solver;
    /// use marble_firmware::Service;
    ///
    /// let (rx, mut tx) = (b"3 5 ##### #ROB# #####\r".as_slice(), [0; 3]);
    /// Service::new("my-board").serve(&mut Solver::new(), rx, tx.as_mut_slice())?;
    ///
    /// assert_eq!(&tx, b"1\r\n");
    /// # Ok::<(), embedded_io::ErrorKind>(())
    /// ```
    ///
    /// # Errors
    /// The first that `rx` or `tx` gives. Call it again to go on: a board that lost a byte then
    /// gets an error, and never an answer.
    pub fn serve(
        &mut self,
        solver: &mut Solver,
        mut rx: impl Read,
        mut tx: impl Write,
    ) -> Result<(), ErrorKind> {
        let mut buffer = [0; PIECE];
        loop {
            let mut has_sent = false;
            while let length @ 1.. = self.reply(solver, &mut buffer) {
                // Some HALs take nothing when they are busy, on which `write_all` would panic.
                let mut unsent = &buffer[..length];
                while !unsent.is_empty() {
                    let sent = tx.write(unsent).map_err(|error| error.kind())?;
                    unsent = unsent.get(sent..).unwrap_or_default();
                }
                has_sent = true;
            }
            if has_sent {
                tx.flush().map_err(|error| error.kind())?;
            }
            let read = rx.read(&mut buffer[..1]);
            if !self.take_read(read, buffer[0])? {
                return Ok(());
            }
        }
    }

    /// [`serve`](Self::serve), for an executor. It yields after each line, and between the tilts
    /// of a path, so other tasks wait for no longer than two searches take.
    ///
    /// # Errors
    /// As for `serve`.
    #[cfg(feature = "async")]
    pub async fn serve_async(
        &mut self,
        solver: &mut Solver,
        mut rx: impl embedded_io_async::Read,
        mut tx: impl embedded_io_async::Write,
    ) -> Result<(), ErrorKind> {
        use embassy_futures::yield_now;

        let mut buffer = [0; PIECE];
        loop {
            if self.is_busy() {
                yield_now().await;
            }
            let mut has_sent = false;
            while let length @ 1.. = self.reply(solver, &mut buffer) {
                let mut unsent = &buffer[..length];
                while !unsent.is_empty() {
                    let sent = tx.write(unsent).await.map_err(|error| error.kind())?;
                    unsent = unsent.get(sent..).unwrap_or_default();
                    yield_now().await;
                }
                has_sent = true;
            }
            if has_sent {
                tx.flush().await.map_err(|error| error.kind())?;
            }
            let read = rx.read(&mut buffer[..1]).await;
            if !self.take_read(read, buffer[0])? {
                return Ok(());
            }
        }
    }

    /// Tells whether more may come.
    fn take_read(&mut self, read: Result<usize, impl Error>, byte: u8) -> Result<bool, ErrorKind> {
        match read.map_err(|error| error.kind()) {
            Ok(0) => return Ok(false),
            Ok(_) => self.take(byte),
            // Nothing has come, so nothing is lost.
            Err(kind @ (ErrorKind::TimedOut | ErrorKind::Interrupted)) => return Err(kind),
            Err(kind) => {
                let is_garbled = kind == ErrorKind::InvalidData;
                _ = self.receive_fault(if is_garbled {
                    LineFault::Framing
                } else {
                    LineFault::Overrun
                });
                return Err(kind);
            }
        }
        Ok(true)
    }
}
