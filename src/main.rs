fn main() -> std::process::ExitCode {
    memcar::cli::main()
}
