//! What was described to the builder comes back as rows.

use echolot_trace::builder::proto::{self, Event, Packet};
use echolot_trace::builder::{LaunchKind, jank};
use echolot_trace::{CounterTrack, FrameKind, Ns};

use crate::{APP, busy, read, serious_losses, slices, span, states, thread, with_app};

#[test]
fn slices_nest_by_time_in_whatever_order_they_are_given() {
    let (mut builder, app) = with_app();
    builder.slice(app.main(), "second", 15.0, 5.0);
    builder.open_slice(app.main(), "endless", 20.0);
    builder.slice(app.main(), "first", 10.0, 5.0);
    builder.slice(app.main(), "outer", 10.0, 10.0);
    builder.instant(app.main(), "now", 25.0);
    let expected = ["outer 10+10", ">first 10+5", ">second 15+5", "endless 20+open", ">now 25+0"];
    assert_eq!(slices(&read(&builder), APP), expected);
}

#[test]
fn a_timeline_becomes_states_with_wakers_and_reasons() {
    let (mut builder, app) = with_app();
    let worker = builder.thread(app, 1001, "DefaultDispatcher-worker-1");
    let mut timeline = builder.timeline(app.main(), 10.0);
    timeline.run(1.0).wait(4.0, worker).runnable(1.0).run_on(2, 1.0).preempted(1.0).run(1.0);
    timeline.io(3.0, Some("folio_wait")).run(1.0);
    let trace = read(&builder);
    assert_eq!(
        states(&trace, APP).join(", "),
        "R 10+0, Running 10+1, S 11+4, R 15+1, Running 16+1, R+ 17+1, Running 18+1, D 19+3, R 22+0, \
         Running 22+1, S 23+open"
    );
    let state = |index| thread(&trace, APP).states.get(index);
    assert_eq!(&trace[trace[state(3).waker.unwrap()].name.unwrap()], "DefaultDispatch");
    assert_eq!((state(3).woken_by_interrupt, state(8).woken_by_interrupt), (false, true));
    assert_eq!(state(4).cpu, Some(2));
    assert_eq!(
        (state(7).io_wait, &trace[state(7).blocked_function.unwrap()]),
        (Some(true), "folio_wait")
    );
}

#[test]
fn compact_events_infer_the_waker_from_the_cpu() {
    let trace = read(&busy(1));
    let wakeups = thread(&trace, APP)
        .states
        .iter()
        .filter_map(|s| Some((trace[s.waker?].tid, s.irq_context)));
    assert_eq!(wakeups.collect::<Vec<_>>()[..2], [(0, Some(true)), (500, Some(false))]);
    assert_eq!(serious_losses(&trace), []);
}

#[test]
fn a_binder_call_is_linked_to_its_server() {
    let (mut builder, app) = with_app();
    let server = builder.process(500, "system_server").main();
    builder.binder_call(app.main(), server, 10.0, 5.0);
    builder.one_way_binder_call(app.main(), server, 20.0);
    let trace = read(&builder);
    assert_eq!(slices(&trace, APP), ["binder transaction 10+5", "binder transaction async 20+0"]);
    assert_eq!(slices(&trace, 500), ["binder reply 10.001+4.998", "binder async rcv 20.001+0"]);
    let links: Vec<_> = trace
        .binder_calls
        .iter()
        .map(|call| (trace[call.client].tid, trace[call.server].tid))
        .collect();
    assert_eq!(links, [(APP, 500)]);
}

#[test]
fn a_failed_binder_call_ends_only_if_the_drivers_answer_was_recorded() {
    let command = |cmd| Some(proto::BinderCommand { cmd: Some(cmd) });
    let (mut builder, app) = with_app();
    builder.slice(app.main(), "work", 10.0, 10.0);
    let call = proto::BinderTransaction { debug_id: Some(1), ..Default::default() };
    builder.event(0, APP, 12.0, Event { binder_transaction: Some(call), ..Event::default() });
    assert_eq!(slices(&read(&builder), APP), ["work 10+open", ">binder transaction 12+8"]);

    builder.event(0, APP, 11.0, Event { binder_command: command(0x4040_6300), ..Event::default() });
    builder.event(0, APP, 13.0, Event { binder_return: command(0x7206), ..Event::default() });
    builder.event(0, APP, 14.0, Event { binder_return: command(0x7205), ..Event::default() });
    assert_eq!(slices(&read(&builder), APP), ["work 10+10", ">binder transaction 12+2"]);
}

#[test]
fn kernel_and_sdk_slices_share_the_threads_stack() {
    let (mut builder, app) = with_app();
    builder.slice(app.main(), "frame", 10.0, 10.0);
    builder.sdk_slice(app.main(), "Feed", 11.0, 5.0);
    let empty = Some(proto::Empty {});
    builder.event(0, APP, 12.0, Event { direct_reclaim_begin: empty.clone(), ..Event::default() });
    builder.event(0, APP, 13.0, Event { direct_reclaim_end: empty, ..Event::default() });
    assert_eq!(
        slices(&read(&builder), APP),
        ["frame 10+10", ">Feed 11+5", ">>mm_vmscan_direct_reclaim 12+1"]
    );
}

#[test]
fn an_sdk_track_under_a_process_holds_async_slices() {
    let (mut builder, _) = with_app();
    let process = Some(proto::ProcessDescriptor { pid: Some(APP), name: Some("ignored".into()) });
    for track in [
        proto::TrackDescriptor { uuid: Some(1), process, ..Default::default() },
        proto::TrackDescriptor { uuid: Some(2), parent_uuid: Some(1), ..Default::default() },
    ] {
        builder.packet(1.0, Packet { track_descriptor: Some(track), ..Packet::default() });
    }
    for (at, kind, name) in [(2.0, 1, Some("download".into())), (5.0, 2, None)] {
        let event =
            proto::TrackEvent { kind: Some(kind), track_uuid: Some(2), name, ..Default::default() };
        builder.packet(at, Packet { track_event: Some(event), ..Packet::default() });
    }
    let trace = read(&builder);
    let [slice] = trace.async_slices[..] else { panic!("{:?}", trace.async_slices) };
    assert_eq!((&trace[slice.name], span(slice.ts, slice.dur).as_str()), ("download", "2+3"));
    assert_eq!(&trace[trace[slice.process].name.unwrap()], "com.example.app");
}

#[test]
fn async_sections_never_nest_but_track_slices_do() {
    let (mut builder, app) = with_app();
    let marks =
        ["S|1000|a|1", "S|1000|a|1", "F|1000|a|1", "G|1000|t|b|1", "G|1000|t|c|1", "H|1000|t|1"];
    for (mark, at) in marks.into_iter().zip(1..) {
        builder.mark(app.main(), mark, at.into());
    }
    let trace = read(&builder);
    let rows: Vec<_> = (trace.async_slices.iter())
        .map(|s| {
            format!("{} {} {:?} {}", &trace[s.name], span(s.ts, s.dur), s.parent, s.is_section)
        })
        .collect();
    assert_eq!(rows, ["a 1+2 None true", "b 4+open None false", "c 5+1 Some(1) false"]);
}

#[test]
fn a_launch_is_marked_as_its_sdk_level_does() {
    let (mut builder, _) = with_app();
    let server = builder.process(500, "system_server");
    builder.launch(server, "com.example.app", LaunchKind::Cold, 5.0, 100.0);
    assert_eq!(
        slices(&read(&builder), 500),
        ["launchingActivity#2:completed-cold:com.example.app 105+0"]
    );
}

#[test]
fn a_forked_process_is_renamed_and_ends_with_its_main_thread() {
    let (mut builder, app) = with_app();
    let fork = |comm: &str| {
        let task =
            proto::NewTask { pid: Some(2000), comm: Some(comm.into()), clone_flags: Some(0) };
        Event { task_newtask: Some(task), ..Event::default() }
    };
    let rename = proto::TaskRename { pid: Some(2000), new_comm: Some("renamed".into()) };
    let free = proto::ProcessFree { pid: Some(2000) };
    builder.event(0, app.pid, 1.0, fork("zygote"));
    builder.event(0, 2000, 2.0, Event { task_rename: Some(rename), ..Event::default() });
    builder.event(0, 0, 3.0, Event { sched_process_free: Some(free), ..Event::default() });
    builder.event(0, app.pid, 4.0, fork("second"));
    let trace = read(&builder);
    let lives = trace.processes.iter().filter(|process| process.pid == 2000);
    let lives: Vec<_> =
        lives.map(|p| (&trace[p.name.unwrap()], p.start.unwrap().as_ms())).collect();
    assert_eq!(lives, [("renamed", 1.0), ("second", 4.0)]);
}

#[test]
fn frames_samples_counters_and_the_device_are_read() {
    let (mut builder, app) = with_app();
    builder.config.as_mut().unwrap().sampling_hz = Some(200);
    let token = builder.frame(app, 10.0, 16.0, 40.0, jank::APP_DEADLINE_MISSED);
    builder.sample(app.main(), 12.0, &[("root", "/apex/libc.so"), ("", "/data/base.apk")]);
    builder.memory(5.0, 2, 7);
    builder.temperature("cpu0", 6.0, 41.5);
    let trace = read(&builder);

    let actual = trace.frames.iter().find(|frame| frame.kind == FrameKind::Actual).unwrap();
    assert_eq!(
        (actual.token, actual.dur, &trace[actual.jank_tag.unwrap()]),
        (token, Some(Ns::from_ms(40.0)), "Self Jank")
    );
    let stack = &trace.stacks[trace.samples[0].stack.unwrap().index()];
    let frames: Vec<_> = stack
        .iter()
        .map(|f| (f.function.map(|name| &trace[name]), &trace[f.mapping.unwrap()]))
        .collect();
    assert_eq!(frames, [(Some("root"), "/apex/libc.so"), (None, "/data/base.apk")]);
    let zone = trace.names.find("cpu0").unwrap();
    let counters: Vec<_> =
        trace.counters.iter().map(|counter| (counter.track, counter.values[0])).collect();
    let expected = [
        (CounterTrack::MemAvailable, 2048.0),
        (CounterTrack::MajorFaults, 7.0),
        (CounterTrack::Temperature { zone }, 41_500.0),
    ];
    assert_eq!(counters, expected);
    assert_eq!(&trace[trace[actual.process].package.unwrap()], "com.example.app");
    assert_eq!(
        (trace.device.sdk, trace.recording.config.unwrap().sampling_hz),
        (Some(34), Some(200))
    );
    assert_eq!((trace.start.as_ms(), trace.end.as_ms()), (5.0, 50.0));
}
