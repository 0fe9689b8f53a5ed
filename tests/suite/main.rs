//! Every test that spans more than one module, in one binary so that it links once.
//!
//! Tests that need an emulator or an Arm target are marked as ignored. `tests/run` installs what
//! they need and runs them too.

mod support;

mod built_in;
mod choosing;
mod command;
mod drives;
mod editing;
mod embedding;
mod emulated;
mod flashing;
mod host_import_order;
mod images;
mod inbox;
mod level_packs;
mod line_timing;
mod noisy_line;
mod parser;
#[cfg(unix)]
mod python_client;
mod reader;
mod rules;
mod serve_loops;
mod server;
mod solver;
mod traits;
