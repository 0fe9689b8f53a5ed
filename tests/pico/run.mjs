// Runs a flat Pico image in rp2040js, with UART0 on standard input and output.
//
//     node run.mjs IMAGE.bin

import { readFileSync, writeSync } from 'node:fs';
import { ConsoleLogger, LogLevel, Simulator } from 'rp2040js';

const VECTOR_TABLE = 0x10000100;
const UARTRSR = 0x4;
const BAUD_RATE = 115200;
const NANOS_PER_CYCLE = 8;

const { rp2040: chip, clock } = new Simulator();
const { core, uart: [uart] } = chip;
chip.logger = new ConsoleLogger(LogLevel.Error);
chip.flash.set(readFileSync(process.argv[2]));

// There is no boot ROM, so do what it and the second-stage bootloader would.
core.VTOR = VECTOR_TABLE;
core.SP = chip.readUint32(VECTOR_TABLE);
core.PC = chip.readUint32(VECTOR_TABLE + 4) & ~1;

// rp2040js lacks the UART's error register, and would read it as every error at once.
const readRegister = uart.readUint32.bind(uart);
uart.readUint32 = (offset) => (offset === UARTRSR ? 0 : readRegister(offset));

let sent = [];
uart.onByte = (byte) => sent.push(byte);

function runUntilAsleep() {
  while (!core.waiting) {
    clock.tick(core.executeInstruction() * NANOS_PER_CYCLE);
  }
  if (sent.length > 0) {
    writeSync(process.stdout.fd, Buffer.from(sent));
    sent = [];
  }
}

runUntilAsleep();
if (Math.abs(uart.baudRate / BAUD_RATE - 1) > 0.01 || uart.wordLength !== 8) {
  throw new Error(`the UART is set to ${uart.baudRate} baud, ${uart.wordLength} bits`);
}

process.stdin.on('data', (bytes) => {
  for (const byte of bytes) {
    uart.feedByte(byte);
    runUntilAsleep();
  }
});
