//! Temperatures as whole numbers of 2⁻³² degrees. Sums of those are exact, so no result depends on the
//! order of the rows, the windows, the threads or the instruction set.

use crate::sample::Value;

pub type Fixed = i64;
pub const FRACTION_BITS: u32 = 32;
const LARGEST: f64 = (1 << 30) as f64;

/// A value as a file holds it.
pub trait Reading: Value {
    /// Rounds, and saturates far beyond what the moments take.
    fn fixed(self) -> Fixed;
}

impl Reading for u8 {
    #[inline(always)]
    fn fixed(self) -> Fixed {
        Fixed::from(self) << FRACTION_BITS
    }
}

impl Reading for i32 {
    #[inline(always)]
    fn fixed(self) -> Fixed {
        Fixed::from(self.clamp(-LARGEST as i32, LARGEST as i32)) << FRACTION_BITS
    }
}

impl Reading for f64 {
    #[inline(always)]
    fn fixed(self) -> Fixed {
        // Adding a large constant rounds to its last place, and unlike a cast it vectorises.
        const UNITS: f64 = (3_u64 << 51) as f64;
        const FRACTIONS: f64 = (3_u64 << (51 - FRACTION_BITS)) as f64;
        let count = |sum: f64, constant: f64| sum.to_bits().wrapping_sub(constant.to_bits()).cast_signed();
        let value = self.clamp(-LARGEST, LARGEST);
        let whole = value + UNITS;
        (count(whole, UNITS) << FRACTION_BITS)
            .wrapping_add(count(value - (whole - UNITS) + FRACTIONS, FRACTIONS))
    }
}

/// A [`Fixed`] in fewer bytes: `i8` holds whole degrees, and `i32` any 32-bit float from 1 to 255.
pub trait Cell: Copy + Eq {
    /// Marks a slot without a sample.
    const SILENT: Self;

    fn fixed(self) -> Fixed;
    /// Drops the bits that do not fit.
    fn truncate(value: Fixed) -> Self;
    /// Cells of this width or less, at this width.
    fn all_of(cells: Cells) -> Vec<Self>;

    #[inline(always)]
    fn holds(value: Fixed) -> bool {
        (Self::truncate(value).fixed() == value) & (Self::truncate(value) != Self::SILENT)
    }

    /// The same value in a cell that is at least as wide.
    #[inline(always)]
    fn widen<Wider: Cell>(self) -> Wider {
        if self == Self::SILENT { Wider::SILENT } else { Wider::truncate(self.fixed()) }
    }
}

macro_rules! cells {
    ($($form:ident of $cell:ty: $dropped_bits:expr),*) => {$(
        impl Cell for $cell {
            const SILENT: Self = Self::MIN;

            #[inline(always)]
            fn fixed(self) -> Fixed {
                Fixed::from(self) << $dropped_bits
            }

            #[inline(always)]
            fn truncate(value: Fixed) -> Self {
                (value >> $dropped_bits) as Self
            }

            fn all_of(cells: Cells) -> Vec<Self> {
                if let Cells::$form(cells) = cells { cells } else { cells.widened() }
            }
        }
    )*};
}

cells!(Bytes of i8: FRACTION_BITS, Single of i32: 9, Double of i64: 0);

/// A cell for each tick or slot, as narrow as the values allow.
#[derive(Clone)]
pub enum Cells {
    Bytes(Vec<i8>),
    Single(Vec<i32>),
    Double(Vec<i64>),
}

/// Runs `$body` on the vector inside [`Cells`], whatever its type.
macro_rules! with_cells {
    ($cells:expr, $vector:ident => $body:expr) => {
        match $cells {
            Cells::Bytes($vector) => $body,
            Cells::Single($vector) => $body,
            Cells::Double($vector) => $body,
        }
    };
}
pub(super) use with_cells;

impl Cells {
    pub fn len(&self) -> usize {
        with_cells!(self, cells => cells.len())
    }

    pub fn bytes(&self) -> usize {
        with_cells!(self, cells => size_of_val(&cells[..]))
    }

    pub fn widened<Wider: Cell>(&self) -> Vec<Wider> {
        with_cells!(self, cells => cells.iter().map(|cell| cell.widen()).collect())
    }

    /// Widens the cells until they hold `value`.
    pub fn make_room_for(&mut self, value: Fixed) {
        match self {
            Self::Bytes(_) if i8::holds(value) => {}
            Self::Bytes(_) if i32::holds(value) => *self = Self::Single(self.widened()),
            Self::Single(_) if i32::holds(value) => {}
            Self::Bytes(_) | Self::Single(_) => *self = Self::Double(self.widened()),
            Self::Double(_) => {}
        }
    }
}
