// Tests of the Pico's image that need its boot ROM, the USB bus or both ports, in virtual time.
//
//     node scenarios.mjs IMAGE.uf2 SLOWEST_REQUEST
//
// Each `scenario` below runs on a new Pico. Node's own `--test-name-pattern` picks among them.
// `runUntilIdle` returns only when the core sleeps, so each exchange also shows that it sleeps.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { MILLISECOND, Pico } from './chip.mjs';
import { READ_UNIQUE_ID } from './flash.mjs';
import { UartPort, UsbPort, configure } from './ports.mjs';
import { FRAMING_ERROR } from './uart-errors.mjs';
import { Descriptor, UsbBus } from './usb-bus.mjs';

const BOOT_ROM_IDS = '2e8a:0003';
const MARBLE_IDS = '2e8a:000a';
const TWO_TILTS = '5 5\r#####\r#R..#\r#B#.#\r##.O#\r#####\r';
const [PING, PONG] = ['limit 10\r', 'ok: problem 13460, limit 10\r\n'];

const UF2_BLOCK = 512;
const FLASH_START = 0x10000000;

/** No scenario needs nearly this much virtual time, unless the core never sleeps. */
const TIME_LIMIT = 10_000 * MILLISECOND;

const [uf2Path, slowestRequest] = process.argv.slice(2);
const uf2 = readFileSync(uf2Path);

/** What a port has received, and no one has looked at yet. */
const received = new Map();
let pico, bus, uart;

/** If `run` waits for something that never happens, Node runs out of work and fails it. */
function scenario(name, run) {
  test(name, () => {
    pico = new Pico();
    pico.on('step', () => assert.ok(pico.now < TIME_LIMIT, 'the core does not go to sleep'));
    bus = new UsbBus(pico);
    uart = record(new UartPort(pico));
    return run();
  });
}

function record(port) {
  received.set(port, '');
  return port.on('data', (bytes) => received.set(port, received.get(port) + bytes));
}

/** Sends `text`, and returns all that the port has received by the time the core sleeps. */
async function ask(port, text) {
  if (text) port.send(Buffer.from(text));
  await pico.runUntilIdle();
  const reply = received.get(port);
  received.set(port, '');
  return reply;
}

/** Waits for the chip to settle, and checks which device it then shows on the bus. */
async function expectDevice(ids) {
  await pico.runUntilIdle();
  const found = await configure(bus);
  const [vendor, product] = [8, 10].map((offset) =>
    found.device.readUint16LE(offset).toString(16).padStart(4, '0'),
  );
  assert.equal(`${vendor}:${product}`, ids);
  return found;
}

async function expectMarble() {
  return record(await UsbPort.open(bus, await expectDevice(MARBLE_IDS)));
}

/** Writes a file's sectors to the boot ROM's drive, with one SCSI WRITE(10) command. */
async function copyToDrive(file) {
  const { bulkIn, bulkOut } = await expectDevice(BOOT_ROM_IDS);
  const [WRITE_10, FIRST_SECTOR] = [0x2a, 4096];
  const command = Buffer.alloc(10);
  command[0] = WRITE_10;
  command.writeUint32BE(FIRST_SECTOR, 2);
  command.writeUint16BE(file.length / UF2_BLOCK, 7);
  // The wrappers are those of the mass storage class's bulk-only transport.
  const wrapper = Buffer.alloc(31);
  wrapper.write('USBC');
  wrapper.writeUint32LE(file.length, 8);
  wrapper.set([command.length, ...command], 14);
  await bus.write(bulkOut, wrapper);
  await bus.write(bulkOut, file);
  const status = await bus.read(bulkIn, 13);
  assert.deepEqual([status.toString('latin1', 0, 4), status[12]], ['USBS', 0]);
  pico.trace.length = 0;
}

/** Takes a blank Pico to the running image, and returns its USB port. */
async function install() {
  await copyToDrive(uf2);
  return expectMarble();
}

scenario('the boot ROM takes the UF2 and starts it through boot2', async () => {
  // These bytes are no valid boot2, and programming over them works only after an erase.
  pico.flash.bytes.fill(0x55);
  const usb = await install();
  for (let start = 0; start < uf2.length; start += UF2_BLOCK) {
    const [address, length] = [12, 16].map((offset) => uf2.readUint32LE(start + offset));
    const written = Buffer.from(
      pico.flash.bytes.subarray(address - FLASH_START).subarray(0, length),
    );
    assert.deepEqual(written, uf2.subarray(start + 32, start + 32 + length));
  }
  assert.deepEqual(pico.trace.slice(0, 3), ['rom', 'boot2', 'image']);
  assert.ok(pico.flash.isQuadEnabled);
  assert.equal(await ask(usb, TWO_TILTS), '2\r\n');
  assert.equal(await ask(uart, TWO_TILTS), '2\r\n');
});

scenario('the boot ROM does not start a damaged boot2', async () => {
  const damaged = Buffer.from(uf2);
  damaged[32 + 255] ^= 1;
  await copyToDrive(damaged);
  await expectDevice(BOOT_ROM_IDS);
  assert.deepEqual(pico.trace, ['rom']);
});

scenario('only 1200 baud leads back to the boot ROM', async () => {
  const usb = await install();
  await usb.setBaudRate(9600);
  assert.equal(await ask(usb, PING), PONG);
  await usb.setBaudRate(1200);
  assert.equal(await ask(await install(), PING), PONG);
});

scenario('it enumerates on a busy hub', async () => {
  await copyToDrive(uf2);
  bus.isHubBusy = true;
  const { device } = await expectDevice(MARBLE_IDS);
  const product = await bus.descriptor(Descriptor.string, device[15]);
  assert.equal(product.toString('utf16le', 2), 'marble');
});

scenario("the serial number has the flash chip's id, which is read safely", async () => {
  await copyToDrive(uf2);
  pico.flash.uniqueId = Buffer.from('00c0ffee12345678', 'hex');
  // A byte arrives during the read. Its interrupt has to wait, because the handler is in flash.
  const exchange = pico.flash.exchange.bind(pico.flash);
  pico.flash.exchange = (byte) => {
    if (byte === READ_UNIQUE_ID) pico.chip.uart[0].feedByte('\r'.charCodeAt(0));
    return exchange(byte);
  };
  const { device } = await expectDevice(MARBLE_IDS);
  const serialNumber = await bus.descriptor(Descriptor.string, device[16]);
  assert.equal(serialNumber.toString('utf16le', 2), 'marble_00C0FFEE12345678');
  assert.equal(pico.ssi.xipMode, 'quad');
});

scenario('no packet of a long reply is large enough for erratum E15', async () => {
  const usb = await install();
  const lengths = [];
  usb.on('data', ({ length }) => lengths.push(length));
  await ask(usb, 'help\r');
  assert.equal(Math.max(...lengths), 50);
});

scenario('it answers after a suspend', async () => {
  const usb = await install();
  pico.usb.suspend();
  await pico.runUntilIdle();
  pico.usb.resume();
  await pico.delay(30 * MILLISECOND);
  assert.equal(await ask(usb, TWO_TILTS), '2\r\n');
});

scenario('both ports come back after a hard fault', async () => {
  const HARD_FAULT = 3;
  await install();
  await pico.runUntilIdle();
  pico.core.exceptionEntry(HARD_FAULT);
  pico.core.waiting = false;
  assert.equal(await ask(await expectMarble(), TWO_TILTS), '2\r\n');
  assert.match(await ask(uart, TWO_TILTS), /^error: the firmware crashed.*\r\n2\r\n$/);
});

scenario('each port has its own board and settings', async () => {
  const usb = await install();
  for (const [one, other] of [
    [uart, usb],
    [usb, uart],
  ]) {
    assert.equal(await ask(one, 'limit 0\r3 5\r#####\r#RO'), 'ok: problem 13460, limit 0\r\n');
    assert.equal(await ask(other, '3 5/#####/#ROB#/#####\r'), '1\r\n');
    assert.equal(
      await ask(one, 'B#\r#####\rlimit 10\r'),
      '-1\r\nok: problem 13460, limit 10\r\n',
    );
  }
});

scenario('a host that stops reading blocks only itself and loses nothing', async () => {
  const usb = await install();
  usb.stopReading();
  assert.equal(await ask(usb, PING.repeat(100)), '');
  assert.equal(await ask(uart, PING), PONG);
  usb.startReading();
  assert.equal(await ask(usb, ''), PONG.repeat(100));
});

scenario('a slow answer blocks neither USB nor the other port', async () => {
  const usb = await install();
  for (const [slow, other] of [
    [uart, usb],
    [usb, uart],
  ]) {
    // The search starts with the request's last byte.
    await ask(slow, slowestRequest.trimEnd());
    slow.send(Buffer.from('\r'));
    const waits = [];
    let sentBeforeOthersReply;
    while (!received.get(slow).endsWith('\n')) {
      const start = pico.now;
      await bus.descriptor(Descriptor.device);
      waits.push(pico.now - start);
      if (waits.length === 5) other.send(Buffer.from(PING));
      if (received.get(other).endsWith('\n')) sentBeforeOthersReply ??= received.get(slow).length;
    }
    const reply = await ask(slow, '');
    assert.match(reply, /^=1 answer \d+ [LRUD]{100,} \*/);
    assert.ok(waits.length > 10 && Math.max(...waits) < 5 * MILLISECOND, `waits in ns: ${waits}`);
    assert.ok(
      sentBeforeOthersReply < reply.length / 2,
      `${sentBeforeOthersReply} bytes came first`,
    );
    assert.equal(await ask(other, ''), PONG);
  }
});

scenario('a framing error costs its own board, even if the value is right', async () => {
  await install();
  const words = [...Buffer.from(TWO_TILTS.repeat(3))];
  words[Math.floor(words.length / 2)] |= FRAMING_ERROR;
  uart.send(words);
  assert.match(await ask(uart, ''), /^2\r\nerror: framing error.*\r\n2\r\n$/);
});

scenario('an overrun is reported though no byte follows it', async () => {
  const FIFO_DEPTH = 32;
  await install();
  pico.isHalted = true;
  await ask(uart, TWO_TILTS.repeat(2).slice(0, FIFO_DEPTH + 10));
  pico.isHalted = false;
  assert.match(await ask(uart, ''), /^error: overrun.*\r\n$/);
  assert.match(await ask(uart, `cancel\r${TWO_TILTS}`), /(^|\n)2\r\n$/);
});
