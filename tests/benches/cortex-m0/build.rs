//! Links the images that run with a memory map. The others need none.

fn main() {
    println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rustc-link-arg-bin=bench=-Tlink.x");
    println!("cargo::rustc-link-arg-bin=steps=-Tlink.x");
    println!("cargo::rerun-if-changed=memory.x");
}
