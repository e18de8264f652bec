#![no_main]

/// A packet that makes whatever follows it count as a protobuf trace.
const FIRST_PACKET: &[u8] = b"\x0a\x02\x50\x01";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    echolot_fuzz::read_and_check(&[FIRST_PACKET, bytes].concat());
});
