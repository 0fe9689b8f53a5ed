// UARTs that keep the line's timing and have their chips' FIFO depths.
//
// Renode's own UARTs queue any number of bytes, so they can never overrun.

using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using Antmicro.Renode.Core;
using Antmicro.Renode.Logging;
using Antmicro.Renode.Peripherals.Bus;
using Antmicro.Renode.Peripherals.Timers;
using Antmicro.Renode.Peripherals.UART;
using Antmicro.Renode.Time;

namespace Antmicro.Renode.Peripherals.Marble
{
    // Moves one byte each way for every ten bit times of virtual time, ready or not.
    public abstract class TimedUart : IUART, IDoubleWordPeripheral
    {
        protected TimedUart(IMachine machine)
        {
            var byteClock = new LimitTimer(machine.ClockSource, BaudRate / 10, this, "byteClock",
                limit: 1, direction: Direction.Ascending, enabled: true, eventEnabled: true);
            byteClock.LimitReached += OnByteTime;
        }

        // Queues bytes, given in hex, to arrive with no gap between them.
        public void Send(string hex)
        {
            foreach(var value in Convert.FromHexString(hex))
            {
                WriteChar(value);
            }
        }

        // Queues one byte that arrives with no stop bit.
        public void SendWithFramingError(byte value) => input.Enqueue((value, false));

        // Returns, in hex, what the chip has transmitted since the last call.
        public string TakeOutput()
        {
            lock(this)
            {
                var hex = Convert.ToHexString(output.ToArray());
                output.Clear();
                return hex;
            }
        }

        public void WriteChar(byte value) => input.Enqueue((value, true));

        public uint ReadDoubleWord(long offset)
        {
            lock(this)
            {
                var value = ReadRegister(offset);
                IRQ.Set(IsInterruptPending);
                return value;
            }
        }

        public void WriteDoubleWord(long offset, uint value)
        {
            lock(this)
            {
                WriteRegister(offset, value);
                IRQ.Set(IsInterruptPending);
            }
        }

        public virtual void Reset()
        {
            registers.Clear();
            rxFifo.Clear();
            txFifo.Clear();
            IRQ.Unset();
        }

        public event Action<byte> CharReceived;

        public GPIO IRQ { get; } = new GPIO();
        public uint BaudRate => 115200;
        public Bits StopBits => Bits.One;
        public Parity ParityBit => Parity.None;

        // How many bytes were lost because the receive FIFO was full.
        public int Overruns { get; protected set; }

        protected abstract uint ReadRegister(long offset);
        protected abstract void WriteRegister(long offset, uint value);
        protected abstract void OnReceived(byte value);
        protected abstract void OnFramingError();
        protected virtual void OnIdleLine() { }
        protected virtual void OnTransmitted() { }

        protected void Transmit(uint value, int fifoDepth)
        {
            if(txFifo.Count == fifoDepth)
            {
                this.Log(LogLevel.Error, "a byte was written while the transmitter was full");
                return;
            }
            txFifo.Enqueue((byte)value);
        }

        protected abstract bool IsReceiverOn { get; }
        protected abstract bool IsInterruptPending { get; }

        protected uint this[long offset]
        {
            get => registers.GetValueOrDefault(offset);
            set => registers[offset] = value;
        }

        protected readonly Queue<byte> rxFifo = new Queue<byte>();
        protected readonly Queue<byte> txFifo = new Queue<byte>();

        private void OnByteTime()
        {
            lock(this)
            {
                if(input.TryDequeue(out var received) && IsReceiverOn)
                {
                    OnReceived(received.Value);
                    if(!received.HasStopBit)
                    {
                        OnFramingError();
                    }
                }
                else
                {
                    OnIdleLine();
                }
                if(txFifo.TryDequeue(out var transmitted))
                {
                    output.Add(transmitted);
                    CharReceived?.Invoke(transmitted);
                    OnTransmitted();
                }
                IRQ.Set(IsInterruptPending);
            }
        }

        private readonly ConcurrentQueue<(byte Value, bool HasStopBit)> input =
            new ConcurrentQueue<(byte, bool)>();
        private readonly List<byte> output = new List<byte>();
        private readonly Dictionary<long, uint> registers = new Dictionary<long, uint>();
    }

    // UART0 of the nRF51 and the nRF52, without DMA. It works only on the pins that the board wires.
    public class NrfUart : TimedUart, IKnownSize
    {
        public NrfUart(IMachine machine, uint txPin, uint rxPin) : base(machine)
        {
            this.txPin = txPin;
            this.rxPin = rxPin;
        }

        public long Size => 0x1000;

        protected override uint ReadRegister(long offset)
        {
            if(offset != Rxd)
            {
                return this[offset];
            }
            rxFifo.TryDequeue(out var value);
            // The event is raised each time that a byte moves from the FIFO into RXD.
            this[EventRxReady] |= rxFifo.Count > 0 ? 1u : 0;
            return value;
        }

        protected override void WriteRegister(long offset, uint value)
        {
            switch(offset)
            {
                case InterruptSet:
                    this[InterruptSet] |= value;
                    break;
                case InterruptClear:
                    this[InterruptSet] &= ~value;
                    break;
                case ErrorSource:
                    this[ErrorSource] &= ~value;
                    break;
                case Txd when IsEnabled && this[TaskStartTx] == 1 && this[PinSelectTx] == txPin:
                    Transmit(value, fifoDepth: 1);
                    break;
                default:
                    this[offset] = value;
                    break;
            }
        }

        protected override void OnReceived(byte value)
        {
            this[EventRxReady] |= rxFifo.Count == 0 ? 1u : 0;
            if(rxFifo.Count == RxFifoDepth)
            {
                // The new byte pushes the oldest one out.
                rxFifo.Dequeue();
                Overruns++;
                RaiseError(OverrunError);
            }
            rxFifo.Enqueue(value);
        }

        protected override void OnFramingError() => RaiseError(FramingError);

        protected override void OnTransmitted() => this[EventTxReady] = 1;

        protected override bool IsReceiverOn =>
            IsEnabled && this[TaskStartRx] == 1 && this[PinSelectRx] == rxPin;

        protected override bool IsInterruptPending =>
            Raises(EventRxReady) || Raises(EventTxReady) || Raises(EventError);

        private void RaiseError(uint source)
        {
            this[ErrorSource] |= source;
            this[EventError] = 1;
        }

        // An event's bit in the interrupt mask is its position among the event registers.
        private bool Raises(long eventRegister)
        {
            var bit = 1u << (int)((eventRegister - FirstEvent) / 4);
            return this[eventRegister] != 0 && (this[InterruptSet] & bit) != 0;
        }

        private bool IsEnabled => this[Enable] == Enabled && this[Baud] == Baud115200;

        private readonly uint txPin;
        private readonly uint rxPin;

        private const int RxFifoDepth = 6;
        private const uint Enabled = 4, Baud115200 = 0x01d7e000, OverrunError = 1, FramingError = 4;
        private const long TaskStartRx = 0x000, TaskStartTx = 0x008;
        private const long FirstEvent = 0x100, EventRxReady = 0x108, EventTxReady = 0x11c, EventError = 0x124;
        private const long InterruptSet = 0x304, InterruptClear = 0x308, ErrorSource = 0x480, Enable = 0x500;
        private const long PinSelectTx = 0x50c, PinSelectRx = 0x514, Rxd = 0x518, Txd = 0x51c, Baud = 0x524;
    }

    // An STM32F4's USART on a 16 MHz bus. It holds one received byte.
    public class Stm32Usart : TimedUart, IWordPeripheral, IBytePeripheral, IKnownSize
    {
        public Stm32Usart(IMachine machine) : base(machine) { }

        // Renode would widen a narrow write by reading the register first, and so consume a byte.
        public byte ReadByte(long offset) => (byte)ReadDoubleWord(offset);
        public void WriteByte(long offset, byte value) => WriteDoubleWord(offset, value);
        public ushort ReadWord(long offset) => (ushort)ReadDoubleWord(offset);
        public void WriteWord(long offset, ushort value) => WriteDoubleWord(offset, value);

        public override void Reset()
        {
            base.Reset();
            latchedFlags = flagsLastRead = 0;
            wasLineBusy = false;
        }

        public long Size => 0x400;

        protected override uint ReadRegister(long offset)
        {
            switch(offset)
            {
                case StatusRegister:
                    return flagsLastRead = Flags;
                case DataRegister:
                    // The error and idle flags are cleared by reading the status and then the data.
                    latchedFlags &= ~flagsLastRead;
                    flagsLastRead = 0;
                    rxFifo.TryDequeue(out var value);
                    return value;
                default:
                    return this[offset];
            }
        }

        protected override void WriteRegister(long offset, uint value)
        {
            if(offset != DataRegister)
            {
                this[offset] = value;
            }
            else if(IsOn(TransmitterEnable))
            {
                Transmit(value, TxFifoDepth);
            }
        }

        protected override void OnReceived(byte value)
        {
            wasLineBusy = true;
            if(rxFifo.Count == 0)
            {
                rxFifo.Enqueue(value);
                return;
            }
            // The unread byte stays, and the new one is lost.
            latchedFlags |= Overrun;
            Overruns++;
        }

        protected override void OnFramingError() => latchedFlags |= FramingError;

        protected override void OnIdleLine()
        {
            latchedFlags |= wasLineBusy ? Idle : 0;
            wasLineBusy = false;
        }

        protected override bool IsReceiverOn => IsOn(ReceiverEnable);

        // Each flag's enable bit has the flag's position, except that an overrun shares RxNotEmpty's.
        protected override bool IsInterruptPending =>
            (this[ControlRegister] & (Flags & ~Overrun | ((Flags & Overrun) != 0 ? RxNotEmpty : 0))) != 0;

        private bool IsOn(uint half)
        {
            var baudRateError = Math.Abs(BusFrequency / this[BaudRateRegister] / BaudRate - 1);
            var enables = UsartEnable | half;
            return (this[ControlRegister] & enables) == enables && baudRateError < 0.01;
        }

        private uint Flags => latchedFlags
            | (rxFifo.Count > 0 ? RxNotEmpty : 0)
            | (txFifo.Count == 0 ? TxComplete : 0)
            | (txFifo.Count < TxFifoDepth ? TxEmpty : 0);

        private uint latchedFlags;
        private uint flagsLastRead;
        private bool wasLineBusy;

        // The data register and the shift register each hold a byte.
        private const int TxFifoDepth = 2;
        private const double BusFrequency = 16e6;
        private const long StatusRegister = 0x0, DataRegister = 0x4;
        private const long BaudRateRegister = 0x8, ControlRegister = 0xc;
        private const uint FramingError = 1 << 1, Overrun = 1 << 3, Idle = 1 << 4, RxNotEmpty = 1 << 5;
        private const uint TxComplete = 1 << 6, TxEmpty = 1 << 7;
        private const uint ReceiverEnable = 1 << 2, TransmitterEnable = 1 << 3, UsartEnable = 1 << 13;
    }
}
