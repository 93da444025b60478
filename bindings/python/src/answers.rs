//! The answers for many URLs, and the ways in which Python can take them.

use std::sync::Arc;

use arrow_array::builder::{LargeStringBuilder, UInt64Builder};
use arrow_array::cast::AsArray;
use arrow_array::ffi::to_ffi;
use arrow_array::types::{Int64Type, UInt64Type};
use arrow_array::{Array, ArrayRef};
use arrow_schema::DataType;
use pageid::Identifier;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyCapsule, PyList};

use crate::urls::Urls;

/// IDs or canonical forms, which any library that knows Arrow's PyCapsule interface can take.
#[pyclass(frozen, module = "pageid._native")]
pub struct ArrowColumn(ArrayRef);

impl ArrowColumn {
    pub fn page_ids(urls: &Urls, identifier: &mut Identifier, signed: bool) -> PyResult<Self> {
        let mut ids = UInt64Builder::with_capacity(urls.count());
        urls.in_pieces(|urls| {
            ids.extend(identifier.page_ids(urls).into_iter().map(|id| Some(id.ok()?.0)));
        })?;
        Ok(Self(match signed {
            true => Arc::new(ids.finish().unary::<_, Int64Type>(u64::cast_signed)),
            false => Arc::new(ids.finish()),
        }))
    }

    pub fn canonicals(urls: &Urls, identifier: &mut Identifier) -> PyResult<Self> {
        let mut forms = LargeStringBuilder::new();
        urls.in_pieces(|urls| {
            for url in urls {
                forms.append_option(identifier.canonical(url).ok().map(String::from_utf8_lossy));
            }
        })?;
        Ok(Self(Arc::new(forms.finish())))
    }
}

#[pymethods]
impl ArrowColumn {
    fn __len__(&self) -> usize {
        self.0.len()
    }

    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_array__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<PyAny>>,
    ) -> PyResult<(Bound<'py, PyCapsule>, Bound<'py, PyCapsule>)> {
        // The interface lets a producer leave any cast to the consumer.
        _ = requested_schema;
        let (array, schema) =
            to_ffi(&self.0.to_data()).map_err(|error| PyValueError::new_err(error.to_string()))?;
        Ok((
            PyCapsule::new_with_value(py, schema, c"arrow_schema")?,
            PyCapsule::new_with_value(py, array, c"arrow_array")?,
        ))
    }

    fn to_pylist<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        match self.0.data_type() {
            DataType::UInt64 => PyList::new(py, self.0.as_primitive::<UInt64Type>()),
            DataType::Int64 => PyList::new(py, self.0.as_primitive::<Int64Type>()),
            _ => PyList::new(py, self.0.as_string::<i64>()),
        }
    }

    /// For NumPy: the bytes of the IDs, and a byte for each that is 1 if it is missing.
    fn _ids_and_mask<'py>(&self, py: Python<'py>) -> [Bound<'py, PyByteArray>; 2] {
        let mask: Vec<_> = match self.0.nulls() {
            Some(nulls) => nulls.iter().map(|is_valid| u8::from(!is_valid)).collect(),
            None => vec![0; self.0.len()],
        };
        [PyByteArray::new(py, &self.0.to_data().buffers()[0]), PyByteArray::new(py, &mask)]
    }
}
