//! Fuzzes the firmware's serve loop.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| marble_tests::invariants::server_recovers(input));
