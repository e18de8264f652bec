//! The HTML pages in a real browser. Without Chromium on PATH the test says that it was skipped,
//! unless `ECHOLOT_CHROMIUM` names one.

use std::io::Write;
use std::net::TcpListener;
use std::process::Command;

use crate::sandbox::Sandbox;
use crate::traces::running;

fn chromium() -> Option<String> {
    let starts = |name: &&str| {
        Command::new(name).arg("--version").output().is_ok_and(|o| o.status.success())
    };
    let found = || ["chromium", "chromium-browser"].into_iter().find(starts).map(str::to_owned);
    std::env::var("ECHOLOT_CHROMIUM").ok().or_else(found)
}

/// The document as the browser built it, with every host but loopback unresolvable.
fn rendered(browser: &str, sandbox: &Sandbox, page: &str) -> String {
    let mut command = Command::new(browser);
    command.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
    ]);
    command.args(["--disable-background-networking", "--disable-component-update", "--dump-dom"]);
    command.arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    command.arg(format!("--user-data-dir={}", sandbox.home.display())).env("HOME", &sandbox.home);
    #[cfg(unix)]
    if rustix::process::geteuid().is_root() {
        command.arg("--no-sandbox");
    }
    let output = command.arg(sandbox.path(page)).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn pages_render_offline_and_hostile_names_stay_text() {
    let Some(browser) = chromium() else {
        // Not `eprintln!`, which the harness would hide.
        let _ = writeln!(std::io::stderr(), "skipped rendering the pages: no Chromium on PATH");
        return;
    };
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let hostile = format!(
        "AGENTTMP_\"'></i></style><script>go()</script><img src=//{}>",
        listener.local_addr().unwrap()
    );
    let sandbox = Sandbox::new();
    for (name, ms) in [("before", 20.0), ("after", 90.0)] {
        sandbox.write(name, running(&[(&hostile, ms), ("Choreographer#doFrame 1", 5.0)]).build());
        sandbox.run(["analyze", name, "-o", &format!("{name}.d")]).exits(0);
    }
    sandbox.run(["compare", "before.d", "after.d", "-o", "after.d"]).exits(0);

    let titles = regex::Regex::new(r#"title="[^"]*""#).unwrap();
    for (page, charts) in [
        ("report", &["timeline", "causes", "frames"][..]),
        ("comparison", &["waterfall", "repeats"]),
    ] {
        let file = format!("after.d/{page}.html");
        let dom = rendered(&browser, &sandbox, &file);
        assert!(charts.iter().all(|id| dom.contains(&format!("<section id=\"{id}\">"))), "{dom}");
        assert!(dom.contains("&lt;script&gt;go()&lt;/script&gt;&lt;img src="), "{dom}");
        // Older browsers leave `<` as it is inside an attribute's value.
        let tags = titles.replace_all(&dom, "");
        assert!(
            ["<script", "<img", "<link", "url(", "@import"]
                .iter()
                .all(|fetch| !tags.contains(fetch)),
            "{dom}"
        );
    }
    assert!(listener.accept().is_err(), "a page made a request");
}

#[test]
fn a_page_stays_small_whatever_the_trace_holds() {
    let names: Vec<String> =
        (0..6000).map(|n| format!("AGENTTMP_{n}_{}", "<wide>".repeat(20))).collect();
    let sections: Vec<_> = names.iter().map(|name| (name.as_str(), 20.0)).collect();
    let sandbox = Sandbox::new();
    sandbox.write("t", running(&sections).build());
    sandbox.run(["analyze", "t"]).exits(0);
    assert!(sandbox.read(".echolot/out/report.html").len() < 500_000);
}
