//! Only `bench` boots, so only it needs a memory map.

fn main() {
    println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rustc-link-arg-bin=bench=-Tlink.x");
    println!("cargo::rerun-if-changed=memory.x");
}
