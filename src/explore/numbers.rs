//! Costs, sizes and times as people read them.

/// Three digits and a metric prefix, as in `39.7M`.
pub(super) fn count(number: f64) -> String {
    scaled(number, 1000.0, &["", "k", "M", "G", "T", "P"])
}

pub(super) fn bytes(number: f64) -> String {
    scaled(number, 1024.0, &[" B", " KiB", " MiB", " GiB", " TiB"])
}

pub(super) fn seconds(number: f64) -> String {
    scaled(number * 1e9, 1000.0, &[" ns", " µs", " ms", " s"])
}

fn scaled(mut number: f64, base: f64, units: &[&str]) -> String {
    let mut at = 0;
    while number.abs() >= 999.5 && at + 1 < units.len() {
        (number, at) = (number / base, at + 1);
    }
    match number.abs() {
        size if size >= 99.95 || at == 0 && size.fract() == 0.0 => {
            format!("{number:.0}{}", units[at])
        }
        9.995.. => format!("{number:.1}{}", units[at]),
        0.1.. => format!("{number:.2}{}", units[at]),
        _ => format!("{number:.2e}{}", units[at]),
    }
}

pub(super) fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// How `cost` compares with `base`: as a factor or a share, or as an amount if `base` is zero.
pub(super) fn change(cost: f64, base: f64) -> String {
    let (sign, amount) = (if cost < base { "-" } else { "+" }, (cost - base).abs());
    match amount / base {
        _ if amount <= 1e-12 * base => "=".to_owned(),
        ..1e-6 => "≈".to_owned(),
        share if share.is_finite() && share >= 1.0 && cost > base => {
            format!("×{}", count(cost / base))
        }
        share if share.is_finite() => {
            let digits = (-(100.0 * share).log10()).ceil().max(1.0) as usize;
            format!("{sign}{:.digits$}%", 100.0 * share)
        }
        _ => format!("{sign}{}", count(amount)),
    }
}
