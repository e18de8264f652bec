//! Why a trace that could be read cannot be analysed. The caller names the file.

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error(
        "a recording without ftrace, such as a memory or a Chrome trace: it has no scheduling and \
         no atrace sections. Record a system trace with `echolot collect`, or add the \
         `linux.ftrace` data source"
    )]
    NoFtrace,
    #[error(
        "the recording has no sections, because atrace was off. Record with `echolot collect`, or \
         give `linux.ftrace` atrace categories and the app's package"
    )]
    NoSections,
    #[error("no process matches `{mask}`. {}", advice(.candidates))]
    NoSuchProcess { mask: String, candidates: Vec<String> },
    #[error(
        "{process} (pid {pid}) has no sections in this trace, so there is no window. Make the \
         build profileable and list its package under `atrace_apps`, as `echolot collect` does"
    )]
    SilentProcess { process: String, pid: u32 },
    #[error(
        "nothing in {process} ends after the window's start, so there is no window. Choose \
         anchors among the sections that `echolot probe` lists"
    )]
    NoWindow { process: String },
    #[error("{damage}; copy or record it again, or leave it out. In what is left of it: {rest}")]
    Damaged { damage: String, rest: Box<Refusal> },
}

fn advice(candidates: &[String]) -> String {
    if candidates.is_empty() {
        return "No process has any section: record ftrace with atrace categories and the app's \
                package, as `echolot collect` does"
            .to_owned();
    }
    format!(
        "The busiest are {}. Pass a name, glob or pid with --process, or set `project.process`",
        candidates.join(", ")
    )
}
