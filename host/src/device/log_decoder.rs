//! The firmware's defmt stream as lines of text, whether it comes from a probe or the emulator.

use defmt_decoder::{DecodeError, Table};

use crate::base::failure::{Failure, Result};
use crate::device::image::Image;

pub struct LogDecoder {
    table: Table,
    /// The address of the RTT control block, through which the stream leaves the chip.
    pub control_block: u64,
    /// Bytes of a frame that has not ended yet.
    pending: Vec<u8>,
}

impl LogDecoder {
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
        // A zero ends each frame, so a decoder given whole frames has nothing to remember.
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
