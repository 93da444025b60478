//! Columns of URLs that come through Arrow's PyCapsule interface, and are read where they lie.

use std::sync::Arc;

use arrow_array::builder::{LargeStringBuilder, UInt64Builder};
use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{Array, ArrayAccessor, ArrayRef};
use arrow_schema::DataType;
use pageid::Identifier;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3_arrow::PyArray;
use pyo3_arrow::input::AnyArray;

/// So many IDs stay in cache on their way to the result.
const PIECE_LEN: usize = 8192;

pub struct Column(Vec<ArrayRef>);

impl Column {
    /// `None` if `object` is not Arrow data.
    pub fn of(object: &Bound<PyAny>) -> PyResult<Option<Self>> {
        if !object.hasattr("__arrow_c_array__")? && !object.hasattr("__arrow_c_stream__")? {
            return Ok(None);
        }
        let (chunks, _) = object.extract::<AnyArray>()?.into_chunked_array()?.into_inner();
        Ok(Some(Self(chunks)))
    }

    pub fn page_ids(&self, identifier: &mut Identifier, signed: bool) -> PyResult<PyArray> {
        let mut ids = UInt64Builder::with_capacity(self.0.iter().map(|chunk| chunk.len()).sum());
        self.in_pieces(|urls| {
            identifier
                .page_ids(urls)
                .into_iter()
                .for_each(|id| ids.append_option(id.ok().map(|id| id.0)));
        })?;
        let ids = ids.finish();
        Ok(PyArray::from_array_ref(match signed {
            true => Arc::new(ids.unary::<_, Int64Type>(u64::cast_signed)),
            false => Arc::new(ids),
        }))
    }

    pub fn canonicals(&self, identifier: &mut Identifier) -> PyResult<PyArray> {
        let mut forms = LargeStringBuilder::new();
        self.in_pieces(|urls| {
            for url in urls {
                forms.append_option(identifier.canonical(url).ok().map(String::from_utf8_lossy));
            }
        })?;
        Ok(PyArray::from_array_ref(Arc::new(forms.finish())))
    }

    fn in_pieces(&self, mut visit: impl FnMut(&[&str])) -> PyResult<()> {
        for chunk in &self.0 {
            let text = text_at(chunk)?;
            for start in (0..chunk.len()).step_by(PIECE_LEN) {
                visit(&Vec::from_iter((start..chunk.len().min(start + PIECE_LEN)).map(&text)));
            }
        }
        Ok(())
    }
}

/// A null is the empty text, to which no rules give an ID.
fn text_at<'a>(array: &'a dyn Array) -> PyResult<Box<dyn Fn(usize) -> &'a str + 'a>> {
    let value: Box<dyn Fn(usize) -> &'a str> = match array.data_type() {
        DataType::Utf8 => by_index(array.as_string::<i32>()),
        DataType::LargeUtf8 => by_index(array.as_string::<i64>()),
        DataType::Utf8View => by_index(array.as_string_view()),
        // A table of one column, as DuckDB gives.
        DataType::Struct(fields) if fields.len() == 1 => text_at(array.as_struct().column(0))?,
        // pandas makes a column of nothing but blanks a column of floats.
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
