//! The serial service as one job of a main loop, on QEMU's RISC-V `virt` machine.
//!
//! An interrupt feeds the inbox. The main loop steps the service, runs a second job every
//! millisecond, and sleeps when neither has anything to do. For another chip, replace `virt` with
//! your HAL, and `heartbeat` with your own work.

#![no_std]
#![no_main]

mod heartbeat;
mod virt;

use core::cell::RefCell;

use critical_section::Mutex;
use heartbeat::Heartbeat;
use marble_core::Solver;
use marble_firmware::{Feeder, Inbox, Service, Status};
use panic_halt as _;
use riscv::interrupt::{self, Interrupt};

/// What the receive interrupt needs. `main` puts it here before it enables interrupts.
static RECEIVER: Mutex<RefCell<Option<(virt::Rx, Feeder<'static>)>>> =
    Mutex::new(RefCell::new(None));

#[riscv_rt::entry]
fn main() -> ! {
    let (rx, mut tx) = virt::start_uart();
    // The interrupt keeps its end of the inbox for ever, so the inbox has to be `'static`.
    let inbox = riscv::singleton!(: Inbox = Inbox::new()).unwrap();
    let (feeder, mut reader) = inbox.split();
    critical_section::with(|cs| RECEIVER.replace(cs, Some((rx, feeder))));

    let mut service = Service::new("riscv-virt").with_buffer(Inbox::CAPACITY);
    let mut solver = Solver::new();
    let mut heartbeat = Heartbeat::start();

    // SAFETY: no critical section is open, and the handlers share data only through `RECEIVER`.
    unsafe {
        interrupt::enable_interrupt(Interrupt::MachineExternal);
        interrupt::enable();
    }
    loop {
        let status = service.step(&mut solver, &mut reader, &mut tx);
        heartbeat.run_if_due();
        if let Ok(Status::WaitingForInput) = status {
            // A byte may have come since the step. With interrupts disabled, none can slip in between
            // the check and the sleep: it ends the sleep, and its handler runs afterwards.
            interrupt::free(|| {
                if reader.is_empty() {
                    virt::sleep_until(heartbeat.due());
                }
            });
        }
    }
}

#[riscv_rt::core_interrupt(Interrupt::MachineExternal)]
fn on_uart() {
    virt::claim_interrupt(|| {
        critical_section::with(|cs| {
            if let Some((rx, feeder)) = RECEIVER.borrow_ref_mut(cs).as_mut() {
                feeder.drain(rx);
            }
        });
    });
}
