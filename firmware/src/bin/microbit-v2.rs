//! BBC micro:bit v2 (nRF52833): UART over the USB bridge, and the top left LED.

#![no_std]
#![no_main]

mod nrf_uart;
mod runtime;

use hal::gpio::{Level, p0, p1};
use hal::pac::{self, interrupt};
use nrf52833_hal as hal;
use runtime::Receiver;

const CHIP: &str = "nRF52833_xxAA";

static RECEIVER: Receiver<nrf_uart::Rx> = Receiver::new();

#[cortex_m_rt::entry]
fn main() -> ! {
    let chip = defmt::unwrap!(pac::Peripherals::take());
    keep_debug_port_open(&chip);
    // The internal oscillator is not accurate enough for a UART, so this starts the crystal.
    hal::Clocks::new(chip.CLOCK).enable_ext_hfosc();
    let (port0, port1) = (p0::Parts::new(chip.P0), p1::Parts::new(chip.P1));

    // The LEDs form a matrix, in which one lights when its column is low and its row is high.
    let _led_column = port0.p0_28.into_push_pull_output(Level::Low);
    let led_row = port0.p0_21.into_push_pull_output(Level::Low);

    let tx = port0.p0_06.into_push_pull_output(Level::High).degrade();
    let rx = port1.p1_08.into_pullup_input().degrade();
    // SAFETY: `psel_bits` returns a valid value for a pin-select register.
    chip.UART0
        .psel
        .txd
        .write(|w| unsafe { w.bits(tx.psel_bits()) });
    chip.UART0
        .psel
        .rxd
        .write(|w| unsafe { w.bits(rx.psel_bits()) });
    let (rx, tx) = nrf_uart::start(chip.UART0);

    RECEIVER.serve(pac::Interrupt::UARTE0_UART0, rx, tx, led_row)
}

#[interrupt]
fn UARTE0_UART0() {
    // SAFETY: this is the interrupt that is given to `serve`, and nothing else unmasks it.
    unsafe { RECEIVER.on_interrupt() };
}

/// Keeps the chip open to a debug probe.
///
/// From build code B on, the chip locks its debug port at every reset, unless its configuration in
/// flash (the UICR) and its firmware both say otherwise. Older chips are left alone, because on them
/// the same UICR value would lock the port.
fn keep_debug_port_open(chip: &pac::Peripherals) {
    const OPEN: u32 = 0x5a;
    const ERASED: u32 = u32::MAX;
    /// The register APPROTECT.DISABLE. The peripheral access crate is too old to have it.
    const APPROTECT_DISABLE: *mut u32 = 0x4000_0558 as _;

    let [_, build_code, ..] = chip.FICR.info.variant.read().bits().to_le_bytes();
    if !(b'B'..=b'Z').contains(&build_code) {
        return;
    }
    // SAFETY: the register exists on chips with this build code.
    unsafe { APPROTECT_DISABLE.write_volatile(OPEN) };
    if chip.UICR.approtect.read().bits() == ERASED {
        let await_flash = || while chip.NVMC.ready.read().ready().is_busy() {};
        chip.NVMC.config.write(|w| w.wen().wen());
        await_flash();
        // SAFETY: the value is defined for chips with this build code.
        chip.UICR.approtect.write(|w| unsafe { w.bits(OPEN) });
        await_flash();
        chip.NVMC.config.write(|w| w.wen().ren());
        // The chip reads the UICR only when it is reset.
        cortex_m::peripheral::SCB::sys_reset();
    }
}
