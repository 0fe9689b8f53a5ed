//! Raspberry Pi Pico (RP2040): UART0 on GP0 and GP1, and the LED on GP25.

#![no_std]
#![no_main]

mod runtime;

use marble_firmware::protocol::BAUD_RATE;
use rp2040_hal::fugit::RateExtU32;
use rp2040_hal::gpio::bank0::{Gpio0, Gpio1};
use rp2040_hal::gpio::{FunctionUart, Pin, Pins, PullNone, PullUp};
use rp2040_hal::pac::{self, interrupt};
use rp2040_hal::uart::{DataBits, Reader, StopBits, UartConfig, UartPeripheral};
use rp2040_hal::{Clock, Sio, Watchdog, clocks};
use runtime::Receiver;

const CHIP: &str = "RP2040";
const CRYSTAL_HZ: u32 = 12_000_000;

/// The second-stage bootloader, for the Pico's flash chip.
#[used]
#[unsafe(link_section = ".boot2")]
static BOOT2: [u8; 256] = rp2040_boot2::BOOT_LOADER_W25Q080;

/// The pull-up keeps an unplugged line from reading as a break.
type UartPins = (
    Pin<Gpio0, FunctionUart, PullNone>,
    Pin<Gpio1, FunctionUart, PullUp>,
);

static RECEIVER: Receiver<Reader<pac::UART0, UartPins>> = Receiver::new();

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut chip = defmt::unwrap!(pac::Peripherals::take());
    let resets = &mut chip.RESETS;
    let clocks = clocks::init_clocks_and_plls(
        CRYSTAL_HZ,
        chip.XOSC,
        chip.CLOCKS,
        chip.PLL_SYS,
        chip.PLL_USB,
        resets,
        &mut Watchdog::new(chip.WATCHDOG),
    );
    let uart_clock = defmt::unwrap!(clocks.ok()).peripheral_clock.freq();
    let pins = Pins::new(
        chip.IO_BANK0,
        chip.PADS_BANK0,
        Sio::new(chip.SIO).gpio_bank0,
        resets,
    );

    let led = pins.gpio25.into_push_pull_output();

    let uart_pins: UartPins = (pins.gpio0.reconfigure(), pins.gpio1.reconfigure());
    let config = UartConfig::new(BAUD_RATE.Hz(), DataBits::Eight, None, StopBits::One);
    let uart = UartPeripheral::new(chip.UART0, uart_pins, resets).enable(config, uart_clock);
    let (mut rx, tx) = defmt::unwrap!(uart.ok()).split();
    rx.enable_rx_interrupt();

    RECEIVER.serve(pac::Interrupt::UART0_IRQ, rx, tx, led)
}

#[interrupt]
fn UART0_IRQ() {
    // SAFETY: this is the interrupt that `serve` was given.
    unsafe { RECEIVER.on_interrupt() };
}
