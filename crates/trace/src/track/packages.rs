//! Which package a process belongs to.

use foldhash::HashMap;

use crate::{NameId, Names, Package, Process};

const UIDS_PER_USER: u32 = 100_000;
const FIRST_APP: u32 = 10_000;
/// A package's SDK sandbox and its private compute process have its id plus 10,000 or 20,000.
const SATELLITES: std::ops::Range<u32> = 20_000..40_000;
const ISOLATED: std::ops::Range<u32> = 90_000..100_000;
/// Android allows no longer package name.
const MOST_NAME_BYTES: usize = 255;

pub fn assign(processes: &mut [Process], packages: &[Package], names: &Names) {
    let uid_of: HashMap<NameId, u32> =
        packages.iter().map(|package| (package.name, package.uid)).collect();
    let mut sole_owner: HashMap<u32, Option<NameId>> = HashMap::default();
    for package in packages {
        sole_owner
            .entry(package.uid)
            .and_modify(|owner| *owner = None)
            .or_insert(Some(package.name));
    }
    for process in processes.iter_mut().filter(|_| !packages.is_empty()) {
        let Some(mut app_id) = process.uid.map(|uid| uid % UIDS_PER_USER) else { continue };
        if SATELLITES.contains(&app_id) {
            app_id = FIRST_APP + app_id % FIRST_APP;
        }
        let name = process.name.map_or("", |name| names.get(name));
        let mut prefixes = (1..=name.len().min(MOST_NAME_BYTES))
            .rev()
            .filter_map(|end| names.find(name.get(..end)?));
        let fits = |package: &NameId| {
            uid_of.get(package).is_some_and(|&uid| uid == app_id || ISOLATED.contains(&app_id))
        };
        process.package =
            sole_owner.get(&app_id).copied().flatten().or_else(|| prefixes.find(fits));
    }
}
