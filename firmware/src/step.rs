//! Drives the service over embedded-hal-nb, in steps that wait for nothing.

use core::any::Any;

use embedded_hal_nb::{nb, serial};
use marble_core::Solver;

use crate::{LineFault, Service};

/// What a [step](Service::step) has left the service waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use = "this says whether the caller may sleep"]
#[non_exhaustive]
pub enum Status {
    /// There may be more to do. Step again, and don't sleep.
    Working,
    /// The transmitter would block, and a reply is still to be written or flushed. Sleep only if the
    /// transmitter will wake you. Until the reply is out, no input is read.
    WaitingToSend,
    /// The receiver would block, and every reply is flushed. Sleep until input arrives.
    WaitingForInput,
}

impl Service<'_> {
    /// Does a bounded amount of work. Call it from a main loop that has other jobs. It never waits,
    /// unless the HAL's own `read`, `write` or `flush` does, as Embassy's do.
    ///
    /// A step does one of three things:
    ///
    /// - It reads at most one line from `rx`, and never more than 256 bytes.
    /// - It parses that line, or the next board of a request with several.
    /// - It runs at most one search, and writes at most 128 bytes to `tx`. A path takes a step for
    ///   each tilt. The end of a reply is flushed.
    ///
    /// On a Cortex-M0 with `marble-core` at opt-level 3, the longest known step takes under 120,000
    /// instructions, and no input can make one take a million. Nothing is left in `solver`, so other
    /// code may use it between steps.
    ///
    /// Input needs a buffer, such as an [`Inbox`](crate::Inbox), because none is read while a board
    /// is solved or a reply is sent. An error of `rx` counts as lost input, and the sender is told.
    ///
    /// ```
    /// # use core::convert::Infallible;
    /// # use embedded_hal_nb::{nb, serial};
    /// # struct Tx(Vec<u8>);
    /// # impl serial::ErrorType for Tx { type Error = Infallible; }
    /// # impl serial::Write for Tx {
    /// #     fn write(&mut self, byte: u8) -> nb::Result<(), Infallible> { Ok(self.0.push(byte)) }
    /// #     fn flush(&mut self) -> nb::Result<(), Infallible> { Ok(()) }
    /// # }
    /// # let (mut tx, feed_watchdog) = (Tx(Vec::new()), || {});
    /// use marble_core::Solver;
    /// use marble_firmware::{Inbox, Service, Status};
    ///
    /// let (mut inbox, mut solver) = (Inbox::new(), Solver::new());
    /// let (mut feeder, mut reader) = inbox.split();
    /// let mut service = Service::new("my-board").with_buffer(Inbox::CAPACITY);
    ///
    /// // In the receive interrupt:
    /// for &byte in b"4 5\r#####\r#R.O#\r#B..#\r#####\r" {
    ///     feeder.push(Ok(byte));
    /// }
    /// // In the main loop:
    /// while service.step(&mut solver, &mut reader, &mut tx)? != Status::WaitingForInput {
    ///     feed_watchdog();
    /// }
    ///
    /// assert_eq!(tx.0, b"1\r\n");
    /// # Ok::<(), Infallible>(())
    /// ```
    ///
    /// # Errors
    /// It returns an error of `tx`. The reply is then still due, and the next step goes on with it
    /// from the byte that failed.
    #[inline(always)] // Every byte goes through here.
    pub fn step<Rx, Tx>(
        &mut self,
        solver: &mut Solver,
        rx: &mut Rx,
        tx: &mut Tx,
    ) -> Result<Status, Tx::Error>
    where
        Rx: serial::Read<Error: 'static>,
        Tx: serial::Write,
    {
        if self.is_busy() || self.needs_flush() {
            if self.is_line_due() {
                self.handle_line();
                return Ok(Status::Working);
            }
            return match self.send_part(solver, tx) {
                Ok(()) => Ok(Status::Working),
                Err(nb::Error::WouldBlock) => Ok(Status::WaitingToSend),
                Err(nb::Error::Other(error)) => Err(error),
            };
        }
        // Only a byte that merely lengthens the line keeps this loop going, so the editor's capacity
        // bounds it.
        loop {
            match rx.read() {
                Ok(byte) if self.receive_printable(byte) => continue,
                Ok(byte) => self.receive_byte(byte),
                // The service is not busy, so it takes the fault.
                Err(nb::Error::Other(error)) => _ = self.receive_fault(line_fault(error)),
                Err(nb::Error::WouldBlock) => return Ok(Status::WaitingForInput),
            }
            return Ok(Status::Working);
        }
    }

    /// Writes the next part of the output, and flushes if that was the last.
    #[inline(never)] // Inlined, it would take registers from the loop that every byte goes through.
    fn send_part<Tx: serial::Write>(
        &mut self,
        solver: &mut Solver,
        tx: &mut Tx,
    ) -> nb::Result<(), Tx::Error> {
        if let output @ [_, ..] = self.output(solver) {
            let mut count = 0;
            let written = output
                .iter()
                .try_for_each(|&byte| tx.write(byte).map(|()| count += 1));
            self.consume(count);
            written?;
        }
        if self.needs_flush() && !self.is_busy() {
            tx.flush()?;
            self.set_flushed();
        }
        Ok(())
    }
}

/// The fault that a receiver's error stands for. An inbox's own fault is kept as it is, because no
/// [`serial::ErrorKind`] says that a buffer was full.
fn line_fault(error: impl serial::Error + 'static) -> LineFault {
    let own = (&error as &dyn Any).downcast_ref().copied();
    own.unwrap_or_else(|| error.kind().into())
}
