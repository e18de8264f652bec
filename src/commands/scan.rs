//! `echolot scan`.

use echolot_agents::machine::Machine;
use echolot_device::{AdbError, Device};
use echolot_project::config::DEFAULT_TEMP_PREFIX;
use echolot_source::gradle::Gradle;
use echolot_source::scan::Scan;
use echolot_text::inert;
use serde::Serialize;

use crate::invocation::Invocation;
use crate::outcome::{Exit, Failure, Outcome};
use crate::root_args::RootArgs;
use crate::terminal;

/// Find the app, its variants, benchmarks and devices, and print a starter config
///
/// Build scripts are read, never run. What only Gradle could know is said in a note.
#[derive(clap::Args, Default)]
#[command(after_help = "Example:\n  echolot scan --no-devices")]
pub struct Args {
    #[command(flatten)]
    root: RootArgs,

    /// The app to describe if there are several, such as :app
    #[arg(long, value_name = "MODULE")]
    module: Option<String>,

    /// Do not ask adb
    #[arg(long)]
    no_devices: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Findings<'g> {
    #[serde(flatten)]
    scan: Scan<'g>,
    /// `None` if adb was not asked, or did not answer.
    devices: Option<Vec<Device>>,
}

pub fn run(args: Args, call: &mut Invocation) -> Outcome {
    let checkout = args.root.checkout()?;
    let gradle = Gradle::read(&checkout);
    let mut scan = Scan::new(&gradle, args.module.as_deref()).map_err(Failure::input)?;
    let asked = (!args.no_devices).then(echolot_device::devices).transpose();
    let devices = asked.unwrap_or_else(|error| {
        let reason = match error {
            AdbError::Sandboxed { .. } => {
                Machine::from_env().adb_refusal(&echolot_project::absolute(checkout.root()))
            }
            other => other.to_string(),
        };
        scan.notes.push(format!("No device list: {reason}."));
        None
    });
    call.fact("app", scan.app.is_some());
    call.fact("variants", scan.variants.len());
    call.fact("benchmarks", scan.benchmarks.len());
    call.fact("devices", devices.as_ref().map(Vec::len));
    let findings = Findings { scan, devices };
    if args.json {
        terminal::print_json(&findings)?;
    } else {
        terminal::print(findings.text())?;
    }
    Ok(Exit::Done)
}

impl Findings<'_> {
    fn text(&self) -> String {
        let devices = match self.devices.as_deref() {
            None => Vec::new(),
            Some([]) => vec!["none attached".to_owned()],
            Some(devices) => devices.iter().map(device_row).collect(),
        };
        let titled = |title: &str, rows: &[String]| {
            let rows: String = rows.iter().map(|row| format!("\n  {}", inert::line(row))).collect();
            if rows.is_empty() { rows } else { format!("{title}{rows}") }
        };
        let mut parts = vec![
            self.scan.summary().join("\n"),
            titled("Devices", &devices),
            titled("Notes", &self.scan.notes),
            format!("# A starter echolot.yml\n{}", self.scan.starter_config(DEFAULT_TEMP_PREFIX)),
        ];
        parts.retain(|part| !part.is_empty());
        parts.join("\n\n")
    }
}

fn device_row(device: &Device) -> String {
    let words = [
        Some(&*device.serial),
        Some(&device.state),
        device.model.as_deref(),
        device.emulator.then_some("(emulator)"),
    ];
    words.into_iter().flatten().collect::<Vec<_>>().join("  ")
}
