//! A panic, a fault or a stray interrupt: leave a note and reset.
//!
//! The note is logged after the reset. A line logged before it would be wiped out before a probe
//! could fetch it, and the logger may be what crashed.

use core::mem::MaybeUninit;
use core::panic::PanicInfo;
use core::ptr;

use cortex_m::peripheral::SCB;
use cortex_m_rt::exception;

#[derive(Clone, Copy)]
enum Crash {
    Panic { file: *const str, line: u32 },
    HardFault { address: u32 },
    StackOverflow,
    StrayInterrupt(i16),
}

// Start-up code leaves these sections alone, so they survive the reset.
#[unsafe(link_section = ".uninit.marble.note")]
static mut NOTE: MaybeUninit<Crash> = MaybeUninit::uninit();
#[unsafe(link_section = ".uninit.marble.seal")]
static mut SEAL: MaybeUninit<u32> = MaybeUninit::uninit();

/// In `SEAL` while `NOTE` waits to be read.
const SEALED: u32 = 0xdead_ba11;

/// Time for a probe to fetch a message: about a second at 16 MHz.
const LOG_GRACE_CYCLES: u32 = 16_000_000;

/// Logs the crash that caused the last reset, and tells whether there was one.
pub fn log_note() -> bool {
    let seal = (&raw mut SEAL).cast::<u32>();
    // SAFETY: any value will do for the seal. If it is set, this image has written the note.
    let crash = unsafe {
        if seal.read_volatile() != SEALED {
            return false;
        }
        seal.write_volatile(0);
        (&raw const NOTE).read_volatile().assume_init()
    };
    match crash {
        Crash::Panic { file, line } => {
            // SAFETY: the name of a source file is a constant in flash.
            defmt::error!("reset by a panic at {=str}:{=u32}", unsafe { &*file }, line);
        }
        Crash::HardFault { address } => {
            defmt::error!("reset by a hard fault at {=u32:#010x}", address)
        }
        Crash::StackOverflow => defmt::error!("reset by a stack overflow"),
        Crash::StrayInterrupt(irq) => defmt::error!("reset by stray interrupt {=i16}", irq),
    }
    true
}

fn restart(crash: Crash) -> ! {
    cortex_m::interrupt::disable();
    // An unread note means that start-up itself crashes, and will never get to log one.
    if log_note() {
        cortex_m::asm::delay(LOG_GRACE_CYCLES);
    }
    // SAFETY: interrupts are off, and nothing else runs again.
    unsafe {
        (&raw mut NOTE).write_volatile(MaybeUninit::new(crash));
        (&raw mut SEAL).write_volatile(MaybeUninit::new(SEALED));
    }
    SCB::sys_reset()
}

#[panic_handler]
fn panic(info: &PanicInfo<'_>) -> ! {
    let (file, line) = info.location().map_or(("", 0), |at| (at.file(), at.line()));
    let file = ptr::from_ref(file);
    restart(Crash::Panic { file, line })
}

#[exception]
unsafe fn DefaultHandler(irq: i16) -> ! {
    restart(Crash::StrayInterrupt(irq))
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
        "bl {handler}",
        ".ltorg",
        handler = sym hard_fault,
    )
}

extern "C" fn hard_fault(stack_pointer: u32, stack_end: u32, address: u32) -> ! {
    restart(if stack_pointer < stack_end {
        Crash::StackOverflow
    } else {
        Crash::HardFault { address }
    })
}
