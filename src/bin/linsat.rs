//! The `linsat` command.

fn main() -> std::process::ExitCode {
    linsat::cli::main(std::env::args_os()).into()
}
