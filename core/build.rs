//! Tells the build script of the `marble` command where this crate's sources are, so that the
//! command can carry them. Nothing here changes how this crate is compiled.

fn main() -> Result<(), std::env::VarError> {
    let folder = std::env::var("CARGO_MANIFEST_DIR")?;
    println!("cargo::metadata=source_dir={folder}");
    // The path is absolute so that cargo runs this script again once the folder has been moved.
    println!("cargo::rerun-if-changed={folder}/build.rs");
    Ok(())
}
