// Runs a flat Pico image, with one of its serial lines on standard input and output.
//
//     node run.mjs IMAGE.bin uart|usb

import { readFileSync } from 'node:fs';
import { Pico } from './chip.mjs';

const pico = new Pico(readFileSync(process.argv[2]));
pico.connectStandardStreams(process.argv[3]);
pico.run();
