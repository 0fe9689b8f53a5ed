//! The core's parser, and the solver on whatever it accepts.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| marble_tests::invariants::parser_is_sound(input));
