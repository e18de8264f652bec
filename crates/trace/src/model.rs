//! CONTRACT: the public surface that analysis is being written against. Storage is free to
//! change, and the file is to be split by table; public names and signatures stay.
use std::ops::{Add, AddAssign, Index, Neg, Sub, SubAssign};

/// A point in trace time, or a length of it. Arithmetic saturates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ns(pub i64);
impl Ns {
    pub const ZERO: Ns = Ns(0);
    pub const MIN: Ns = Ns(i64::MIN);
    pub const MAX: Ns = Ns(i64::MAX);
    pub fn from_ms(ms: f64) -> Ns {
        Ns((ms * 1e6).round() as i64)
    }
    pub fn as_ms(self) -> f64 {
        self.0 as f64 / 1e6
    }
}
impl Add for Ns {
    type Output = Ns;
    fn add(self, o: Ns) -> Ns {
        Ns(self.0.saturating_add(o.0))
    }
}
impl Sub for Ns {
    type Output = Ns;
    fn sub(self, o: Ns) -> Ns {
        Ns(self.0.saturating_sub(o.0))
    }
}
impl Neg for Ns {
    type Output = Ns;
    fn neg(self) -> Ns {
        Ns(self.0.saturating_neg())
    }
}
impl AddAssign for Ns {
    fn add_assign(&mut self, o: Ns) {
        *self = *self + o
    }
}
impl SubAssign for Ns {
    fn sub_assign(&mut self, o: Ns) {
        *self = *self - o
    }
}
impl std::iter::Sum for Ns {
    fn sum<I: Iterator<Item = Ns>>(i: I) -> Ns {
        i.fold(Ns::ZERO, Add::add)
    }
}

macro_rules! ids { ($($name:ident),*) => {$(
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub struct $name(u32);
    impl $name { pub fn from_index(i: usize) -> Self { Self(i as u32) } pub fn index(self) -> usize { self.0 as usize } }
)*} }
// Dense, from 0. A SliceId counts within its own thread's `Slices`. The order of NameIds means nothing.
ids!(NameId, ThreadId, ProcessId, SliceId, StackId);

#[derive(Default)]
pub struct Trace {
    pub names: Names,
    /// Indexed by ProcessId, in first-seen order.
    pub processes: Vec<Process>,
    /// Indexed by ThreadId, in first-seen order.
    pub threads: Vec<Thread>,
    /// Slices on process tracks (atrace S/F, G/H, N; SDK process tracks), by start. No frames.
    pub async_slices: Vec<AsyncSlice>,
    /// Synchronous calls that reached a server, by the time that they did.
    pub binder_calls: Vec<BinderCall>,
    /// By start.
    pub frames: Vec<Frame>,
    pub counters: Vec<Counter>,
    /// By time.
    pub samples: Vec<Sample>,
    /// Indexed by StackId; root first.
    pub stacks: Vec<Vec<StackFrame>>,
    pub packages: Vec<Package>,
    pub device: Device,
    pub recording: Recording,
    /// Only kinds that happened, in a fixed order.
    pub losses: Vec<Loss>,
    /// The bounds as trace_processor has them.
    pub start: Ns,
    pub end: Ns,
}
impl Index<NameId> for Trace {
    type Output = str;
    fn index(&self, id: NameId) -> &str {
        self.names.get(id)
    }
}
impl Index<ThreadId> for Trace {
    type Output = Thread;
    fn index(&self, id: ThreadId) -> &Thread {
        &self.threads[id.index()]
    }
}
impl Index<ProcessId> for Trace {
    type Output = Process;
    fn index(&self, id: ProcessId) -> &Process {
        &self.processes[id.index()]
    }
}

/// Every string once: equal text has one id.
#[derive(Default)]
pub struct Names(Vec<String>);
impl Names {
    pub fn get(&self, id: NameId) -> &str {
        &self.0[id.index()]
    }
    pub fn find(&self, text: &str) -> Option<NameId> {
        self.0.iter().position(|n| n == text).map(NameId::from_index)
    }
    pub fn len(&self) -> usize {
        self.0.len()
    }
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
    pub fn iter(&self) -> impl Iterator<Item = (NameId, &str)> {
        self.0.iter().enumerate().map(|(i, n)| (NameId::from_index(i), n.as_str()))
    }
}

pub struct Process {
    pub pid: u32,
    pub name: Option<NameId>,
    pub uid: Option<u32>,
    /// From the package list, by uid.
    pub package: Option<NameId>,
    pub start: Option<Ns>,
    /// In id order.
    pub threads: Vec<ThreadId>,
}

pub struct Thread {
    pub tid: u32,
    pub name: Option<NameId>,
    pub process: Option<ProcessId>,
    pub slices: Slices,
    pub states: States,
}

/// One thread's slices, ordered by start, a parent before its children.
#[derive(Default)]
pub struct Slices(Vec<Slice>);
impl Slices {
    pub fn len(&self) -> usize {
        self.0.len()
    }
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
    pub fn get(&self, id: SliceId) -> Slice {
        self.0[id.index()]
    }
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Slice> + ExactSizeIterator + Clone {
        self.0.iter().copied()
    }
    /// How many start before `ts` (a binary search).
    pub fn count_before(&self, ts: Ns) -> usize {
        self.0.partition_point(|s| s.ts < ts)
    }
}
#[derive(Clone, Copy, Debug)]
pub struct Slice {
    pub id: SliceId,
    pub ts: Ns,
    /// `None` while open.
    pub dur: Option<Ns>,
    pub name: NameId,
    pub depth: u16,
    pub parent: Option<SliceId>,
}

/// One thread's states, ordered by start.
#[derive(Default)]
pub struct States(Vec<State>);
impl States {
    pub fn len(&self) -> usize {
        self.0.len()
    }
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
    pub fn get(&self, index: usize) -> State {
        self.0[index]
    }
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = State> + ExactSizeIterator + Clone {
        self.0.iter().copied()
    }
    /// How many start before `ts` (a binary search).
    pub fn count_before(&self, ts: Ns) -> usize {
        self.0.partition_point(|s| s.ts < ts)
    }
}
#[derive(Clone, Copy, Debug)]
pub struct State {
    pub ts: Ns,
    /// `None` while open: the last state, or one whose end was lost.
    pub dur: Option<Ns>,
    pub state: TaskState,
    /// When running.
    pub cpu: Option<u16>,
    pub io_wait: Option<bool>,
    pub blocked_function: Option<NameId>,
    /// On the runnable state that a wakeup opened. May be the idle thread (tid 0).
    pub waker: Option<ThreadId>,
    /// As trace_processor has it: known for compact wakings only.
    pub irq_context: Option<bool>,
    /// The wakeup came from an interrupt by any evidence, plain events' and text lines' flags too.
    pub woken_by_interrupt: bool,
}

/// Displays as trace_processor spells it: `Running`, `R`, `R+`, `S`, `DK`, ...
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TaskState(u16);
impl TaskState {
    pub const RUNNING: Self = Self(0x8000);
    /// `R`
    pub const RUNNABLE: Self = Self(0);
    /// `R+`
    pub const PREEMPTED: Self = Self(0x4000);
    /// `S`
    pub const SLEEPING: Self = Self(1);
    /// `D`
    pub const UNINTERRUPTIBLE: Self = Self(2);
    /// `DK`
    pub const KILLABLE: Self = Self(0x102);
}
impl std::fmt::Display for TaskState {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", self.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct AsyncSlice {
    pub process: ProcessId,
    pub ts: Ns,
    pub dur: Option<Ns>,
    pub name: NameId,
    /// An index into `Trace::async_slices`.
    pub parent: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct BinderCall {
    pub client: ThreadId,
    pub client_slice: SliceId,
    pub server: ThreadId,
    pub server_slice: SliceId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameKind {
    Expected,
    Actual,
}
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub process: ProcessId,
    pub kind: FrameKind,
    pub ts: Ns,
    pub dur: Option<Ns>,
    pub token: i64,
    /// An app's frame on one layer, rather than SurfaceFlinger's on the display.
    pub is_surface: bool,
    pub layer: Option<NameId>,
    /// The raw bit set; 0 on expected frames.
    pub jank_bits: u32,
    /// trace_processor's texts; actual frames only.
    pub jank_type: Option<NameId>,
    pub jank_tag: Option<NameId>,
    pub present_type: Option<NameId>,
}

pub struct Counter {
    pub track: CounterTrack,
    /// In time order, with `values` alongside.
    pub ts: Vec<Ns>,
    pub values: Vec<f64>,
}
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CounterTrack {
    /// kHz.
    CpuFrequency {
        cpu: u16,
    },
    /// Millidegrees Celsius; the zone's own name.
    Temperature {
        zone: NameId,
    },
    CoolingDevice {
        device: NameId,
    },
    /// Bytes.
    MemAvailable,
    MajorFaults,
    /// An atrace or SDK counter.
    Process {
        process: ProcessId,
        name: NameId,
    },
    /// Every other global counter, by trace_processor's name.
    Global {
        name: NameId,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub ts: Ns,
    pub thread: ThreadId,
    pub stack: Option<StackId>,
}
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StackFrame {
    /// `None` if nameless.
    pub function: Option<NameId>,
    pub mapping: Option<NameId>,
}

pub struct Package {
    pub name: NameId,
    pub uid: u32,
    pub debuggable: bool,
    pub profileable: bool,
    pub version_code: i64,
}
#[derive(Default)]
pub struct Device {
    pub sdk: Option<u32>,
    pub fingerprint: Option<String>,
    pub kernel: Option<String>,
}

/// What the recording asked for, and what turned up.
#[derive(Default)]
pub struct Recording {
    /// `None` if the trace embeds no config (text traces).
    pub config: Option<RecordingConfig>,
    /// A perf session exists, even if it took no sample.
    pub sampler_started: bool,
    /// Kinds of data of which at least one event was read.
    pub seen: Seen,
}
#[derive(Clone, Default)]
pub struct RecordingConfig {
    pub data_sources: Vec<String>,
    pub ftrace_events: Vec<String>,
    pub atrace_categories: Vec<String>,
    pub atrace_apps: Vec<String>,
    pub sampling_hz: Option<u64>,
}
#[derive(Default, Clone, Copy)]
pub struct Seen {
    pub sched_switch: bool,
    pub sched_waking: bool,
    pub blocked_reason: bool,
    pub binder: bool,
    pub atrace: bool,
    pub track_events: bool,
    pub frame_timeline: bool,
    pub process_tree: bool,
}

pub struct Loss {
    pub kind: LossKind,
    pub count: u64,
    /// The stretches of trace time that may lack events; empty where that cannot be told.
    pub spans: Vec<(Ns, Ns)>,
}
/// One variant per kind of loss or oddity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LossKind {
    CutOff,
}
impl LossKind {
    /// A stable snake_case name.
    pub fn id(self) -> &'static str {
        "cut_off"
    }
    /// What `count` counts, as a plural phrase for people: "packets that do not decode".
    pub fn describe(self) -> &'static str {
        ""
    }
    /// What to do about it, one imperative sentence.
    pub fn fix(self) -> &'static str {
        ""
    }
    pub fn severity(self) -> Severity {
        Severity::Damage
    }
}
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The file is cut off, or packets or events in it do not decode.
    Damage,
    /// The device lost events (kernel overrun, wrapped or full buffer): matters where `spans` touch.
    Gap,
    /// Normal in healthy traces: an end without a begin, early data dropped, bytes at shutdown.
    Harmless,
}

#[derive(Debug, thiserror::Error)]
#[error("the reader is not built yet")]
pub struct ReadError;
pub fn read_file(_: &std::path::Path, _: &(dyn Fn(u64, u64) + Sync)) -> Result<Trace, ReadError> {
    Err(ReadError)
}
pub fn read_bytes(_: &[u8]) -> Result<Trace, ReadError> {
    Err(ReadError)
}
