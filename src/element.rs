//! What the elements of an array are, as far as halox needs to know.

use crate::error::{ensure, Result};
use crate::size;
use std::fmt;

/// The type of the numbers in an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Scalar {
    /// Opaque data without arithmetic.
    Byte = 1,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
    /// A pair of `f32`.
    Complex32,
    /// A pair of `f64`.
    Complex64,
}

impl Scalar {
    /// Its number in the C interface, in kernels and in checkpoints, so the order above must not change.
    pub(crate) const fn code(self) -> i32 {
        self as i32
    }

    pub(crate) fn from_code(code: i32) -> Option<Self> {
        use Scalar::*;
        let all = [Byte, I8, U8, I16, U16, I32, U32, I64, U64, F32, F64, Complex32, Complex64];
        all.into_iter().find(|scalar| scalar.code() == code)
    }

    /// Refuses numbers of this type where those of `actual` are combined by `op`, or else negated.
    /// Plain bytes may stand for anything.
    pub(crate) fn check_stands_for(self, actual: Self, op: Option<Op>) -> Result<()> {
        let (given, real) = (self.real(), actual.real());
        let is_integer = |scalar| !matches!(scalar, Self::F32 | Self::F64);
        // A sum or a change of sign has the same bits with a sign and without.
        let wraps_alike = is_integer(given) && is_integer(real) && given.size() == real.size();
        let fits = matches!(given, Self::Byte | Self::U8)
            || given == real
            || (wraps_alike && op.is_none_or(|op| op == Op::Sum));
        let verb = if op.is_some() { "combined" } else { "negated" };
        ensure!(fits, Argument, "the array holds {self}, but its values would be {verb} as {actual}");
        Ok(())
    }

    /// The type of a complex number's parts, or the type itself.
    pub(crate) const fn real(self) -> Self {
        match self {
            Self::Complex32 => Self::F32,
            Self::Complex64 => Self::F64,
            real => real,
        }
    }

    /// The size in bytes.
    pub const fn size(self) -> usize {
        match self {
            Self::Byte | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 | Self::Complex32 => 8,
            Self::Complex64 => 16,
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Byte => "byte",
            Self::I8 => "int8",
            Self::U8 => "uint8",
            Self::I16 => "int16",
            Self::U16 => "uint16",
            Self::I32 => "int32",
            Self::U32 => "uint32",
            Self::I64 => "int64",
            Self::U64 => "uint64",
            Self::F32 => "float",
            Self::F64 => "double",
            Self::Complex32 => "float complex",
            Self::Complex64 => "double complex",
        })
    }
}

/// Evaluates `$body` with `$T` naming the real type that makes up `$scalar`.
macro_rules! with_real {
    ($scalar:expr, $T:ident => $body:expr) => {
        $crate::element::with_real!($scalar, $T => $body;
            I8 => i8, U8 | Byte => u8, I16 => i16, U16 => u16, I32 => i32, U32 => u32, I64 => i64, U64 => u64,
            F32 | Complex32 => f32, F64 | Complex64 => f64)
    };
    ($scalar:expr, $T:ident => $body:expr; $($($variant:ident)|+ => $real:ty),+) => {
        match $scalar {
            $($($crate::element::Scalar::$variant)|+ => {
                type $T = $real;
                $body
            })+
        }
    };
}
pub(crate) use with_real;

/// One array element: some scalars in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    scalar: Scalar,
    size: usize,
}

impl Element {
    /// An element of `count` scalars.
    #[inline]
    pub fn new(scalar: Scalar, count: usize) -> Result<Self> {
        Ok(Self { scalar, size: size::product("an element", &[scalar.size(), count])? })
    }

    /// The element that `T` is.
    pub const fn of<T: Value>() -> Self {
        Self { scalar: T::SCALAR, size: size_of::<T>() }
    }

    /// The type of its numbers.
    pub fn scalar(self) -> Scalar {
        self.scalar
    }

    /// The size in bytes.
    pub fn size(self) -> usize {
        self.size
    }
}

/// Plain data that halox can move. A struct of your own must have no padding, which [`bytemuck`] checks:
///
/// ```
/// use halox::bytemuck::{Pod, Zeroable};
///
/// #[derive(Clone, Copy, Pod, Zeroable)]
/// #[bytemuck(crate = "halox::bytemuck")]
/// #[repr(C)]
/// struct Particle {
///     position: [f64; 2],
///     id: u64,
/// }
///
/// impl halox::Value for Particle {
///     const SCALAR: halox::Scalar = halox::Scalar::Byte;
/// }
/// ```
pub trait Value: bytemuck::Pod {
    /// The type of the numbers that make up the whole value.
    const SCALAR: Scalar;
}

macro_rules! values {
    ($($T:ty => $scalar:ident),+) => {
        $(impl Value for $T {
            const SCALAR: Scalar = Scalar::$scalar;
        })+
    };
}
values!(i8 => I8, u8 => U8, i16 => I16, u16 => U16, i32 => I32, u32 => U32, i64 => I64, u64 => U64, usize => U64, f32 => F32, f64 => F64);

impl<T: Value, const N: usize> Value for [T; N]
where
    [T; N]: bytemuck::Pod,
{
    const SCALAR: Scalar = T::SCALAR;
}

/// How values are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Op {
    /// The sum. Integers wrap round.
    Sum,
    /// The smaller value, or NaN if either is.
    Min,
    /// The larger value, or NaN if either is.
    Max,
}

impl Op {
    pub(crate) fn check(self, scalar: Scalar) -> Result<()> {
        let name = || ["a sum", "a minimum", "a maximum"][self as usize];
        ensure!(
            scalar != Scalar::Byte,
            Argument,
            "{} needs a type with arithmetic, not opaque bytes",
            name()
        );
        let ordered = !matches!(scalar, Scalar::Complex32 | Scalar::Complex64);
        ensure!(ordered || self == Self::Sum, Argument, "{} needs an ordered type, not {scalar}", name());
        Ok(())
    }
}
