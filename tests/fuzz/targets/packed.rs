//! Fuzzes the board of a `packed` request.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    marble_tests::invariants::packed_request_is_sound(input);
});
