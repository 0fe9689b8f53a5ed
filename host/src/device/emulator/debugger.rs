//! Reads and writes the emulated chip's memory through QEMU's GDB stub, and fetches the firmware's
//! log that way, as a debug probe would.
//!
//! In the GDB remote protocol, each command and each reply is a packet, `$TEXT#CHECKSUM`, which the
//! other side acknowledges with `+`. The stub takes commands only while the chip is halted, and a
//! running chip is halted by one byte outside any packet. So calls of [`Debugger::resume`] and
//! [`Debugger::halt`] must alternate, or the two sides get out of step.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

/// The byte that asks the stub to halt the chip.
const INTERRUPT: u8 = 0x03;

/// A connection to QEMU's GDB stub.
pub struct Debugger(BufReader<UnixStream>);

impl Debugger {
    pub(super) fn new(socket: UnixStream) -> io::Result<Self> {
        socket.set_read_timeout(Some(Duration::from_secs(10)))?;
        Ok(Self(BufReader::new(socket)))
    }

    /// Lets a halted chip run.
    pub fn resume(&mut self) -> io::Result<()> {
        self.send("c")
    }

    /// Halts a running chip, and returns the stub's stop reply, which says why the chip stopped.
    pub fn halt(&mut self) -> io::Result<String> {
        self.0.get_mut().write_all(&[INTERRUPT])?;
        self.receive()
    }

    /// Sends a command, and returns the stub's reply. The chip must be halted.
    pub fn ask(&mut self, command: &str) -> io::Result<String> {
        self.send(command)?;
        self.receive()
    }

    /// Halts the chip for as long as `work` takes.
    pub(super) fn halted<T>(
        &mut self,
        work: impl FnOnce(&mut Halted<'_>) -> io::Result<T>,
    ) -> io::Result<T> {
        self.halt()?;
        let result = work(&mut Halted(self));
        self.resume()?;
        result
    }

    fn send(&mut self, command: &str) -> io::Result<()> {
        let checksum = command.bytes().fold(0, u8::wrapping_add);
        self.0
            .get_mut()
            .write_all(format!("${command}#{checksum:02x}").as_bytes())?;
        // The stub acknowledges the packet with one byte.
        self.0.read_exact(&mut [0])
    }

    fn receive(&mut self) -> io::Result<String> {
        let mut packet = Vec::new();
        self.0.skip_until(b'$')?;
        self.0.read_until(b'#', &mut packet)?;
        packet.pop();
        // The checksum is skipped, because a local socket does not damage data.
        self.0.read_exact(&mut [0; 2])?;
        self.0.get_mut().write_all(b"+")?;
        String::from_utf8(packet).map_err(io::Error::other)
    }
}

/// Access to the memory of a halted chip.
pub(super) struct Halted<'a>(&'a mut Debugger);

impl Halted<'_> {
    fn read(&mut self, address: u64, length: u32) -> io::Result<Vec<u8>> {
        // The stub limits the size of a packet, so a long read is made in pieces.
        const CHUNK: u32 = 1024;

        let mut bytes = Vec::new();
        for offset in (0..length).step_by(CHUNK as usize) {
            let (start, size) = (address + u64::from(offset), CHUNK.min(length - offset));
            let hex = self.0.ask(&format!("m{start:x},{size:x}"))?;
            for index in (0..2 * size as usize).step_by(2) {
                let byte = hex
                    .get(index..index + 2)
                    .and_then(|it| u8::from_str_radix(it, 16).ok());
                bytes.push(byte.ok_or_else(|| io::Error::other(format!("can't read {start:#x}")))?);
            }
        }
        Ok(bytes)
    }

    pub(super) fn read_word(&mut self, address: u64) -> io::Result<u32> {
        let bytes = self.read(address, 4)?;
        Ok(bytes
            .iter()
            .rev()
            .fold(0, |word, &byte| word << 8 | u32::from(byte)))
    }

    fn write_word(&mut self, address: u64, word: u32) -> io::Result<()> {
        let command = format!("M{address:x},4:{:08x}", word.swap_bytes());
        self.0.ask(&command).map(drop)
    }
}

// The firmware logs through RTT (Real-Time Transfer): a ring buffer in RAM, which a control block
// describes. These are the offsets, in that block, of the fields of the first channel.
const BUFFER: u64 = 28;
const SIZE: u64 = 32;
const WRITE_INDEX: u64 = 36;
const READ_INDEX: u64 = 40;

/// Returns the bytes that have been logged since the last call, and frees their room in the ring
/// buffer. `control_block` is the address of the RTT control block.
pub(super) fn drain_rtt(chip: &mut Halted<'_>, control_block: u64) -> io::Result<Vec<u8>> {
    let mut field = |offset| chip.read_word(control_block + offset);
    let (write, read) = (field(WRITE_INDEX)?, field(READ_INDEX)?);
    if write == read {
        return Ok(Vec::new());
    }
    let (buffer, size) = (u64::from(field(BUFFER)?), field(SIZE)?);
    if write >= size || read >= size {
        // The firmware is starting, and has not yet initialised the control block.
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
