//! Handles a panic, a hard fault or a stray interrupt by leaving a note in RAM and resetting.
//!
//! The note is logged after the reset. A line logged before it would be wiped out before a probe
//! could fetch it, and the logger may be what crashed.
//!
//! RAM keeps its contents while the chip is flashed, and holds noise after power-up. So the note
//! that is found at start-up may have been written by other firmware, or by nobody. It must
//! therefore consist of plain integers, with no pointer and no enum, so that any bits at all are
//! safe to read.

use core::mem::MaybeUninit;
use core::panic::PanicInfo;

use cortex_m::peripheral::SCB;
use cortex_m_rt::exception;

#[derive(Clone, Copy)]
#[repr(C)]
struct Note {
    /// One of the constants below. Any other value means that there is no note.
    cause: u32,
    /// The line of a panic, the address of a hard fault, or the number of a stray interrupt.
    detail: u32,
    /// The end of the name of the file that panicked, after as many zeros as are needed.
    file: [u8; FILE_LEN],
}

const FILE_LEN: usize = 32;

// The causes are values that noise is unlikely to hold.
const PANIC: u32 = 0xc4a5_0001;
const HARD_FAULT: u32 = 0xc4a5_0002;
const STACK_OVERFLOW: u32 = 0xc4a5_0003;
const STRAY_INTERRUPT: u32 = 0xc4a5_0004;

/// The start-up code leaves this section alone, so the note survives the reset.
#[unsafe(link_section = ".uninit.marble.note")]
#[unsafe(export_name = "MARBLE_CRASH_NOTE")]
static mut NOTE: MaybeUninit<Note> = MaybeUninit::uninit();

/// Time for a probe to fetch a message: about a second at 16 MHz.
const LOG_GRACE_CYCLES: u32 = 16_000_000;

/// Logs the crash that caused the last reset, and returns whether there was one.
pub fn log_note() -> bool {
    let place = (&raw mut NOTE).cast::<Note>();
    // SAFETY: the memory holds what the last run left there, and a volatile read makes no
    // assumption about that. Every bit pattern is a valid `Note`, and no reference to it exists.
    let note = unsafe {
        let note = place.read_volatile();
        (&raw mut (*place).cause).write_volatile(0);
        note
    };
    match note.cause {
        PANIC => {
            let file = note.file.rsplit(|&byte| byte == 0).next();
            let file = file
                .and_then(|file| str::from_utf8(file).ok())
                .unwrap_or("?");
            defmt::error!("reset by a panic at {=str}:{=u32}", file, note.detail);
        }
        HARD_FAULT => defmt::error!("reset by a hard fault at {=u32:#010x}", note.detail),
        STACK_OVERFLOW => defmt::error!("reset by a stack overflow"),
        STRAY_INTERRUPT => defmt::error!("reset by stray interrupt {=i16}", note.detail as i16),
        _ => return false,
    }
    true
}

fn restart(cause: u32, detail: u32, path: &str) -> ! {
    cortex_m::interrupt::disable();
    // An unread note means that start-up itself crashes, and will never get as far as logging it.
    if log_note() {
        cortex_m::asm::delay(LOG_GRACE_CYCLES);
    }
    let mut file = [0; FILE_LEN];
    for (slot, byte) in file.iter_mut().rev().zip(path.bytes().rev()) {
        *slot = byte;
    }
    let note = Note {
        cause,
        detail,
        file,
    };
    // SAFETY: interrupts are disabled, and no reference to the note exists.
    unsafe { (&raw mut NOTE).write_volatile(MaybeUninit::new(note)) };
    SCB::sys_reset()
}

#[panic_handler]
fn panic(info: &PanicInfo<'_>) -> ! {
    let (path, line) = info.location().map_or(("", 0), |at| (at.file(), at.line()));
    restart(PANIC, line, path)
}

#[exception]
unsafe fn DefaultHandler(irq: i16) -> ! {
    restart(STRAY_INTERRUPT, irq as u32, "")
}

/// The fault may be a stack overflow, so this moves to a fresh stack before any Rust code runs. It
/// passes on the old stack pointer, the end of the stack, and the address of the instruction that
/// faulted, which can be read only if the stack did not overflow.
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
    let is_overflow = stack_pointer < stack_end;
    restart(
        if is_overflow {
            STACK_OVERFLOW
        } else {
            HARD_FAULT
        },
        address,
        "",
    )
}
