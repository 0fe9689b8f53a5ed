// A Pico in rp2040js, with what rp2040js lacks: a boot ROM, a flash chip, two registers and a USB host.

import { writeSync } from 'node:fs';
import { ConsoleLogger, LogLevel, Simulator } from 'rp2040js';
import { UsbHost } from './usb.mjs';

const VECTOR_TABLE = 0x10000100;
const CHIP_ID = 0x40000000;
const UARTRSR = 0x4;
const BAUD_RATE = 115200;
const NANOS_PER_CYCLE = 8;

// Far longer than any test keeps the chip busy.
const LONGEST_AWAKE_NANOS = 5e9;

// The made-up boot ROM: a table of functions, a `bx lr` for each, and a loop to sleep in.
const ROM_TABLE_POINTER = 0x14;
const ROM_LOOKUP_POINTER = 0x18;
const ROM_TABLE = 0x100;
const ROM_FUNCTIONS = 0x180;
const ROM_SLEEP = 0x200;

const romFunctions = Object.entries({
  // The one that finds the others.
  __({ core }, [, code]) {
    const index = romFunctions.findIndex(([name]) => Buffer.from(name).readUint16LE() === code);
    core.registers[0] = (ROM_FUNCTIONS + 4 * index) | 1;
  },
  IF() {},
  EX() {},
  FC() {},
  CX() {},
  UB(pico) {
    pico.isInBootsel = pico.isHalted = true;
  },
  RE({ chip }, [offset, length]) {
    chip.flash.fill(0xff, offset, offset + length);
  },
  RP({ chip }, [offset, source, length]) {
    // Programming only clears bits.
    for (let index = 0; index < length; index++) {
      chip.flash[offset + index] &= chip.readUint8(source + index);
    }
  },
});

export class Pico {
  isHalted = true;
  isInBootsel = false;
  uart = { unread: [], received: [], send: (bytes) => this.uart.unread.push(...bytes) };
  #output;

  constructor(flash = []) {
    this.reset(flash);
  }

  // `name` is `uart` or `usb`.
  connectStandardStreams(name) {
    this.#output = name;
    // The line has gone.
    process.stdin.on('error', () => process.exit());
    process.stdin.on('data', (bytes) => {
      this[name].send(bytes);
      this.runUntilAsleep();
    });
  }

  // rp2040js's own reset would wipe the flash.
  reset(flash = this.chip.flash) {
    const { rp2040: chip, clock } = new Simulator();
    chip.logger = new ConsoleLogger(LogLevel.Error);
    chip.flash.fill(0xff).set(flash);
    chip.sram.set(this.chip?.sram ?? []);
    Object.assign(this, { chip, clock, core: chip.core });
    this.#supplyRom();
    this.#supplyRegisters();
    chip.uart[0].onByte = (byte) => this.uart.received.push(byte);
    this.usb = new UsbHost(this);
    chip.onBreak = () => {
      this.core.PC -= this.core.breakRewind;
      this.isHalted = true;
    };

    // What the boot ROM and the second-stage bootloader would do.
    const [stack, start] = [0, 4].map((offset) => chip.readUint32(VECTOR_TABLE + offset));
    const isBlank = stack === 0xffffffff;
    this.core.VTOR = VECTOR_TABLE;
    this.core.SP = isBlank ? 0x20042000 : stack;
    this.core.PC = isBlank ? ROM_SLEEP : start & ~1;
  }

  run() {
    this.isHalted = this.core.waiting = false;
    this.runUntilAsleep();
  }

  step() {
    if (this.core.PC < ROM_SLEEP) {
      const [, romFunction] = romFunctions[(this.core.PC - ROM_FUNCTIONS) / 4];
      romFunction(this, this.core.registers);
    }
    this.clock.tick(this.core.executeInstruction() * NANOS_PER_CYCLE);
  }

  runUntilAsleep() {
    const start = this.clock.nanos;
    for (let steps = 0; !this.isHalted; steps++) {
      // In rp2040js, a WFI misses an interrupt that is pending already.
      this.core.waiting &&= !(this.core.pendingInterrupts & this.core.enabledInterrupts);
      // The lines go on while the core is busy, too.
      const hasActed = (this.core.waiting || steps % 4096 === 0) && this.#letLinesAct();
      if (!this.core.waiting) {
        this.step();
      } else if (!hasActed && this.clock.nanosToNextAlarm === 0) {
        break;
      } else if (!hasActed) {
        this.clock.tick(this.clock.nanosToNextAlarm);
      }
      if (this.clock.nanos > start + LONGEST_AWAKE_NANOS) {
        throw new Error('the chip does not go to sleep');
      }
    }
    const received = this[this.#output]?.received.splice(0);
    if (received?.length > 0) {
      writeSync(process.stdout.fd, Buffer.from(received));
    }
  }

  #letLinesAct() {
    // A long paste waits for the chip, since this UART has no baud rate.
    const { unread } = this.uart;
    const hasByte = unread.length > 0 && (this.core.waiting || unread.length < 64);
    if (hasByte) {
      this.#feedUart(unread.shift());
    }
    return this.usb.act() || hasByte;
  }

  #feedUart(byte) {
    const [uart] = this.chip.uart;
    if (!uart.enabled) {
      return;
    }
    if (Math.abs(uart.baudRate / BAUD_RATE - 1) > 0.01 || uart.wordLength !== 8) {
      throw new Error(`the UART is set to ${uart.baudRate} baud, ${uart.wordLength} bits`);
    }
    uart.feedByte(byte);
  }

  #supplyRom() {
    const rom = new Uint16Array(this.chip.bootrom.buffer);
    rom[ROM_TABLE_POINTER / 2] = ROM_TABLE;
    rom[ROM_LOOKUP_POINTER / 2] = ROM_FUNCTIONS | 1;
    romFunctions.forEach(([name], index) => {
      const address = ROM_FUNCTIONS + 4 * index;
      rom.set([Buffer.from(name).readUint16LE(), address | 1], ROM_TABLE / 2 + 2 * index);
      rom[address / 2] = 0x4770; // bx lr
    });
    rom.set([0xbf30, 0xe7fd], ROM_SLEEP / 2); // wfi, and back
  }

  #supplyRegisters() {
    const supply = (device, address, value) => {
      const read = device.readUint32.bind(device);
      device.readUint32 = (asked) => (asked === address ? value : read(asked));
    };
    // It would read as every error at once.
    supply(this.chip.uart[0], UARTRSR, 0);
    supply(this.chip.findPeripheral(CHIP_ID), 0, 0x20002927);
  }
}
