//! Raspberry Pi Pico (RP2040): its own USB port, UART0 on GP0 and GP1, and the LED on GP25.

#![no_std]
#![no_main]

#[path = "../runtime/mod.rs"]
mod runtime;
mod usb;

use cortex_m::peripheral::NVIC;
use embedded_hal::digital::OutputPin;
use marble_firmware::protocol::BAUD_RATE;
use marble_firmware::{Inbox, Service, Status};
use rp2040_hal::fugit::RateExtU32;
use rp2040_hal::gpio::bank0::{Gpio0, Gpio1};
use rp2040_hal::gpio::{FunctionUart, Pin, Pins, PullNone, PullUp};
use rp2040_hal::pac::{self, interrupt};
use rp2040_hal::uart::{DataBits, Reader, StopBits, UartConfig, UartPeripheral};
use rp2040_hal::usb::UsbBus;
use rp2040_hal::{Clock, Sio, Watchdog, clocks};
use runtime::{Receiver, Started};
use usb::Usb;
use usb_device::bus::UsbBusAllocator;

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
    let clocks = defmt::unwrap!(clocks.ok());
    let uart_clock = clocks.peripheral_clock.freq();
    let pins = Pins::new(
        chip.IO_BANK0,
        chip.PADS_BANK0,
        Sio::new(chip.SIO).gpio_bank0,
        resets,
    );

    let mut led = pins.gpio25.into_push_pull_output();

    let uart_pins: UartPins = (pins.gpio0.reconfigure(), pins.gpio1.reconfigure());
    let config = UartConfig::new(BAUD_RATE.Hz(), DataBits::Eight, None, StopBits::One);
    let uart = UartPeripheral::new(chip.UART0, uart_pins, resets).enable(config, uart_clock);
    let (mut rx, mut tx) = defmt::unwrap!(uart.ok()).split();
    rx.enable_rx_interrupt();

    let bus = UsbBus::new(
        chip.USBCTRL_REGS,
        chip.USBCTRL_DPRAM,
        clocks.usb_clock,
        true,
        resets,
    );
    let bus = UsbBusAllocator::new(bus);

    let Started {
        mut reader,
        solver,
        has_crashed,
    } = RECEIVER.start(pac::Interrupt::UART0_IRQ, rx);
    let mut uart_service = Service::new(runtime::DEV_BOARD).with_buffer(Inbox::CAPACITY);
    // USB makes the host wait for room, so no number of requests can overflow that port.
    let mut usb_service = Service::new(runtime::DEV_BOARD).with_buffer(usize::MAX);
    let mut usb = Usb::new(&bus);
    // Over USB a crash needs no message, because the host sees the port vanish and come back.
    if has_crashed {
        uart_service.report_crash();
    }
    // A step never waits, so neither port can hold up the other, or the USB stack.
    loop {
        usb.poll();
        let (mut usb_rx, mut usb_tx) = usb.split();
        let Ok(usb_status) = usb_service.step(solver, &mut usb_rx, &mut usb_tx);
        let uart_status = uart_service.step(solver, &mut reader, &mut tx);
        let _ = led.set_state((uart_service.is_idle() && usb_service.is_idle()).into());
        // An interrupt tells of room in the USB port, but none tells of room in the UART.
        match (uart_status, usb_status) {
            (Ok(Status::WaitingForInput), Status::WaitingForInput) => {}
            (Ok(Status::WaitingForInput), Status::WaitingToSend) => usb.silence_input_interrupt(),
            _ => continue,
        }
        runtime::sleep_if(|| {
            NVIC::unpend(pac::Interrupt::USBCTRL_IRQ);
            // SAFETY: the handler touches no data, so nothing relies on it being masked.
            unsafe { NVIC::unmask(pac::Interrupt::USBCTRL_IRQ) };
            reader.is_empty()
        });
    }
}

/// This interrupt only wakes the main loop. It stays raised until that has polled the controller, so
/// it masks itself, and the main loop unmasks it before the next sleep.
#[interrupt]
fn USBCTRL_IRQ() {
    NVIC::mask(pac::Interrupt::USBCTRL_IRQ);
}

#[interrupt]
fn UART0_IRQ() {
    // SAFETY: this is the interrupt that is given to `start`, and nothing else unmasks it.
    unsafe { RECEIVER.on_interrupt() };
}
