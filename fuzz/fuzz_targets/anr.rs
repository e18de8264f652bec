#![no_main]

use echolot_source::Checkout;
use echolot_source::anr::{Dump, Report};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(dump) = Dump::read(bytes.to_vec()) else { return };
    let report = Report::new(dump, &Checkout::new("no-sources"), None);
    assert!(!report.markdown().contains('\x1b'), "a terminal escape got through");
});
