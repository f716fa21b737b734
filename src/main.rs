/// The system's allocator takes about a tenth of a prompt's time.
#[global_allocator]
static ALLOCATOR: tikv_jemallocator::Jemalloc = tikv_jemallocator::Jemalloc;

/// By default every thread has memory of its own, about 3 MB under load, and what is freed goes back after 10 s.
#[expect(unsafe_code, reason = "jemalloc reads its options from this symbol, as a C string")]
#[unsafe(export_name = "_rjem_malloc_conf")]
static ALLOCATOR_OPTIONS: &u8 = &b"narenas:2,tcache_max:4096,dirty_decay_ms:200\0"[0];

fn main() -> std::process::ExitCode {
    memcar::cli::main()
}
