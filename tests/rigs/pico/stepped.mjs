// Boots a flat Pico image, and lets another program use its USB port in virtual time.
//
//     node stepped.mjs IMAGE.bin
//
// Each line of input holds bytes to send, in hex. One USB frame, a millisecond, then passes, and a
// line of output holds the bytes that came back. The reads block, so time stands still in between.

import { readFileSync, readSync, writeSync } from 'node:fs';
import { MILLISECOND, Pico } from './chip.mjs';
import { UsbPort, configure } from './ports.mjs';
import { UsbBus } from './usb-bus.mjs';

const pico = new Pico();
pico.flash.bytes.set(readFileSync(process.argv[2]));
await pico.runUntilIdle();

const bus = new UsbBus(pico);
const port = await UsbPort.open(bus, await configure(bus));
const received = [];
port.on('data', (bytes) => received.push(bytes));

const chunk = Buffer.alloc(4096);
for (;;) {
  let line = '';
  while (!line.endsWith('\n')) {
    const length = readSync(0, chunk);
    if (length === 0) process.exit();
    line += chunk.toString('latin1', 0, length);
  }
  if (line !== '\n') port.send(Buffer.from(line.trim(), 'hex'));
  await pico.delay(MILLISECOND);
  writeSync(1, `${Buffer.concat(received.splice(0)).toString('hex')}\n`);
}
