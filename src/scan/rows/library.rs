//! The general path: any codec, encoding and type, through the `parquet` crate's column readers.

use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType, FixedLenByteArray, Int96};

use super::Levels;
use crate::archive::Problem;
use crate::parquet::contain_panic;

/// A column's values in their physical type.
#[derive(Clone, Copy)]
pub enum Cells<'a> {
    Bool(&'a [bool]),
    Int32(&'a [i32]),
    Int64(&'a [i64]),
    Int96(&'a [Int96]),
    Float(&'a [f32]),
    Double(&'a [f64]),
    Bytes(&'a [ByteArray]),
    Fixed(&'a [FixedLenByteArray]),
}

/// One column chunk, being read by the library.
pub trait LibraryColumn: Send {
    /// Exactly `rows` more rows.
    fn read(&mut self, rows: usize) -> Result<(Cells<'_>, Levels<'_>), Problem>;
}

pub fn open(reader: ColumnReader) -> Result<Box<dyn LibraryColumn>, Problem> {
    Ok(match reader {
        ColumnReader::Int32ColumnReader(reader) => Typed::boxed(reader, |cells| Cells::Int32(cells)),
        ColumnReader::Int64ColumnReader(reader) => Typed::boxed(reader, |cells| Cells::Int64(cells)),
        ColumnReader::Int96ColumnReader(reader) => Typed::boxed(reader, |cells| Cells::Int96(cells)),
        ColumnReader::FloatColumnReader(reader) => Typed::boxed(reader, |cells| Cells::Float(cells)),
        ColumnReader::DoubleColumnReader(reader) => Typed::boxed(reader, |cells| Cells::Double(cells)),
        ColumnReader::ByteArrayColumnReader(reader) => Typed::boxed(reader, |cells| Cells::Bytes(cells)),
        ColumnReader::FixedLenByteArrayColumnReader(reader) => {
            Typed::boxed(reader, |cells| Cells::Fixed(cells))
        }
        ColumnReader::BoolColumnReader(reader) => Typed::boxed(reader, |cells| Cells::Bool(cells)),
    })
}

/// For types that the footer's check has already ruled out.
pub fn unexpected_type() -> Problem {
    Problem::damaged("a column's type contradicts its annotation")
}

pub fn too_few_rows() -> Problem {
    Problem::damaged("a column has fewer rows than the footer says")
}

struct Typed<T: DataType> {
    reader: ColumnReaderImpl<T>,
    wrap: fn(&[T::T]) -> Cells<'_>,
    values: Vec<T::T>,
    levels: Vec<i16>,
}

impl<T: DataType> Typed<T> {
    fn boxed(reader: ColumnReaderImpl<T>, wrap: fn(&[T::T]) -> Cells<'_>) -> Box<dyn LibraryColumn> {
        Box::new(Self { reader, wrap, values: Vec::new(), levels: Vec::new() })
    }
}

impl<T: DataType> LibraryColumn for Typed<T> {
    fn read(&mut self, rows: usize) -> Result<(Cells<'_>, Levels<'_>), Problem> {
        self.values.clear();
        self.levels.clear();
        let (read, ..) =
            contain_panic(|| self.reader.read_records(rows, Some(&mut self.levels), None, &mut self.values))?;
        let nulls = self.levels.iter().filter(|&&level| level == 0).count();
        if read != rows || self.values.len() + nulls != rows {
            return Err(too_few_rows());
        }
        Ok(((self.wrap)(&self.values), (nulls > 0).then_some(&self.levels)))
    }
}
