//! Wording that messages share.

/// A number with its noun, as in `1 kernel` and `2 kernels`.
pub(crate) fn plural(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
