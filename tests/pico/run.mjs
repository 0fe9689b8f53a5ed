// Runs a flat Pico image, with UART0 on standard input and output.
//
//     node run.mjs IMAGE.bin

import { readFileSync } from 'node:fs';
import { Pico } from './chip.mjs';

new Pico(readFileSync(process.argv[2])).run();
