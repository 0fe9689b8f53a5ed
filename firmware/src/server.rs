//! Steps the service for firmware that has no other job, and shows its state on an LED.

use core::convert::Infallible;
use core::fmt;

use embedded_hal::digital::OutputPin;
use embedded_hal_nb::{nb, serial};
use marble_core::Solver;

use crate::log::log;
use crate::{Service, Status};

/// How often one call tries to get a reply out before it leaves the rest for the next call. One
/// failure should not delay a reply, and a dead transmitter must not hang the firmware.
const SEND_ATTEMPTS: usize = 3;

/// A [`Service`] with its solver, its transmitter and an LED.
///
/// The LED is lit while the server waits for a board, and dark from a board's first byte until
/// its answer.
///
/// It suits firmware that does nothing else. Beside other jobs or a watchdog, use [`Service::step`].
///
/// ```
/// use embedded_hal::digital::OutputPin;
/// use embedded_hal_nb::serial;
/// use marble_core::Solver;
/// use marble_firmware::Server;
///
/// /// Answers boards for ever. The UART's two halves and the LED come from your HAL.
/// fn run(mut rx: impl serial::Read<Error: 'static>, tx: impl serial::Write, led: impl OutputPin) -> ! {
///     let mut solver = Solver::new();
///     let mut server = Server::new("my-board", &mut solver, tx, led);
///     loop {
///         server.serve(&mut rx);
///     }
/// }
/// ```
///
/// A UART that is polled like this loses the bytes that arrive during a search. `marble send` allows for
/// that, but to take a paste of several boards, `rx` should be the [`Reader`](crate::Reader) of an
/// [`Inbox`](crate::Inbox).
pub struct Server<'a, Tx, Led> {
    service: Service<'a>,
    solver: &'a mut Solver,
    tx: Tx,
    led: Led,
    is_lit: bool,
}

impl<'a, Tx: serial::Write, Led: OutputPin> Server<'a, Tx, Led> {
    /// A server that gives `board_name` as the name of its hardware.
    pub fn new(board_name: &'a str, solver: &'a mut Solver, tx: Tx, mut led: Led) -> Self {
        let _ = led.set_high();
        Self {
            service: Service::new(board_name),
            solver,
            tx,
            led,
            is_lit: true,
        }
    }

    /// See [`Service::with_buffer`]. For an [`Inbox`](crate::Inbox), pass its `CAPACITY`.
    #[must_use]
    pub fn with_buffer(mut self, bytes: usize) -> Self {
        self.service.set_buffer(bytes);
        self
    }

    /// Serves everything that `rx` holds, and returns when `rx` would block. It waits for the
    /// transmitter, and does not return while input keeps coming.
    ///
    /// It also returns if the transmitter keeps failing. The next call then sends the rest of the
    /// reply before it reads any more.
    #[inline(always)] // Every byte goes through here.
    pub fn serve<Rx>(&mut self, rx: &mut Rx)
    where
        Rx: serial::Read<Error: 'static>,
    {
        let mut failures = 0;
        while failures < SEND_ATTEMPTS {
            match self.service.step(self.solver, rx, &mut self.tx) {
                Ok(Status::Working) => failures = 0,
                Ok(Status::WaitingToSend) => {}
                // Such a step can only have lengthened the line, so a dark LED stays dark.
                Ok(Status::WaitingForInput) if !self.is_lit => return,
                Ok(Status::WaitingForInput) => return self.update_led(),
                Err(_) => failures += 1,
            }
            self.update_led();
        }
        log!(error, "could not send a reply");
    }

    /// Tells whoever is waiting for an answer that a crash has lost it.
    pub fn report_crash(&mut self) {
        self.service.report_crash();
        self.serve(&mut NoInput);
    }

    #[inline(always)] // It runs twice for each line.
    fn update_led(&mut self) {
        if self.service.is_idle() != self.is_lit {
            self.is_lit = !self.is_lit;
            // A broken LED is no reason to stop answering.
            let _ = self.led.set_state(self.is_lit.into());
        }
    }
}

impl<Tx, Led> fmt::Debug for Server<'_, Tx, Led> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server")
            .field("service", &self.service)
            .finish_non_exhaustive()
    }
}

/// A receiver that never has a byte.
struct NoInput;

impl serial::ErrorType for NoInput {
    type Error = Infallible;
}

impl serial::Read for NoInput {
    fn read(&mut self) -> nb::Result<u8, Infallible> {
        Err(nb::Error::WouldBlock)
    }
}
