//! Moves positions, whose axes may lie apart. In a message they are interleaved.

use crate::element::{Element, Scalar};
use crate::plan::images::Images;

/// Coordinate a of particle i is `stride * i` values after `axes[a]`.
#[derive(Clone, Copy, PartialEq)]
pub struct Coordinates {
    pub axes: [*mut u8; 3],
    pub count: usize,
    pub stride: usize,
    pub is_single: bool,
    /// Those of the box.
    pub lengths: [f64; 3],
}

pub(super) trait Real: Copy + Into<f64> {
    fn rounded(value: f64) -> Self;
}

impl Real for f32 {
    #[inline(always)]
    fn rounded(value: f64) -> Self {
        value as f32
    }
}

impl Real for f64 {
    #[inline(always)]
    fn rounded(value: f64) -> Self {
        value
    }
}

/// Positions of `N` axes in some layout.
trait Layout<T, const N: usize>: Copy {
    unsafe fn get(self, index: usize) -> [T; N];
    unsafe fn set(self, index: usize, position: [T; N]);
}

impl<T, const N: usize> Layout<T, N> for *mut [T; N] {
    #[inline(always)]
    unsafe fn get(self, index: usize) -> [T; N] {
        self.add(index).read_unaligned()
    }

    #[inline(always)]
    unsafe fn set(self, index: usize, position: [T; N]) {
        self.add(index).write_unaligned(position);
    }
}

impl<T: Copy, const N: usize> Layout<T, N> for Coordinates {
    #[inline(always)]
    unsafe fn get(self, index: usize) -> [T; N] {
        std::array::from_fn(|axis| self.axes[axis].cast::<T>().add(index * self.stride).read_unaligned())
    }

    #[inline(always)]
    unsafe fn set(self, index: usize, position: [T; N]) {
        (0..N).for_each(|axis| {
            self.axes[axis].cast::<T>().add(index * self.stride).write_unaligned(position[axis])
        });
    }
}

/// Evaluates `$body` with `$T` and `$N` as `$coordinates` has them, and with its `$layout`.
macro_rules! with_layout {
    ($coordinates:expr, $T:ident, $N:ident, $layout:ident => $body:expr) => {
        with_layout!($coordinates, $T, $N, $layout => $body; (true, f32) (false, f64))
    };
    ($all:expr, $T:ident, $N:ident, $layout:ident => $body:expr; $(($is_single:literal, $real:ty))+) => {
        match ($all.is_single, $all.count) {$(
            ($is_single, 1) => with_layout!($all, $T = $real, $N = 1, $layout => $body),
            ($is_single, 2) => with_layout!($all, $T = $real, $N = 2, $layout => $body),
            ($is_single, _) => with_layout!($all, $T = $real, $N = 3, $layout => $body),
        )+}
    };
    ($all:expr, $T:ident = $real:ty, $N:ident = $count:literal, $layout:ident => $body:expr) => {{
        type $T = $real;
        const $N: usize = $count;
        if $all.is_packed() {
            let $layout = $all.axes[0].cast::<[$T; $N]>();
            $body
        } else {
            let $layout = *$all;
            $body
        }
    }};
}

impl Coordinates {
    #[inline]
    pub fn scalar(&self) -> Scalar {
        if self.is_single {
            Scalar::F32
        } else {
            Scalar::F64
        }
    }

    /// One position, as a message has it.
    #[inline]
    pub fn element(&self) -> Element {
        Element::new(self.scalar(), self.count).expect("it has one to three axes")
    }

    /// They are interleaved without gaps.
    #[inline]
    pub fn is_packed(&self) -> bool {
        let follows = |axis: usize| self.axes[axis] == self.axes[0].wrapping_add(axis * self.scalar().size());
        self.stride == self.count && (1..self.count).all(follows)
    }

    /// Those from particle `first` on.
    pub fn skipping(&self, first: usize) -> Self {
        Self {
            axes: self.axes.map(|axis| axis.wrapping_add(first * self.stride * self.scalar().size())),
            ..*self
        }
    }

    /// # Safety
    /// See the module above.
    #[inline]
    pub unsafe fn get(&self, index: usize, axis: usize) -> f64 {
        match self.is_single {
            true => self.axes[axis].cast::<f32>().add(index * self.stride).read_unaligned().into(),
            false => self.axes[axis].cast::<f64>().add(index * self.stride).read_unaligned(),
        }
    }

    /// # Safety
    /// See the module above.
    #[inline]
    pub unsafe fn set(&self, index: usize, axis: usize, value: f64) {
        match self.is_single {
            true => self.axes[axis].cast::<f32>().add(index * self.stride).write_unaligned(value as f32),
            false => self.axes[axis].cast::<f64>().add(index * self.stride).write_unaligned(value),
        }
    }

    /// # Safety
    /// See the module above.
    pub unsafe fn pack(&self, indexes: &[u32], message: *mut u8) {
        with_layout!(self, T, N, own => for (at, &index) in indexes.iter().enumerate() {
            Layout::set(message.cast::<[T; N]>(), at, Layout::<T, N>::get(own, index as usize));
        })
    }

    /// # Safety
    /// See the module above.
    pub unsafe fn unpack(&self, indexes: &[u32], message: *const u8) {
        with_layout!(self, T, N, own => for (at, &index) in indexes.iter().enumerate() {
            Layout::<T, N>::set(own, index as usize, Layout::get(message.cast::<[T; N]>().cast_mut(), at));
        })
    }

    /// Makes these ghosts from the positions in a `message`.
    ///
    /// # Safety
    /// See the module above.
    pub unsafe fn expand(&self, images: &Images, message: *const u8) {
        with_layout!(self, T, N, ghosts => shift::<T, N>((images, images.sources.indexes()), self.lengths, message.cast::<[T; N]>().cast_mut(), ghosts))
    }

    /// The same from some `sources` among the `own` positions.
    ///
    /// # Safety
    /// See the module above.
    pub unsafe fn expand_own(&self, images: &Images, (sources, own): (&[u32], &Self)) {
        with_layout!(self, T, N, ghosts => match own.is_packed() {
            true => shift::<T, N>((images, sources), self.lengths, own.axes[0].cast::<[T; N]>(), ghosts),
            false => shift::<T, N>((images, sources), self.lengths, *own, ghosts),
        })
    }
}

#[inline(always)]
unsafe fn shift<T: Real, const N: usize>(
    (images, sources): (&Images, &[u32]),
    lengths: [f64; 3],
    from: impl Layout<T, N>,
    to: impl Layout<T, N>,
) {
    let mut start = 0;
    for &(end, shift) in &images.shifts {
        // Adding -0.0 changes no bit.
        let distance: [f64; N] =
            std::array::from_fn(
                |axis| if shift[axis] == 0 { -0.0 } else { f64::from(shift[axis]) * lengths[axis] },
            );
        for (ghost, &source) in (images.first + start..).zip(&sources[start..end]) {
            let position = from.get(source as usize);
            to.set(ghost, std::array::from_fn(|axis| T::rounded(position[axis].into() + distance[axis])));
        }
        start = end;
    }
}
