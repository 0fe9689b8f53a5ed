//! Links the images that run with a memory map. The others need none.

fn main() {
    println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
    for image in ["bench", "one-caller", "static-parts", "steps", "unpack"] {
        println!("cargo::rustc-link-arg-bin={image}=-Tlink.x");
    }
    println!("cargo::rerun-if-changed=memory.x");
}
