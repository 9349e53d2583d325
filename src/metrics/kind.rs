//! The types in which columns are returned, and which of them holds two others.

use parquet::basic::{ConvertedType, LogicalType, Type};
use parquet::schema::types::ColumnDescriptor;

use crate::archive::NodeType;
use crate::calendar::TimeUnit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Boolean,
    Integer,
    Bigint,
    Ubigint,
    Float,
    Double,
    Date,
    Timestamp,
    Text,
}

impl Kind {
    /// `None` for what is not read: lists, structs, times of day and binary of a fixed width.
    pub(super) fn of(column: &ColumnDescriptor) -> Option<Self> {
        use ConvertedType::{DATE, DECIMAL, TIME_MICROS, TIME_MILLIS, UINT_32, UINT_64};
        if column.path().parts().len() > 1 || column.max_rep_level() > 0 {
            return None;
        }
        Some(match (column.physical_type(), column.converted_type()) {
            _ if TimeUnit::of(column).is_some() => Self::Timestamp,
            _ if column.logical_type_ref() == Some(&LogicalType::Float16) => Self::Double,
            _ if matches!(column.logical_type_ref(), Some(LogicalType::Time(_))) => return None,
            (_, DECIMAL) | (Type::DOUBLE, _) => Self::Double,
            (_, TIME_MICROS | TIME_MILLIS) | (Type::FIXED_LEN_BYTE_ARRAY | Type::INT96, _) => return None,
            (Type::BOOLEAN, _) => Self::Boolean,
            (Type::INT32, DATE) => Self::Date,
            (Type::INT64, UINT_64) => Self::Ubigint,
            (Type::INT32, UINT_32) | (Type::INT64, _) => Self::Bigint,
            (Type::INT32, _) => Self::Integer,
            (Type::FLOAT, _) => Self::Float,
            (Type::BYTE_ARRAY, _) => Self::Text,
        })
    }

    /// The narrowest kind that holds both. Text holds anything.
    pub(super) fn widen(self, other: Self) -> Self {
        use Kind::{Bigint, Double, Float, Integer, Text, Ubigint};
        match (self, other) {
            _ if self == other => self,
            (Integer | Bigint, Integer | Bigint) => Bigint,
            (Integer | Bigint | Ubigint | Float | Double, Integer | Bigint | Ubigint | Float | Double) => {
                Double
            }
            _ => Text,
        }
    }

    pub fn sql_type(self) -> &'static str {
        match self {
            Self::Boolean => "BOOLEAN",
            Self::Integer => "INTEGER",
            Self::Bigint => "BIGINT",
            Self::Ubigint => "UBIGINT",
            Self::Float => "FLOAT",
            Self::Double => "DOUBLE",
            Self::Date => "DATE",
            Self::Timestamp => "TIMESTAMPTZ",
            Self::Text => "VARCHAR",
        }
    }
}

impl From<NodeType> for Kind {
    fn from(node_type: NodeType) -> Self {
        match node_type {
            NodeType::Integer => Self::Integer,
            NodeType::Bigint => Self::Bigint,
            NodeType::Varchar => Self::Text,
        }
    }
}
