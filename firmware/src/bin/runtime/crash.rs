//! A panic, a fault or a stray interrupt: log it, leave a note and reset.

use core::mem::MaybeUninit;
use core::panic::PanicInfo;
use core::sync::atomic::{AtomicBool, Ordering};

use cortex_m::peripheral::SCB;
use cortex_m_rt::exception;

/// Start-up code leaves this section alone, so the note survives the reset.
#[unsafe(link_section = ".uninit.marble.note")]
static mut NOTE: MaybeUninit<u32> = MaybeUninit::uninit();

const CRASHED: u32 = 0xdead_ba11;

/// Time for a probe to fetch the last message: about a quarter of a second at 16 MHz.
const LOG_GRACE_CYCLES: u32 = 4_000_000;

/// Whether the last reset was for a crash. Only the first call says so.
pub fn take_note() -> bool {
    let note = (&raw mut NOTE).cast::<u32>();
    // SAFETY: the word is in RAM, any value will do, and only a crash touches it otherwise.
    unsafe {
        let has_crashed = note.read_volatile() == CRASHED;
        note.write_volatile(0);
        has_crashed
    }
}

fn restart(log: &dyn Fn()) -> ! {
    static IS_RESTARTING: AtomicBool = AtomicBool::new(false);

    cortex_m::interrupt::disable();
    // If logging is what crashed, trying again would crash again.
    if !IS_RESTARTING.load(Ordering::Relaxed) {
        IS_RESTARTING.store(true, Ordering::Relaxed);
        log();
        cortex_m::asm::delay(LOG_GRACE_CYCLES);
    }
    // SAFETY: interrupts are off, and nothing else runs again.
    unsafe { (&raw mut NOTE).cast::<u32>().write_volatile(CRASHED) };
    SCB::sys_reset()
}

#[panic_handler]
fn panic(info: &PanicInfo<'_>) -> ! {
    let (file, line) = info.location().map_or(("", 0), |at| (at.file(), at.line()));
    restart(&|| defmt::error!("panic at {=str}:{=u32}; resetting", file, line))
}

#[exception]
unsafe fn DefaultHandler(irq: i16) -> ! {
    restart(&|| defmt::error!("unexpected interrupt {=i16}; resetting", irq))
}

/// Moves to a fresh stack before any code can use it, because the fault may be its overflow.
#[unsafe(naked)]
#[unsafe(export_name = "HardFault")]
#[unsafe(link_section = ".HardFault.marble")]
unsafe extern "C" fn hard_fault_entry() -> ! {
    core::arch::naked_asm!(
        "mov r0, sp",
        "ldr r1, =_stack_end",
        "movs r2, #0",
        "cmp r0, r1",
        "blo 2f",
        "ldr r2, [r0, #24]", // The program counter, in the frame that the fault stacked.
        "2:",
        "ldr r3, =_stack_start",
        "mov sp, r3",
        "bl {report}",
        ".ltorg",
        report = sym report_hard_fault,
    )
}

extern "C" fn report_hard_fault(stack_pointer: u32, stack_end: u32, program_counter: u32) -> ! {
    if stack_pointer < stack_end {
        restart(&|| defmt::error!("stack overflow; resetting"))
    }
    restart(&|| defmt::error!("hard fault at {=u32:#010x}; resetting", program_counter))
}
