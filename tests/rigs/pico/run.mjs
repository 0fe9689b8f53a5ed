// Boots a flat Pico image, with one of its serial ports on standard input and output.
//
//     node run.mjs IMAGE.bin uart|usb

import { readFileSync } from 'node:fs';
import { Pico } from './chip.mjs';
import { UartPort, UsbPort, configure, connectStandardStreams } from './ports.mjs';
import { UsbBus } from './usb-bus.mjs';

const [image, portName] = process.argv.slice(2);
const pico = new Pico();
pico.flash.bytes.set(readFileSync(image));
await pico.runUntilIdle();

const bus = new UsbBus(pico);
connectStandardStreams(
  portName === 'usb' ? await UsbPort.open(bus, await configure(bus)) : new UartPort(pico),
);
