//! A simulated debug probe on a Unix socket, wired to a blank emulated chip. It lets the tests run
//! `marble flash` and `marble logs` through the real probe-rs and its real flash algorithms.
//!
//!     test-probe DEV_BOARD FOLDER
//!
//! The program prints the path of the chip's serial port. `marble --probe VID:PID:unix:FOLDER/swd`
//! then reaches the probe. Each line on standard input is one of the commands that `rig.rs` lists,
//! and gets a line in reply.
//!
//! A transfer from probe-rs passes through the modules in this order:
//!
//! ```text
//! glasgow (packets) -> rig (faults) -> dap (debug and access ports) -> cpu (debug registers) -> chip
//! ```

#[cfg(unix)]
mod chip;
#[cfg(unix)]
mod cpu;
#[cfg(unix)]
mod dap;
#[cfg(unix)]
mod glasgow;
#[cfg(unix)]
mod rig;

#[cfg(unix)]
fn main() -> std::io::Result<()> {
    use std::os::unix::net::UnixListener;
    use std::sync::{Arc, Mutex};
    use std::{env, io, process, thread};

    let [_, dev_board, folder] = &env::args().collect::<Vec<_>>()[..] else {
        panic!("usage: test-probe DEV_BOARD FOLDER");
    };
    env::set_current_dir(folder)?;
    let (rig, port) = rig::Rig::new(dev_board);
    let (rig, listener) = (Arc::new(Mutex::new(rig)), UnixListener::bind("swd")?);
    println!("{port}");

    let served = Arc::clone(&rig);
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            // A client may disconnect at any moment, which is not an error.
            let _ = glasgow::serve(&client, &served);
        }
    });
    for command in io::stdin().lines() {
        println!("{}", rig.lock().unwrap().execute(&command?));
    }
    process::exit(0)
}

#[cfg(not(unix))]
fn main() {
    panic!("the test probe needs Unix sockets and pseudo-terminals");
}
