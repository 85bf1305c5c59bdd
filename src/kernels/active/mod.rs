//! Lists the non-zero cells of a layer, optionally copying it in the same pass.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;

/// A cell that is not zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Active {
    /// The cell's position in its batch element, halo included.
    pub index: u32,
    /// The cell's value.
    pub value: f32,
}

/// One scan. `copy` is null or has room for `len` cells, and `list` has room for `len` entries, all of
/// which may be overwritten.
#[derive(Clone, Copy)]
struct Scan {
    cells: *const f32,
    copy: *mut f32,
    len: usize,
    first_index: u32,
    list: *mut Active,
    /// A cell is listed if it has any of these bits.
    bits: u32,
}

impl Scan {
    /// What is left after `cells` cells have given `entries` entries.
    fn after(self, cells: usize, entries: usize) -> Self {
        Self {
            cells: self.cells.wrapping_add(cells),
            copy: if self.copy.is_null() { self.copy } else { self.copy.wrapping_add(cells) },
            len: self.len - cells,
            first_index: self.first_index.wrapping_add(cells as u32),
            list: self.list.wrapping_add(entries),
            bits: self.bits,
        }
    }
}

/// The scan for this processor.
#[derive(Clone, Copy)]
pub struct Scanner {
    version: unsafe fn(Scan) -> usize,
    bits: u32,
}

impl Scanner {
    /// Every version that runs here, the fastest last.
    fn available() -> impl Iterator<Item = Self> {
        let scanner = |version| Self { version, bits: !(-0.0f32).to_bits() };
        #[cfg(target_arch = "x86_64")]
        let tuned = {
            use std::arch::is_x86_feature_detected as has;
            [
                (has!("avx2") && has!("popcnt")).then_some(scanner(avx2::scan)),
                (has!("avx512f") && has!("popcnt")).then_some(scanner(avx512::scan)),
            ]
        };
        #[cfg(not(target_arch = "x86_64"))]
        let tuned = [None];
        std::iter::once(scanner(portable)).chain(tuned.into_iter().flatten())
    }

    pub fn fastest() -> Self {
        Self::available().last().expect("the portable version runs anywhere")
    }

    /// One that lists -0.0 too.
    pub fn of_all_bits() -> Self {
        Self { bits: u32::MAX, ..Self::fastest() }
    }

    /// Lists the active ones among `cells`, numbered from `first_index`, and returns how many there are.
    /// NaN and subnormal numbers are active and -0.0 is not, whatever the floating-point mode.
    #[inline]
    pub fn scan(
        self,
        cells: &[f32],
        copy: Option<&mut [f32]>,
        first_index: usize,
        list: &mut [Active],
    ) -> usize {
        let len = cells.len();
        let copy = copy.map_or(std::ptr::null_mut(), |copy| copy[..len].as_mut_ptr());
        let list = list[..len].as_mut_ptr();
        // SAFETY: the slicing above checked the room, and `available` the processor.
        unsafe {
            (self.version)(Scan {
                cells: cells.as_ptr(),
                copy,
                len,
                first_index: first_index as u32,
                list,
                bits: self.bits,
            })
        }
    }
}

/// Skips idle stretches with a test that compilers vectorise, and has no branch on single cells.
#[inline]
unsafe fn portable(scan: Scan) -> usize {
    const STRETCH: usize = 8;
    let cells = std::slice::from_raw_parts(scan.cells, scan.len);
    let mut count = 0;
    for (number, stretch) in cells.chunks(STRETCH).enumerate() {
        let start = number * STRETCH;
        if !scan.copy.is_null() {
            (0..stretch.len()).for_each(|at| scan.copy.add(start + at).write(stretch[at]));
        }
        if stretch.iter().fold(0, |bits, value| bits | value.to_bits()) & scan.bits == 0 {
            continue;
        }
        for (at, &value) in stretch.iter().enumerate() {
            scan.list.add(count).write(Active { index: scan.first_index + (start + at) as u32, value });
            count += usize::from(value.to_bits() & scan.bits != 0);
        }
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_version_agrees_with_the_model() {
        let oddities =
            [-0.0, f32::NAN, f32::INFINITY, f32::from_bits(1), f32::from_bits(0x8001_0000), -2.0, 1.0];
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..1500 {
            let len = if random.bool() { random.usize(0..150) } else { random.usize(0..7000) };
            let percent = [0, 1, 5, 50, 100][random.usize(0..5)];
            let cells: Vec<f32> = (0..len)
                .map(|_| match (random.u8(0..100) < percent, random.bool()) {
                    (false, _) => 0.0,
                    (true, false) => f32::from_bits(random.u32(..)),
                    (true, true) => oddities[random.usize(0..oddities.len())],
                })
                .collect();
            let first = if random.bool() { random.usize(0..99) } else { (1 << 32) - len.max(1) };
            let all_bits = random.bool();
            let active = cells
                .iter()
                .enumerate()
                .filter(|(_, &value)| value != 0.0 || (all_bits && value.is_sign_negative()));
            let model: Vec<_> = active.map(|(at, value)| [(first + at) as u32, value.to_bits()]).collect();

            for (scanner, copying) in
                Scanner::available().flat_map(|scanner| [(scanner, false), (scanner, true)])
            {
                let scanner = if all_bits { Scanner { bits: u32::MAX, ..scanner } } else { scanner };
                let fence = Active { index: 77, value: 7.0 };
                let (mut list, mut copy) = (vec![fence; len + 20], vec![7.0; len + 20]);
                let count = scanner.scan(&cells, copying.then_some(&mut copy), first, &mut list);
                assert_eq!(bytemuck::cast_slice::<_, [u32; 2]>(&list[..count]), model);
                assert_eq!((&list[len..], &copy[len..]), (&[fence; 20][..], &[7.0; 20][..]));
                if copying {
                    assert_eq!(bytemuck::cast_slice::<_, u32>(&copy[..len]), bytemuck::cast_slice(&cells));
                }
            }
        }
    }
}
