//! `bind MODULE FOLDER`: writes the JavaScript that calls a compiled module.

use std::env;

use anyhow::{Context, Result};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let argument = |number| env::args_os().nth(number).context("give a module and a folder");
    Bindgen::new()
        .input_path(argument(1)?)
        .out_name("native")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(argument(2)?)
}
