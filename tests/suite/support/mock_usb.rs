//! A driver for embassy-usb whose endpoints lead to the test, which plays the USB host. The device
//! is never enumerated, so there is no bus and no control pipe.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::future::poll_fn;
use std::rc::Rc;
use std::task::Poll;

use embassy_usb::driver::{
    Bus, ControlPipe, Driver, Endpoint, EndpointAddress, EndpointAllocError, EndpointError,
    EndpointIn, EndpointInfo, EndpointOut, EndpointType, Event, Unsupported,
};

const PACKET: usize = 64;

/// All its clones are the same host.
#[derive(Clone, Default)]
pub struct UsbHost(Rc<RefCell<Host>>);

#[derive(Default)]
struct Host {
    is_configured: bool,
    to_device: VecDeque<Vec<u8>>,
    /// How many more packets the host takes before it makes the device wait.
    packets_wanted: usize,
    received: Vec<u8>,
    failed_transfers: usize,
}

impl UsbHost {
    pub fn configure(&self) {
        self.0.borrow_mut().is_configured = true;
    }

    pub fn reset(&self) {
        self.0.borrow_mut().is_configured = false;
    }

    pub fn send(&self, text: &str) {
        let packets = text.as_bytes().chunks(PACKET).map(Vec::from);
        self.0.borrow_mut().to_device.extend(packets);
    }

    pub fn accept_packets(&self, count: usize) {
        self.0.borrow_mut().packets_wanted = count;
    }

    /// What has been received since the last call.
    pub fn take(&self) -> String {
        String::from_utf8(std::mem::take(&mut self.0.borrow_mut().received)).unwrap()
    }

    /// How often the device has used an endpoint while it was not configured.
    pub fn failed_transfers(&self) -> usize {
        self.0.borrow().failed_transfers
    }

    /// Waits until `attempt` has a result. It wakes nobody, because the test polls in a loop.
    async fn wait_for<T>(&self, mut attempt: impl FnMut(&mut Host) -> Option<T>) -> T {
        poll_fn(|_| attempt(&mut self.0.borrow_mut()).map_or(Poll::Pending, Poll::Ready)).await
    }

    /// Like the nRF and STM32 drivers, this fails at once while the device is not configured.
    async fn transfer<T>(
        &self,
        mut attempt: impl FnMut(&mut Host) -> Option<T>,
    ) -> Result<T, EndpointError> {
        let transfer = self.wait_for(|host| {
            if host.is_configured {
                return attempt(host).map(Ok);
            }
            host.failed_transfers += 1;
            Some(Err(EndpointError::Disabled))
        });
        transfer.await
    }
}

impl Driver<'_> for UsbHost {
    type EndpointOut = Pipe;
    type EndpointIn = Pipe;
    type ControlPipe = Absent;
    type Bus = Absent;

    fn alloc_endpoint_out(
        &mut self,
        ep_type: EndpointType,
        _: Option<EndpointAddress>,
        max_packet_size: u16,
        interval_ms: u8,
    ) -> Result<Pipe, EndpointAllocError> {
        let info = EndpointInfo {
            addr: 1.into(),
            ep_type,
            max_packet_size,
            interval_ms,
        };
        Ok(Pipe(self.clone(), info))
    }

    fn alloc_endpoint_in(
        &mut self,
        kind: EndpointType,
        address: Option<EndpointAddress>,
        size: u16,
        interval: u8,
    ) -> Result<Pipe, EndpointAllocError> {
        self.alloc_endpoint_out(kind, address, size, interval)
    }

    fn start(self, _: u16) -> (Absent, Absent) {
        unreachable!("the test does not build the device")
    }
}

pub struct Pipe(UsbHost, EndpointInfo);

impl Endpoint for Pipe {
    fn info(&self) -> &EndpointInfo {
        &self.1
    }

    async fn wait_enabled(&mut self) {
        self.0.wait_for(|it| it.is_configured.then_some(())).await;
    }
}

impl EndpointOut for Pipe {
    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, EndpointError> {
        let packet = self.0.transfer(|host| host.to_device.pop_front()).await?;
        let room = buffer.get_mut(..packet.len());
        room.ok_or(EndpointError::BufferOverflow)?
            .copy_from_slice(&packet);
        Ok(packet.len())
    }
}

impl EndpointIn for Pipe {
    async fn write(&mut self, packet: &[u8]) -> Result<(), EndpointError> {
        assert!(packet.len() < PACKET, "the host would wait for more");
        let deliver = |host: &mut Host| {
            host.packets_wanted = host.packets_wanted.checked_sub(1)?;
            host.received.extend(packet);
            Some(())
        };
        self.0.transfer(deliver).await
    }
}

/// A type with no values, for the parts that a driver must name.
pub enum Absent {}

impl Bus for Absent {
    async fn enable(&mut self) {}
    async fn disable(&mut self) {}
    async fn poll(&mut self) -> Event {
        match *self {}
    }
    fn endpoint_set_enabled(&mut self, _: EndpointAddress, _: bool) {}
    fn endpoint_set_stalled(&mut self, _: EndpointAddress, _: bool) {}
    fn endpoint_is_stalled(&mut self, _: EndpointAddress) -> bool {
        match *self {}
    }
    async fn remote_wakeup(&mut self) -> Result<(), Unsupported> {
        match *self {}
    }
}

impl ControlPipe for Absent {
    fn max_packet_size(&self) -> usize {
        match *self {}
    }
    async fn setup(&mut self) -> [u8; 8] {
        match *self {}
    }
    async fn data_out(&mut self, _: &mut [u8], _: bool, _: bool) -> Result<usize, EndpointError> {
        match *self {}
    }
    async fn data_in(&mut self, _: &[u8], _: bool, _: bool) -> Result<(), EndpointError> {
        match *self {}
    }
    async fn accept(&mut self) {}
    async fn reject(&mut self) {}
    async fn accept_set_address(&mut self, _: u8) {}
}
