//! The native half of the Python package. Every rule is the `pageid` crate's.

mod answers;
mod urls;

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use pageid::{Identifier, Rules};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyString;
use pyo3::{IntoPyObjectExt, create_exception};

use answers::ArrowColumn;

create_exception!(pageid, UrlError, PyValueError, "The text is not a URL that has an ID.");

/// The base of `pageid.Rules`.
#[pyclass(frozen, subclass, module = "pageid._native")]
#[derive(Default)]
struct CompiledRules(Mutex<Identifier>);

#[pymethods]
impl CompiledRules {
    /// The options are written as a rules file too.
    #[new]
    fn new(file: &str, file_name: &str, options: &str) -> PyResult<Self> {
        let file = Rules::from_toml(file)
            .map_err(|error| format!("{file_name}:{}: {}", error.line, error.cause));
        let options = Rules::from_toml(options).map_err(|error| error.cause);
        let rules = file.and_then(|file| file.with(options?).map_err(|error| error.to_string()));
        Ok(Self(Mutex::new(Identifier::new(&rules.map_err(PyValueError::new_err)?))))
    }
}

/// Held only while the thread is attached to Python, and never while Python code runs.
fn identifier(rules: Option<&CompiledRules>) -> MutexGuard<'_, Identifier> {
    static DEFAULT: LazyLock<CompiledRules> = LazyLock::new(CompiledRules::default);
    rules.unwrap_or(&DEFAULT).0.lock().unwrap_or_else(PoisonError::into_inner)
}

fn refusal(cause: impl std::fmt::Display) -> PyErr {
    UrlError::new_err(format!("not a URL: it has {cause}"))
}

fn text_of<'a>(url: &'a Bound<PyString>) -> PyResult<&'a str> {
    url.to_str().map_err(|_| refusal("a lone surrogate"))
}

/// The ID of one URL.
#[pyfunction]
#[pyo3(signature = (url, *, rules = None, signed = false))]
fn page_id(
    url: &Bound<PyString>,
    rules: Option<&CompiledRules>,
    signed: bool,
) -> PyResult<Py<PyAny>> {
    let text = text_of(url)?;
    let id = identifier(rules).page_id(text).map_err(refusal)?;
    if signed { id.signed().into_py_any(url.py()) } else { id.0.into_py_any(url.py()) }
}

/// The canonical form of one URL, which is the text that its ID is the hash of.
#[pyfunction]
#[pyo3(signature = (url, *, rules = None))]
fn canonical(url: &Bound<PyString>, rules: Option<&CompiledRules>) -> PyResult<String> {
    let text = text_of(url)?;
    Ok(String::from_utf8_lossy(identifier(rules).canonical(text).map_err(refusal)?).into_owned())
}

#[pyfunction]
fn page_ids(
    urls: &Bound<PyAny>,
    rules: Option<&CompiledRules>,
    signed: bool,
) -> PyResult<ArrowColumn> {
    let mut identifier = identifier(rules).clone();
    urls::with_urls(urls, |urls| ArrowColumn::page_ids(urls, &mut identifier, signed))
}

#[pyfunction]
fn canonicals(urls: &Bound<PyAny>, rules: Option<&CompiledRules>) -> PyResult<ArrowColumn> {
    let mut identifier = identifier(rules).clone();
    urls::with_urls(urls, |urls| ArrowColumn::canonicals(urls, &mut identifier))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{ArrowColumn, CompiledRules, UrlError, canonical, canonicals, page_id, page_ids};
}
