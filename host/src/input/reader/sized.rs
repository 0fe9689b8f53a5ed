//! The second stage: finds the boards that have a size, and passes everything else on.
//!
//! A size counts off its rows, so such a board is answered as soon as its last row has been read. If
//! anything else comes in place of a row, or the rows are no valid board, the size gets one error.
//!
//! ```text
//!        a size            a row of its width             its last row
//! Idle ----------> Waiting ------------------> Reading ------------------> the board, and Idle
//!                     |                         |    \                  /
//!                     | no such row             |     '-> Confirming --'
//!                     v                         v
//!          an error, if the size was sure    an error, and Skipping
//! ```
//!
//! Nobody can be sure where a damaged board ends. So its rows are passed on like any others, but
//! marked as reported. The later stages find where the next board starts, and give no entry for
//! anything that holds a marked row.

use std::mem;

use super::entry::Entry;
use super::item::{Item, Row, Text};
use super::pieces::Pieces;
use super::size::Size;
use super::sizeless::SizelessFinder;
use super::{drawing, explain, seam};

/// How many titles, labels or banners may stand between a size and its rows. Three lines could be a
/// whole board that is drawn in other symbols.
const REACH: usize = 2;

#[derive(Default)]
pub struct SizedFinder {
    state: State,
    next_stage: SizelessFinder,
}

#[derive(Default)]
enum State {
    /// No size is waiting for rows.
    #[default]
    Idle,
    /// Numbers have come that may be a size, and no row of that width yet.
    Waiting(Waiting),
    /// Some of a board's rows have come.
    Reading(Draft),
    /// All of them have come, but the last stands apart. It may be the top of the next board.
    Confirming(Draft),
    /// A board has had its error, and more of its rows may follow.
    Skipping(Skipping),
}

struct Waiting {
    /// One size line, or any number of pairs among words.
    sizes: Vec<Size>,
    /// The size line that has to get an entry, whatever the width of the rows.
    sure_size: Option<Size>,
    /// What has come since.
    passed_over: Vec<Item>,
}

/// A size with its rows so far.
struct Draft {
    size: Size,
    /// What stands between the size and the rows.
    passed_over: Vec<Item>,
    rows: Vec<Row>,
}

struct Skipping {
    size: Size,
    /// How many more rows, damaged or not, belong to the board for sure.
    rows_left: usize,
    /// The pieces in its rows so far.
    pieces: Pieces,
    /// Whether all three pieces have come, and then a wall.
    is_whole: bool,
}

impl SizedFinder {
    /// Takes the file's next item.
    pub fn push(&mut self, item: Item) {
        match mem::take(&mut self.state) {
            State::Idle => self.look_for_size(item),
            State::Waiting(waiting) => self.wait(waiting, item),
            State::Reading(draft) => self.read(draft, item),
            State::Confirming(draft) => self.confirm(draft, item),
            State::Skipping(skipping) => self.skip(skipping, item),
        }
    }

    /// Says that a line has ended, and how many `blank_lines` have come since the last item.
    pub fn end_line(&mut self, blank_lines: u64) {
        // A row that comes now would stand no closer to the last one than that does to the others.
        let is_confirmed = |draft: &Draft| draft.last_distance() <= 1 + blank_lines;
        match mem::take(&mut self.state) {
            State::Confirming(draft) if is_confirmed(&draft) => self.judge(draft),
            state => self.state = state,
        }
        self.next_stage.end_line(blank_lines);
    }

    /// Gives an entry to all that has come, since no more of it will follow.
    pub fn finish(&mut self) {
        match mem::take(&mut self.state) {
            State::Waiting(waiting) => self.give_up(waiting),
            State::Reading(draft) => self.fail(draft, None),
            State::Confirming(draft) => self.judge(draft),
            State::Idle | State::Skipping(_) => {}
        }
        self.state = State::Idle;
        self.next_stage.finish();
    }

    /// Takes out the oldest entry that is ready.
    pub fn take_entry(&mut self) -> Option<Entry> {
        self.next_stage.take_entry()
    }

    fn look_for_size(&mut self, item: Item) {
        if let Item::Text(text) = &item
            && !text.sizes.is_empty()
        {
            let sizes = text.sizes.clone();
            self.state = State::Waiting(Waiting {
                sure_size: sizes.iter().find(|size| size.is_certain()).cloned(),
                sizes,
                passed_over: Vec::new(),
            });
        }
        self.next_stage.push(item);
    }

    fn wait(&mut self, mut waiting: Waiting, item: Item) {
        match &item {
            Item::Row(row) => {
                if let Some(size) = waiting.sizes.iter().find(|it| it.has_columns(row.width)) {
                    let draft = Draft::new(size.clone(), waiting.passed_over);
                    return self.read(draft, item);
                }
                waiting.note_row_of_other_width(row);
            }
            Item::Text(text) if waiting.is_replaced_by(text) => {
                self.give_up(waiting);
                return self.push(item);
            }
            Item::Text(_) => {}
        }
        waiting.passed_over.push(item);
        if waiting.passed_over.len() > REACH {
            self.give_up(waiting);
        } else {
            self.state = State::Waiting(waiting);
        }
    }

    /// Ends the wait for a row of the size's width.
    fn give_up(&mut self, waiting: Waiting) {
        match waiting.sure_size {
            Some(size) => self.fail(Draft::new(size, waiting.passed_over), None),
            None => self.pass_on(waiting.passed_over),
        }
    }

    fn read(&mut self, mut draft: Draft, item: Item) {
        let row = match item {
            Item::Row(row) if draft.size.has_columns(row.width) => row,
            misfit => {
                self.fail(draft, Some(&misfit));
                return self.push(misfit);
            }
        };
        draft.rows.push(row);
        match seam::wall_set_apart(&draft.rows) {
            // The first wall was a rule below the size, and the board starts at the second.
            Some(1) => draft.passed_over.push(Item::Row(draft.rows.remove(0))),
            Some(index) => return self.fail_above(draft, index),
            None => {}
        }

        let last = draft.rows.len() - 1;
        if draft
            .size
            .sides
            .is_some_and(|it| draft.rows.len() < it.rows)
        {
            self.state = State::Reading(draft);
        } else if seam::follows_gap(&draft.rows, last) {
            self.state = State::Confirming(draft);
        } else {
            self.judge(draft);
        }
    }

    fn confirm(&mut self, draft: Draft, item: Item) {
        let is_closer = |row: &Row| row.gap.distance() < draft.last_distance();
        if item.as_row().is_some_and(is_closer) {
            let last = draft.rows.len() - 1;
            self.fail_above(draft, last);
        } else {
            self.judge(draft);
        }
        self.push(item);
    }

    fn skip(&mut self, mut skipping: Skipping, mut item: Item) {
        if skipping.is_ended_by(&item) {
            return self.look_for_size(item);
        }
        skipping.mark(&mut item);
        self.next_stage.push(item);
        self.state = State::Skipping(skipping);
    }

    /// Gives a draft that has all its rows its entry.
    fn judge(&mut self, draft: Draft) {
        match drawing::board(&draft.rows) {
            Some(board) => {
                let line = draft.size.passage.line.number;
                self.next_stage.add_entry(Entry::Board(board, line));
            }
            None => self.fail(draft, None),
        }
    }

    /// Gives the draft its error, where the rows from `index` on have turned out not to be its own.
    fn fail_above(&mut self, mut draft: Draft, index: usize) {
        let foreign_rows = draft.rows.split_off(index);
        self.fail(draft, None);
        self.state = State::Idle;
        self.pass_on(foreign_rows.into_iter().map(Item::Row));
    }

    /// Gives the draft its error. `misfit` is what has come in place of its next row, if anything.
    fn fail(&mut self, draft: Draft, misfit: Option<&Item>) {
        let mut items = draft.passed_over;
        items.extend(draft.rows.into_iter().map(Item::Row));

        // `10x10` above one line of walls is a title with a rule below it.
        let all_items = items.iter().chain(misfit);
        let row_count = all_items.filter(|it| it.passage().has_wall()).count();
        if !draft.size.is_certain() && row_count < 2 {
            return self.pass_on(items);
        }

        let complaint = explain::sized_board(&draft.size, &items, misfit);
        self.next_stage.add_entry(Entry::BadBoard(complaint));
        let mut skipping = Skipping::new(draft.size);
        for item in items.iter_mut().filter(|it| it.passage().has_wall()) {
            if !skipping.is_ended_by(item) {
                skipping.mark(item);
            }
        }
        self.pass_on(items);
        self.state = State::Skipping(skipping);
    }

    fn pass_on(&mut self, items: impl IntoIterator<Item = Item>) {
        for item in items {
            self.next_stage.push(item);
        }
    }
}

impl Waiting {
    /// Whether `text` brings a size that takes the place of these. A sure size gives way only to
    /// another size line.
    fn is_replaced_by(&self, text: &Text) -> bool {
        let replaces = |size: &Size| size.is_size_line() || self.sure_size.is_none();
        text.sizes.iter().any(replaces)
    }

    /// A size line that stands directly above a row is sure to be its size, even if it is wrong.
    fn note_row_of_other_width(&mut self, row: &Row) {
        let is_directly_below = self.passed_over.is_empty() && !row.gap.has_punctuation;
        if is_directly_below && !row.is_like_heading() {
            self.sure_size = self.sizes.iter().find(|it| it.is_size_line()).cloned();
        }
    }
}

impl Draft {
    fn new(size: Size, passed_over: Vec<Item>) -> Self {
        Self {
            size,
            passed_over,
            rows: Vec::new(),
        }
    }

    /// How many lines below the row before it the last row stands.
    fn last_distance(&self) -> u64 {
        self.rows.last().map_or(0, |row| row.gap.distance())
    }
}

impl Skipping {
    fn new(size: Size) -> Self {
        Self {
            // A row may have been lost, and then the last that the size counts is another board's.
            // Of a size that is impossible, only the rows that were waited for are known.
            rows_left: size.sides.map_or(REACH + 1, |sides| sides.rows - 1),
            size,
            pieces: Pieces::default(),
            is_whole: false,
        }
    }

    /// Whether `item` may be no part of the damaged board.
    fn is_ended_by(&self, item: &Item) -> bool {
        let is_foreign = match item {
            Item::Row(row) => self.is_whole && !self.size.has_columns(row.width),
            Item::Text(text) => !text.passage.has_wall() || !text.sizes.is_empty(),
        };
        is_foreign || self.rows_left == 0
    }

    /// Counts `item` as one of the damaged board's rows.
    fn mark(&mut self, item: &mut Item) {
        self.rows_left -= 1;
        if let Item::Row(row) = item {
            row.is_reported = true;
            self.pieces = self.pieces.union(row.pieces);
            self.is_whole = row.is_wall() && self.pieces.has_all();
        }
    }
}
