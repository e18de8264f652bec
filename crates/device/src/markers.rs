//! Whether the installed build holds the markers that are in the sources.
//!
//! A forgotten reinstall would otherwise cost a whole round, and read as markers that never ran.

use std::collections::BTreeSet;
use std::time::Duration;

use echolot_text::{counted, inert};

use crate::adb::{Adb, quoted};
use crate::error::{Error, Result};
use crate::{Package, app};

const SEARCH_LIMIT: Duration = Duration::from_secs(180);
const MOST_NAMED: usize = 5;

#[derive(Default)]
pub struct Markers {
    pub prefix: String,
    pub planted: Vec<Marker>,
    /// The Gradle tasks that would install the app.
    pub install_tasks: Vec<String>,
}

pub struct Marker {
    pub name: String,
    /// `name` is only the start of one that is finished at run time.
    pub is_start: bool,
    pub file: String,
}

impl Markers {
    /// The error to stop with, if markers are missing. A build that cannot be read only warns.
    pub(crate) fn missing(&self, adb: &Adb, package: &Package) -> Result<Option<Error>> {
        if self.planted.is_empty() {
            return Ok(None);
        }
        adb.observer.doing("looking for the markers in the installed build");
        let built = match self.built(&adb.within(SEARCH_LIMIT), package) {
            Ok(built) => built,
            Err(why @ (Error::Failed(_) | Error::TimedOut { .. })) => {
                adb.observer.warn(&format!(
                    "cannot tell whether the installed build has the markers: {why}"
                ));
                return Ok(None);
            }
            Err(other) => return Err(other),
        };
        let is_built = |marker: &Marker| match marker.is_start {
            true => built.iter().any(|name| name.starts_with(&marker.name)),
            false => built.contains(&marker.name),
        };
        let missing: Vec<_> = self.planted.iter().filter(|marker| !is_built(marker)).collect();
        Ok((!missing.is_empty()).then(|| self.error(package, &missing)))
    }

    /// The strings in the app's code that start with the prefix. In a dex file each ends with NUL.
    fn built(&self, adb: &Adb, package: &Package) -> Result<BTreeSet<String>> {
        let pattern = format!("{}.*", escape_for_grep(&self.prefix));
        let search = |source: &[&str]| -> Result<(Vec<String>, String)> {
            let grep = quoted(&["grep", "-a", "-z", "-o", "-E", "-e", &pattern]);
            let output = adb.script(&format!("{} | {grep}", quoted(source)), "")?;
            let found = output.stdout.split(['\0', '\r', '\n']).filter(|name| !name.is_empty());
            Ok((found.map(Into::into).collect(), output.stderr.trim().to_owned()))
        };
        let sample = format!("{}sample", self.prefix);
        if search(&["printf", r"a\0\377%s\0b", &sample])?.0 != [sample] {
            return Err(Error::Failed("the device's grep cannot search binary files".into()));
        }
        let mut built = BTreeSet::new();
        for (index, apk) in app::apks(adb, package)?.iter().enumerate() {
            // An older unzip takes no pattern, and is silent about it, so each file is named.
            let listing = adb.run(&["unzip", "-l", apk])?;
            let names = listing.stdout.lines().filter_map(|row| row.split_whitespace().last());
            let code: Vec<_> = names.filter(|name| is_dex(name)).collect();
            match (code.is_empty(), index) {
                (false, _) => {}
                // Only the base APK is sure to have code.
                (true, 1..) => continue,
                (true, 0) => {
                    let complaint = listing.complaint();
                    return Err(Error::Failed(format!("unzip lists no code in it ({complaint})")));
                }
            }
            let (found, complaint) = search(&[&["unzip", "-p", apk], &code[..]].concat())?;
            if !complaint.is_empty() {
                return Err(Error::Failed(inert::line(&complaint).into_owned()));
            }
            built.extend(found);
        }
        Ok(built)
    }

    fn error(&self, package: &Package, missing: &[&Marker]) -> Error {
        let named = missing.iter().take(MOST_NAMED).map(|m| format!("{} in {}", m.name, m.file));
        let named = named.chain((missing.len() > MOST_NAMED).then(|| "…".to_owned()));
        let tasks = self.install_tasks.iter().map(|task| format!("`./gradlew {task}`"));
        let with = tasks.reduce(|one, other| format!("{one} or {other}"));
        Error::failed(
            format_args!(
                "the installed build of {package} lacks {} that the sources have ({})",
                counted(missing.len(), "marker"),
                inert::line(&named.collect::<Vec<_>>().join(", "))
            ),
            format_args!(
                "build and install it again{} (if you did, R8 removed that code as unused: take those markers out)",
                with.map(|tasks| format!(" with {tasks}")).unwrap_or_default()
            ),
        )
    }
}

fn is_dex(name: &str) -> bool {
    name.starts_with("classes") && name.ends_with(".dex")
}

fn escape_for_grep(text: &str) -> String {
    let escaped = |c| r"\.[](){}*+?^$|".contains(c).then_some('\\').into_iter().chain([c]);
    text.chars().flat_map(escaped).collect()
}
