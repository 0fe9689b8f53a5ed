//! Fuzzes the board of a `packed` request, and the bytes of a stored board.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    marble_tests::invariants::packed_request_is_sound(input);
    if let Some(&bytes) = input.first_chunk() {
        marble_tests::invariants::stored_bytes_are_sound(bytes);
    }
});
