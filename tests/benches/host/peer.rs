//! Somebody else's C++ solver, built and loaded into this process.

use std::ffi::{c_int, c_ulong};
use std::path::Path;
use std::process::Command;

use libloading::{Library, library_filename};

type PeerSolve = unsafe extern "C" fn(text: *const u8, length: c_ulong) -> c_int;

pub struct Peer {
    solve: PeerSolve,
    _library: Library,
}

impl Peer {
    pub fn build(folder: &Path) -> Self {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(library_filename("peer"));
        let mut compiler = Command::new("g++");
        // Without the last flag, being a shared library would slow it down.
        compiler.args([
            "-O2",
            "-Iinclude",
            "wrap.cpp",
            "-shared",
            "-fPIC",
            "-fno-semantic-interposition",
        ]);
        let status = compiler.arg("-o").arg(&path).current_dir(folder).status();
        assert!(
            status.expect("g++, and the peer's folder").success(),
            "the peer did not build"
        );
        // SAFETY: whoever names the folder vouches for its code and for the function's type.
        unsafe {
            let library = Library::new(path).expect("a library");
            let solve = *library.get(b"peer_solve").expect("peer_solve");
            Self {
                solve,
                _library: library,
            }
        }
    }

    pub fn solve(&self, text: &str) -> Option<u16> {
        // SAFETY: the text is a whole, valid board, and there is only one thread.
        u16::try_from(unsafe { (self.solve)(text.as_ptr(), text.len() as c_ulong) }).ok()
    }
}
