//! What must hold for any transcript: no panic, and a short report without terminal escapes.

#![no_main]

use echolot_project::Project;
use echolot_reflect::readers::{CLIENTS, Client, Transcript};
use echolot_reflect::{Report, Setting};
use serde_json::json;

fn check(client: &'static Client, name: &str, bytes: &[u8]) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join(name);
    std::fs::write(&file, bytes).unwrap();
    let verbs = ["status", "analyze", "collect", "doctor", "guide", "mark"].map(String::from);
    let setting = Setting::new(Project::at(folder.path()), None, verbs.into(), Box::new(|| None));
    let report = Report::of(&Transcript::new(client, "id".into(), file).read(), &setting);
    let markdown = report.markdown();
    assert!(markdown.len() < 30_000 && !markdown.contains('\x1b'));
    serde_json::to_string(&report).unwrap();
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    CLIENTS.iter().for_each(|client| check(client, "rows.jsonl", bytes));
    check(CLIENTS[2], "document.json", bytes);

    // Random bytes are rarely JSON, so they also stand in for a shell line, a config and an answer.
    let text = String::from_utf8_lossy(bytes);
    let call = |name, input| json!({"type": "tool_use", "id": name, "name": name, "input": input});
    let result = |id| json!({"type": "tool_result", "tool_use_id": id, "content": text});
    let calls = [
        call("Bash", json!({"command": text})),
        call("Write", json!({"file_path": "echolot.yml", "content": text})),
        call("Agent", json!({"subagent_type": "perf-hunter", "prompt": text})),
    ];
    let asked = json!({"type": "assistant", "message": {"content": calls}});
    let answered = json!({"type": "user", "message": {"content": (["Bash", "Agent"].map(result))}});
    check(CLIENTS[0], "rows.jsonl", format!("{asked}\n{answered}\n").as_bytes());
});
