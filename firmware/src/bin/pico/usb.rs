//! The Pico's own USB port, as a serial line.
//!
//! The main loop polls it between turns. Its interrupt only ends the sleep.

use core::ops::Range;

use marble_firmware::__private::{BOOTSEL_BAUD_RATE, USB_IDS, USB_NAME};
use marble_firmware::LineFault;
use rp2040_hal::usb::UsbBus;
use rp2040_hal::{pac, rom_data};
use usb_device::bus::UsbBusAllocator;
use usb_device::device::{
    StringDescriptors, UsbDevice, UsbDeviceBuilder, UsbDeviceState, UsbVidPid,
};
use usbd_serial::{CdcAcmClass, USB_CLASS_CDC};

use crate::line::Port;

const PACKET: usize = 64;

/// Before it restarts as a drive, the chip waits some tens of milliseconds, so that the host can
/// fetch the acknowledgement of the new baud rate.
const RESTART_DELAY_CYCLES: u32 = 2_000_000;

pub struct Usb<'a> {
    device: UsbDevice<'a, UsbBus>,
    serial: CdcAcmClass<'a, UsbBus>,
    packet: [u8; PACKET],
    unread: Range<usize>,
}

impl<'a> Usb<'a> {
    pub fn new(bus: &'a UsbBusAllocator<UsbBus>) -> Self {
        let serial = CdcAcmClass::new(bus, PACKET as u16);
        // Windows tells programs the serial number and not the product, so both hold the name.
        let strings = StringDescriptors::default()
            .product(USB_NAME)
            .serial_number(USB_NAME);
        let device = UsbDeviceBuilder::new(bus, UsbVidPid(USB_IDS.0, USB_IDS.1))
            .device_class(USB_CLASS_CDC)
            .strings(&[strings])
            .and_then(|device| device.max_packet_size_0(PACKET as u8));
        Self {
            device: defmt::unwrap!(device.ok()).build(),
            serial,
            packet: [0; PACKET],
            unread: 0..0,
        }
    }

    /// Lets the USB stack run, and restarts the chip as a drive if the host has asked for that.
    pub fn poll(&mut self) {
        self.device.poll(&mut [&mut self.serial]);
        if self.serial.line_coding().data_rate() == BOOTSEL_BAUD_RATE {
            cortex_m::asm::delay(RESTART_DELAY_CYCLES);
            rom_data::reset_to_usb_boot(0, 0);
        }
    }

    /// A packet that waits to be read keeps the interrupt raised, and so the chip awake. While the
    /// host takes no replies, that could last for ever. This clears the interrupt, and leaves the
    /// packet to be read later.
    pub fn silence_input_interrupt(&self) {
        let out = 1 << (2 * self.serial.read_ep().address().index() + 1);
        // SAFETY: this only clears the OUT endpoint's status bit. The driver does not need that bit,
        // because it finds a packet by the flag in the buffer's own control register.
        unsafe {
            pac::USBCTRL_REGS::steal()
                .buff_status()
                .write(|w| w.bits(out))
        };
    }

    fn is_configured(&self) -> bool {
        self.device.state() == UsbDeviceState::Configured
    }
}

impl Port for Usb<'_> {
    /// A packet that is not read makes the host wait, so nothing is ever lost.
    fn read(&mut self) -> Option<Result<u8, LineFault>> {
        if self.unread.is_empty() && self.is_configured() {
            self.unread = 0..self.serial.read_packet(&mut self.packet).ok()?;
        }
        self.unread.next().map(|index| Ok(self.packet[index]))
    }

    fn write(&mut self, bytes: &[u8]) -> usize {
        // The host would wait for an empty packet after a full one, so none is ever full.
        let bytes = &bytes[..bytes.len().min(PACKET - 1)];
        let written = self
            .is_configured()
            .then(|| self.serial.write_packet(bytes).ok());
        written.flatten().unwrap_or(0)
    }
}
