//! What a person at a terminal sees. util-linux's `script` provides the terminal.

use crate::support::{Folder, skip};

fn on_terminal(command: &str) -> Option<String> {
    let folder = Folder::new().with("run.sh", command);
    if !folder.bash("script --version").text().contains("util-linux") {
        skip("util-linux's script is not installed");
        return None;
    }
    Some(
        folder
            .bash("TERM=xterm NO_COLOR=1 script -qec 'stty cols 100; bash run.sh' /dev/null")
            .ok()
            .to_owned(),
    )
}

#[test]
fn with_nothing_to_read_there_is_short_help() {
    let Some(screen) = on_terminal("pageid; pageid unique") else { return };
    assert!(
        screen.contains("Usage: pageid [OPTIONS]") && screen.contains("Usage: pageid unique"),
        "{screen}"
    );
}

#[test]
fn control_characters_in_the_input_do_not_reach_the_terminal() {
    let Some(screen) = on_terminal(r"printf 'a\033[2J\tb\n' | pageid hash -w") else { return };
    assert!(screen.ends_with("\ta\\u{1b}[2J\tb\r\n"), "{screen:?}");
}

#[test]
fn only_a_long_run_whose_output_goes_elsewhere_shows_progress() {
    let slow = "(echo a.com; sleep 2)";
    let Some(screen) = on_terminal(&format!("{slow} | pageid > ids")) else { return };
    assert!(screen.contains("6 B read in"), "{screen:?}");
    assert_eq!(on_terminal(&format!("{slow} | pageid canon")).unwrap(), "a.com\r\n");
}

#[test]
fn a_long_report_of_suggestions_is_cut_only_on_a_terminal() {
    let suggest = "printf 'a.com?k%s=1\\n' {1..20} | cat - <(echo a.com) | pageid suggest";
    let Some(screen) = on_terminal(suggest) else { return };
    assert!(screen.contains("To see 8 more options"), "{screen}");
    assert_eq!(Folder::new().bash(suggest).ok().matches("--strip-param").count(), 20);
}
