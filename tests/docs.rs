//! Runs the examples in the manual.
//!
//! A block's language says how: commands run in a temporary folder that holds [`files`], and MLIR,
//! rules and cost models are loaded. Rust runs as doctests, and C and Python in the tests of their
//! bindings. A language that is not known here fails, and so does a command that hides in plain text.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use linsat::{AnyCostModel, Options, Program, Rules};
use rayon::prelude::*;

/// The starts of the commands that are not run: they install, build, or take minutes.
const SET_UP: &[&str] = &["apt ", "benches/workloads/", "cargo ", "fuzz/", "pip ", "sudo apt "];

/// One argument and one result, as most commands in the manual take for granted.
const MODEL: &str = "!t = tensor<16x16xf32>
    func.func @main(%x: !t) -> !t {
      %zero = arith.constant dense<0.0> : !t
      %two = arith.constant dense<2.0> : !t
      %square = linalg.matmul ins(%x, %x : !t, !t) outs(%zero : !t) -> !t
      %y = arith.divf %square, %two : !t
      return %y : !t
    }";

struct Block {
    /// The page, from the top of the repository.
    page: String,
    line: usize,
    language: String,
    text: String,
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn read(path: &str) -> String {
    fs::read_to_string(root().join(path)).unwrap()
}

/// The files of a folder that have this extension, from the top of the repository.
fn listed(folder: &str, extension: &str) -> Vec<String> {
    let names = fs::read_dir(root().join(folder)).unwrap().map(|it| it.unwrap().file_name());
    let paths = names.map(|name| format!("{folder}/{}", name.display()));
    paths.filter(|path| path.ends_with(extension)).collect()
}

fn is_set_up(line: &str) -> bool {
    let command: String = line.split_inclusive(' ').skip_while(|word| word.contains('=')).collect();
    SET_UP.iter().any(|start| command.starts_with(start))
}

fn pages() -> Vec<String> {
    let others =
        ["README.md", "CONTRIBUTING.md", "fuzz/README.md", "rules/README.md"].map(str::to_owned);
    listed("docs", ".md").into_iter().chain(others).collect()
}

fn is_fence(line: &str) -> bool {
    ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence))
}

/// Whether `text` starts with a call of linsat, rather than with a sentence about it.
fn is_command(text: &str) -> bool {
    let help = |word| Command::new(env!("CARGO_BIN_EXE_linsat")).args(["help", word]).output();
    let word = text.strip_prefix("linsat ").and_then(|rest| rest.split_whitespace().next());
    word.is_some_and(|word| help(word).unwrap().status.success())
}

fn blocks() -> Vec<Block> {
    let mut blocks = Vec::new();
    for page in pages() {
        let text = read(&page);
        let mut lines = (1..).zip(text.lines());
        while let Some((line, opening)) = lines.find(|(_, it)| is_fence(it)) {
            let inside = lines.by_ref().map(|(_, it)| it).take_while(|it| !is_fence(it));
            let text: String = inside.flat_map(|it| [it, "\n"]).collect();
            let language = opening.trim().trim_start_matches(['`', '~']).to_owned();

            blocks.push(Block { page: page.clone(), line, language, text });
        }
    }
    blocks
}

/// The files that the manual's commands read.
fn files() -> Vec<(&'static str, Vec<u8>)> {
    let (model, options): (Program, _) = (MODEL.parse().unwrap(), Options::new());
    let (mut array, mut egraph) = (Vec::new(), Vec::new());
    model.signature(&options).unwrap().sample(0, 0).unwrap()[0].write_npy(&mut array).unwrap();
    model.egraph(&options).unwrap().write_json(&mut egraph).unwrap();
    let rules = read("rules/README.md").split("```lisp\n").nth(1).unwrap().to_owned();
    let contents: [(&[_], Vec<u8>); 7] = [
        (&["model.mlir", "program.mlir", "before.mlir", "a.mlir"], MODEL.into()),
        (&["after.mlir", "b.mlir"], model.optimize(&options).unwrap().0.to_string().into()),
        (&["lora_linear.mlir"], read("benches/workloads/graphs/lora_linear.mlir").into()),
        (&["x.npy"], array),
        (&["egraph.json", "G.json", "graphs/G.json"], egraph),
        (&["mine.cost"], read("examples/roofline.cost").into()),
        (&["my.rules"], rules.split("```").next().unwrap().into()),
    ];
    contents
        .iter()
        .flat_map(|(names, bytes)| names.iter().map(|name| (*name, bytes.clone())))
        .collect()
}

/// Runs `commands` one after another in a fresh folder, with `linsat` on the path.
fn run<'a>(commands: impl Iterator<Item = &'a str>) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files() {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    let binaries = PathBuf::from(env!("CARGO_BIN_EXE_linsat")).parent().unwrap().to_owned();
    let path = format!("{}:{}", binaries.display(), env::var("PATH").unwrap_or_default());
    for line in commands.filter(|line| !is_set_up(line)) {
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).current_dir(&folder);
        let output = shell.env("PATH", &path).env("LINSAT_CACHE", "cache").output().unwrap();
        if !output.status.success() {
            return Err(format!("{line}\n{}", String::from_utf8_lossy(&output.stderr)));
        }
    }
    Ok(())
}

fn check(Block { page, language, text, .. }: &Block) -> Result<(), String> {
    let loads = |result: linsat::Result<()>| result.map_err(|error| error.to_string());
    let require = |holds: bool, otherwise: &str| holds.then_some(()).ok_or(otherwise.to_owned());
    match &**language {
        // Its blocks build on each other, and `bindings/c/tests/c.rs` runs them in their order.
        _ if page == "docs/c.md" => Ok(()),
        "sh" => run(text.replace("\\\n", "").lines()),
        // What follows each command is its output on some machine.
        "console" => run(text.lines().filter_map(|line| line.strip_prefix("$ "))),
        "mlir" => {
            loads(text.parse::<Program>().and_then(|it| it.optimize(&Options::new()).map(drop)))
        }
        "lisp" => loads(Rules::built_in().with_text("my.rules", text).map(drop)),
        "cost" => loads(AnyCostModel::from_formulas("mine", text).map(drop)),
        "rust" => require(
            read("src/lib.rs").contains(&format!("#[doc = include_str!(\"../{page}\")]")),
            "src/lib.rs must include this page, so that its Rust runs",
        ),
        "python" => Ok(()),
        "" | "text" => {
            let starts = ["$ ", "version ", "func.func ", "(rule "];
            let is_example =
                |line: &str| is_command(line) || starts.iter().any(|start| line.starts_with(start));
            require(!text.lines().any(is_example), "an example needs its language after the ```")
        }
        other => Err(format!("nothing runs a block of `{other}`")),
    }
}

#[test]
fn every_block_in_the_manual_works() {
    let blocks = blocks();
    assert!(blocks.iter().filter(|block| block.language == "sh").count() > 5);
    let fault = |it: &Block| Some(format!("{}:{}: {}", it.page, it.line, check(it).err()?));
    let faults: Vec<_> = blocks.par_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

/// A heading as a link names it.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    let mut broken = Vec::new();
    for page in pages() {
        let (text, own) = (read(&page), root().join(&page));
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let path = if file.is_empty() { own.clone() } else { own.with_file_name(file) };
            let is_wanted = |line: &str| line.starts_with('#') && anchor(line) == wanted;
            let has_heading = || fs::read_to_string(&path).unwrap().lines().any(is_wanted);
            if !path.exists() || !wanted.is_empty() && !has_heading() {
                broken.push(format!("{page}: {link}"));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_shows_the_example_and_an_equal_program() {
    let shown = blocks().into_iter().filter(|it| it.page == "README.md" && it.language == "mlir");
    let example: Program = read("examples/linear_attention.mlir").parse().unwrap();
    for block in shown {
        let answer = example.equivalence(&block.text.parse().unwrap(), &Options::new()).unwrap();
        assert_eq!(answer.verdict, linsat::Verdict::Equal, "README.md:{}", block.line);
    }
}

#[test]
fn cargo_test_runs_each_rust_example() {
    for path in listed("examples", ".rs") {
        let name = Path::new(&path).file_stem().unwrap().display();
        assert!(read(&path).contains("#[test]"), "{path} has no test");
        assert!(read("Cargo.toml").contains(&format!("name = \"{name}\"\ntest = true")), "{path}");
    }
}
