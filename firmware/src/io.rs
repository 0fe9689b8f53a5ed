//! Drives the service over embedded-io, blocking or async.
//!
//! Neither loop holds any state of its own. Each reads one byte at a time, and the output stays in
//! the service until the transmitter has taken it. So a loop may end or be dropped at any point.

use embedded_io::{Error, ErrorKind, Read, Write};
use marble_core::Solver;

use crate::{LineFault, Service};

/// Some HALs refuse a write that is longer than their buffer, and don't take a part of it.
const LONGEST_WRITE: usize = 32;

impl Service<'_> {
    /// Serves until `rx` ends, and flushes each reply.
    ///
    /// Nothing is read while a board is solved or a reply is sent, so `rx` needs a buffer.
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
    /// It returns the first error of `rx` or `tx`. Call it again to go on. A reply then continues
    /// where it stopped, and a board that may have lost a byte gets an error, never an answer.
    /// A read that fails with `TimedOut`, `Interrupted` or `NotConnected` has lost nothing.
    pub fn serve(
        &mut self,
        solver: &mut Solver,
        mut rx: impl Read,
        mut tx: impl Write,
    ) -> Result<(), ErrorKind> {
        loop {
            // Some HALs take no bytes while they are busy, on which `write_all` would panic.
            while let output @ [_, ..] = self.next_write(solver) {
                let count = tx.write(output).map_err(|error| error.kind())?;
                self.consume(count);
            }
            if self.needs_flush() {
                tx.flush().map_err(|error| error.kind())?;
                self.set_flushed();
            }
            let mut byte = [0];
            let count = rx
                .read(&mut byte)
                .map_err(|error| self.read_failed(error))?;
            if self.receive(&byte[..count]) == 0 {
                return Ok(());
            }
        }
    }

    /// [`serve`](Self::serve) for an async executor. It needs the `async` feature.
    ///
    /// It never starves other tasks, even if `rx` and `tx` are always ready or always fail. It
    /// yields after every write, after every line or 64 bytes of input, and before it returns.
    /// The longest that it holds the executor is therefore the time to parse a line and run one
    /// search.
    ///
    /// # Cancel safety
    /// The future may be dropped at any point, as by a `select` or a time-out, and the next call
    /// goes on with no byte lost or repeated. This holds as long as a dropped `rx.read` or
    /// `tx.write` has itself transferred nothing, which is true of buffered UARTs and not of
    /// those that use DMA on the caller's buffer.
    ///
    /// # Errors
    /// The same as those of `serve`.
    #[cfg(feature = "async")]
    pub async fn serve_async(
        &mut self,
        solver: &mut Solver,
        mut rx: impl embedded_io_async::Read,
        mut tx: impl embedded_io_async::Write,
    ) -> Result<(), ErrorKind> {
        use embassy_futures::yield_now;

        // Every yield comes after some progress, so that even a future which is dropped at its
        // first yield each time gets the work done.
        let serving = async {
            loop {
                // Each write is flushed, because embassy-stm32 0.6 never wakes a write that finds
                // its buffer too full.
                if self.needs_flush() {
                    tx.flush().await.map_err(|error| error.kind())?;
                    self.set_flushed();
                }
                if let output @ [_, ..] = self.next_write(solver) {
                    let count = tx.write(output).await.map_err(|error| error.kind())?;
                    self.consume(count);
                } else if !self.read_line(&mut rx).await? {
                    return Ok(());
                }
                yield_now().await;
            }
        };
        let result = serving.await;
        // The caller will call again at once, and a read may fail at once for a long time.
        yield_now().await;
        result
    }

    /// Reads until a reply may be due, or until other tasks should have their turn. Returns
    /// `false` if `rx` has ended.
    #[cfg(feature = "async")]
    async fn read_line(
        &mut self,
        rx: &mut impl embedded_io_async::Read,
    ) -> Result<bool, ErrorKind> {
        const BYTES_PER_TURN: usize = 64;

        for _ in 0..BYTES_PER_TURN {
            let mut byte = [0];
            let read = rx.read(&mut byte).await;
            let count = read.map_err(|error| self.read_failed(error))?;
            if self.receive(&byte[..count]) == 0 {
                return Ok(false);
            }
            if self.is_busy() {
                break;
            }
        }
        Ok(true)
    }

    fn next_write(&mut self, solver: &mut Solver) -> &[u8] {
        let output = self.output(solver);
        &output[..output.len().min(LONGEST_WRITE)]
    }

    /// Notes that input may be lost, unless the error only means that none has come.
    fn read_failed(&mut self, error: impl Error) -> ErrorKind {
        let kind = error.kind();
        // The service is never busy while it reads, so it takes the fault.
        _ = match kind {
            ErrorKind::TimedOut | ErrorKind::Interrupted | ErrorKind::NotConnected => true,
            ErrorKind::InvalidData => self.receive_fault(LineFault::Framing),
            _ => self.receive_fault(LineFault::Unknown),
        };
        kind
    }
}
