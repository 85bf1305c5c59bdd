//! Types and operations
//!
//! They are plain integers, so that a bad value can be refused.

use super::convert::natural;
use crate::error::{error, Result};
use crate::{Element, Op, Scalar};
use std::ffi::c_int;

/// The type of the numbers in an array. `HX_BYTE` is opaque data without arithmetic.
pub type hx_type = c_int;

pub const HX_BYTE: hx_type = 1;
pub const HX_INT8: hx_type = 2;
pub const HX_UINT8: hx_type = 3;
pub const HX_INT16: hx_type = 4;
pub const HX_UINT16: hx_type = 5;
pub const HX_INT32: hx_type = 6;
pub const HX_UINT32: hx_type = 7;
pub const HX_INT64: hx_type = 8;
pub const HX_UINT64: hx_type = 9;
pub const HX_FLOAT: hx_type = 10;
pub const HX_DOUBLE: hx_type = 11;
pub const HX_FLOAT_COMPLEX: hx_type = 12;
pub const HX_DOUBLE_COMPLEX: hx_type = 13;

/// How values are combined.
pub type hx_op = c_int;

pub const HX_SUM: hx_op = 1;
pub const HX_MIN: hx_op = 2;
pub const HX_MAX: hx_op = 3;
/// For a grid's reverse exchanges, and transfers: the value replaces the point's. Two values for one point are refused.
pub const HX_REPLACE: hx_op = 6;

#[inline]
pub(super) fn scalar_from(r#type: hx_type) -> Result<Scalar> {
    Ok(match r#type {
        HX_BYTE => Scalar::Byte,
        HX_INT8 => Scalar::I8,
        HX_UINT8 => Scalar::U8,
        HX_INT16 => Scalar::I16,
        HX_UINT16 => Scalar::U16,
        HX_INT32 => Scalar::I32,
        HX_UINT32 => Scalar::U32,
        HX_INT64 => Scalar::I64,
        HX_UINT64 => Scalar::U64,
        HX_FLOAT => Scalar::F32,
        HX_DOUBLE => Scalar::F64,
        HX_FLOAT_COMPLEX => Scalar::Complex32,
        HX_DOUBLE_COMPLEX => Scalar::Complex64,
        other => {
            return Err(error!(Argument, "the type is {other}, expected one of HX_BYTE to HX_DOUBLE_COMPLEX"))
        }
    })
}

/// No components means one.
#[inline]
pub(super) fn element_from(r#type: hx_type, components: c_int) -> Result<Element> {
    Element::new(scalar_from(r#type)?, natural(components, "the number of components")?.max(1))
}

pub(super) fn op_from(op: hx_op) -> Result<Op> {
    match op {
        HX_SUM => Ok(Op::Sum),
        HX_MIN => Ok(Op::Min),
        HX_MAX => Ok(Op::Max),
        HX_REPLACE => {
            Err(error!(Argument, "the operation is HX_REPLACE, which only grids and transfers take"))
        }
        other => Err(error!(Argument, "the operation is {other}, expected HX_SUM, HX_MIN or HX_MAX")),
    }
}
