// A blank Pico for the test probe, with UART0 on standard input and output.
//
//     node debug.mjs SOCKET
//
// Each line on the socket is a command and its numbers, and gets `OK 0xRESULT` in reply.

import { createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { Pico } from './chip.mjs';
import { UartPort, connectStandardStreams } from './ports.mjs';

const PC = 15;
const XPSR = 16;

const pico = new Pico();
pico.isHalted = true;
// A breakpoint is no error here. It halts the core, and the probe polls for that.
pico.on('breakpoint', () => {});
connectStandardStreams(new UartPort(pico));

const commands = {
  read: (address, size) => pico.chip[`readUint${8 * size}`](address),
  write: (address, size, value) => pico.chip[`writeUint${8 * size}`](address, value),
  register: (number) => (number === XPSR ? pico.core.xPSR : pico.core.registers[number]),
  setRegister(number, value) {
    if (number === XPSR) {
      pico.core.xPSR = value;
    } else {
      pico.core.registers[number] = number === PC ? value & ~1 : value;
    }
  },
  // It replies only when the core has stopped, so probe-rs never times out on a slow computer.
  run() {
    pico.isHalted = pico.core.waiting = false;
    return pico.runUntilIdle();
  },
  stop: () => (pico.isHalted = true),
  isHalted: () => pico.isHalted,
  step: () => pico.executeInstruction(),
  reset: () => pico.reset(),
  erase() {
    pico.flash.bytes.fill(0xff);
    pico.reset();
  },
};

createServer(async (socket) => {
  for await (const line of createInterface(socket)) {
    const [name, ...numbers] = line.split(' ');
    const result = await commands[name](...numbers.map(Number));
    socket.write(`OK 0x${(result >>> 0).toString(16)}\n`);
  }
  process.exit();
}).listen(process.argv[2]);
