//! Decodes the firmware's defmt log into lines of text, whether it comes from a probe or from the
//! emulator.

use defmt_decoder::{DecodeError, Table};

use crate::base::failure::{Failure, Result};
use crate::device::image::Image;

/// Decodes the log of one image, in whatever pieces it arrives.
pub struct LogDecoder {
    table: Table,
    /// The address of the RTT control block, through which the stream leaves the chip.
    pub control_block: u64,
    /// Bytes of a frame that has not ended yet.
    pending: Vec<u8>,
}

impl LogDecoder {
    /// Fails unless `image` has both the log strings and the RTT control block.
    pub fn new(image: &Image) -> Result<Self> {
        let table = Table::parse(&image.elf).ok().flatten();
        let (Some(table), Some(control_block)) = (table, image.symbol("_SEGGER_RTT")) else {
            let reason = "the image has no defmt logs; pass an ELF file that has not been stripped";
            return Err(Failure::Usage(reason.into()));
        };
        Ok(Self {
            table,
            control_block,
            pending: Vec::new(),
        })
    }

    /// Takes more of the stream, and gives the lines that it completes.
    pub fn decode(&mut self, bytes: &[u8]) -> Vec<String> {
        // defmt's decoder borrows the table, so it can't be kept beside the table between calls.
        // A zero byte ends each frame, so a new decoder that gets only whole frames loses nothing.
        self.pending.extend(bytes);
        let whole = self
            .pending
            .iter()
            .rposition(|&byte| byte == 0)
            .map_or(0, |end| end + 1);
        let mut decoder = self.table.new_stream_decoder();
        decoder.received(self.pending.drain(..whole).as_slice());

        let mut lines = Vec::new();
        loop {
            lines.push(match decoder.decode() {
                Ok(frame) => frame.display(false).to_string(),
                Err(DecodeError::Malformed) if self.table.encoding().can_recover() => {
                    "(part of the log was lost)".into()
                }
                Err(_) => return lines,
            });
        }
    }
}
