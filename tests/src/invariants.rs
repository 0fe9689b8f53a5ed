//! Properties that must hold for any input at all. Each function panics if its property is broken.
//! The fuzz targets and the seeded tests both call them.

use std::io::{self, Read};

use marble_core::{Board, Direction, Limit, PackedBoard, Parser, Solver};
use marble_firmware::LineFault;
use marble_host::__private::{BoardReader, Entry};

use crate::VERSION;
use crate::boards::{self, EASY, TWO_TILTS};
use crate::mock::{Device, with_crc};
use crate::reference::Puzzle;

/// Asserts that the core finds as few tilts as the reference solver, that its path wins under the
/// reference's rules, and that a limit of one tilt less finds nothing. Returns the fewest tilts.
pub fn solver_agrees(solver: &mut Solver, text: &str) -> Option<u16> {
    let (board, puzzle) = (text.parse::<Board>().expect(text), Puzzle::new(text));
    let tilts = puzzle.fewest_tilts(None);
    assert_eq!(solver.min_tilts(&board, Limit::None), tilts, "{text}");

    let path = solver.shortest_path(&board, Limit::None);
    let path: Option<String> = path.map(|path| path.map(Direction::letter).collect());
    assert_eq!(path.as_ref().map(|path| path.len() as u16), tilts, "{text}");
    assert!(
        path.as_ref().is_none_or(|path| puzzle.is_won_by(path)),
        "{text}{path:?}"
    );

    if let Some(tilts) = tilts {
        assert_eq!(
            solver.min_tilts(&board, Limit::Tilts(tilts)),
            Some(tilts),
            "{text}"
        );
        assert_eq!(
            solver.min_tilts(&board, Limit::Tilts(tilts - 1)),
            None,
            "{text}"
        );
    }
    tilts
}

/// Asserts that `text` parses to the same result whole, in pieces and byte by byte. A board that is
/// accepted must be valid and rightly solved, and an error must display as printable ASCII.
pub fn parser_is_sound(text: &[u8]) {
    let mut parser = Parser::new();
    let mut rest = text.iter();
    let fed = rest.find_map(|&byte| parser.feed(byte).transpose());
    let fed = fed.unwrap_or_else(|| parser.finish());

    // Pieces of any size must give the same result, and parsing must stop at the same byte.
    for size in [7, 23, usize::MAX] {
        let (mut parser, mut taken) = (Parser::new(), 0);
        let result = text.chunks(size).find_map(|piece| {
            let mut unread = piece;
            let result = parser.feed_slice(&mut unread);
            taken += piece.len() - unread.len();
            result.transpose()
        });
        let result = result.unwrap_or_else(|| parser.finish());
        assert_eq!((result, taken), (fed, text.len() - rest.len()));
    }

    match (Board::parse(text), fed) {
        (Ok(whole), fed) => {
            assert_eq!(fed, Ok(whole));
            let written = whole.to_string();
            assert!(is_valid(&written), "{written}");
            assert_eq!(cells(text), cells(written.as_bytes()));
            solver_agrees(&mut Solver::new(), &written);
        }
        (Err(_), Ok(_)) => assert!(rest.any(|byte| !b" \t\r\n".contains(byte))),
        (Err(whole), Err(fed)) => {
            assert_eq!(whole, fed);
            assert!(
                whole
                    .to_string()
                    .bytes()
                    .all(|byte| (b' '..=b'~').contains(&byte))
            );
        }
    }
}

/// Asserts that reading `text` as a level pack ends, that its errors come in the order of their
/// lines, and that a good board below `text` is still read.
pub fn level_pack_recovers(text: &[u8]) {
    let pack = [text, b"\n", EASY.as_bytes()].concat();
    let lines = pack.split(|byte| b"\r\n".contains(byte)).count();
    let results = Vec::from_iter(Board::parse_all(&pack).take(lines));
    let shown = text.escape_ascii();
    assert!(results.len() < lines, "{shown}");
    assert_eq!(results.last(), Some(&EASY.parse()), "{shown}");

    let errors = results.iter().filter_map(|result| result.err());
    assert!(errors.is_sorted_by_key(|it| it.location().line), "{shown}");
    if let Ok(board) = Board::parse(text) {
        assert_eq!(results[..results.len() - 1], [Ok(board)], "{shown}");
    }
}

/// Asserts that `bytes` are accepted only if they are the packed form of a valid board, and returns
/// whether they are.
pub fn stored_bytes_are_sound(bytes: [u8; PackedBoard::LEN]) -> bool {
    let Some(board) = PackedBoard::from_bytes(bytes).map(|packed| packed.unpack()) else {
        return false;
    };
    assert!(is_valid(&board.to_string()), "{bytes:02x?}");
    assert_eq!(board.to_string().parse(), Ok(board), "{bytes:02x?}");
    assert_eq!(board.pack().to_bytes(), bytes);
    true
}

/// Sends `text` as the board of a `packed` request. Asserts that a valid packed board gets the
/// right answer, and that anything else gets an error. Returns whether the request was answered.
pub fn packed_request_is_sound(text: &[u8]) -> bool {
    // Only printable characters are kept, because others would end the line or edit it.
    let text = String::from_iter(
        text.iter()
            .filter(|it| it.is_ascii_graphic())
            .map(|&it| char::from(it))
            .take(100),
    );
    let solver = &mut Solver::new();
    let reply = Device::new(solver).reply_to(with_crc(&format!("@1 packed 15653 none {text}")));
    let Some(board) = unpacked(&text) else {
        assert!(
            reply.starts_with("=1 error bad packed board: "),
            "{text}: {reply}"
        );
        return false;
    };
    let tilts = Puzzle::new(&board).fewest_tilts(None).map_or(-1, i32::from);
    assert_eq!(reply, with_crc(&format!("=1 answer {tilts}")), "{board}");
    true
}

/// The text of a packed board, read as the protocol's page describes it and without the
/// firmware's code. It is `None` unless the board is valid.
pub fn unpacked(text: &str) -> Option<String> {
    let alphabet = || {
        ('A'..='Z')
            .chain('a'..='z')
            .chain('0'..='9')
            .chain(['-', '_'])
    };
    let values = text
        .chars()
        .map(|digit| alphabet().position(|it| it == digit));
    let values = values.collect::<Option<Vec<_>>>()?;
    let (&[size, red, blue, hole], walls) = values.split_first_chunk()?;
    let (rows, columns) = (size / 8 + 1, size % 8 + 1);
    let bits = walls
        .iter()
        .flat_map(|digit| (0..6).map(move |bit| digit >> bit & 1));
    let mut inside = Vec::from_iter(bits.map(|bit| b".#"[bit]));
    if walls.len() != (rows * columns).div_ceil(6)
        || inside.split_off(rows * columns).contains(&b'#')
    {
        return None;
    }
    for (place, piece) in [(red, b'R'), (blue, b'B'), (hole, b'O')] {
        let cell = inside.get_mut(place / 8 * columns + place % 8)?;
        (place % 8 < columns && *cell == b'.').then(|| *cell = piece)?;
    }
    Some(boards::walled(&inside, columns))
}

/// Turns a fuzzer's bytes into what a UART receives. The byte 0xff stands for an overrun.
fn events(input: &[u8]) -> impl Iterator<Item = Result<u8, LineFault>> {
    let event = |&byte| {
        if byte == 0xff {
            Err(LineFault::Overrun)
        } else {
            Ok(byte)
        }
    };
    input.iter().map(event)
}

/// Asserts that a device which has received `garbage` sends only text, replies to what comes next,
/// and can't be kept talking by an echo of its own output.
pub fn server_recovers(garbage: &[u8]) {
    let solver = &mut Solver::new();
    let mut after_garbage = |next: &str| {
        let mut device = Device::new(solver);
        let replies = device.receive(events(garbage));
        let is_text = |byte| matches!(byte, b' '..=b'~' | b'\r' | b'\n' | b'\x08');
        assert!(replies.bytes().all(is_text), "{replies:?}");
        let reply = device.reply_to(next);
        assert_echo_loop_ends(&mut device, &[replies.as_str(), &reply].concat());
        reply
    };
    let shown = garbage.escape_ascii();

    // A command or a board that starts on a new line gets its usual reply.
    let reply = after_garbage("\nversion\n");
    assert!(
        reply.ends_with(&format!("marble {VERSION} mock\r\n")),
        "{shown}: {reply}"
    );
    let reply = after_garbage(&format!("\nproblem 13460\n{TWO_TILTS}"));
    assert!(reply.ends_with("\n2\r\n"), "{shown}: {reply}");

    // So does one that follows a Ctrl-C, with no line ending after the garbage.
    let reply = after_garbage("\x03version\n");
    assert!(reply.ends_with(" mock\r\n"), "{shown}: {reply}");
}

/// Checks the `replies` to a paste of the first `boards` of the ladder, in which board K needs K
/// tilts. Boards may be missing, but only where an error says so, and no answer may be wrong.
pub fn no_board_is_lost_in_silence(replies: &[String], boards: usize) {
    let (mut previous, mut was_warned) = (0, false);
    for line in replies {
        if let Ok(tilts) = line.parse::<usize>() {
            assert!(
                tilts == previous + 1 || tilts > previous && was_warned,
                "{replies:#?}"
            );
            (previous, was_warned) = (tilts, false);
        } else {
            assert!(line.starts_with("error: "), "{replies:#?}");
            was_warned = true;
        }
    }
    assert!(
        previous == boards || was_warned,
        "the last boards were lost in silence: {replies:#?}"
    );
}

/// Feeds the device its own `replies`, as a tty that echoes does, and asserts that it falls silent.
/// Returns all that it sent meanwhile.
pub fn assert_echo_loop_ends(device: &mut Device<'_>, replies: &str) -> String {
    let (mut all, mut replies) = (String::new(), replies.to_owned());
    while !replies.is_empty() {
        // A tty turns CR into LF on the way in, and LF into CRLF on the way out.
        replies = device.reply_to(replies.replace('\r', "\n").replace('\n', "\r\n"));
        all += &replies;
        assert!(all.len() < 100_000, "it goes on and on: {}", &all[..2000]);
    }
    all
}

/// Asserts that the host's reader finds at least one entry in `input`, that the entries do not
/// depend on how the bytes arrive, and that a good board after `input` is still read.
pub fn reader_recovers(input: &[u8]) {
    let entries = |input: &mut dyn Read| -> Vec<Entry> {
        BoardReader::new(input)
            .expect("no I/O")
            .map(|entry| entry.expect("no I/O"))
            .collect()
    };
    let whole = entries(&mut &*input);
    assert!(!whole.is_empty());
    for entry in &whole {
        if let Entry::BadBoard(complaint) | Entry::BadFile(complaint) = entry {
            assert!(
                !complaint.lines("file")[1..]
                    .concat()
                    .contains(char::is_control)
            );
        }
    }
    // Input with a NUL or a byte order mark may be read as UTF-16, and the board that is appended
    // here is not UTF-16.
    if !input.contains(&0) && !matches!(input, [0xfe | 0xff, ..]) {
        assert_eq!(entries(&mut Trickle(input)), whole);
        let followed = entries(&mut input.chain(format!("\n{EASY}").as_bytes()));
        assert!(
            matches!(followed.last(), Some(Entry::Board(board, _)) if board.to_string() == EASY)
        );
    }
}

/// A reader that returns one byte at a time.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&mut self.0).take(1).read(buffer)
    }
}

/// Whether `text` is a valid board, judged without the core's code.
fn is_valid(text: &str) -> bool {
    let grid = Puzzle::new(text).grid;
    let is_wall = |row: &Vec<u8>| row.iter().all(|&cell| cell == b'#');
    [grid.len(), grid[0].len()]
        .iter()
        .all(|side| (3..=10).contains(side))
        && is_wall(&grid[0])
        && is_wall(&grid[grid.len() - 1])
        && grid
            .iter()
            .all(|row| row.starts_with(b"#") && row.ends_with(b"#"))
        && ['R', 'B', 'O']
            .iter()
            .all(|&piece| text.matches(piece).count() == 1)
}

/// The cells of a board's text, without whitespace, in capitals, and with `O` for a hole that was
/// written as `0`.
fn cells(text: &[u8]) -> Vec<u8> {
    let cells = text
        .iter()
        .skip_while(|&&byte| byte != b'#')
        .filter(|byte| !byte.is_ascii_whitespace());
    cells
        .map(|&cell| {
            if cell == b'0' {
                b'O'
            } else {
                cell.to_ascii_uppercase()
            }
        })
        .collect()
}
