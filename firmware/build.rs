//! Links a board's binary: its memory map, its stack and its logs.
//!
//! This is here and not in `.cargo/config.toml` so that it survives `RUSTFLAGS`, and a build
//! outside the checkout.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=memory");
    println!("cargo::rerun-if-env-changed=DEFMT_LOG");

    let features = env::var("CARGO_CFG_FEATURE").unwrap_or_default();
    let maps: Vec<_> = features
        .split(',')
        .map(|feature| PathBuf::from(format!("memory/{feature}.x")))
        .filter(|map| map.exists())
        .collect();
    let map = match maps.as_slice() {
        [] => return Ok(()),
        _ if env::var("CARGO_CFG_TARGET_OS")? != "none" => {
            return Err("a board's feature needs that board's --target".into());
        }
        [map] => map,
        _ => return Err("enable one board's feature at a time".into()),
    };

    let out = PathBuf::from(env::var("OUT_DIR")?);
    let script = fs::read_to_string(map)? + &fs::read_to_string("memory/common.x")?;
    fs::write(out.join("memory.x"), script)?;
    println!("cargo::rustc-link-search={}", out.display());
    for argument in ["--nmagic", "-Tlink.x", "-Tdefmt.x"] {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
    // Left unset, defmt keeps only errors.
    if env::var_os("DEFMT_LOG").is_none() {
        println!("cargo::rustc-env=DEFMT_LOG=info");
    }
    Ok(())
}
