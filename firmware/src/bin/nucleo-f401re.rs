//! ST Nucleo-F401RE: USART2 over the ST-LINK, and the green LED.

#![no_std]
#![no_main]

mod runtime;

use marble_firmware::protocol::BAUD_RATE;
use runtime::Receiver;
use stm32f4xx_hal::pac::{self, interrupt};
use stm32f4xx_hal::prelude::*;
use stm32f4xx_hal::{rcc, serial};

const CHIP: &str = "STM32F401RE";

static RECEIVER: Receiver<serial::Rx<pac::USART2>> = Receiver::new();

#[cortex_m_rt::entry]
fn main() -> ! {
    let chip = defmt::unwrap!(pac::Peripherals::take());
    // Without this bit, a debug probe can't reach the chip while it sleeps.
    chip.DBGMCU.cr().modify(|_, w| w.dbg_sleep().set_bit());
    // The 16 MHz internal oscillator is accurate to 1%, and unlike the PLL it works in QEMU too.
    let mut rcc = chip.RCC.freeze(rcc::Config::hsi());
    // While the core sleeps, a probe reads RAM as zeros unless another bus master, such as DMA1,
    // has its clock on. The log would be lost.
    rcc.ahb1enr().modify(|_, w| w.dma1en().set_bit());
    let pins = chip.GPIOA.split(&mut rcc);

    let led = pins.pa5.into_push_pull_output();

    let uart_pins = (pins.pa2, pins.pa3.internal_pull_up(true));
    let uart = chip.USART2.serial(uart_pins, BAUD_RATE.bps(), &mut rcc);
    let (tx, mut rx) = defmt::unwrap!(uart.ok()).split();
    rx.listen();

    RECEIVER.serve(pac::Interrupt::USART2, rx, tx, led)
}

#[interrupt]
fn USART2() {
    // SAFETY: this is the interrupt that is given to `serve`, and nothing else unmasks it.
    unsafe { RECEIVER.on_interrupt() };
}
