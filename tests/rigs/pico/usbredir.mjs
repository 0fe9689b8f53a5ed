// A blank Pico that plugs into QEMU's `usb-redir` device, through a Unix socket.
//
//     node usbredir.mjs SOCKET
//
// It prints a line when it is listening. After a line on standard input, which it confirms with
// another, the Pico takes no more bulk data, like firmware that never reads its serial port.

import { once } from 'node:events';
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { Pico } from './chip.mjs';
import { IN, MAX_PACKET, NO_DATA, SET_CONFIGURATION, TransferError, UsbBus } from './usb-bus.mjs';
import { Handshake } from './usb-controller.mjs';

/** The usbredir protocol's packet types. */
const Packet = {
  hello: 0,
  deviceConnect: 1,
  deviceDisconnect: 2,
  reset: 3,
  interfaceInfo: 4,
  endpointInfo: 5,
  setConfiguration: 6,
  configurationStatus: 8,
  startInterruptReceiving: 15,
  stopInterruptReceiving: 16,
  interruptReceivingStatus: 17,
  cancel: 21,
  control: 100,
  bulk: 101,
};
const Status = { success: 0, cancelled: 1, ioError: 3, stall: 4 };

/** Device versions, and what QEMU's xHCI demands: packet sizes, 64-bit ids and 32-bit lengths. */
const CAPABILITIES = (1 << 1) | (1 << 4) | (1 << 5) | (1 << 6);
const FULL_SPEED = 1;
const NO_ENDPOINT = 255;

/** A header is a type, a length and an id. The id has 32 bits in a hello, and 64 bits after it. */
const headerLength = (type) => (type === Packet.hello ? 12 : 16);
/** Control and bulk packets start with this many bytes of their own. */
const TRANSFER_HEADER = 10;

/** QEMU needs a moment of real time to pass on the end of one event before the next arrives. */
const SETTLING_MILLISECONDS = 100;

const pico = new Pico();
const bus = new UsbBus(pico);
/** The last transfer on each endpoint, which the next one waits for. */
const queues = new Map();
/** An AbortController for each unfinished transfer, by its packet's id. */
const transfers = new Map();
/** Whether QEMU has been told that the device is there. */
let isConnected = false;
/** Whether the device has left the bus, and QEMU is about to be told. */
let isLeaving = false;
let isIgnoringInput = false;

createInterface(process.stdin)
  .on('line', () => {
    isIgnoringInput = true;
    console.log('ignoring input');
  })
  .on('close', () => process.exit());
const server = createServer().listen(process.argv[2], () => console.log('listening'));
const [socket] = await once(server, 'connection');
// QEMU may be killed at any moment.
socket.on('error', () => process.exit());

function send(type, id, ...parts) {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const header = Buffer.alloc(16);
  header.writeUint32LE(type, 0);
  header.writeUint32LE(body.length, 4);
  header.writeBigUint64LE(id, 8);
  socket.write(Buffer.concat([header.subarray(0, headerLength(type)), body]));
}

/** Runs `transfer` after the endpoint's earlier ones, and gives `reply` its status and its data. */
function submit(endpoint, id, transfer, reply = () => {}) {
  const controller = new AbortController();
  const { signal } = controller;
  transfers.set(id, controller);
  const run = async () => {
    try {
      reply(Status.success, (await transfer(signal)) ?? NO_DATA);
    } catch (error) {
      if (!signal.aborted && !(error instanceof TransferError)) throw error;
      reply(
        signal.reason ?? (error.handshake === Handshake.stall ? Status.stall : Status.ioError),
        NO_DATA,
      );
    }
    transfers.delete(id);
  };
  queues.set(endpoint, Promise.resolve(queues.get(endpoint)).then(run));
}

async function writeBulk(endpoint, data, signal) {
  while (isIgnoringInput) await once(pico, 'step', { signal });
  await bus.write(endpoint, data, signal);
}

const handlers = {
  [Packet.reset]: (id) => submit(0, id, () => bus.reset()),

  [Packet.cancel]: (id) => transfers.get(id)?.abort(Status.cancelled),

  [Packet.setConfiguration](id, [value]) {
    const transfer = (signal) =>
      bus.control({ type: 0, request: SET_CONFIGURATION, value }, signal);
    submit(0, id, transfer, (status) => send(Packet.configurationStatus, id, [status, value]));
  },

  // The serial port's interrupt endpoint is never polled, because marble sends nothing on it.
  [Packet.startInterruptReceiving]: (id, [endpoint]) =>
    send(Packet.interruptReceivingStatus, id, [Status.success, endpoint]),
  [Packet.stopInterruptReceiving]: (id, [endpoint]) =>
    send(Packet.interruptReceivingStatus, id, [Status.success, endpoint]),

  [Packet.control](id, body) {
    const [header, data] = [
      Buffer.from(body.subarray(0, TRANSFER_HEADER)),
      body.subarray(TRANSFER_HEADER),
    ];
    const [, request, type] = header;
    const [value, index, length] = [4, 6, 8].map((offset) => header.readUint16LE(offset));
    const transfer = (signal) => bus.control({ type, request, value, index, length, data }, signal);
    submit(0, id, transfer, (status, received) => {
      header[3] = status;
      header.writeUint16LE(status === Status.success ? data.length + received.length : 0, 8);
      send(Packet.control, id, header, received);
    });
  },

  [Packet.bulk](id, body) {
    const [header, data] = [
      Buffer.from(body.subarray(0, TRANSFER_HEADER)),
      body.subarray(TRANSFER_HEADER),
    ];
    const [endpoint] = header;
    // The length's two halves are apart, because the upper one was added to the protocol later.
    const length = header.readUint16LE(2) + (header.readUint16LE(8) << 16);
    const transfer = (signal) =>
      endpoint & IN ? bus.read(endpoint, length, signal) : writeBulk(endpoint, data, signal);
    submit(endpoint, id, transfer, (status, received) => {
      // An error would make usb-storage reset the port, and QEMU hangs a reset that a disconnect
      // interrupts. Linux cancels the transfer by itself as soon as it sees the device gone.
      if (isLeaving) return;
      const transferred = status === Status.success ? data.length + received.length : 0;
      header[1] = status;
      header.writeUint16LE(transferred & 0xffff, 2);
      header.writeUint16LE(transferred >> 16, 8);
      send(Packet.bulk, id, header, received);
    });
  },
};

/** usbredir lays a table out column by column, and each column has 32 cells. */
function column(rows, field, Cells = Uint8Array) {
  return Cells.from({ length: 32 }, (_, index) => rows[index]?.[field] ?? 0).buffer;
}

/** QEMU has to be told the device's layout before the guest enumerates it for itself. */
async function connect() {
  const { device, interfaces, endpoints } = await bus.enumerate();
  const slots = Array(32).fill({ type: NO_ENDPOINT });
  const controlEndpoints = [0, IN].map((address) => ({ address, type: 0, maxPacket: MAX_PACKET }));
  for (const endpoint of [...controlEndpoints, ...endpoints]) {
    slots[(endpoint.address & IN ? 16 : 0) + (endpoint.address & ~IN)] = endpoint;
  }
  const interfaceColumns = ['number', 'classCode', 'subclass', 'protocol'].map((field) =>
    column(interfaces, field),
  );
  const endpointColumns = ['type', 'interval', 'owner'].map((field) => column(slots, field));
  send(Packet.interfaceInfo, 0n, Uint32Array.of(interfaces.length).buffer, ...interfaceColumns);
  send(Packet.endpointInfo, 0n, ...endpointColumns, column(slots, 'maxPacket', Uint16Array));
  // The class, subclass and protocol, and then the vendor, product and version.
  send(Packet.deviceConnect, 0n, [FULL_SPEED], device.subarray(4, 7), device.subarray(8, 14));
  isConnected = true;
}

async function disconnect() {
  isLeaving = true;
  // A control transfer that was left unanswered would stall Linux for five seconds.
  transfers.forEach((transfer) => transfer.abort(Status.ioError));
  await setTimeout(SETTLING_MILLISECONDS);
  isConnected = isLeaving = false;
  send(Packet.deviceDisconnect, 0n);
  await setTimeout(SETTLING_MILLISECONDS);
}

let plugEvents = Promise.resolve();
pico.on(
  'pullUp',
  (isPulledUp) => (plugEvents = plugEvents.then(isPulledUp ? connect : disconnect)),
);

send(Packet.hello, 0n, Buffer.alloc(64), Uint32Array.of(CAPABILITIES).buffer);
let unread = NO_DATA;
socket.on('data', (bytes) => {
  unread = Buffer.concat([unread, bytes]);
  while (unread.length >= headerLength(Packet.hello)) {
    const type = unread.readUint32LE(0);
    const end = headerLength(type) + unread.readUint32LE(4);
    if (unread.length < end) break;
    if (type === Packet.hello) {
      // The Pico gets power.
      pico.runUntilIdle();
    } else if (isConnected) {
      if (!(type in handlers)) throw new Error(`usbredir packet type ${type} is not supported`);
      handlers[type](unread.readBigUint64LE(8), unread.subarray(headerLength(type), end));
    }
    unread = unread.subarray(end);
  }
});
