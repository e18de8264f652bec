//! What scanning collects besides records, from all recordings in a file.

use foldhash::HashMap;

use crate::record::Details;
use crate::{Device, Losses, Names, Package, Recording, StackFrame, StackId};

#[derive(Default)]
pub struct Import {
    pub names: Names,
    pub details: Details,
    pub losses: Losses,
    pub packages: Vec<Package>,
    pub device: Device,
    pub recording: Recording,
    pub stacks: HashMap<Vec<StackFrame>, StackId>,
}
