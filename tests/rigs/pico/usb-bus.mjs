// A host controller's part of USB 2.0: bus signals, and transfers made of transactions.
//
// Linux drives it through usbredir.mjs. The scenarios drive it directly, in virtual time.

import { once } from 'node:events';
import { MICROSECOND, MILLISECOND } from './chip.mjs';
import { Handshake } from './usb-controller.mjs';

/** The direction bit of an endpoint's address, and of a request's type. */
export const IN = 0x80;
export const MAX_PACKET = 64;
export const NO_DATA = Buffer.alloc(0);

// Standard requests.
const CLEAR_FEATURE = 1;
const SET_ADDRESS = 5;
export const GET_DESCRIPTOR = 6;
export const SET_CONFIGURATION = 9;
const [TO_DEVICE, TO_ENDPOINT] = [0, 2];

export const Descriptor = { device: 1, configuration: 2, string: 3, interface: 4, endpoint: 5 };

/** A full packet takes about this long at 12 Mbit/s. */
const TRANSACTION_TIME = 50 * MICROSECOND;
const DEVICE_ADDRESS = 1;

/** A transfer has ended in a STALL or a timeout. */
export class TransferError extends Error {
  constructor(handshake) {
    super(`the transfer ended in ${handshake}`);
    this.handshake = handshake;
  }
}

export class UsbBus {
  /** A hub that has other busy devices never leaves the bus idle, which triggers erratum E5. */
  isHubBusy = false;
  #pico;
  #address = 0;
  /** The data toggle that is due next, by endpoint address. */
  #toggles = new Map();

  constructor(pico) {
    this.#pico = pico;
  }

  /** Resets the bus, and gives the device an address. */
  async reset() {
    const pico = this.#pico;
    pico.usb.startBusReset();
    await pico.delay(10 * MILLISECOND);
    pico.usb.endBusReset();
    await pico.delay(MILLISECOND);
    if (!this.isHubBusy) pico.usb.seeIdleBus();
    await pico.delay(10 * MILLISECOND);
    this.#address = 0;
    await this.control({ type: TO_DEVICE, request: SET_ADDRESS, value: DEVICE_ADDRESS });
    this.#address = DEVICE_ADDRESS;
    await pico.delay(2 * MILLISECOND);
  }

  /** Resets a device that has just attached, and reads its descriptors. */
  async enumerate() {
    await this.#pico.delay(100 * MILLISECOND);
    await this.reset();
    const device = await this.descriptor(Descriptor.device);
    const interfaces = [];
    const endpoints = [];
    let rest = await this.descriptor(Descriptor.configuration);
    for (; rest.length > 0; rest = rest.subarray(rest[0])) {
      if (rest[1] === Descriptor.interface) {
        interfaces.push({
          number: rest[2],
          classCode: rest[5],
          subclass: rest[6],
          protocol: rest[7],
        });
      } else if (rest[1] === Descriptor.endpoint) {
        const [, , address, attributes, maxPacket, , interval] = rest;
        endpoints.push({
          address,
          type: attributes & 3,
          maxPacket,
          interval,
          owner: interfaces.at(-1).number,
        });
      }
    }
    return { device, interfaces, endpoints };
  }

  descriptor(kind, index = 0) {
    const language = kind === Descriptor.string ? 0x0409 : 0;
    return this.control({
      type: IN,
      request: GET_DESCRIPTOR,
      value: (kind << 8) | index,
      index: language,
      length: 255,
    });
  }

  /** A control transfer. It sends `data`, or if `type` has the IN bit, it reads up to `length`. */
  async control(
    { type, request, value = 0, index = 0, data = NO_DATA, length = data.length },
    signal,
  ) {
    const setup = Buffer.of(
      type,
      request,
      ...Buffer.from(Uint16Array.of(value, index, length).buffer),
    );
    await this.#transact(() => this.#pico.usb.setup(this.#address, setup), signal);
    this.#toggles.set(0, 1).set(IN, 1);
    // The status stage is an empty packet, in the direction opposite to the data's.
    if (type & IN && length > 0) {
      const reply = await this.read(IN, length, signal);
      await this.write(0, NO_DATA, signal);
      return reply;
    }
    if (length > 0) await this.write(0, data, signal);
    await this.read(IN, 0, signal);
    // These two requests restart data toggles (USB 2.0, sections 9.1.1.5 and 9.4.5).
    if (type === TO_DEVICE && request === SET_CONFIGURATION) this.#toggles.clear();
    if (type === TO_ENDPOINT && request === CLEAR_FEATURE) this.#toggles.delete(index);
    return NO_DATA;
  }

  /** Reads packets until it has `length` bytes or a packet is short. */
  async read(endpoint, length, signal) {
    let received = NO_DATA;
    for (;;) {
      const { data, toggle } = await this.#transact(
        () => this.#pico.usb.in(this.#address, endpoint & ~IN),
        signal,
      );
      // A packet with the wrong toggle counts as a repeat, and is dropped.
      if (toggle !== this.#toggle(endpoint)) continue;
      this.#toggles.set(endpoint, 1 - toggle);
      received = Buffer.concat([received, data]);
      if (data.length < MAX_PACKET || received.length >= length) return received;
    }
  }

  async write(endpoint, data, signal) {
    let start = 0;
    do {
      const [toggle, packet] = [
        this.#toggle(endpoint),
        data.subarray(start, (start += MAX_PACKET)),
      ];
      await this.#transact(
        () => this.#pico.usb.out(this.#address, endpoint, toggle, packet),
        signal,
      );
      this.#toggles.set(endpoint, 1 - toggle);
    } while (start < data.length);
  }

  #toggle(endpoint) {
    return this.#toggles.get(endpoint) ?? 0;
  }

  /** Repeats a transaction for as long as the device says NAK. */
  async #transact(attempt, signal) {
    for (;;) {
      signal?.throwIfAborted();
      const result = attempt();
      if (result.handshake === Handshake.ack) {
        await this.#pico.delay(TRANSACTION_TIME);
        return result;
      }
      if (result.handshake !== Handshake.nak) throw new TransferError(result.handshake);
      // Only the core can change the answer, so a sleeping chip need not be polled.
      await once(this.#pico, 'step', { signal });
    }
  }
}
