#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| echolot_fuzz::read_and_check(bytes));
