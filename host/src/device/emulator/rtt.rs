//! Takes the log out of the emulated chip's RAM, as a probe would.

use std::io;

use super::debugger::Halted;

// Offsets in the control block, of its first channel's fields.
const BUFFER: u64 = 28;
const SIZE: u64 = 32;
const WRITE_INDEX: u64 = 36;
const READ_INDEX: u64 = 40;

/// What has been logged since the last call.
pub(super) fn drain(chip: &mut Halted<'_>, control_block: u64) -> io::Result<Vec<u8>> {
    let mut field = |offset| chip.read_word(control_block + offset);
    let (write, read) = (field(WRITE_INDEX)?, field(READ_INDEX)?);
    if write == read {
        return Ok(Vec::new());
    }
    let (buffer, size) = (u64::from(field(BUFFER)?), field(SIZE)?);
    if write >= size || read >= size {
        // Start-up is still filling in the block.
        return Ok(Vec::new());
    }
    let has_wrapped = write < read;
    let end = if has_wrapped { size } else { write };
    let mut log = chip.read(buffer + u64::from(read), end - read)?;
    if has_wrapped {
        log.extend(chip.read(buffer, write)?);
    }
    chip.write_word(control_block + READ_INDEX, write)?;
    Ok(log)
}
