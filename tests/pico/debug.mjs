// A blank Pico for the test probe, with UART0 on standard input and output.
//
//     node debug.mjs SOCKET
//
// Each line on the socket is a command and its numbers, and gets `OK 0xRESULT` in reply.

import { createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { Pico } from './chip.mjs';

const PC = 15;
const XPSR = 16;

const pico = new Pico();
pico.connectStandardStreams('uart');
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
  run: () => pico.run(),
  stop: () => (pico.isHalted = true),
  isHalted: () => pico.isHalted,
  step: () => pico.step(),
  reset: () => pico.reset(),
  erase: () => pico.reset([]),
};

createServer((socket) => {
  const lines = createInterface(socket);
  lines.on('line', (line) => {
    const [name, ...numbers] = line.split(' ');
    const result = commands[name](...numbers.map(Number));
    socket.write(`OK 0x${(result >>> 0).toString(16)}\n`);
  });
  lines.on('close', () => process.exit());
}).listen(process.argv[2]);
