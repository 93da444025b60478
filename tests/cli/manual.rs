//! The `console` examples in the README and the docs print what they show.

use std::fs;
use std::path::Path;

use crate::support::Folder;

/// Runs a page's examples in one folder, beside its rules file, and returns their number.
fn check_examples(path: &Path) -> usize {
    let (page, folder) = (fs::read_to_string(path).unwrap(), Folder::new());
    if let Some((_, rest)) = page.split_once("```toml\n") {
        fs::write(folder.path("rules.toml"), rest.split_once("```").unwrap().0).unwrap();
    }
    let blocks = page.split("```console").skip(1).map(|rest| rest.split_once("\n```").unwrap().0);
    let examples: Vec<_> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    for example in &examples {
        let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
        let run = folder.bash(&format!("exec 2>&1; {command}"));
        assert_eq!(
            run.text().trim_end_matches('\n'),
            shown.trim_end_matches('\n'),
            "{}: {command}",
            path.display()
        );
    }
    examples.len()
}

#[test]
fn the_examples_print_what_they_show() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    assert!(check_examples(&root.join("README.md")) > 5);
    assert!(
        fs::read_dir(root.join("docs"))
            .unwrap()
            .map(|page| check_examples(&page.unwrap().path()))
            .sum::<usize>()
            > 5
    );
}
