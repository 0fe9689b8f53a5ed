// Helpers for the registers that rp2040js lacks.

import { BasePeripheral } from 'rp2040js';

/** A block of registers that read back what was written. It has the RP2040's atomic aliases. */
export class Registers extends BasePeripheral {
  #words = new Map();

  readUint32(offset) {
    return this.#words.get(offset) ?? 0;
  }

  writeUint32(offset, value) {
    this.#words.set(offset, value >>> 0);
  }

  clear() {
    this.#words.clear();
  }
}

/** Makes one register of a peripheral always read as `value`. */
export function fixRegister(peripheral, offset, value) {
  const read = peripheral.readUint32.bind(peripheral);
  peripheral.readUint32 = (asked) => (asked === offset ? value : read(asked));
}

/** Calls `listener` with each value that is written to one register of a peripheral. */
export function watchRegister(peripheral, offset, listener) {
  const write = peripheral.writeUint32.bind(peripheral);
  peripheral.writeUint32 = (written, value) => {
    write(written, value);
    if (written === offset) listener(value);
  };
}
