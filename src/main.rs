/// The system's allocator takes about a tenth of a prompt's time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    memcar::cli::main()
}
