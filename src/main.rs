fn main() -> std::process::ExitCode {
    corella::cli::main()
}
