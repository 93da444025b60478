//! The WebAssembly half of the npm package. Every rule is the `pageid` crate's.

use pageid::{Identifier, Rules, UrlError};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct CompiledRules(Identifier);

#[wasm_bindgen]
impl CompiledRules {
    /// From the text of a rules file. Errors are plain strings, for JavaScript to wrap.
    #[wasm_bindgen(constructor)]
    pub fn new(toml: &str, is_file: bool, base: Option<String>) -> Result<Self, String> {
        let rules = Rules::from_toml(toml);
        let mut rules =
            rules.map_err(|error| if is_file { error.to_string() } else { error.cause })?;
        match (&mut rules, base) {
            (_, None) => {}
            (Rules::Page(rules), Some(base)) => {
                rules.base = Some(base.parse().map_err(|error| format!("base has {error}"))?);
            }
            (Rules::Php, Some(_)) => return Err("the PHP rules take no base".to_owned()),
        }
        Ok(Self(Identifier::new(&rules)))
    }

    #[wasm_bindgen(js_name = pageId)]
    pub fn page_id(&mut self, url: &str) -> Result<u64, String> {
        self.0.page_id(url).map(|id| id.0).map_err(cause)
    }

    pub fn canonical(&mut self, url: &str) -> Result<String, String> {
        Ok(String::from_utf8_lossy(self.0.canonical(url).map_err(cause)?).into_owned())
    }
}

fn cause(error: UrlError) -> String {
    error.to_string()
}
