//! Neither the order of bundles in the file nor the number of threads changes a row.

use echolot_trace::builder::encode;
use echolot_trace::builder::proto::{self, Packet};
use echolot_trace::read_bytes;
use rayon::prelude::*;

use crate::{APP, busy, dump, read, slices, with_app};

/// Several batches long, with new names in each.
const ROUNDS: u32 = 4000;

#[test]
fn threads_and_distance_between_cpus_change_nothing() {
    let mut packets = busy(ROUNDS).build_packets();
    let bytes = encode(packets.clone());
    let trace = read_bytes(&bytes).unwrap();
    assert_eq!(slices(&trace, APP)[3 * 3999], "Choreographer#doFrame 3999 79990+12");
    let expected = dump(&trace);

    for threads in [1, 4] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let read_once = |_| dump(&read_bytes(&bytes).unwrap()) == expected;
        assert!(pool.install(|| (0..2).into_par_iter().all(read_once)), "{threads} threads");
    }
    packets.sort_by_key(|packet| packet.ftrace_events.as_ref().map(|bundle| bundle.cpu));
    assert!(dump(&read_bytes(&encode(packets)).unwrap()) == expected);
}

#[test]
fn events_that_go_back_in_time_are_sorted() {
    let (mut builder, app) = with_app();
    for round in 0..500 {
        builder.slice(app.main(), "work", f64::from(round), 0.5);
    }
    let mut packets = builder.build_packets();
    packets[6..].reverse();
    packets
        .iter_mut()
        .filter_map(|packet| packet.ftrace_events.as_mut())
        .for_each(|bundle| bundle.event.reverse());
    assert_eq!(dump(&read_bytes(&encode(packets)).unwrap()), dump(&read(&builder)));
}

#[test]
fn a_change_of_clock_offset_applies_within_a_bundle() {
    const MONOTONIC_RAW: u32 = 5;
    const BOOT: u32 = 6;
    let snapshot = |raw: u64, boot: u64| {
        let clock = |(id, ms): (u32, u64)| proto::Clock {
            id: Some(id),
            timestamp: Some(ms * 1_000_000),
            ..Default::default()
        };
        let clocks = [(MONOTONIC_RAW, raw), (BOOT, boot)].map(clock).into();
        Packet {
            clock_snapshot: Some(proto::ClockSnapshot { clocks, primary_clock: None }),
            ..Packet::default()
        }
    };
    let (mut builder, app) = with_app();
    builder.slice(app.main(), "across a suspend", 10.0, 10.0);
    let mut packets = vec![snapshot(0, 100), snapshot(15, 215)];
    packets.extend(builder.build_packets());
    packets
        .iter_mut()
        .filter_map(|packet| packet.ftrace_events.as_mut())
        .for_each(|bundle| bundle.clock = Some(4));
    assert_eq!(slices(&read_bytes(&encode(packets)).unwrap(), APP), ["across a suspend 110+110"]);
}
