// What only shows with the UART and USB together. It fails at the first that is wrong.
//
//     node two-lines.mjs IMAGE.bin SLOW_REQUEST
//
// `run` returns only when the chip is asleep, so every step also shows that it does sleep.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { Pico } from './chip.mjs';

const [image, slowRequest] = process.argv.slice(2);
const pico = new Pico(readFileSync(image));
pico.run();
const { uart, usb } = pico;

function ask(line, text) {
  line.send(Buffer.from(text));
  pico.runUntilAsleep();
  return Buffer.from(line.received.splice(0)).toString();
}

assert.deepEqual([usb.ids, usb.product], [[0x2e8a, 0x000a], 'marble']);

// Half a board on one line, and settings on one line, are nothing to the other.
for (const [one, other] of [[uart, usb], [usb, uart]]) {
  assert.equal(ask(one, 'limit 0\r3 5\r#####\r#RO'), 'ok: problem 13460, limit 0\r\n');
  assert.equal(ask(other, '3 5/#####/#ROB#/#####\r'), '1\r\n');
  assert.equal(ask(one, 'B#\r#####\rlimit 10\r'), '-1\r\nok: problem 13460, limit 10\r\n');
}

// A host that has stopped reading holds up only itself, and loses nothing.
usb.stopReading();
assert.equal(ask(usb, 'version\r'.repeat(100)), '');
assert.equal(ask(uart, 'version\r'), 'marble 0.1.1 pico\r\n');
usb.readAgain();
assert.equal(ask(usb, ''), 'marble 0.1.1 pico\r\n'.repeat(100));

// During the slowest answer on either line, USB requests are answered and so is the other line.
for (const [slow, other] of [[uart, usb], [usb, uart]]) {
  const waits = [];
  let slowBytesAtOthersReply;
  const ping = () => {
    const start = pico.clock.nanos;
    usb.describe(1, 0, () => {
      waits.push(pico.clock.nanos - start);
      if (waits.length === 5) other.send(Buffer.from('version\r'));
      if (other.received.at(-1) === 10) slowBytesAtOthersReply ??= slow.received.length;
      if (slow.received.at(-1) !== 10) ping();
    });
  };
  // Its last byte starts the solve.
  ask(slow, slowRequest.trimEnd());
  ping();
  const reply = ask(slow, '\r');
  assert.match(reply, /^=1 answer \d+ [LRUD]{100,} \*/);
  assert.ok(waits.length > 20 && Math.max(...waits) < 5e6, `waits in ns: ${waits}`);
  assert.ok(slowBytesAtOthersReply < reply.length / 2);
  assert.equal(ask(other, ''), 'marble 0.1.1 pico\r\n');
}

// Only 1200 baud sends it to its boot ROM.
for (const [rate, isInBootsel] of [[9600, false], [1200, true]]) {
  usb.setBaudRate(rate);
  pico.runUntilAsleep();
  assert.equal(pico.isInBootsel, isInBootsel);
}
console.log('all is well');
