//! The WebAssembly half of the npm package. Every rule is the `pageid` crate's.

use pageid::{Identifier, Rules};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct CompiledRules(Identifier);

#[wasm_bindgen]
impl CompiledRules {
    /// The options are written as a rules file too. Errors are strings, for JavaScript to wrap.
    #[wasm_bindgen(constructor)]
    pub fn new(file: &str, options: &str) -> Result<Self, String> {
        let file = Rules::from_toml(file).map_err(cause)?;
        let options = Rules::from_toml(options).map_err(|error| error.cause)?;
        Ok(Self(Identifier::new(&file.with(options).map_err(cause)?)))
    }

    #[wasm_bindgen(js_name = pageId)]
    pub fn page_id(&mut self, url: &str) -> Result<u64, String> {
        self.0.page_id(url).map(|id| id.0).map_err(cause)
    }

    pub fn canonical(&mut self, url: &str) -> Result<String, String> {
        Ok(String::from_utf8_lossy(self.0.canonical(url).map_err(cause)?).into_owned())
    }
}

fn cause(error: impl ToString) -> String {
    error.to_string()
}
