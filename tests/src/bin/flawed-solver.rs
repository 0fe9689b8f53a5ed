//! A solver for `marble check` to judge: `flawed-solver PROBLEM WORD...`, with a board on standard
//! input.
//!
//! A word is the name of a flaw in the search, a way to read the board or to answer, or a way to
//! misbehave as a process. `none` changes nothing. With `child-` before the first word, everything
//! is left to a child. Any other word is refused, so that a typing mistake can't pass for a right
//! solver. Words after `--` are ignored.

use std::hint::black_box;
use std::io::{self, Read, Write};
use std::process::{Child, Command};
use std::time::{Duration, Instant};
use std::{env, fs, process, thread};

use marble_core::Board;
use marble_tests::boards::EASY;
use marble_tests::flaws::{Case, Flaw, Maze};

const MB: usize = 1 << 20;

/// No flaw goes on for longer than this, in case `marble` fails to end it.
const FOR_EVER: Duration = Duration::from_secs(60);

/// The exit status for a word that means nothing. No flaw ends with it.
const UNKNOWN_WORD: i32 = 64;

fn main() -> io::Result<()> {
    let arguments = Vec::from_iter(env::args().take_while(|argument| argument != "--"));
    let (program, problem) = (&arguments[0], &arguments[1]);
    let child = |first_word: &str| {
        let mut child = Command::new(program);
        child
            .args([problem, first_word])
            .args(&arguments[3..])
            .spawn()
    };
    if let Some(flaw) = arguments[2].strip_prefix("child-") {
        let status = child(flaw)?.wait()?;
        process::exit(status.code().unwrap_or(1));
    }

    let mut case = Case::of_flawed_solver(problem, Flaw::None);
    let (mut reading, mut answering) = (None, None);
    for word in arguments[2..].iter().map(String::as_str) {
        match (word, Flaw::named(word)) {
            (_, Some(flaw)) => case.flaw = flaw,
            ("none", _) => {}
            ("by-size" | "mapped" | "reopened" | "from-a-file", _) => reading = Some(word),
            ("says-nothing" | "writes-a-file" | "never-wins", _) => answering = Some(word),
            ("needs-to-be-alone" | "logs-boards", _) => answering = Some(word),
            _ => misbehave(word, child)?,
        }
    }

    let board = read_board(reading)?;
    match answering {
        Some("says-nothing") => return Ok(()),
        Some("writes-a-file") => return fs::write("output.txt", "1\n"),
        Some("never-wins") => return writeln!(io::stdout(), "-1"),
        Some("needs-to-be-alone") => need_to_be_alone(&board)?,
        Some("logs-boards") => {
            let mut log = fs::File::options()
                .append(true)
                .create(true)
                .open("boards.txt")?;
            writeln!(log, "{board}")?;
        }
        _ => {}
    }
    let board = Board::parse(board.as_bytes()).map_err(io::Error::other)?;
    print!("{}", case.output(&Maze::new(&board)));
    Ok(())
}

/// Does what `word` says, before the board is read. `child` starts this program again, with another
/// first word.
fn misbehave(word: &str, child: impl Fn(&str) -> io::Result<Child>) -> io::Result<()> {
    let is_first_run = || fs::File::create_new("ran").is_ok();
    match word {
        "crashes" => {
            eprintln!("index out of \x1b[31mrange");
            process::exit(101);
        }
        "hangs" => thread::sleep(FOR_EVER),
        "stalls-once" if is_first_run() => thread::sleep(FOR_EVER),
        "naps-for-3-s-once" if is_first_run() => {
            thread::sleep(Duration::from_secs(3));
            fs::write("woke", "")?;
        }
        "spins" => spin(),
        "recurses" => recurse(32 * MB / 1024),
        #[cfg(unix)]
        "recurses-in-threads" => recurse_in_default_threads(),
        "grows" => grow()?,
        "waits-then-grows" => {
            let alive = fs::File::create("alive")?;
            alive.lock()?;
            wait_for("go");
            grow()?;
        }
        "reserves-1-gb" => _ = hold(vec![0; 1024 * MB]),
        "holds-150-mb" => _ = hold(vec![1; 150 * MB]),
        "holds-150-mb-twice" => {
            let _held = hold(vec![1; 150 * MB]);
            child("holds-150-mb")?.wait()?;
            process::exit(0);
        }
        "holds-150-mb-once" if is_first_run() => _ = hold(vec![1; 150 * MB]),
        "prints-for-ever" => loop {
            io::stdout().write_all(b"1\n")?;
        },
        "prints-70000-bytes" => print_only(&[b'x'; 70_000])?,
        "prints-garbage" => print_only(b"\xff\x1b[2J?")?,
        "throws" => {
            eprintln!("Exception: the message");
            let frames = (0..50_000).map(|frame| format!("\tat frame {frame}\n"));
            eprint!("{}", String::from_iter(frames));
            process::exit(1);
        }
        "prints-debug-lines" => (0..100).for_each(|line| println!("debug {line}")),
        "leaves-a-helper" => _ = child("hangs")?,
        "prints-a-bom" => print!("\u{feff}"),
        "stalls-once" | "naps-for-3-s-once" | "holds-150-mb-once" => {}
        _ => {
            eprintln!("flawed-solver does not know {word:?}");
            process::exit(UNKNOWN_WORD);
        }
    }
    Ok(())
}

/// Reads the board in one of the ways that are usual in contests.
fn read_board(way: Option<&str>) -> io::Result<String> {
    let size = || {
        same_file::Handle::stdin()?
            .as_file()
            .metadata()
            .map(|it| it.len())
    };
    match way {
        Some("by-size") => io::read_to_string(io::stdin().take(size()?)),
        Some("from-a-file") => {
            fs::read_to_string("input.txt").inspect_err(|error| eprintln!("input.txt: {error}"))
        }
        Some("reopened") => fs::read_to_string("/dev/stdin"),
        #[cfg(unix)]
        // SAFETY: the mapping is checked, and has `size` bytes that nothing changes.
        Some("mapped") => unsafe {
            let (size, null) = (size()? as usize, std::ptr::null_mut());
            let start = libc::mmap(null, size, libc::PROT_READ, libc::MAP_PRIVATE, 0, 0);
            if start == libc::MAP_FAILED {
                process::abort();
            }
            io::read_to_string(std::slice::from_raw_parts(start.cast::<u8>(), size))
        },
        _ => io::read_to_string(io::stdin()),
    }
}

/// Prints `bytes` in place of an answer, and exits.
fn print_only(bytes: &[u8]) -> io::Result<()> {
    io::stdout().write_all(bytes)?;
    io::stdout().flush()?;
    process::exit(0)
}

fn spin() {
    let start = Instant::now();
    while start.elapsed() < FOR_EVER {}
}

/// Takes a kilobyte of stack for each level.
fn recurse(levels: usize) {
    let mut frame = [0_u8; 1024];
    black_box(&mut frame);
    if levels > 0 {
        recurse(levels - 1);
    }
    black_box(&mut frame);
}

/// Starts four threads, each of which takes 6 MB of the stack that C and C++ give it. Rust's own
/// threads choose their size.
#[cfg(unix)]
fn recurse_in_default_threads() {
    use std::{mem, ptr};

    extern "C" fn start(_: *mut libc::c_void) -> *mut libc::c_void {
        recurse(6 * MB / 1024);
        ptr::null_mut()
    }

    // SAFETY: each handle is filled in before it is joined, and null asks for the default settings.
    unsafe {
        let mut threads = [mem::zeroed(); 4];
        for thread in &mut threads {
            let error = libc::pthread_create(thread, ptr::null(), start, ptr::null_mut());
            assert_eq!(error, 0);
        }
        for thread in threads {
            libc::pthread_join(thread, ptr::null_mut());
        }
    }
}

/// Keeps `memory` for long enough to be seen.
fn hold(memory: Vec<u8>) -> Vec<u8> {
    let memory = black_box(memory);
    thread::sleep(Duration::from_millis(300));
    memory
}

/// Takes up to a gigabyte, and adds a byte to the file `grown` for each megabyte. It pauses, so
/// that how far it gets does not depend on the machine's speed.
fn grow() -> io::Result<()> {
    let mut log = fs::File::create("grown")?;
    for _ in 0..1024 {
        black_box(vec![1_u8; MB].leak());
        log.write_all(b".")?;
        thread::sleep(Duration::from_millis(1));
    }
    Ok(())
}

fn wait_for(file: &str) {
    let start = Instant::now();
    while fs::metadata(file).is_err() && start.elapsed() < FOR_EVER {
        thread::sleep(Duration::from_millis(10));
    }
}

/// Fails if another run is under way, as a solver does whose runs share a file. The first run on
/// the board [`EASY`] makes sure of that: it waits for another to start, which then stays a while.
fn need_to_be_alone(board: &str) -> io::Result<()> {
    if board == EASY && fs::File::create_new("waited").is_ok() {
        wait_for("company");
        fs::write("met", "")?;
        process::exit(1);
    }
    fs::File::create_new("busy")?;
    if fs::File::create_new("company").is_ok() {
        wait_for("met");
        thread::sleep(Duration::from_millis(300));
    }
    fs::remove_file("busy")
}
