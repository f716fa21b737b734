/// Requests move between threads, and the system's allocator keeps what each thread has freed.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    memcar::cli::main()
}
