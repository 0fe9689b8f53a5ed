// The far ends of the Pico's two serial ports. Each has `send`, and emits `data`.

import assert from 'node:assert/strict';
import { EventEmitter } from 'node:events';
import { IN, MAX_PACKET, SET_CONFIGURATION, TransferError } from './usb-bus.mjs';

const BAUD_RATE = 115200;
const BYTE_TIME = (10 * 1e9) / BAUD_RATE;

const BULK = 2;
const CLASS_REQUEST = 0x21;
const [SET_LINE_CODING, SET_CONTROL_LINE_STATE] = [0x20, 0x22];
const DTR_AND_RTS = 3;

class Port extends EventEmitter {
  #sending = Promise.resolve();

  /** Queues `bytes` behind what is being sent. */
  send(bytes) {
    this.#sending = this.#sending.then(() => this.transmit(bytes));
  }
}

/** UART0. Bytes arrive at the true rate, whether or not the chip is ready for them. */
export class UartPort extends Port {
  #pico;

  constructor(pico) {
    super();
    this.#pico = pico.on('uart', (byte) => this.emit('data', Buffer.of(byte)));
  }

  async transmit(bytes) {
    for (const byte of bytes) {
      await this.#pico.delay(BYTE_TIME);
      const [uart] = this.#pico.chip.uart;
      if (!uart.enabled) continue;
      assert.ok(
        Math.abs(uart.baudRate / BAUD_RATE - 1) < 0.01,
        `the UART runs at ${uart.baudRate} baud`,
      );
      assert.equal(uart.wordLength, 8);
      uart.feedByte(byte);
    }
    await this.#pico.delay(0);
  }
}

/** Enumerates and configures the attached device, and finds its pair of bulk endpoints. */
export async function configure(bus) {
  const { device, endpoints } = await bus.enumerate();
  await bus.control({ type: 0, request: SET_CONFIGURATION, value: 1 });
  const bulk = endpoints.filter(({ type }) => type === BULK).map(({ address }) => address);
  return { device, bulkIn: bulk.find((it) => it & IN), bulkOut: bulk.find((it) => !(it & IN)) };
}

/** The CDC ACM port. */
export class UsbPort extends Port {
  #bus;
  #endpoints;
  #reading;

  /** `endpoints` comes from `configure`. */
  static async open(bus, endpoints) {
    const port = new UsbPort();
    [port.#bus, port.#endpoints] = [bus, endpoints];
    await port.setBaudRate(BAUD_RATE);
    await bus.control({ type: CLASS_REQUEST, request: SET_CONTROL_LINE_STATE, value: DTR_AND_RTS });
    port.startReading();
    return port;
  }

  async setBaudRate(rate) {
    // The rate is followed by the codes for one stop bit, no parity and eight data bits.
    const data = Buffer.of(0, 0, 0, 0, 0, 0, 8);
    data.writeUint32LE(rate);
    await this.#bus.control({ type: CLASS_REQUEST, request: SET_LINE_CODING, data });
  }

  transmit(bytes) {
    return this.#bus.write(this.#endpoints.bulkOut, bytes);
  }

  /** Reads until `stopReading` is called or the device detaches. */
  async startReading() {
    const { signal } = (this.#reading = new AbortController());
    try {
      for (;;) this.emit('data', await this.#bus.read(this.#endpoints.bulkIn, MAX_PACKET, signal));
    } catch (error) {
      if (!signal.aborted && !(error instanceof TransferError)) throw error;
    }
  }

  stopReading() {
    this.#reading.abort();
  }
}

/** Puts a port on this process's standard input and output. */
export function connectStandardStreams(port) {
  port.on('data', (bytes) => process.stdout.write(bytes));
  process.stdin.on('data', (bytes) => port.send(bytes));
  // Reading a pseudo-terminal fails once its other end has closed.
  process.stdin.on('error', () => process.exit());
}
