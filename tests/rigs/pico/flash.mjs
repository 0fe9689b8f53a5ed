// The Pico's W25Q16 flash chip, and the SSI through which the boot ROM and boot2 command it.
//
// Reads from the XIP window do not come through here. rp2040js serves them from the same bytes.

import { Registers } from './registers.mjs';

export const FLASH_SIZE = 2 << 20;
const PAGE_SIZE = 256;

const WRITE_STATUS = 0x01;
const PROGRAM_PAGE = 0x02;
const READ = 0x03;
const WRITE_ENABLE = 0x06;
const READ_STATUS_2 = 0x35;
export const READ_UNIQUE_ID = 0x4b;
const ERASE_SIZES = { 0x20: 4 << 10, 0xd8: 64 << 10 };
const QUAD_ENABLE = 1 << 1;

/** A command's first byte, and three bytes of address. */
const HEADER_LENGTH = 4;

export class FlashChip {
  /** The chip's contents. */
  bytes;
  uniqueId = Buffer.from('e6605838832f7a21', 'hex');
  #status2 = 0;
  #isWriteEnabled = false;
  /** What has been shifted in since the chip was selected. */
  #command = [];

  constructor(bytes) {
    this.bytes = bytes;
  }

  /** Only boot2 turns this on. */
  get isQuadEnabled() {
    return (this.#status2 & QUAD_ENABLE) !== 0;
  }

  /** Shifts one byte in, and returns the byte that is shifted out. */
  exchange(byte) {
    const position = this.#command.push(byte) - 1;
    const [opcode] = this.#command;
    if (opcode === READ && position >= HEADER_LENGTH) {
      return this.bytes[(this.#address + position - HEADER_LENGTH) % FLASH_SIZE];
    }
    // The id follows the command and four dummy bytes.
    if (opcode === READ_UNIQUE_ID) return this.uniqueId[position - 5] ?? 0xff;
    // The first status register reads as zero, because no operation here takes time.
    return opcode === READ_STATUS_2 ? this.#status2 : 0;
  }

  /** A command that writes takes effect when the chip select rises, and only after WRITE_ENABLE. */
  deselect() {
    if (this.#command.length === 0) return;
    if (this.#isWriteEnabled) this.#write();
    this.#isWriteEnabled = this.#command[0] === WRITE_ENABLE;
    this.#command = [];
  }

  get #address() {
    return Buffer.from(this.#command.slice(1, HEADER_LENGTH)).readUintBE(0, 3) % FLASH_SIZE;
  }

  #write() {
    const [opcode] = this.#command;
    if (opcode === WRITE_STATUS) {
      this.#status2 = this.#command[2];
    } else if (opcode in ERASE_SIZES) {
      const start = this.#address & -ERASE_SIZES[opcode];
      this.bytes.fill(0xff, start, start + ERASE_SIZES[opcode]);
    } else if (opcode === PROGRAM_PAGE) {
      const address = this.#address;
      // Programming can only clear bits, and it wraps around within the page.
      this.#command.slice(HEADER_LENGTH).forEach((byte, index) => {
        this.bytes[(address & -PAGE_SIZE) + ((address + index) % PAGE_SIZE)] &= byte;
      });
    }
  }
}

const CTRLR0 = 0x00;
const SSIENR = 0x08;
const RXFLR = 0x24;
const SR = 0x28;
const DR0 = 0x60;
const [TMOD_SHIFT, EEPROM_READ] = [8, 3];
const [SPI_FRF_SHIFT, QUAD] = [21, 2];
const [OUTOVER_NORMAL, OUTOVER_LOW] = [0, 2];
const SR_TX_EMPTY = 0b0110;
const SR_RX_NOT_EMPTY = 0b1000;

export class Ssi extends Registers {
  #flash;
  #rxFifo = [];
  #chipSelect = OUTOVER_NORMAL;

  constructor(flash) {
    super();
    this.#flash = flash;
  }

  /** How the XIP window is read: `quad`, `serial`, or `off` while the SSI can't serve it. */
  get xipMode() {
    const control = super.readUint32(CTRLR0);
    const isReading = super.readUint32(SSIENR) && ((control >> TMOD_SHIFT) & 3) === EEPROM_READ;
    if (!isReading || this.#chipSelect !== OUTOVER_NORMAL) return 'off';
    return ((control >> SPI_FRF_SHIFT) & 3) === QUAD ? 'quad' : 'serial';
  }

  /** The boot ROM drives the chip select by hand, where boot2 leaves it to the SSI. */
  overrideChipSelect(outover) {
    this.#chipSelect = outover;
    if (outover !== OUTOVER_LOW) this.#flash.deselect();
  }

  readUint32(offset) {
    switch (offset) {
      case SR:
        // Software polls this register to wait for the end of a command.
        if (this.#chipSelect !== OUTOVER_LOW) this.#flash.deselect();
        return SR_TX_EMPTY | (this.#rxFifo.length > 0 ? SR_RX_NOT_EMPTY : 0);
      case RXFLR:
        return this.#rxFifo.length;
      case DR0:
        return this.#rxFifo.shift() ?? 0;
      default:
        return super.readUint32(offset);
    }
  }

  writeUint32(offset, value) {
    if (offset === DR0) this.#rxFifo.push(this.#flash.exchange(value & 0xff));
    if (offset === SSIENR && value === 0) this.#rxFifo = [];
    super.writeUint32(offset, value);
  }
}
