//! What a HAL would provide, for QEMU's `virt`: its 16550 UART, its interrupt controller (the PLIC)
//! and its timer.

use embedded_hal_nb::nb;
use embedded_hal_nb::serial::{self, ErrorKind, ErrorType, Read, Write};
use riscv::interrupt::{self, Interrupt};

pub const TICKS_PER_MICROSECOND: u64 = 10;

const UART_DATA: Register<u8> = Register(0x1000_0000 as _);
const UART_INTERRUPT_ENABLE: Register<u8> = Register(0x1000_0001 as _);
const UART_LINE_STATUS: Register<u8> = Register(0x1000_0005 as _);

// These are the bits of the line status.
const DATA_READY: u8 = 1 << 0;
const READY_TO_SEND: u8 = 1 << 5;
const ALL_SENT: u8 = 1 << 6;

const UART_IRQ: u32 = 10;
const PLIC_UART_PRIORITY: Register<u32> = Register((0x0c00_0000 + 4 * UART_IRQ) as _);
const PLIC_ENABLE: Register<u32> = Register(0x0c00_2000 as _);
const PLIC_CLAIM: Register<u32> = Register(0x0c20_0004 as _);

const ALARM_LOW: Register<u32> = Register(0x0200_4000 as _);
const ALARM_HIGH: Register<u32> = Register(0x0200_4004 as _);

/// The UART's receiving half.
pub struct Rx(());

/// The UART's transmitting half.
pub struct Tx(());

/// QEMU's UART never fails. A HAL's error need not have `PartialEq`, so neither has this one.
#[derive(Debug)]
pub enum Error {}

impl serial::Error for Error {
    fn kind(&self) -> ErrorKind {
        match *self {}
    }
}

/// Makes each received byte raise the external interrupt. QEMU needs no baud rate.
pub fn start_uart() -> (Rx, Tx) {
    PLIC_UART_PRIORITY.write(1);
    PLIC_ENABLE.write(1 << UART_IRQ);
    UART_INTERRUPT_ENABLE.write(1);
    (Rx(()), Tx(()))
}

/// Runs the `handler` of the external interrupt, and then tells the PLIC that it is done.
pub fn claim_interrupt(handler: impl FnOnce()) {
    let irq = PLIC_CLAIM.read();
    handler();
    PLIC_CLAIM.write(irq);
}

/// The ticks since reset.
pub fn now() -> u64 {
    riscv::register::time::read64()
}

/// Sleeps until an interrupt is pending, or until `time` at the latest. Call it with interrupts
/// disabled, because the timer only wakes the core and has no handler.
pub fn sleep_until(time: u64) {
    ALARM_HIGH.write((time >> 32) as u32);
    ALARM_LOW.write(time as u32);
    // SAFETY: interrupts are disabled, so this one is never taken.
    unsafe { interrupt::enable_interrupt(Interrupt::MachineTimer) };
    riscv::asm::wfi();
    interrupt::disable_interrupt(Interrupt::MachineTimer);
}

fn require_status(bit: u8) -> nb::Result<(), Error> {
    match UART_LINE_STATUS.read() & bit {
        0 => Err(nb::Error::WouldBlock),
        _ => Ok(()),
    }
}

// QEMU holds the sender back, so this UART never loses a byte. A driver for real hardware must return
// its overruns and framing errors, so that the service refuses the board that they hit.
impl ErrorType for Rx {
    type Error = Error;
}

impl Read for Rx {
    fn read(&mut self) -> nb::Result<u8, Error> {
        require_status(DATA_READY).map(|()| UART_DATA.read())
    }
}

impl ErrorType for Tx {
    type Error = Error;
}

impl Write for Tx {
    fn write(&mut self, byte: u8) -> nb::Result<(), Error> {
        require_status(READY_TO_SEND).map(|()| UART_DATA.write(byte))
    }

    fn flush(&mut self) -> nb::Result<(), Error> {
        require_status(ALL_SENT)
    }
}

struct Register<T>(*mut T);

impl<T> Register<T> {
    fn read(self) -> T {
        // SAFETY: every `Register` is one of the machine's, so it is mapped and aligned.
        unsafe { self.0.read_volatile() }
    }

    fn write(self, value: T) {
        // SAFETY: the register is mapped and aligned, and no Rust value lives there.
        unsafe { self.0.write_volatile(value) }
    }
}
