//! Interrupted runs.

use crate::support::{A, Folder};

/// Feeds pageid without end, signals it once `out` has grown, and gives its status and `out`.
fn interrupt(command: &str, signal: &str) -> (String, String) {
    let folder = Folder::new().with("urls", "a.com\n".repeat(100_000));
    let script = format!(
        "set -m; mkfifo pipe; {command} & pid=$!
        until [ -s out ]; do sleep 0.01; done
        kill -{signal} $pid; wait $pid; echo $?; touch go; wait"
    );
    let status = folder.bash(&script).text().trim().to_owned();
    (status, std::fs::read_to_string(folder.path("out")).unwrap())
}

#[test]
fn output_ends_on_a_whole_record_and_the_signal_is_the_cause_of_death() {
    let endless = format!("pageid{}", " -i urls".repeat(5000));
    let stalled = "(head -c 1; until [ -e go ]; do sleep 0.01; done; cat) < pipe > out &";
    // Under `nohup`, every child inherits an ignored SIGHUP.
    let ignored = Folder::new().bash("trap -p").ok().to_owned();
    for (signal, number) in [("TERM", 15), ("HUP", 1)] {
        if signal == "HUP" && ignored.contains(signal) {
            continue;
        }
        for command in [format!("{endless} > out"), format!("{stalled} {endless} > pipe")] {
            let (status, out) = interrupt(&command, signal);
            assert_eq!(status, (128 + number).to_string());
            assert!(out.ends_with('\n') && out.lines().all(|line| line == A), "{signal}");
        }
    }
}

#[test]
fn an_ignored_signal_stays_ignored() {
    let command = "(echo a.com; sleep 0.5; echo a.com) | (trap '' HUP; exec pageid) > out";
    assert_eq!(interrupt(command, "HUP"), ("0".to_owned(), format!("{A}\n{A}\n")));
}
