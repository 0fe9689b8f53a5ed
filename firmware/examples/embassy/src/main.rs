//! The serial service as one Embassy task among others, on a Nucleo-F401RE.
//!
//! With embassy-stm32, hand `serve_async` the halves of a `BufferedUart`. That HAL needs clock
//! registers and a transmit interrupt that QEMU lacks, so here two pipes stand in for them.

#![no_std]
#![no_main]

use cortex_m::peripheral::NVIC;
use embassy_executor::Spawner;
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::{pipe::Pipe, signal::Signal};
use marble_core::Solver;
use marble_firmware::{Service, protocol::BAUD_RATE};
use stm32f4xx_hal::pac::{self, USART2, interrupt};
use stm32f4xx_hal::{prelude::*, rcc, serial};
use {defmt_rtt as _, panic_halt as _};

static RX: Pipe<CriticalSectionRawMutex, 1024> = Pipe::new();
static TX: Pipe<CriticalSectionRawMutex, 64> = Pipe::new();
static TICK: Signal<CriticalSectionRawMutex, ()> = Signal::new();

#[embassy_executor::task]
async fn answer_boards() {
    let (mut service, mut solver) = (Service::new("embassy"), Solver::new());
    loop {
        let _ = service.serve_async(&mut solver, &RX, &TX).await;
    }
}

#[embassy_executor::task]
async fn tick() {
    for count in 0u32.. {
        TICK.wait().await;
        defmt::info!("tick {}", count);
    }
}

#[embassy_executor::main]
async fn main(spawner: Spawner) {
    let (mut core, chip) = (
        cortex_m::Peripherals::take().unwrap(),
        pac::Peripherals::take().unwrap(),
    );
    let mut rcc = chip.RCC.freeze(rcc::Config::hsi());
    let pins = chip.GPIOA.split(&mut rcc);
    let uart = chip
        .USART2
        .serial((pins.pa2, pins.pa3), BAUD_RATE.bps(), &mut rcc);
    let (mut tx, mut rx): (serial::Tx<USART2>, _) = uart.unwrap().split();
    rx.listen();
    // SAFETY: nothing here relies on a masked interrupt.
    unsafe { NVIC::unmask(pac::Interrupt::USART2) };

    core.SYST.set_reload(1_000_000);
    core.SYST.enable_interrupt();
    core.SYST.enable_counter();

    spawner.spawn(answer_boards().unwrap());
    spawner.spawn(tick().unwrap());
    loop {
        let mut byte = [0];
        TX.read(&mut byte).await;
        while tx.write(byte[0]).is_err() {
            embassy_futures::yield_now().await;
        }
    }
}

#[interrupt]
fn USART2() {
    // SAFETY: only this handler reads the data register.
    let uart = unsafe { USART2::steal() };
    if uart.sr().read().rxne().bit_is_set() {
        // A request that loses a byte here fails its CRC, and is sent again.
        let _ = RX.try_write(&[uart.dr().read().bits() as u8]);
    }
}

#[cortex_m_rt::exception]
fn SysTick() {
    TICK.signal(());
}
