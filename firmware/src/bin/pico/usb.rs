//! The Pico's own USB port, as a serial line.
//!
//! The main loop polls it between steps. Its interrupt only ends the sleep.

mod flash_id;

use core::convert::Infallible;
use core::fmt::Write as _;
use core::ops::Range;

use embedded_hal_nb::nb::{self, Error::WouldBlock};
use embedded_hal_nb::serial::{ErrorType, Read, Write};
use heapless::{String, Vec};
use marble_firmware::__private::{BOOTSEL_BAUD_RATE, USB_IDS, USB_NAME};
use rp2040_hal::usb::UsbBus;
use rp2040_hal::{pac, rom_data};
use usb_device::bus::UsbBusAllocator;
use usb_device::device::{
    StringDescriptors, UsbDevice, UsbDeviceBuilder, UsbDeviceState, UsbVidPid,
};
use usb_device::endpoint::{EndpointIn, EndpointOut};
use usbd_serial::{CdcAcmClass, USB_CLASS_CDC};

const PACKET: usize = 64;

/// Before it restarts as a drive, the chip waits some tens of milliseconds, so that the host can
/// fetch the acknowledgement of the new baud rate.
const RESTART_DELAY_CYCLES: u32 = 2_000_000;

pub struct Usb<'a> {
    device: UsbDevice<'a, UsbBus>,
    serial: CdcAcmClass<'a, UsbBus>,
    received: [u8; PACKET],
    unread: Range<usize>,
    unsent: Unsent,
}

/// A bulk IN packet of more than 50 bytes can hang the USB controller behind a Raspberry Pi 4
/// (erratum RP2040-E15). As no packet is full, the host never waits for an empty one to follow.
type Unsent = Vec<u8, 50>;

/// The name, an underscore, and the flash chip's id in hex.
type SerialNumber = String<{ USB_NAME.len() + 1 + 16 }>;

impl<'a> Usb<'a> {
    pub fn new(bus: &'a UsbBusAllocator<UsbBus>) -> Self {
        let serial = CdcAcmClass::new(bus, PACKET as u16);
        // Windows tells programs the serial number and not the product, so both hold the name. It
        // also needs each device's serial number to be unique.
        let serial_number = defmt::unwrap!(cortex_m::singleton!(: SerialNumber = String::new()));
        defmt::unwrap!(write!(serial_number, "{USB_NAME}_{:016X}", flash_id::read()).ok());
        let strings = StringDescriptors::default()
            .product(USB_NAME)
            .serial_number(serial_number);
        let device = UsbDeviceBuilder::new(bus, UsbVidPid(USB_IDS.0, USB_IDS.1))
            .device_class(USB_CLASS_CDC)
            .strings(&[strings])
            .and_then(|device| device.max_packet_size_0(PACKET as u8));
        Self {
            device: defmt::unwrap!(device.ok()).build(),
            serial,
            received: [0; PACKET],
            unread: 0..0,
            unsent: Unsent::new(),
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

    /// The port's two halves. They have no endpoints until the host has configured the device.
    pub fn split(&mut self) -> (Rx<'_>, Tx<'_>) {
        let is_configured = self.device.state() == UsbDeviceState::Configured;
        let rx = Rx {
            endpoint: is_configured.then(|| self.serial.read_ep()),
            received: &mut self.received,
            unread: &mut self.unread,
        };
        let tx = Tx {
            endpoint: is_configured.then(|| self.serial.write_ep()),
            unsent: &mut self.unsent,
        };
        (rx, tx)
    }
}

/// The receiving half. A packet that is not read makes the host wait, so nothing is ever lost.
pub struct Rx<'a> {
    endpoint: Option<&'a EndpointOut<'a, UsbBus>>,
    received: &'a mut [u8; PACKET],
    unread: &'a mut Range<usize>,
}

impl ErrorType for Rx<'_> {
    type Error = Infallible;
}

impl Read for Rx<'_> {
    fn read(&mut self) -> nb::Result<u8, Infallible> {
        if Range::is_empty(self.unread) {
            let endpoint = self.endpoint.ok_or(WouldBlock)?;
            *self.unread = 0..endpoint.read(self.received).or(Err(WouldBlock))?;
        }
        Ok(self.received[self.unread.next().ok_or(WouldBlock)?])
    }
}

/// The transmitting half, which gathers bytes into a packet.
pub struct Tx<'a> {
    endpoint: Option<&'a EndpointIn<'a, UsbBus>>,
    unsent: &'a mut Unsent,
}

impl ErrorType for Tx<'_> {
    type Error = Infallible;
}

impl Write for Tx<'_> {
    fn write(&mut self, byte: u8) -> nb::Result<(), Infallible> {
        if self.unsent.is_full() {
            self.flush()?;
        }
        self.unsent.push(byte).or(Err(WouldBlock))
    }

    fn flush(&mut self) -> nb::Result<(), Infallible> {
        let endpoint = self.endpoint.ok_or(WouldBlock)?;
        endpoint.write(self.unsent).or(Err(WouldBlock))?;
        self.unsent.clear();
        Ok(())
    }
}
