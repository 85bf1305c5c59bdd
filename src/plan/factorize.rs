//! Process grids by LAMA's rules.

use crate::error::{ensure, error, Result};

/// The grid of `ranks` ranks with the least surface for a domain of `x` by `y`. The first two numbers in the
/// environment variable `LAMA_NP` or `NP4LAMA`, such as `4x0`, fix the axes for which they are not 0.
pub fn factorize2(ranks: usize, x: f64, y: f64) -> Result<[usize; 2]> {
    let grids = divisors(ranks)?.into_iter().map(|px| [px, ranks / px]);
    cheapest(ranks, &[x, y], grids, 2.0 * (x + y), |[px, py]| x / px + y / py)
}

/// The same in three dimensions.
pub fn factorize3(ranks: usize, x: f64, y: f64, z: f64) -> Result<[usize; 3]> {
    let divisors = divisors(ranks)?;
    let pairs = divisors.iter().flat_map(|&px| divisors.iter().map(move |&py| (px, py)));
    let grids =
        pairs.filter(|(px, py)| (ranks / px).is_multiple_of(*py)).map(|(px, py)| [px, py, ranks / px / py]);
    // Rounding decides some ties, so the order of these operations is part of the result.
    let cost = |[px, py, pz]: [f64; 3]| x * y / px / py + x * z / px / pz + y * z / py / pz;
    cheapest(ranks, &[x, y, z], grids, 2.0 * (x * y + x * z + y * z), cost)
}

/// Where `rank` lies in a `grid` of `ranks` ranks. The first axis varies fastest.
pub fn grid_position<const N: usize>(ranks: usize, rank: usize, grid: [usize; N]) -> Result<[usize; N]> {
    let product = grid.iter().fold(1usize, |product, &size| product.saturating_mul(size));
    ensure!(product == ranks, Argument, "the grid {grid:?} has {product} places, expected {ranks}");
    ensure!(rank < ranks, Argument, "the rank is {rank}, expected less than {ranks}");
    Ok(std::array::from_fn(|axis| rank / grid[..axis].iter().product::<usize>() % grid[axis]))
}

/// In ascending order.
pub fn divisors(ranks: usize) -> Result<Vec<usize>> {
    ensure!(
        (1..=i32::MAX as usize).contains(&ranks),
        Argument,
        "the number of ranks is {ranks}, expected 1 to 2^31 - 1"
    );
    let small = (1..=ranks.isqrt()).filter(|&divisor| ranks.is_multiple_of(divisor));
    let mut all: Vec<_> = small.clone().chain(small.rev().map(|divisor| ranks / divisor)).collect();
    all.dedup();
    Ok(all)
}

fn cheapest<const N: usize>(
    ranks: usize,
    sizes: &[f64],
    grids: impl Iterator<Item = [usize; N]>,
    mut bound: f64,
    cost: impl Fn([f64; N]) -> f64,
) -> Result<[usize; N]> {
    let setting = ["LAMA_NP", "NP4LAMA"]
        .into_iter()
        .find_map(|name| Some((name, std::env::var_os(name).filter(|text| !text.is_empty())?)));
    let fixed = setting.as_ref().map_or(Vec::new(), |(_, text)| fixed_axes(&text.to_string_lossy()));
    let mut best = None;
    for grid in
        grids.filter(|grid| grid.iter().zip(&fixed).all(|(&size, &fixed)| fixed == 0 || fixed == size as i64))
    {
        let cost = cost(grid.map(|size| size as f64));
        if cost < bound {
            (best, bound) = (Some(grid), cost);
        }
    }
    let constraint = setting.map_or(String::new(), |(name, text)| format!(" and {name}={text:?}"));
    best.ok_or_else(|| error!(Argument, "no grid of {ranks} ranks suits the sizes {sizes:?}{constraint}"))
}

/// Each word's leading integer, or 0. One that overflows matches no grid.
fn fixed_axes(text: &str) -> Vec<i64> {
    let leading_integer = |word: &str| {
        let word = word.trim_start();
        let unsigned = word.strip_prefix(['+', '-']).unwrap_or(word);
        match unsigned.bytes().take_while(u8::is_ascii_digit).count() {
            0 => 0,
            digits => word[..word.len() - unsigned.len() + digits].parse().unwrap_or(-1),
        }
    };
    text.split([' ', 'x', '_']).filter(|word| !word.is_empty()).map(leading_integer).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overrides_are_read_as_lama_reads_them() {
        for (text, axes) in [
            ("x2", &[2][..]),
            ("4X2 _3.9", &[4, 3]),
            ("a_+5x-1", &[0, 5, -1]),
            ("99999999999999999999", &[-1]),
        ] {
            assert_eq!(fixed_axes(text), axes, "{text}");
        }
    }

    #[test]
    fn ties_fall_as_in_lama() {
        assert_eq!(factorize2(6, 100.0, 100.0), Ok([2, 3]));
        assert_eq!(factorize3(6, 10.0, 10.0, 10.0), Ok([2, 1, 3]));
        assert_eq!(grid_position(24, 17, [2, 3, 4]), Ok([1, 2, 2]));
    }
}
