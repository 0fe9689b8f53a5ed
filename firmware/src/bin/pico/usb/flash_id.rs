//! Reads the flash chip's unique id. The RP2040 has none of its own.
//!
//! The firmware executes in place (XIP) from that same chip. XIP has to be off while the chip
//! takes a command, and any read of flash would then fault. So that part runs from RAM.
//!
//! The crate rp2040-flash has a routine for this. It is not used, because it depends on an older
//! rp2040-hal, and so would bring a second version of the HAL into the image.

use core::arch::asm;

use rp2040_hal::rom_data;

const READ_UNIQUE_ID: u8 = 0x4b;

/// The command, four dummy bytes, and eight more during which the chip shifts its id out.
const TRANSFER_LENGTH: usize = 1 + 4 + 8;

/// The second-stage bootloader, at the start of flash.
const BOOT2: *const [u32; 64] = 0x1000_0000 as _;

/// The flash chip's id.
pub fn read() -> u64 {
    // The boot ROM's own way back into XIP selects a slow mode, so a copy of boot2 is run instead.
    // SAFETY: the address is aligned and mapped, and nothing writes to flash.
    let boot2 = unsafe { BOOT2.read() };
    let routines = [
        rom_data::connect_internal_flash::ptr() as *const (),
        rom_data::flash_exit_xip::ptr() as *const (),
        rom_data::flash_flush_cache::ptr() as *const (),
        // The lowest bit of the address stands for Thumb code.
        boot2.as_ptr().wrapping_byte_add(1).cast(),
    ];
    let mut bytes = [0; TRANSFER_LENGTH];
    bytes[0] = READ_UNIQUE_ID;
    // SAFETY: interrupts are off. The firmware uses no DMA, and leaves core 1 asleep in the boot ROM.
    cortex_m::interrupt::free(|_| unsafe { transfer(&routines, &mut bytes) });
    let [_, _, _, _, _, id @ ..] = bytes;
    u64::from_be_bytes(id)
}

/// Turns XIP off, exchanges `bytes` with the flash chip, and turns XIP on again.
///
/// This is assembly because the compiler may turn any Rust code into a call to a function in flash.
///
/// # Safety
/// `routines` must be the four that [`read`] lists, and nothing else may read flash meanwhile.
#[inline(never)]
#[unsafe(link_section = ".data.flash_id")]
unsafe fn transfer(routines: &[*const (); 4], bytes: &mut [u8; TRANSFER_LENGTH]) {
    // SAFETY: the routines follow the C calling convention, so they keep r4 and r5. The loop stays
    // within `bytes`, and the last routine restores XIP before any compiled code runs again.
    unsafe {
        asm!(
            "ldr r0, [r4, #0]", // connect_internal_flash
            "blx r0",
            "ldr r0, [r4, #4]", // flash_exit_xip
            "blx r0",

            // The SSI would end the command whenever its FIFO ran empty, so the chip select is
            // driven by hand. Reading the register back waits until the write has taken effect.
            "ldr r0, ={QSPI_SS_CTRL}",
            "ldr r1, ={DRIVE_LOW}",
            "str r1, [r0]",
            "ldr r1, [r0]",

            // Each byte is sent, and replaced by the byte that comes back.
            "ldr r2, ={SSI}",
            "movs r3, #0",
            "2:",
            "ldrb r1, [r5, r3]",
            "str r1, [r2, #{DR0}]",
            "3:",
            "ldr r1, [r2, #{RXFLR}]",
            "cmp r1, #0",
            "beq 3b",
            "ldr r1, [r2, #{DR0}]",
            "strb r1, [r5, r3]",
            "adds r3, #1",
            "cmp r3, #{LENGTH}",
            "bne 2b",

            "ldr r1, ={DRIVE_HIGH}",
            "str r1, [r0]",
            "ldr r1, [r0]",

            "ldr r0, [r4, #8]", // flash_flush_cache, which gives the chip select back to the SSI
            "blx r0",
            "ldr r0, [r4, #12]", // boot2, which returns when it is called as a function
            "blx r0",

            QSPI_SS_CTRL = const 0x4001_800c,
            DRIVE_LOW = const 2 << 8,
            DRIVE_HIGH = const 3 << 8,
            SSI = const 0x1800_0000,
            RXFLR = const 0x24,
            DR0 = const 0x60,
            LENGTH = const TRANSFER_LENGTH,
            in("r4") routines.as_ptr(),
            in("r5") bytes.as_mut_ptr(),
            clobber_abi("C"),
        );
    }
}
