//! The `marble` command, as its users run it.

mod check;
mod check_advice;
#[cfg(unix)]
mod check_device;
mod check_process;
mod generate;
#[cfg(unix)]
mod harm;
#[cfg(unix)]
mod send;
mod show;
mod solve;
