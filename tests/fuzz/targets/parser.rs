//! Fuzzes the core's parser, of one board and of a pack, and the solver on whatever it accepts.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    marble_tests::invariants::parser_is_sound(input);
    marble_tests::invariants::level_pack_recovers(input);
});
