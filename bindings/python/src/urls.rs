//! Reading many URLs where they lie: in Arrow data, or in Python's own strings.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::ffi_stream::RecordBatchStreamReader;
use arrow_array::{Array, ArrayAccessor, ArrayRef, StructArray, make_array};
use arrow_data::ArrayData;
use arrow_pyarrow::FromPyArrow;
use arrow_schema::DataType;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyString;

/// So many IDs stay in cache on their way to the result.
const PIECE_LEN: usize = 8192;

const NO_TABLE: &str =
    "an Arrow stream must be a table of one column, or be wrapped in pyarrow.chunked_array";

pub enum Urls {
    Chunks(Vec<ArrayRef>),
    Strings(Vec<Option<PyBackedStr>>),
}

/// Runs `work` with the GIL released. An Arrow stream must be a table of one column.
pub fn with_urls<R: Send>(
    urls: &Bound<PyAny>,
    work: impl FnOnce(&Urls) -> PyResult<R> + Send,
) -> PyResult<R> {
    let read = if urls.hasattr("__arrow_c_array__")? {
        Urls::Chunks(vec![make_array(ArrayData::from_pyarrow_bound(urls)?)])
    } else if urls.hasattr("__arrow_c_stream__")? {
        let chunks = RecordBatchStreamReader::from_pyarrow_bound(urls)
            .map_err(|error| PyTypeError::new_err(format!("{NO_TABLE}: {error}")))?
            .map(|batch| batch.map(|batch| Arc::new(StructArray::from(batch)) as ArrayRef));
        let chunks = chunks.collect::<Result<_, _>>();
        Urls::Chunks(chunks.map_err(|error| PyValueError::new_err(error.to_string()))?)
    } else {
        Urls::Strings(urls.try_iter()?.map(|url| string_of(url?)).collect::<PyResult<_>>()?)
    };
    urls.py().detach(|| work(&read))
}

/// Besides `None`, a value is missing if it is not equal to itself, as NaN and pandas' `NaT` are not.
fn string_of(value: Bound<PyAny>) -> PyResult<Option<PyBackedStr>> {
    let value = match value.cast_into::<PyString>() {
        // One with a lone surrogate is a bad URL.
        Ok(string) => return Ok(string.try_into().ok()),
        Err(error) => error.into_inner(),
    };
    match value.eq(&value) {
        Ok(true) if !value.is_none() => {
            let kind = value.get_type().name()?;
            Err(PyTypeError::new_err(format!("URLs must be strings, not {kind}")))
        }
        // pandas' `NA` refuses to say, with a `TypeError`.
        Err(error) if !error.is_instance_of::<PyTypeError>(value.py()) => Err(error),
        _ => Ok(None),
    }
}

impl Urls {
    pub fn count(&self) -> usize {
        match self {
            Self::Chunks(chunks) => chunks.iter().map(|chunk| chunk.len()).sum(),
            Self::Strings(strings) => strings.len(),
        }
    }

    /// A missing URL is shown as the empty text, to which no rules give an ID.
    pub fn in_pieces(&self, mut visit: impl FnMut(&[&str])) -> PyResult<()> {
        match self {
            Self::Strings(strings) => {
                for piece in strings.chunks(PIECE_LEN) {
                    visit(&Vec::from_iter(piece.iter().map(|url| url.as_deref().unwrap_or(""))));
                }
            }
            Self::Chunks(chunks) => {
                for chunk in chunks {
                    let (text, len) = (text_at(chunk)?, chunk.len());
                    for start in (0..len).step_by(PIECE_LEN) {
                        visit(&Vec::from_iter((start..len.min(start + PIECE_LEN)).map(&text)));
                    }
                }
            }
        }
        Ok(())
    }
}

fn text_at<'a>(array: &'a dyn Array) -> PyResult<Box<dyn Fn(usize) -> &'a str + 'a>> {
    let value: Box<dyn Fn(usize) -> &'a str> = match array.data_type() {
        DataType::Utf8 => by_index(array.as_string::<i32>()),
        DataType::LargeUtf8 => by_index(array.as_string::<i64>()),
        DataType::Utf8View => by_index(array.as_string_view()),
        // A table of one column.
        DataType::Struct(fields) if fields.len() == 1 => text_at(array.as_struct().column(0))?,
        // A column of nothing but nulls may have any type.
        _ if array.logical_null_count() == array.len() => Box::new(|_| ""),
        DataType::Dictionary(..) => {
            let dictionary = array.as_any_dictionary();
            let (value, keys) = (text_at(dictionary.values())?, dictionary.normalized_keys());
            Box::new(move |index| value(keys[index]))
        }
        other => {
            return Err(PyTypeError::new_err(format!(
                "URLs must be one column of strings, not {other}"
            )));
        }
    };
    Ok(match array.nulls() {
        Some(nulls) => Box::new(move |index| if nulls.is_valid(index) { value(index) } else { "" }),
        None => value,
    })
}

fn by_index<'a>(
    strings: impl ArrayAccessor<Item = &'a str> + 'a,
) -> Box<dyn Fn(usize) -> &'a str + 'a> {
    Box::new(move |index| strings.value(index))
}
