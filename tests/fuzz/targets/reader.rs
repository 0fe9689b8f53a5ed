//! Fuzzes the host's reader of board files.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| marble_tests::invariants::reader_recovers(input));
