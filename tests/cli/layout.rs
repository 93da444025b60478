//! The modules of the command line import each other in one direction only.

use std::fs;
use std::path::{Path, PathBuf};

fn sources(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| sources(entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension("rs")],
    }
}

#[test]
fn each_module_imports_only_those_listed_after_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/cli");
    let list = fs::read_to_string(root.join("mod.rs")).unwrap();
    let modules: Vec<_> = list
        .lines()
        .filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';'))
        .collect();
    assert!(modules.len() > 10);
    for (place, module) in modules.iter().enumerate() {
        for path in sources(root.join(module)) {
            let text = fs::read_to_string(&path).unwrap();
            let is_top = path.parent() == Some(&root) || path == root.join(module).join("mod.rs");
            for earlier in &modules[..place] {
                let imports = text.contains(&format!("cli::{earlier}"))
                    || (is_top && text.contains(&format!("super::{earlier}")));
                assert!(!imports, "{} imports {earlier}", path.display());
            }
        }
    }
}
