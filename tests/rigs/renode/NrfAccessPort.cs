// The registers that decide whether an nRF52833's debug port is locked, which Renode lacks.

using Antmicro.Renode.Core;
using Antmicro.Renode.Logging;
using Antmicro.Renode.Peripherals.Bus;

namespace Antmicro.Renode.Peripherals.Marble
{
    // It is mapped as the flash controller (NVMC), and has a region for each of the other registers.
    public class NrfAccessPort : IDoubleWordPeripheral, IKnownSize
    {
        public void Reset()
        {
            isWriteEnabled = false;
            isDisabledByFirmware = false;
            uicrAtReset = null;
        }

        public uint ReadDoubleWord(long offset)
        {
            if(offset == NvmcReady && busyPolls > 0)
            {
                busyPolls--;
                return 0;
            }
            return offset == NvmcReady || offset == NvmcConfig && isWriteEnabled ? 1u : 0;
        }

        public void WriteDoubleWord(long offset, uint value)
        {
            Require(offset == NvmcConfig && value <= 1, "the flash controller was set to erase");
            Require(busyPolls == 0, "the flash controller was reconfigured during a write");
            isWriteEnabled = value == 1;
        }

        [ConnectionRegion("uicr")]
        public uint ReadUicr(long offset) => offset == UicrApprotect ? Uicr : uint.MaxValue;

        [ConnectionRegion("uicr")]
        public void WriteUicr(long offset, uint value)
        {
            Require(offset == UicrApprotect && isWriteEnabled, "a stray write reached the UICR");
            uicrAtReset ??= Uicr;
            // The UICR is flash, so a write can only clear bits.
            Uicr &= value;
            UicrWrites++;
            busyPolls = 5;
        }

        [ConnectionRegion("disable")]
        public uint ReadDisable(long offset) => isDisabledByFirmware ? Open : 0;

        [ConnectionRegion("disable")]
        public void WriteDisable(long offset, uint value)
        {
            Require(LocksByDefault, "APPROTECT.DISABLE was written on a chip that lacks it");
            isDisabledByFirmware = value == Open;
        }

        public long Size => 0x1000;

        // Chips from build code B on stay locked unless both the UICR and the firmware open them.
        // Older ones are open only while the UICR is erased.
        public bool LocksByDefault { get; set; }

        // UICR.APPROTECT, which survives a reset.
        public uint Uicr { get; set; } = uint.MaxValue;

        public int UicrWrites { get; private set; }

        // The chip reads the UICR only at reset.
        public bool IsOpen => LocksByDefault
            ? (byte)(uicrAtReset ?? Uicr) == Open && isDisabledByFirmware
            : (byte)(uicrAtReset ?? Uicr) == 0xff;

        private void Require(bool condition, string message)
        {
            if(!condition)
            {
                this.Log(LogLevel.Error, message);
            }
        }

        private bool isWriteEnabled;
        private bool isDisabledByFirmware;
        private int busyPolls;
        // It has a value only if the UICR has been written since the last reset.
        private uint? uicrAtReset;

        private const uint Open = 0x5a;
        private const long NvmcReady = 0x400, NvmcConfig = 0x504, UicrApprotect = 0x208;
    }
}
