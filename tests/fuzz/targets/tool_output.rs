#![no_main]

libfuzzer_sys::fuzz_target!(init: memcar::fuzz::warm_up(), |data: &[u8]| memcar::fuzz::tool_output(data));
