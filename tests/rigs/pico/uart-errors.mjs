// The receive errors of the RP2040's UART, which rp2040js does not have.

import { watchRegister } from './registers.mjs';

/** Flags that a byte carries with it through the FIFO, and that the data register shows. */
export const FRAMING_ERROR = 1 << 8;
const OVERRUN = 1 << 11;

/** The status register has the same flags, in its lowest bits. */
const STATUS_SHIFT = 8;
const [UARTDR, UARTRSR] = [0x00, 0x04];

/** Makes `uart.feedByte` take flags with its byte, and report a byte for which there is no room. */
export function addReceiveErrors(uart) {
  let status = 0;
  let hasOverrun = false;

  const feed = uart.feedByte.bind(uart);
  uart.feedByte = (word) => {
    if (uart.rxFIFO.full) {
      // The status shows this at once. The data register shows it with the next byte that fits.
      status |= OVERRUN;
      hasOverrun = true;
    } else {
      feed(word | (hasOverrun ? OVERRUN : 0));
      hasOverrun = false;
    }
  };

  const read = uart.readUint32.bind(uart);
  uart.readUint32 = (offset) => {
    if (offset === UARTRSR) return status >> STATUS_SHIFT;
    const word = read(offset);
    if (offset === UARTDR) status = (status & OVERRUN) | (word & FRAMING_ERROR);
    return word;
  };
  watchRegister(uart, UARTRSR, () => (status = 0));
}
