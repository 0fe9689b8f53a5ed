//! Fuzzes the core's parser, and the solver on whatever the parser accepts.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| marble_tests::invariants::parser_is_sound(input));
