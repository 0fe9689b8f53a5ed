//! Links the `bench` image with a memory map. The other images are never run, so they need none.

fn main() {
    println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rustc-link-arg-bin=bench=-Tlink.x");
    println!("cargo::rerun-if-changed=memory.x");
}
