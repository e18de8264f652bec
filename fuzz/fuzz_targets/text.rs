#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for opening in ["# tracer: nop\n", "<html>\n<script class=\"trace-data\">\n"] {
        echolot_fuzz::read_and_check(&[opening.as_bytes(), bytes].concat());
    }
});
