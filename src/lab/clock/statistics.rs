//! Ranks, correlations and quantiles.

use itertools::Itertools;

/// The rank of each value, from zero. Equal values share the mean of their ranks.
fn ranks(values: &[f64]) -> Vec<f64> {
    let order = (0..values.len()).sorted_by(|&a, &b| values[a].total_cmp(&values[b])).collect_vec();
    let (mut ranks, mut next) = (vec![0.0; values.len()], 0);
    for tied in order.chunk_by(|&a, &b| values[a] == values[b]) {
        tied.iter().for_each(|&at| ranks[at] = next as f64 + (tied.len() - 1) as f64 / 2.0);
        next += tied.len();
    }
    ranks
}

/// Spearman's rank correlation. It is zero if either list is all one value, which ranks nothing.
pub(crate) fn spearman(a: &[f64], b: &[f64]) -> f64 {
    let middle = (a.len() as f64 - 1.0) / 2.0;
    let dot = |a: &[f64], b: &[f64]| -> f64 {
        a.iter().zip(b).map(|(a, b)| (a - middle) * (b - middle)).sum()
    };
    let (a, b) = (ranks(a), ranks(b));
    let norm = (dot(&a, &a) * dot(&b, &b)).sqrt();
    if norm > 0.0 { dot(&a, &b) / norm } else { 0.0 }
}

/// The value that `share` of `values` lie below, interpolated. Zero if there are none.
pub(crate) fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let sorted = values.into_iter().sorted_by(f64::total_cmp).collect_vec();
    let place = share * sorted.len().saturating_sub(1) as f64;
    let at = |place: f64| sorted.get(place as usize).copied().unwrap_or_default();
    at(place.floor()) + place.fract() * (at(place.ceil()) - at(place.floor()))
}

pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, n), x| (sum + x, n + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// The mean of the middle half of `values`: nearly as robust as a median, and more precise.
pub(super) fn midmean(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    let quarter = values.len() / 4;
    mean(values[quarter..values.len() - quarter].iter().copied()).unwrap_or_default()
}

pub(crate) fn geometric_mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    mean(values.into_iter().map(f64::ln)).map(f64::exp)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spearman_sees_only_order_and_shares_ranks_between_ties() {
        let rising = [1.0, 2.0, 3.0, 4.0];
        assert_eq!(spearman(&rising, &[0.1, 5.0, 6.0, 1e9]), 1.0);
        assert_eq!(spearman(&rising, &[4.0, 3.0, 2.0, 1.0]), -1.0);
        assert_eq!(spearman(&rising, &[1.0, 3.0, 2.0, 4.0]), 0.8);
        assert_eq!(spearman(&rising, &[7.0; 4]), 0.0);
        assert!((spearman(&rising, &[1.0, 1.0, 2.0, 2.0]) - 0.8_f64.sqrt()).abs() < 1e-12);
    }

    #[test]
    fn quantiles_interpolate() {
        assert_eq!(quantile([4.0, 1.0, 3.0, 2.0], 0.5), 2.5);
        assert_eq!(quantile([4.0, 1.0, 3.0, 2.0], 0.25), 1.75);
        assert_eq!(quantile([5.0], 0.25), 5.0);
    }
}
