//! The one description of a CPU, from which costs and tile sizes derive.

use std::fs;
use std::sync::LazyLock;

use crate::ir::ElementType;

/// The registers and caches of one core.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Cpu {
    pub(crate) vector_bytes: usize,
    pub(crate) vector_registers: usize,
    pub(crate) has_fma: bool,
    /// How many narrow integers one instruction multiplies and adds in each lane of 32 bits.
    pub(crate) dot_terms: usize,
    pub(crate) l1_bytes: usize,
    pub(crate) l2_bytes: usize,
}

/// The smallest caches of server cores of the last ten years. A block that is sized for a smaller
/// cache than it gets loses little; one sized for a larger cache loses much.
const COMMON_L1_BYTES: usize = 32 << 10;
const COMMON_L2_BYTES: usize = 512 << 10;

impl Cpu {
    /// Of a cache line.
    pub(crate) const LINE_BYTES: usize = 64;

    /// A CPU with the features, by LLVM's names, for which `has` is true.
    pub(crate) fn with_features(has: impl Fn(&str) -> bool) -> Self {
        let (vector_bytes, vector_registers) = match () {
            () if has("avx512f") => (64, 32),
            () if has("avx2") => (32, 16),
            () if has("neon") => (16, 32),
            () => (16, 16),
        };
        let dot_terms = match vector_bytes {
            64 if has("avx512vnni") => 4,
            32 if has("avxvnni") => 4,
            _ if has("avx2") => 2,
            _ => 1,
        };
        Self {
            dot_terms,
            vector_bytes,
            vector_registers,
            has_fma: has("fma") || has("neon"),
            l1_bytes: COMMON_L1_BYTES,
            l2_bytes: COMMON_L2_BYTES,
        }
    }

    /// The CPU that this process runs on.
    pub(crate) fn host() -> Self {
        static HOST: LazyLock<Cpu> =
            LazyLock::new(|| Cpu::with_features(host_has).with_host_caches());
        *HOST
    }

    /// The same CPU with the caches of this machine, where the system tells them.
    pub(crate) fn with_host_caches(self) -> Self {
        Self {
            l1_bytes: host_cache_bytes(1).unwrap_or(self.l1_bytes),
            l2_bytes: host_cache_bytes(2).unwrap_or(self.l2_bytes),
            ..self
        }
    }

    /// How many elements fill a vector. Narrow types count as 32 bits, which they are computed in.
    pub(crate) fn lanes(&self, element: ElementType) -> usize {
        self.vector_bytes / element.bytes().max(4)
    }
}

#[cfg(target_arch = "x86_64")]
fn host_has(feature: &str) -> bool {
    match feature {
        "avx512f" => is_x86_feature_detected!("avx512f"),
        "avx512vnni" => is_x86_feature_detected!("avx512vnni"),
        "avxvnni" => is_x86_feature_detected!("avxvnni"),
        "avx2" => is_x86_feature_detected!("avx2"),
        "fma" => is_x86_feature_detected!("fma"),
        _ => false,
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn host_has(feature: &str) -> bool {
    feature == "neon" && cfg!(target_arch = "aarch64")
}

fn host_cache_bytes(level: u32) -> Option<usize> {
    fs::read_dir("/sys/devices/system/cpu/cpu0/cache").ok()?.flatten().find_map(|cache| {
        let read = |name| fs::read_to_string(cache.path().join(name)).ok();
        let holds_data = read("type")?.trim() != "Instruction";
        let kibibytes: usize = read("size")?.trim().strip_suffix('K')?.parse().ok()?;
        (holds_data && read("level")?.trim().parse() == Ok(level) && kibibytes > 0)
            .then_some(kibibytes << 10)
    })
}
