//! `pageid completions` and `pageid man`, made from the flag definitions.

use anyhow::Result;
use clap_complete::Shell;
use clap_mangen::Man;
use fearless_simd::Level;

use super::usage::definition;
use crate::cli::engine::print;
use crate::cli::output::Status;

#[derive(clap::Args)]
pub struct CompletionArgs {
    /// The shell to complete in
    shell: Shell,
}

#[derive(clap::Args)]
pub struct ManArgs {}

pub fn completions(CompletionArgs { shell }: CompletionArgs, _: Level) -> Result<Status> {
    // Rendered to memory, because the generator panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut definition(), "pageid", &mut script);
    print(&script).map(|()| Status::Success)
}

/// One page for the whole program, with a section for each subcommand.
pub fn man(_: ManArgs, _: Level) -> Result<Status> {
    let mut root = definition().disable_help_subcommand(true);
    root.build();
    let mut page = Vec::new();
    let man = Man::new(root.clone());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    write_sections(&root, &mut page)?;
    man.render_extra_section(&mut page)?;
    man.render_version_section(&mut page)?;
    print(&page).map(|()| Status::Success)
}

fn write_sections(command: &clap::Command, page: &mut Vec<u8>) -> Result<()> {
    let (man, mut sections) = (Man::new(command.clone()), Vec::new());
    man.render_synopsis_section(&mut sections)?;
    man.render_description_section(&mut sections)?;
    if let Some(examples) = command.get_before_help() {
        sections.extend(
            format!(".PP\n.nf\n{}\n.fi\n", examples.to_string().replace('-', "\\-")).bytes(),
        );
    }
    man.render_options_section(&mut sections)?;

    match command.get_bin_name().filter(|name| name.contains(' ')) {
        None => page.extend(sections),
        Some(name) => {
            let subsections = String::from_utf8(sections)?.replace(".SH ", ".SS ");
            page.extend(format!(".SH \"{}\"\n{subsections}", name.to_uppercase()).bytes());
        }
    }
    command.get_subcommands().try_for_each(|subcommand| write_sections(subcommand, page))
}
