//! Sets up the linking of a dev board's binary: its memory map, its linker scripts and its default
//! log level. For the library alone, it only tells the `marble` command where the sources are.
//!
//! These settings are here and not in `.cargo/config.toml`, so that they also hold under
//! `RUSTFLAGS` and in a build outside the checkout.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = env::var("CARGO_MANIFEST_DIR")?;
    println!("cargo::metadata=source_dir={folder}");
    // The path is absolute so that cargo runs this script again once the folder has been moved.
    println!("cargo::rerun-if-changed={folder}/memory");
    println!("cargo::rerun-if-env-changed=DEFMT_LOG");

    // A feature selects a dev board if there is a memory map of the same name.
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
    println!("cargo::rustc-link-arg-bins=--nmagic");
    // Many people pass these scripts in their own cargo configuration, and the linker fails with
    // "region 'FLASH' already defined" if it reads `link.x` twice.
    let user_flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    for script in ["link.x", "defmt.x"] {
        if !user_flags.contains(script) {
            println!("cargo::rustc-link-arg-bins=-T{script}");
        }
    }
    // With no level set, defmt would keep only errors.
    if env::var_os("DEFMT_LOG").is_none() {
        println!("cargo::rustc-env=DEFMT_LOG=info");
    }
    Ok(())
}
