//! A driver for UART0 of the nRF51 and the nRF52, whose registers differ only in pin selection.
//!
//! The HALs' drivers are not good enough: the nRF51's never reports an overrun, and the nRF52's uses DMA
//! and loses what arrives between two reads.

use core::convert::Infallible;

use embedded_hal_nb::nb;
use embedded_hal_nb::serial::{ErrorKind, ErrorType, Read, Write};

use crate::hal::pac::{UART0, uart0::RegisterBlock};

const TRIGGER: u32 = 1;

/// The receiving half. It uses only the receive and error registers.
pub struct Rx(());

/// The transmitting half. It uses only the transmit registers.
pub struct Tx {
    /// At least one byte has been written.
    has_sent: bool,
}

/// Starts a UART whose pins are selected, at 115200 baud, 8N1, with the receive interrupt on.
pub fn start(uart: UART0) -> (Rx, Tx) {
    uart.baudrate.write(|w| w.baudrate().baud115200());
    uart.enable.write(|w| w.enable().enabled());
    uart.intenset.write(|w| w.rxdrdy().set().error().set());
    // SAFETY: 1 is the value that starts a task.
    uart.tasks_starttx.write(|w| unsafe { w.bits(TRIGGER) });
    uart.tasks_startrx.write(|w| unsafe { w.bits(TRIGGER) });
    (Rx(()), Tx { has_sent: false })
}

fn registers() -> &'static RegisterBlock {
    // SAFETY: `start` took the UART, and its two halves use different registers.
    unsafe { &*UART0::ptr() }
}

fn take_byte(uart: &RegisterBlock) -> Option<u8> {
    (uart.events_rxdrdy.read().bits() != 0).then(|| {
        // The event is cleared first, because reading RXD raises it again if more bytes wait.
        uart.events_rxdrdy.reset();
        uart.rxd.read().bits() as u8
    })
}

impl ErrorType for Rx {
    type Error = ErrorKind;
}

impl Read for Rx {
    fn read(&mut self) -> nb::Result<u8, ErrorKind> {
        let uart = registers();
        if uart.events_error.read().bits() == 0 {
            return take_byte(uart).ok_or(nb::Error::WouldBlock);
        }
        uart.events_error.reset();
        let source = uart.errorsrc.read();
        // SAFETY: writing a flag back clears it.
        uart.errorsrc.write(|w| unsafe { w.bits(source.bits()) });
        // The error does not say where in the FIFO it struck, so no byte there can be trusted.
        while take_byte(uart).is_some() {}
        Err(nb::Error::Other(if source.overrun().bit_is_set() {
            ErrorKind::Overrun
        } else {
            ErrorKind::FrameFormat
        }))
    }
}

impl ErrorType for Tx {
    type Error = Infallible;
}

impl Write for Tx {
    fn write(&mut self, byte: u8) -> nb::Result<(), Infallible> {
        self.flush()?;
        registers().events_txdrdy.reset();
        // SAFETY: any byte may be sent.
        registers().txd.write(|w| unsafe { w.bits(byte.into()) });
        self.has_sent = true;
        Ok(())
    }

    fn flush(&mut self) -> nb::Result<(), Infallible> {
        // TXDRDY is raised when a byte has left, so before the first byte it never comes.
        if self.has_sent && registers().events_txdrdy.read().bits() == 0 {
            return Err(nb::Error::WouldBlock);
        }
        Ok(())
    }
}
