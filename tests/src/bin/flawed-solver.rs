//! A solver for `marble check` to judge: `flawed-solver PROBLEM FLAW [READING]`, with a board on
//! standard input. Besides the flaws in the search, it can misbehave as a process.

use std::io::{self, Read, Write};
use std::process::Command;
use std::time::Duration;
use std::{env, fs, process, thread};

use marble_tests::boards::EASY;
use marble_tests::flaws;

fn main() -> io::Result<()> {
    let arguments: Vec<_> = env::args().collect();
    let (problem, flaw) = (arguments[1].as_str(), arguments[2].as_str());
    match flaw {
        "crashes" => {
            eprintln!("index out of \x1b[31mrange");
            process::exit(101);
        }
        "hangs" => thread::sleep(Duration::from_secs(60)),
        "prints-for-ever" => loop {
            io::stdout().write_all(b"1\n")?;
        },
        "prints-70000-bytes" => return io::stdout().write_all(&[b'x'; 70_000]),
        "prints-garbage" => return io::stdout().write_all(b"\xff\x1b[2J?"),
        "throws" => {
            eprintln!("Exception: the message");
            let frames = (0..50_000).map(|frame| format!("\tat frame {frame}\n"));
            eprint!("{}", String::from_iter(frames));
            process::exit(1);
        }
        "prints-debug-lines" => (0..100).for_each(|line| println!("debug {line}")),
        "takes-a-second" => thread::sleep(Duration::from_secs(1)),
        "leaves-a-helper" => {
            #[allow(clippy::zombie_processes)] // Not waiting for the helper is the flaw.
            Command::new(&arguments[0])
                .args([problem, "hangs"])
                .spawn()?;
        }
        "prints-a-bom" => print!("\u{feff}"),
        "stalls-once" if fs::File::create_new("stalled").is_ok() => {
            thread::sleep(Duration::from_secs(60));
        }
        _ => {}
    }
    let board = match flaw {
        "reads-a-file" => {
            fs::read_to_string("input.txt").inspect_err(|error| eprintln!("input.txt: {error}"))?
        }
        _ => read_standard_input(arguments.get(3).map(String::as_str))?,
    };
    match flaw {
        "aborts-after-reading" => process::abort(),
        "needs-to-be-alone" => need_to_be_alone(&board)?,
        _ => {}
    }

    if flaw == "logs-boards" {
        let mut log = fs::File::options()
            .append(true)
            .create(true)
            .open("boards.txt")?;
        writeln!(log, "{board}")?;
    }

    let limit = if problem == "15653" { usize::MAX } else { 10 };
    // This order of tilts is not the core's, so the solver often finds a different shortest path.
    let path = flaws::solve(flaw, &board, limit, "DURL");
    match (problem, path) {
        _ if flaw == "says-nothing" => {}
        _ if flaw == "writes-a-file" => fs::write("output.txt", "1\n")?,
        ("13459", path) => println!("{}", u8::from(path.is_some())),
        (_, None) => println!("-1"),
        ("15644", Some(path)) if flaw == "backwards-path" => {
            println!("{}\n{}", path.len(), String::from_iter(path.chars().rev()));
        }
        ("15644", Some(path)) => println!("{}\n{path}", path.len()),
        (_, Some(path)) => println!("{}", path.len()),
    }
    Ok(())
}

/// Reads the board in one of the ways that are usual in contests.
fn read_standard_input(way: Option<&str>) -> io::Result<String> {
    let size = || {
        same_file::Handle::stdin()?
            .as_file()
            .metadata()
            .map(|it| it.len())
    };
    match way {
        Some("by-size") => io::read_to_string(io::stdin().take(size()?)),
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

/// The first run on the board [`EASY`] hangs, and runs on other boards wait for the second one. That
/// fails unless others ran beside the first, and none runs beside itself.
fn need_to_be_alone(board: &str) -> io::Result<()> {
    if board != EASY {
        let company = fs::File::options()
            .read(true)
            .append(true)
            .create(true)
            .open("company")?;
        company.lock_shared()?;
        while !fs::exists("done")? {
            thread::sleep(Duration::from_millis(10));
        }
    } else if fs::File::create_new("stalled").is_ok() {
        thread::sleep(Duration::from_secs(60));
    } else {
        fs::File::open("company")?.try_lock()?;
        fs::write("done", "")?;
    }
    Ok(())
}
