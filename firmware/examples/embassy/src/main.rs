//! The serial service as one Embassy task among others, on a Nucleo-F401RE.
//!
//! The main task answers boards on USART2, which the ST-LINK bridges to USB. A second task blinks
//! the green LED, and keeps blinking while boards are solved.

#![no_std]
#![no_main]

use embassy_executor::Spawner;
use embassy_stm32::gpio::{Level, Output, Speed};
use embassy_stm32::usart::{self, BufferedUart};
use embassy_stm32::{bind_interrupts, peripherals};
use embassy_time::{Duration, Ticker};
use marble_core::Solver;
use marble_firmware::{Service, protocol::BAUD_RATE};
use {defmt_rtt as _, panic_halt as _};

/// Input waits here while a board is solved. `BufferedUart` drops what does not fit and reports no
/// error, so the service is told the size, and `marble send` never sends more.
const RX_BUFFER: usize = 1024;
const TX_BUFFER: usize = 64;

bind_interrupts!(struct Irqs {
    USART2 => usart::BufferedInterruptHandler<peripherals::USART2>;
});

#[embassy_executor::task]
async fn blink(mut led: Output<'static>) {
    let mut ticker = Ticker::every(Duration::from_millis(250));
    loop {
        led.toggle();
        ticker.next().await;
    }
}

#[embassy_executor::main]
async fn main(spawner: Spawner) {
    let chip = embassy_stm32::init(embassy_stm32::Config::default());
    spawner.spawn(blink(Output::new(chip.PA5, Level::Low, Speed::Low)).unwrap());

    let mut config = usart::Config::default();
    config.baudrate = BAUD_RATE;
    // By default a read waits until the line is idle or the buffer is half full.
    config.eager_reads = Some(1);
    let (mut tx_buffer, mut rx_buffer) = ([0; TX_BUFFER], [0; RX_BUFFER]);
    let uart = BufferedUart::new(
        chip.USART2,
        chip.PA3,
        chip.PA2,
        &mut tx_buffer,
        &mut rx_buffer,
        Irqs,
        config,
    );
    let (mut tx, mut rx) = uart.unwrap().split();

    let mut service = Service::new("embassy").with_buffer(RX_BUFFER);
    let mut solver = Solver::new();
    loop {
        // Serving again after a UART error is safe: the board that it hit gets an error line.
        let _ = service.serve_async(&mut solver, &mut rx, &mut tx).await;
    }
}
