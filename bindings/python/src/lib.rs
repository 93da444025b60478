//! The native half of the Python package. Every rule is the `pageid` crate's.

mod arrow;

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use pageid::{Identifier, PageId};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};
use pyo3::{IntoPyObjectExt, create_exception};

create_exception!(pageid, UrlError, PyValueError, "The text is not a URL that has an ID.");

/// The base of `pageid.Rules`, made from the text of a rules file.
#[pyclass(frozen, subclass, module = "pageid._native")]
#[derive(Default)]
struct CompiledRules(Mutex<Identifier>);

#[pymethods]
impl CompiledRules {
    #[new]
    fn new(toml: &str, file_name: Option<&str>, base: Option<&str>) -> PyResult<Self> {
        let mut rules = pageid::Rules::from_toml(toml).map_err(|error| {
            PyValueError::new_err(match file_name {
                Some(name) => format!("{name}:{}: {}", error.line, error.cause),
                None => error.cause,
            })
        })?;
        match (&mut rules, base) {
            (_, None) => {}
            (pageid::Rules::Page(rules), Some(base)) => {
                let base =
                    base.parse().map_err(|error| UrlError::new_err(format!("base has {error}")));
                rules.base = Some(base?);
            }
            (pageid::Rules::Php, Some(_)) => {
                return Err(PyValueError::new_err("the PHP rules take no base"));
            }
        }
        Ok(Self(Mutex::new(Identifier::new(&rules))))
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

fn number(id: PageId, signed: bool, py: Python) -> PyResult<Py<PyAny>> {
    if signed { id.signed().into_py_any(py) } else { id.0.into_py_any(py) }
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
    let id = identifier(rules).page_id(text);
    number(id.map_err(refusal)?, signed, url.py())
}

/// The canonical form of one URL, which is the text that its ID is the hash of.
#[pyfunction]
#[pyo3(signature = (url, *, rules = None))]
fn canonical(url: &Bound<PyString>, rules: Option<&CompiledRules>) -> PyResult<String> {
    let text = text_of(url)?;
    Ok(String::from_utf8_lossy(identifier(rules).canonical(text).map_err(refusal)?).into_owned())
}

/// The ID of each URL, or a null for one that is bad or missing. Arrow data gives an Arrow array.
#[pyfunction]
#[pyo3(signature = (urls, *, rules = None, signed = false))]
fn page_ids(
    urls: &Bound<PyAny>,
    rules: Option<&CompiledRules>,
    signed: bool,
) -> PyResult<Py<PyAny>> {
    let (py, mut identifier) = (urls.py(), identifier(rules).clone());
    if let Some(column) = arrow::Column::of(urls)? {
        return py.detach(|| column.page_ids(&mut identifier, signed))?.into_py_any(py);
    }
    if urls.is_instance_of::<PyString>() || urls.is_instance_of::<PyBytes>() {
        return Err(PyTypeError::new_err("page_ids takes many URLs; for one, use page_id"));
    }
    let strings =
        urls.try_iter()?.map(|url| url?.extract::<Option<Bound<PyString>>>().map_err(PyErr::from));
    let strings = strings.collect::<PyResult<Vec<_>>>()?;
    // No rules give the empty text an ID.
    let texts: Vec<_> = strings
        .iter()
        .map(|url| url.as_ref().and_then(|url| url.to_str().ok()).unwrap_or(""))
        .collect();
    let ids = py.detach(|| identifier.page_ids(texts));
    let numbers = ids.into_iter().map(|id| id.ok().map(|id| number(id, signed, py)).transpose());
    numbers.collect::<PyResult<Vec<_>>>()?.into_py_any(py)
}

/// The canonical form of each URL in Arrow data, or a null for one that is bad or missing.
#[pyfunction]
#[pyo3(signature = (urls, *, rules = None))]
fn canonicals(urls: &Bound<PyAny>, rules: Option<&CompiledRules>) -> PyResult<Py<PyAny>> {
    let (py, mut identifier) = (urls.py(), identifier(rules).clone());
    let column = arrow::Column::of(urls)?
        .ok_or_else(|| PyTypeError::new_err("canonicals takes Arrow data"))?;
    py.detach(|| column.canonicals(&mut identifier))?.into_py_any(py)
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{CompiledRules, UrlError, canonical, canonicals, page_id, page_ids};
}
