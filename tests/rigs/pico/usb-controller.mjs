// The RP2040's USB controller in device mode, one transaction at a time (datasheet, section 4.1).
//
// It replaces rp2040js's, which has no NAK, STALL, device address, data toggle or double buffer.

import { Registers } from './registers.mjs';

/** How a transaction can end. With `timeout`, the device has not responded at all. */
export const Handshake = { ack: 'ACK', nak: 'NAK', stall: 'STALL', timeout: 'timeout' };

const USBCTRL_IRQ = 5;

const ADDR_ENDP = 0x00;
const SIE_CTRL = 0x4c;
const SIE_STATUS = 0x50;
const BUFF_STATUS = 0x58;
const BUFF_CPU_SHOULD_HANDLE = 0x5c;
const EP_ABORT = 0x60;
const EP_ABORT_DONE = 0x64;
const EP_STALL_ARM = 0x68;
const USB_MUXING = 0x74;
const INTR = 0x8c;
const INTE = 0x90;
const INTS = 0x98;

const PULLUP_EN = 1 << 16;
const TO_DIGITAL_PAD = 1 << 2;

// Bits of SIE_STATUS.
const LINE_STATE_J = 1 << 2;
const SUSPENDED = 1 << 4;
const RESUME = 1 << 11;
const CONNECTED = 1 << 16;
const SETUP_REC = 1 << 17;
const BUS_RESET = 1 << 19;

/** Each event in SIE_STATUS, with its bit in INTR. */
const INTERRUPTS = [
  [BUS_RESET, 1 << 12],
  [SUSPENDED, 1 << 14],
  [RESUME, 1 << 15],
  [SETUP_REC, 1 << 16],
];
const BUFFER_INTERRUPT = 1 << 4;

// An endpoint's control word in the dual-port RAM. Endpoint 0 has none, and acts as if it had this.
const ENABLED = 1 << 31;
const DOUBLE_BUFFERED = 1 << 30;
const BUFFER_ADDRESS = 0xffc0;
const ENDPOINT_0 = ENABLED | 0x100;

// A buffer's control halfword. Each direction of each endpoint has two, from BUFFER_CONTROL on.
const BUFFER_CONTROL = 0x80;
const LENGTH = 0x3ff;
const AVAILABLE = 1 << 10;
const STALL = 1 << 11;
const RESET_SELECTOR = 1 << 12;
const DATA1 = 1 << 13;
const FULL = 1 << 15;

const BUFFER_SIZE = 64;

export class UsbController extends Registers {
  #onPullUp;
  #status = 0;
  /** Indexed like the bits of BUFF_STATUS: which buffer is next, and which await the processor. */
  #pipes = [];

  constructor(chip, onPullUp) {
    super(chip);
    this.#onPullUp = onPullUp;
    this.reset();
  }

  reset() {
    this.writeUint32(SIE_CTRL, 0);
    this.clear();
    this.#pipes = Array.from({ length: 32 }, () => ({ next: 0, completed: [] }));
    this.#setStatus(0);
  }

  readUint32(offset) {
    switch (offset) {
      case SIE_STATUS:
        return this.#status;
      case BUFF_STATUS:
        return this.#maskOfPipes(({ completed }) => completed.length > 0);
      case BUFF_CPU_SHOULD_HANDLE:
        return this.#maskOfPipes(({ completed }) => completed[0] === 1);
      case EP_ABORT_DONE:
        return this.readUint32(EP_ABORT);
      case INTR:
        return INTERRUPTS.reduce(
          (raised, [event, bit]) => (this.#status & event ? raised | bit : raised),
          this.readUint32(BUFF_STATUS) ? BUFFER_INTERRUPT : 0,
        );
      case INTS:
        return this.readUint32(INTR) & this.readUint32(INTE);
      default:
        return super.readUint32(offset);
    }
  }

  // Writing a 1 clears a bit of the two status registers, whichever atomic alias is used.
  writeUint32Atomic(offset, value, alias) {
    if (offset === SIE_STATUS) {
      this.#status &= ~value | LINE_STATE_J | CONNECTED;
    } else if (offset === BUFF_STATUS) {
      this.#pipes
        .filter((_, index) => value & (1 << index))
        .forEach((pipe) => pipe.completed.shift());
    } else {
      super.writeUint32Atomic(offset, value, alias);
    }
    this.#updateInterrupt();
  }

  writeUint32(offset, value) {
    const wasPulledUp = this.#isPulledUp;
    super.writeUint32(offset, value);
    if (this.#isPulledUp !== wasPulledUp) this.#onPullUp(this.#isPulledUp);
    // The workaround for erratum RP2040-E5 shows the controller an idle bus through GPIO pads.
    if (offset === USB_MUXING && value & TO_DIGITAL_PAD) this.seeIdleBus();
  }

  startBusReset() {
    this.#setStatus((this.#status | BUS_RESET) & ~(LINE_STATE_J | CONNECTED));
  }

  endBusReset() {
    this.#setStatus(this.#status | LINE_STATE_J);
  }

  /** By erratum RP2040-E5, the controller stays deaf after a reset until the bus has been idle. */
  seeIdleBus() {
    this.#setStatus(this.#status | CONNECTED);
  }

  suspend() {
    this.#setStatus(this.#status | SUSPENDED);
  }

  resume() {
    this.#setStatus(this.#status | RESUME);
  }

  /** A SETUP transaction, which a device may not refuse. */
  setup(address, packet) {
    if (!this.#respondsTo(address)) return { handshake: Handshake.timeout };
    this.rp2040.usbDPRAM.set(packet);
    this.writeUint32(EP_STALL_ARM, 0);
    this.#setStatus(this.#status | SETUP_REC);
    return { handshake: Handshake.ack };
  }

  /** An IN transaction. If there is a packet, the result has its `data` and its `toggle`. */
  in(address, endpoint) {
    const buffer = this.#nextBuffer(address, 2 * endpoint);
    if (buffer.handshake) return buffer;
    const data = Buffer.from(buffer.bytes);
    buffer.complete(data.length);
    return { handshake: Handshake.ack, data, toggle: buffer.toggle };
  }

  /** An OUT transaction. A packet with the wrong toggle counts as a repeat, and is dropped. */
  out(address, endpoint, toggle, data) {
    const buffer = this.#nextBuffer(address, 2 * endpoint + 1);
    if (buffer.handshake) return buffer;
    if (buffer.toggle === toggle) {
      buffer.bytes.set(data);
      buffer.complete(FULL | data.length);
    }
    return { handshake: Handshake.ack };
  }

  /** The buffer for a pipe's next packet, or else the handshake that refuses the packet. */
  #nextBuffer(address, index) {
    const { usbDPRAM: ram, usbDPRAMView: view } = this.rp2040;
    const isEndpoint0 = index < 2;
    const endpointControl = isEndpoint0 ? ENDPOINT_0 : view.getUint32(4 * index, true);
    if (!this.#respondsTo(address) || !(endpointControl & ENABLED))
      return { handshake: Handshake.timeout };

    const firstControl = view.getUint16(BUFFER_CONTROL + 4 * index, true);
    const mayStall = !isEndpoint0 || this.readUint32(EP_STALL_ARM) & (1 << index);
    if (firstControl & STALL && mayStall) return { handshake: Handshake.stall };

    const pipe = this.#pipes[index];
    const isDouble = endpointControl & DOUBLE_BUFFERED;
    const half = isDouble && !(firstControl & RESET_SELECTOR) ? pipe.next : 0;
    const controlAddress = BUFFER_CONTROL + 4 * index + 2 * half;
    const control = view.getUint16(controlAddress, true);
    // Until the processor has seen a SETUP packet, endpoint 0's buffers belong to an older request.
    const isStale = isEndpoint0 && this.#status & SETUP_REC;
    if (!(control & AVAILABLE) || isStale) return { handshake: Handshake.nak };

    const start = (endpointControl & BUFFER_ADDRESS) + BUFFER_SIZE * half;
    return {
      bytes: ram.subarray(start, start + (control & LENGTH)),
      toggle: control & DATA1 ? 1 : 0,
      complete: (result) => {
        view.setUint16(controlAddress, (control & DATA1) | result, true);
        pipe.next = 1 - half;
        pipe.completed = isDouble ? [...pipe.completed, half] : [0];
        this.#updateInterrupt();
      },
    };
  }

  get #isPulledUp() {
    return (this.readUint32(SIE_CTRL) & PULLUP_EN) !== 0;
  }

  #respondsTo(address) {
    return (
      this.#isPulledUp &&
      this.#status & CONNECTED &&
      address === (this.readUint32(ADDR_ENDP) & 0x7f)
    );
  }

  #maskOfPipes(test) {
    return (
      this.#pipes.reduce((mask, pipe, index) => (test(pipe) ? mask | (1 << index) : mask), 0) >>> 0
    );
  }

  #setStatus(status) {
    this.#status = status;
    this.#updateInterrupt();
  }

  #updateInterrupt() {
    this.rp2040.setInterrupt(USBCTRL_IRQ, this.readUint32(INTS) !== 0);
  }
}
