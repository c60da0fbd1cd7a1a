//! The machines that code can be generated for.
//!
//! LLVM's C API can neither list a CPU's features nor refuse an unknown name without aborting, so
//! the known CPUs are tabulated here. That also lets cost models ask about one without libLLVM.

use itertools::Itertools;

use crate::{Error, Result};

/// An instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Architecture {
    X86_64,
    AArch64,
}

/// CPUs that are alike in the features that matter here: their names, the first name of the family
/// whose features they extend, and what they add. Both lists are separated by spaces.
struct Family(&'static str, Option<&'static str>, &'static str);

const X86_64: &[Family] = &[
    Family("x86-64", None, "sse sse2"),
    Family("x86-64-v2 nehalem westmere", Some("x86-64"), "sse3 ssse3 sse4.1 sse4.2 popcnt"),
    Family("sandybridge", Some("x86-64-v2"), "avx"),
    Family("ivybridge", Some("sandybridge"), "f16c"),
    Family(
        "x86-64-v3 haswell broadwell skylake znver1 znver2 znver3",
        Some("ivybridge"),
        "avx2 fma bmi bmi2 lzcnt movbe",
    ),
    Family("alderlake raptorlake meteorlake arrowlake sierraforest", Some("x86-64-v3"), "avxvnni"),
    Family(
        "x86-64-v4 skylake-avx512",
        Some("x86-64-v3"),
        "avx512f avx512bw avx512cd avx512dq avx512vl",
    ),
    Family("cascadelake", Some("x86-64-v4"), "avx512vnni"),
    Family("cooperlake", Some("cascadelake"), "avx512bf16"),
    Family("icelake-server icelake-client tigerlake rocketlake", Some("cascadelake"), "avx512vbmi"),
    Family("znver4", Some("icelake-server"), "avx512bf16"),
    Family("znver5", Some("znver4"), "avxvnni"),
    Family("sapphirerapids emeraldrapids graniterapids", Some("znver5"), "avx512fp16"),
];

const AARCH64: &[Family] = &[
    Family("generic cortex-a53 cortex-a57 cortex-a72", None, "neon"),
    Family(
        "neoverse-n1 cortex-a55 cortex-a76 cortex-a78 apple-m1",
        Some("generic"),
        "dotprod fullfp16",
    ),
    Family("apple-m2 apple-m3 apple-m4", Some("neoverse-n1"), "bf16 i8mm"),
    Family("neoverse-v1", Some("apple-m2"), "sve"),
    Family("neoverse-n2 neoverse-v2", Some("neoverse-v1"), "sve2"),
];

impl Architecture {
    fn of(triple: &str) -> Result<Self> {
        match triple.split('-').next() {
            Some("x86_64" | "amd64") => Ok(Self::X86_64),
            Some("aarch64" | "arm64") => Ok(Self::AArch64),
            _ => Err(Error::unsupported(format!(
                "unknown target `{triple}`: the architecture must be x86_64 or aarch64"
            ))),
        }
    }

    fn families(self) -> &'static [Family] {
        match self {
            Self::X86_64 => X86_64,
            Self::AArch64 => AARCH64,
        }
    }

    /// The CPUs that stand for no product, from the least capable to the most.
    fn levels(self) -> &'static [&'static str] {
        match self {
            Self::X86_64 => &["x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"],
            Self::AArch64 => &["generic"],
        }
    }

    fn cpus(self) -> impl Iterator<Item = &'static str> {
        self.families().iter().flat_map(|Family(names, ..)| names.split(' '))
    }

    fn features(self, cpu: &str) -> Option<Vec<&'static str>> {
        let Family(_, base, added) =
            self.families().iter().find(|Family(names, ..)| names.split(' ').contains(&cpu))?;
        let mut features = base.map_or(Some(Vec::new()), |base| self.features(base))?;
        features.extend(added.split(' '));
        Some(features)
    }
}

/// What may follow the architecture in a triple: systems with 64-bit pointers and ELF or Mach-O.
const SYSTEMS: &[&str] = &[
    "unknown-linux-gnu",
    "unknown-linux-musl",
    "pc-linux-gnu",
    "linux-gnu",
    "linux-musl",
    "linux-android",
    "unknown-freebsd",
    "apple-darwin",
];

const HOST_SYSTEM: &str =
    if cfg!(target_os = "macos") { "apple-darwin" } else { "unknown-linux-gnu" };

/// A CPU and the system on it, in LLVM's terms.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Target {
    pub(crate) triple: String,
    pub(crate) cpu: String,
    /// As in `+avx2,+fma`, with nothing left to implication.
    pub(crate) features: String,
}

impl Target {
    /// This machine: the highest generic level that it reaches, with the features it has beyond.
    ///
    /// A product's name would imply features that a hypervisor may have turned off.
    pub(crate) fn host() -> Result<Self> {
        Self::new(None, None)
    }

    /// `cpu` under `triple`. With no `cpu`, it is this machine's unless a `triple` is given, and
    /// then the least capable one. The `cpu` called `native` is always this machine's.
    pub(crate) fn new(triple: Option<&str>, cpu: Option<&str>) -> Result<Self> {
        let host = std::env::consts::ARCH;
        let named = triple.unwrap_or(host);
        let architecture = Architecture::of(named)?;
        let (prefix, system) = named.split_once('-').unwrap_or((named, HOST_SYSTEM));
        if !SYSTEMS.contains(&system) {
            let known = SYSTEMS.join(", ");
            let message = format!("unknown target `{named}`: the system must be one of {known}");
            return Err(Error::unsupported(message));
        }
        let levels = architecture.levels();
        let default = if triple.is_some() { levels[0] } else { "native" };
        let (cpu, features) = match cpu.unwrap_or(default) {
            "native" if architecture == Architecture::of(host)? => {
                let features = host_features();
                let reached = |level: &&str| {
                    architecture.features(level).iter().flatten().all(|it| features.contains(it))
                };
                (levels.iter().copied().rfind(reached).unwrap_or(levels[0]), features)
            }
            cpu => {
                let unknown = || {
                    let known = architecture.cpus().join(", ");
                    Error::unsupported(format!("unknown CPU `{cpu}` for {prefix}: try {known}"))
                };
                (cpu, architecture.features(cpu).ok_or_else(unknown)?)
            }
        };
        // LLVM reads a triple by position, so the vendor cannot be left out.
        let vendor = if system.starts_with("linux") { "unknown-" } else { "" };
        Ok(Self {
            triple: format!("{prefix}-{vendor}{system}"),
            cpu: cpu.to_owned(),
            features: features.iter().map(|feature| format!("+{feature}")).join(","),
        })
    }

    /// Whether the CPU has a feature, by LLVM's name for it. Only those in the tables above count.
    pub(crate) fn has_feature(&self, name: &str) -> bool {
        self.feature_names().contains(name)
    }

    /// Fails unless this machine can run the target's code.
    pub(crate) fn check_runs_here(&self) -> Result<()> {
        let host = Self::host()?;
        let missing = self.feature_names().filter(|name| !host.has_feature(name)).join(", ");
        let is_apple = |target: &Self| target.triple.ends_with("apple-darwin");
        let problem =
            if self.architecture()? != host.architecture()? || is_apple(self) != is_apple(&host) {
                format!("code for {} cannot run on {}", self.triple, host.triple)
            } else if !missing.is_empty() {
                format!("code for {} cannot run on this CPU, which lacks {missing}", self.cpu)
            } else {
                return Ok(());
            };
        Err(Error::unsupported(problem))
    }

    /// The usual name of a C compiler that links for the target on this machine.
    pub(crate) fn c_compiler(&self) -> String {
        let own = self.architecture().ok() == Architecture::of(std::env::consts::ARCH).ok();
        match self.triple.split('-').collect_vec()[..] {
            [architecture, _, "linux", library] if !own => {
                format!("{architecture}-linux-{library}-gcc")
            }
            _ => "cc".to_owned(),
        }
    }

    fn architecture(&self) -> Result<Architecture> {
        Architecture::of(&self.triple)
    }

    fn feature_names(&self) -> impl Iterator<Item = &str> {
        self.features.split(',').filter_map(|feature| feature.strip_prefix('+'))
    }
}

/// The features in the tables that this machine has.
fn host_features() -> Vec<&'static str> {
    /// Takes Rust's name for each feature, and then LLVM's where that differs.
    macro_rules! detect {
        ($detected:ident: $($name:tt $(as $alias:literal)?),*) => {
            [$(std::arch::$detected!($name).then_some([$($alias,)? $name][0])),*]
        };
    }
    #[cfg(target_arch = "x86_64")]
    let found = detect!(is_x86_feature_detected:
        "sse", "sse2", "sse3", "ssse3", "sse4.1", "sse4.2", "popcnt", "avx", "f16c", "avx2", "fma",
        "bmi1" as "bmi", "bmi2", "lzcnt", "movbe", "avxvnni", "avx512f", "avx512bw", "avx512cd",
        "avx512dq", "avx512vl", "avx512vnni", "avx512bf16", "avx512vbmi", "avx512fp16");
    #[cfg(target_arch = "aarch64")]
    let found = detect!(is_aarch64_feature_detected:
        "neon", "dotprod", "fp16" as "fullfp16", "bf16", "i8mm", "sve", "sve2");
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let found = [None];
    found.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn x86(cpu: &str) -> Result<Target> {
        Target::new(Some("x86_64-linux-gnu"), Some(cpu))
    }

    #[test]
    fn a_named_cpu_has_its_features() {
        for cpu in ["haswell", "x86-64-v3"] {
            let target = x86(cpu).unwrap();
            assert!(["sse2", "avx2", "fma"].iter().all(|name| target.has_feature(name)));
            assert!(!target.has_feature("avx512f") && !target.has_feature("neon"));
        }
        assert!(x86("znver4").unwrap().has_feature("avx512vnni"));
        assert!(Target::new(Some("aarch64"), None).unwrap().has_feature("neon"));
    }

    #[test]
    fn unknown_names_are_refused() {
        let message = |target: Result<Target>| target.unwrap_err().to_string();
        assert!(message(x86("neoverse-n1")).contains("unknown CPU `neoverse-n1` for x86_64"));
        assert!(message(Target::new(Some("riscv64"), None)).contains("x86_64 or aarch64"));
        assert!(message(Target::new(Some("x86_64-linux-gnux32"), None)).contains("the system"));
    }

    #[test]
    fn only_what_this_machine_can_run_is_let_through() {
        let host = Target::host().unwrap();
        host.check_runs_here().unwrap();
        let other = if host.has_feature("neon") { "x86_64" } else { "aarch64" };
        let error = Target::new(Some(other), None).unwrap().check_runs_here().unwrap_err();
        assert!(error.message().contains("cannot run on"));
        let error = Target { features: "+future".into(), ..host }.check_runs_here().unwrap_err();
        assert!(error.message().ends_with("which lacks future"));
    }

    #[test]
    fn llvm_knows_every_cpu() {
        use crate::llvm::{Emit, emit};
        for (triple, architecture) in
            [("x86_64", Architecture::X86_64), ("aarch64", Architecture::AArch64)]
        {
            for cpu in architecture.cpus() {
                let target = Target::new(Some(triple), Some(cpu)).unwrap();
                let object = emit(
                    &Default::default(),
                    &Default::default(),
                    &target,
                    Default::default(),
                    Emit::Object,
                );
                assert!(!object.unwrap().0.is_empty());
            }
        }
    }
}
