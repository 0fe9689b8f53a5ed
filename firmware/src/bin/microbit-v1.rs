//! BBC micro:bit v1 (nRF51822): UART over the USB bridge, and the top left LED.

#![no_std]
#![no_main]

mod nrf_uart;
mod runtime;

use hal::gpio::{Level, p0};
use hal::pac::{self, interrupt};
use nrf51_hal as hal;
use runtime::Receiver;

const CHIP: &str = "nRF51822_xxAA";

static RECEIVER: Receiver<nrf_uart::Rx> = Receiver::new();

#[cortex_m_rt::entry]
fn main() -> ! {
    let chip = defmt::unwrap!(pac::Peripherals::take());
    // The internal oscillator is not accurate enough for a UART, so this starts the crystal.
    hal::Clocks::new(chip.CLOCK).enable_ext_hfosc();
    let pins = p0::Parts::new(chip.GPIO);

    // The LEDs form a matrix, in which one lights when its column is low and its row is high.
    let _led_column = pins.p0_04.into_push_pull_output(Level::Low);
    let led_row = pins.p0_13.into_push_pull_output(Level::Low);

    let tx = pins.p0_24.into_push_pull_output(Level::High).degrade();
    let rx = pins.p0_25.into_pullup_input().degrade();
    // SAFETY: `psel_bits` returns a valid value for a pin-select register.
    chip.UART0
        .pseltxd
        .write(|w| unsafe { w.bits(tx.psel_bits()) });
    chip.UART0
        .pselrxd
        .write(|w| unsafe { w.bits(rx.psel_bits()) });
    let (rx, tx) = nrf_uart::start(chip.UART0);

    RECEIVER.serve(pac::Interrupt::UART0, rx, tx, led_row)
}

#[interrupt]
fn UART0() {
    // SAFETY: this is the interrupt that is given to `serve`, and nothing else unmasks it.
    unsafe { RECEIVER.on_interrupt() };
}
