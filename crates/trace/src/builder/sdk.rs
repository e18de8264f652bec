//! Track events as androidx.tracing.perfetto writes them for Compose tracing.

use super::marks::nested_edges;
use super::proto::{self, Packet};
use super::{Thread, TraceBuilder, ns};

pub(super) const STATE_CLEARED: u32 = 1;
pub(super) const NEEDS_STATE: u32 = 2;
const BOOT_CLOCK: u32 = 6;
const DELTA_CLOCK: u32 = 64;
const FIRST_SEQUENCE: u32 = 1000;
const SLICE_BEGIN: u32 = 1;
const SLICE_END: u32 = 2;

#[derive(Clone)]
pub(super) struct Section {
    thread: Thread,
    name: String,
    start: i64,
    end: i64,
}

impl TraceBuilder {
    /// A slice written through the Perfetto SDK. It shares the thread's stack with `slice`, but
    /// has no order against those at equal times, so keep their ends apart.
    pub fn sdk_slice(&mut self, thread: Thread, name: &str, start: f64, dur: f64) {
        let (start, end) = (ns(start), ns(start + dur));
        self.sdk_sections.push(Section { thread, name: name.to_owned(), start, end });
    }

    /// One sequence a thread, with times as deltas.
    pub(super) fn sdk_packets(&self, shift: i64) -> Vec<Packet> {
        let spans = self.sdk_sections.iter().map(|s| (s.thread, s.start, Some(s.end)));
        let mut packets = Vec::new();
        let (mut writer, mut last) = (None, 0);
        for edge in nested_edges(spans) {
            let section = &self.sdk_sections[edge.index];
            let ts = (edge.ts + shift) as u64;
            if writer.replace(section.thread) != Some(section.thread) {
                packets.extend(opening_packets(section.thread, ts));
                last = ts;
            }
            let event = proto::TrackEvent {
                kind: Some(if edge.opens { SLICE_BEGIN } else { SLICE_END }),
                name: edge.opens.then(|| section.name.clone()),
                category_iids: if edge.opens { vec![1] } else { Vec::new() },
                ..Default::default()
            };
            packets.push(Packet {
                timestamp: Some(ts.saturating_sub(last)),
                sequence_id: Some(FIRST_SEQUENCE + section.thread.tid),
                sequence_flags: Some(NEEDS_STATE),
                track_event: Some(event),
                ..Packet::default()
            });
            last = last.max(ts);
        }
        packets
    }
}

fn opening_packets(thread: Thread, ts: u64) -> [Packet; 3] {
    let process_uuid = Some(u64::from(thread.pid) << 32);
    let thread_uuid = Some(u64::from(thread.tid));
    let packet = || Packet {
        timestamp: Some(ts),
        clock_id: Some(BOOT_CLOCK),
        sequence_id: Some(FIRST_SEQUENCE + thread.tid),
        ..Packet::default()
    };
    let clocks = [BOOT_CLOCK, DELTA_CLOCK].map(|id| proto::Clock {
        id: Some(id),
        timestamp: Some(ts),
        is_incremental: Some(id == DELTA_CLOCK),
        unit_multiplier: None,
    });
    let category = proto::InternedText { iid: Some(1), text: Some("rendering".to_owned()) };
    let opening = Packet {
        sequence_flags: Some(STATE_CLEARED),
        defaults: Some(proto::PacketDefaults {
            track_event: Some(proto::TrackEventDefaults { track_uuid: thread_uuid }),
            clock_id: Some(DELTA_CLOCK),
            perf_sample: None,
        }),
        clock_snapshot: Some(proto::ClockSnapshot { clocks: clocks.into(), primary_clock: None }),
        interned_data: Some(proto::InternedData {
            event_categories: vec![category],
            ..Default::default()
        }),
        ..packet()
    };
    let (pid, tid) = (Some(thread.pid), Some(thread.tid));
    let thread_track = proto::TrackDescriptor {
        uuid: thread_uuid,
        parent_uuid: process_uuid,
        thread: Some(proto::ThreadDescriptor { pid, tid, name: None }),
        ..Default::default()
    };
    let process_track = proto::TrackDescriptor {
        uuid: process_uuid,
        process: Some(proto::ProcessDescriptor { pid, name: None }),
        ..Default::default()
    };
    let describe = |track| Packet { track_descriptor: Some(track), ..packet() };
    [opening, describe(thread_track), describe(process_track)]
}
