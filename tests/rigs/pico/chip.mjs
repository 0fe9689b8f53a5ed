// A Raspberry Pi Pico that starts in its real boot ROM, and runs in virtual time.
//
// rp2040js provides one core and most peripherals. This file adds the flash chip, the USB
// controller, the UART's errors, the resets and a few registers, and drives the clock.
//
// Whatever is wired to the chip is an async function that awaits `delay`. Virtual time moves only
// while all of those are waiting, so a run is the same however slow the computer is. When the core
// sleeps and no delay is pending, time stands still and the process uses no CPU.

import { EventEmitter, once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { ConsoleLogger, LogLevel, RP2040 } from 'rp2040js';
import { FLASH_SIZE, FlashChip, Ssi } from './flash.mjs';
import { Registers, fixRegister, watchRegister } from './registers.mjs';
import { addReceiveErrors } from './uart-errors.mjs';
import { UsbController } from './usb-controller.mjs';

export const MICROSECOND = 1e3;
export const MILLISECOND = 1e6;

/** tests/setup puts it there. */
const ROM = readFileSync(new URL('../../../target/rigs/boot-rom/rp2040-b1.bin', import.meta.url));

/** The core runs for this long at most before the outside world gets a turn. */
const TIME_SLICE = 50 * MICROSECOND;

/** The boot ROM copies boot2 to the last 256 bytes of RAM, and runs it there. */
const BOOT2_ADDRESS = 0x20041f00;

/** The top byte of the addresses at which the core reads flash. */
const XIP_WINDOW = 0x10;

// rp2040js keys its peripherals by these upper bits of their addresses.
const XIP_SRAM = 0x15000;
const SSI = 0x18000;
const SYSINFO = 0x40000;
const RESETS = 0x4000c;
const IO_QSPI = 0x40018;
const WATCHDOG = 0x40058;
const VREG_AND_CHIP_RESET = 0x40064;
const USBCTRL = 0x50110;

/** Events: `uart` with each byte sent, `pullUp` with its state, `step`, `idle` and `breakpoint`. */
export class Pico extends EventEmitter {
  flash = new FlashChip(new Uint8Array(FLASH_SIZE).fill(0xff));
  /** Virtual time, in nanoseconds. */
  now = 0;
  /** Where the core has run, in order: `rom`, `boot2` or `image`. */
  trace = [];
  isHalted = false;
  #timers = [];
  #pendingReset = null;
  #isClockRunning = false;
  /** Whether a memory access comes from the core, and not from a debugger. */
  #isExecuting = false;

  constructor() {
    super();
    this.setMaxListeners(0);
    this.reset();
  }

  get core() {
    return this.chip.core;
  }

  /** Resets the chip as the watchdog does: the flash, the RAM and the scratch registers survive. */
  reset() {
    const old = this.chip;
    this.usb?.reset();
    const chip = (this.chip = new RP2040());
    chip.logger = new ConsoleLogger(LogLevel.Error);
    chip.loadBootrom(new Uint32Array(Uint8Array.from(ROM).buffer));
    chip.flash.set(this.flash.bytes);
    this.flash.bytes = chip.flash.subarray(0, FLASH_SIZE);
    if (old) {
      chip.sram.set(old.sram);
      chip.peripherals[WATCHDOG].scratchData.set(old.peripherals[WATCHDOG].scratchData);
    } else {
      // RAM does not power up as zeros.
      chip.sram.fill(0xa5);
    }
    chip.uart[0].onByte = (byte) => this.emit('uart', byte);
    chip.onBreak = () => {
      this.core.PC -= this.core.breakRewind;
      this.isHalted = true;
      if (!this.emit('breakpoint')) throw new Error(`breakpoint at 0x${this.core.PC.toString(16)}`);
    };
    addReceiveErrors(chip.uart[0]);
    this.#addFlash(chip);
    this.#addUsb(chip);
    this.#addResets(chip);
    this.#addRegisters(chip);
  }

  /** Resolves after so many nanoseconds of virtual time. */
  delay(nanos) {
    return new Promise((resolve) => {
      this.#timers.push({ due: this.now + nanos, resolve });
      this.#startClock();
    });
  }

  /** Resolves when the core is asleep or halted, and nothing that is wired to it has more to do. */
  async runUntilIdle() {
    this.#startClock();
    await once(this, 'idle');
  }

  /** Executes one instruction. */
  executeInstruction() {
    const { core, chip } = this;
    const place = core.PC < ROM.length ? 'rom' : core.PC >= BOOT2_ADDRESS ? 'boot2' : 'image';
    if (place !== this.trace.at(-1)) this.trace.push(place);
    this.#isExecuting = true;
    const cycles = core.executeInstruction();
    this.#isExecuting = false;
    this.#advance((cycles * 1e9) / chip.clkSys);
  }

  async #startClock() {
    if (this.#isClockRunning) return;
    this.#isClockRunning = true;
    // Each pass first lets the functions that were woken run until they wait again.
    for (await setImmediate(); this.#nextEvent() < Infinity; await setImmediate()) {
      this.#runSlice();
    }
    this.#isClockRunning = false;
    this.emit('idle');
  }

  get #isCoreRunning() {
    const { core } = this;
    // In rp2040js, a WFI misses an interrupt that is already pending.
    core.waiting &&= !(core.pendingInterrupts & core.enabledInterrupts);
    return !this.isHalted && !core.waiting;
  }

  /** The time at which the current slice must end, or Infinity if nothing is left to happen. */
  #nextEvent() {
    const own = this.#isCoreRunning ? TIME_SLICE : this.chip.clock.nanosToNextAlarm || Infinity;
    return Math.min(this.now + own, ...this.#timers.map(({ due }) => due));
  }

  #runSlice() {
    const end = this.#nextEvent();
    const hasCoreRun = this.#isCoreRunning;
    while (this.now < end && this.#isCoreRunning && !this.#pendingReset) this.executeInstruction();
    if (!hasCoreRun) this.#advance(Math.max(end - this.now, 1));
    this.#pendingReset?.();
    this.#pendingReset = null;

    this.#timers.filter(({ due }) => due <= this.now).forEach(({ resolve }) => resolve());
    this.#timers = this.#timers.filter(({ due }) => due > this.now);
    if (hasCoreRun) this.emit('step');
  }

  #advance(nanos) {
    this.now += nanos;
    this.chip.clock.tick(nanos);
  }

  #addFlash(chip) {
    const { peripherals } = chip;
    const [QSPI_SS_CTRL, OUTOVER_SHIFT] = [0x0c, 8];
    const ssi = (this.ssi = peripherals[SSI] = new Ssi(this.flash));
    peripherals[IO_QSPI] = new Registers();
    watchRegister(peripherals[IO_QSPI], QSPI_SS_CTRL, (value) => {
      ssi.overrideChipSelect((value >> OUTOVER_SHIFT) & 3);
    });

    // rp2040js serves the XIP window at any time. A real core faults there while XIP is off.
    for (const name of ['readUint8', 'readUint16', 'readUint32']) {
      const read = chip[name].bind(chip);
      chip[name] = (address) => {
        if (address >>> 24 === XIP_WINDOW && this.#isExecuting && ssi.xipMode === 'off') {
          throw new Error(`0x${address.toString(16)} was read while XIP was off`);
        }
        return read(address);
      };
    }

    // The boot ROM records in the XIP cache's RAM which UF2 blocks it has written. rp2040js can map
    // that only as a peripheral, and so passes two bits of each address as an atomic alias.
    const cache = new Uint32Array(4096);
    peripherals[XIP_SRAM] = {
      readUint32: (offset) => cache[offset / 4],
      writeUint32Atomic: (offset, value, alias) => (cache[(alias * 0x1000 + offset) / 4] = value),
    };
  }

  #addUsb(chip) {
    const [RESET, RESET_USBCTRL] = [0x00, 1 << 24];
    this.usb = new UsbController(chip, (isPulledUp) => this.emit('pullUp', isPulledUp));
    chip.peripherals[USBCTRL] = this.usb;
    // rp2040js's own controller must no longer react to the dual-port RAM.
    chip.usbCtrl.DPRAMUpdated = () => {};
    watchRegister(
      chip.peripherals[RESETS],
      RESET,
      (value) => value & RESET_USBCTRL && this.usb.reset(),
    );
  }

  #addResets(chip) {
    const [AIRCR, SYSRESETREQ] = [0xd0c, 1 << 2];
    // On an RP2040, SYSRESETREQ resets the core and leaves the peripherals as they are.
    const resetCore = () => {
      chip.core = new chip.core.constructor(chip);
      chip.core.reset();
    };
    watchRegister(
      chip.ppb,
      AIRCR,
      (value) => value & SYSRESETREQ && (this.#pendingReset = resetCore),
    );

    const watchdog = chip.peripherals[WATCHDOG];
    watchdog.onWatchdogTrigger = () => {
      // Otherwise the alarm would fire again at the same instant, for ever.
      watchdog.alarm.enable = false;
      this.#pendingReset = () => this.reset();
    };
  }

  /** rp2040js reads an unknown register as all ones, which for these would mislead the software. */
  #addRegisters({ peripherals, sio }) {
    const [CHIP_ID, RP2040_B1] = [0x00, 0x10002927];
    const [GPIO_HI_IN, BOOTSEL_RELEASED] = [0x08, 1 << 1];
    fixRegister(peripherals[SYSINFO], CHIP_ID, RP2040_B1);
    fixRegister(sio, GPIO_HI_IN, BOOTSEL_RELEASED);
    // The boot ROM halts if this block says that a debugger has asked for a rescue.
    peripherals[VREG_AND_CHIP_RESET] = new Registers();
  }
}
