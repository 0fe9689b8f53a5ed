//! The probe's end of the protocol of probe-rs's Glasgow driver, which can reach a probe over a
//! socket.
//!
//! Packets are COBS-encoded, and each ends in a zero byte. A packet holds an address byte and then
//! any number of commands, each one byte followed by its arguments. The results go back in one
//! packet with the same address. No packet is sent if no command had a result.

use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use crate::dap::Request;
use crate::rig::Rig;

/// The address of a packet for the probe itself. Any other packet is for the SWD line.
const PROBE: u8 = 0;

// Commands for the probe itself.
const IDENTIFY: u8 = 0x00;
const GET_CLOCK: u8 = 0x10;
const GET_DIVISOR: u8 = 0x11;
const SET_DIVISOR: u8 = 0x12;
const ASSERT_RESET: u8 = 0x20;
const RELEASE_RESET: u8 = 0x21;

// Bits of an SWD command.
const IS_AP: u8 = 0x01;
const IS_READ: u8 = 0x02;
const REGISTER: u8 = 0x0c;
const IS_SEQUENCE: u8 = 0x20;

// The first byte of an SWD transfer's result.
const READ_DONE: u8 = 0x01;
const WRITE_DONE: u8 = 0x11;
const NO_ANSWER: u8 = 0x20;

/// Serves one client until it disconnects.
pub fn serve(mut client: &UnixStream, rig: &Mutex<Rig>) -> io::Result<()> {
    rig.lock().unwrap().connect();
    for packet in BufReader::new(client).split(0) {
        let packet = cobs::decode_vec(&packet?).map_err(io::Error::other)?;
        while rig.lock().unwrap().is_frozen() {
            thread::sleep(Duration::from_millis(5));
        }
        let (mut commands, mut reply) = (&packet[1..], vec![packet[0]]);
        while let Some(&command) = commands.split_off_first() {
            let execute = if packet[0] == PROBE { probe } else { swd };
            execute(command, &mut commands, &mut rig.lock().unwrap(), &mut reply);
        }
        if reply.len() > 1 {
            client.write_all(&[cobs::encode_vec(&reply), vec![0]].concat())?;
        }
    }
    Ok(())
}

/// Executes a command for the probe itself, and takes its arguments from the start of `rest`.
fn probe(command: u8, rest: &mut &[u8], rig: &mut Rig, reply: &mut Vec<u8>) {
    match command {
        IDENTIFY => reply.extend(b"probe-rs,v01"),
        GET_CLOCK => reply.extend(24_000_000u32.to_le_bytes()),
        GET_DIVISOR => reply.extend([0, 0]),
        SET_DIVISOR => *rest = &rest[2..],
        ASSERT_RESET | RELEASE_RESET => rig.hold_reset(command == ASSERT_RESET),
        _ => panic!("unknown command {command:#x}"),
    }
}

/// Executes a command for the SWD line, and takes its argument from the start of `rest`.
fn swd(command: u8, rest: &mut &[u8], rig: &mut Rig, reply: &mut Vec<u8>) {
    let mut word = || u32::from_le_bytes(rest.split_off(..4).unwrap().try_into().unwrap());
    if command & IS_SEQUENCE != 0 {
        return rig.sequence(word());
    }
    let request = Request {
        is_ap: command & IS_AP != 0,
        register: (command & REGISTER).into(),
        write: (command & IS_READ == 0).then(word),
    };
    match rig.transfer(request) {
        None => reply.push(NO_ANSWER),
        Some(_) if request.write.is_some() => reply.push(WRITE_DONE),
        Some(value) => reply.extend([READ_DONE].into_iter().chain(value.to_le_bytes())),
    }
}
