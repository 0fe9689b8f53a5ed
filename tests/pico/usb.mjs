// Enough of a USB host for one serial device. rp2040js's own can't stop reading, nor set a baud rate.

const PACKET = 64;
const IN = 0x80;
const TO_INTERFACE = 0x21;
const [SET_ADDRESS, GET_DESCRIPTOR, SET_CONFIGURATION] = [5, 6, 9];
const [SET_LINE_CODING, SET_CONTROL_LINES] = [0x20, 0x22];
const [DEVICE, CONFIGURATION, STRING, ENDPOINT] = [1, 2, 3, 5];
const BULK = 2;
const AVAILABLE = 1 << 10;
const IN_BUFFER_CONTROL = 0x80;

export class UsbHost {
  received = [];
  #unsent = [];
  // The OUT endpoints that the device is ready to receive on.
  #armed = new Set();
  #requests = [];
  #endpoints = {};
  #held = null;

  constructor(pico) {
    const usb = (this.usb = pico.chip.usbCtrl);
    usb.onUSBEnabled = () => usb.resetDevice();
    usb.onResetReceived = () => this.#enumerate();
    usb.onEndpointRead = (endpoint) => this.#armed.add(endpoint);
    usb.onEndpointWrite = (endpoint, bytes) => {
      if (endpoint === 0) {
        this.#continueRequest(bytes);
      } else if (endpoint === this.#endpoints.in) {
        this.received.push(...bytes);
      }
    };
    // rp2040js takes each packet at once.
    const take = usb.DPRAMUpdated.bind(usb);
    usb.DPRAMUpdated = (offset, value) => {
      const isData = offset === IN_BUFFER_CONTROL + 8 * this.#endpoints.in && value & AVAILABLE;
      if (isData && this.#held) {
        this.#held.push(() => take(offset, value));
      } else {
        take(offset, value);
      }
    };
  }

  send(bytes) {
    this.#unsent.push(...bytes);
  }

  stopReading() {
    this.#held = [];
  }

  readAgain() {
    const held = this.#held;
    this.#held = null;
    held.forEach((take) => take());
  }

  setBaudRate(rate) {
    const coding = Buffer.of(0, 0, 0, 0, 0, 0, 8);
    coding.writeUint32LE(rate);
    this.request([TO_INTERFACE, SET_LINE_CODING, 0, 0, coding.length], () => {}, coding);
  }

  describe(type, index, done) {
    this.request([IN, GET_DESCRIPTOR, (type << 8) | index, type === STRING ? 0x409 : 0, 255], done);
  }

  request(fields, done, data) {
    this.#requests.push({ fields, done, data, reply: [] });
  }

  // Does what the host has to do now, and tells whether there was anything.
  act() {
    const [request] = this.#requests;
    if (request && !request.isSent) {
      const [type, number, ...words] = request.fields;
      request.isSent = true;
      this.#armed.delete(0);
      this.usb.sendSetupPacket(Buffer.concat([Buffer.of(type, number), Buffer.from(Uint16Array.from(words).buffer)]));
    } else if (request?.data && this.#armed.delete(0)) {
      this.usb.endpointReadDone(0, request.data);
      request.data = null;
    } else if (this.isReady && this.#unsent.length > 0 && this.#armed.delete(this.#endpoints.out)) {
      this.usb.endpointReadDone(this.#endpoints.out, Buffer.from(this.#unsent.splice(0, PACKET)));
    } else {
      return false;
    }
    return true;
  }

  #continueRequest(bytes) {
    const [request] = this.#requests;
    request.reply.push(...bytes);
    if (bytes.length < PACKET) {
      this.#requests.shift().done(Buffer.from(request.reply));
    }
  }

  #enumerate() {
    this.request([0, SET_ADDRESS, 1, 0, 0], () => {});
    this.describe(DEVICE, 0, (device) => {
      this.ids = [8, 10].map((at) => device.readUint16LE(at));
      this.describe(STRING, device[15], (name) => (this.product = name.toString('utf16le', 2)));
    });
    this.describe(CONFIGURATION, 0, (all) => {
      for (let at = 0; at < all.length; at += all[at]) {
        if (all[at + 1] === ENDPOINT && all[at + 3] === BULK) {
          this.#endpoints[all[at + 2] & IN ? 'in' : 'out'] = all[at + 2] & 0xf;
        }
      }
    });
    this.request([0, SET_CONFIGURATION, 1, 0, 0], () => {});
    this.setBaudRate(115200);
    this.request([TO_INTERFACE, SET_CONTROL_LINES, 3, 0, 0], () => (this.isReady = true));
  }
}
