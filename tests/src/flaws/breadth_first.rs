//! The usual solver: a breadth-first search with a queue, and a table of the states that it has seen.

use std::collections::VecDeque;
use std::iter;

use marble_core::{Direction, Limit};

use super::key::Table;
use super::maze::{Colour, Maze, State};
use super::rules::{self, Outcome, Rule};
use super::typo::{self, Site};
use super::{Flaw, Order, Path, allows};

/// A mistake in which states are queued, or in how they are taken out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Queue {
    /// The search ends when blue falls.
    EndsAtLoss,
    /// The search ends when both marbles fall.
    EndsIfBothFall,
    /// When blue falls, `break` stands for `continue`, so the state's other tilts are lost.
    BreaksAtLoss,
    /// The same, but only when both marbles fall.
    BreaksIfBothFall,
    /// The same, when a tilt moves nothing.
    BreaksIfStill,
    /// The same, when a tilt leads to a state that has been seen.
    BreaksIfSeen,
    /// The newest state is taken first.
    IsStack,
    /// There is room for only this many states in all.
    DropsAfter(usize),
    /// The queue is a ring of this size. When it is full, its two indices meet, and it looks empty.
    Ring(usize),
    /// Of each level, only this many states are kept: those whose red is nearest the hole.
    Beam(usize),
}

impl Queue {
    /// The mistakes that need no number.
    pub(super) const ALL: [Self; 7] = [
        Self::EndsAtLoss,
        Self::EndsIfBothFall,
        Self::BreaksAtLoss,
        Self::BreaksIfBothFall,
        Self::BreaksIfStill,
        Self::BreaksIfSeen,
        Self::IsStack,
    ];
}

/// A state that has been queued.
#[derive(Clone, Copy)]
struct Node {
    state: State,
    /// How many tilts the solver has counted on the way here.
    tilts: usize,
    /// The index of the node before this one, and the tilt from there. The start has neither.
    arrival: Option<(usize, Direction)>,
}

struct Search<'a> {
    maze: &'a Maze,
    flaw: Flaw,
    /// The solver's own table, with any mistake that it has.
    seen: Table<'a>,
    /// The states that have really been queued. A solver whose table fails may queue a state again,
    /// which takes it longer but finds nothing new, so this model saves itself the time.
    queued: Table<'a>,
    /// Every node so far, oldest first.
    nodes: Vec<Node>,
    /// The indices of the nodes that have yet to be taken.
    queue: VecDeque<usize>,
}

/// The solution within `limit` that a solver with `flaw` finds, if it tries tilts in `order`.
pub(super) fn solve(maze: &Maze, flaw: Flaw, order: Order, limit: Limit) -> Option<Vec<Direction>> {
    let (key, mistake) = match flaw {
        Flaw::Key(key) => (Some(key), None),
        Flaw::Queue(mistake) => (None, Some(mistake)),
        _ => (None, None),
    };
    let mut search = Search {
        maze,
        flaw,
        seen: Table::new(maze, key),
        queued: Table::new(maze, None),
        nodes: Vec::new(),
        queue: VecDeque::new(),
    };
    search.queue_start();

    while let Some(index) = search.take() {
        let node = search.nodes[index];
        for tilt in order {
            let flaw = flaw.in_tilt(node.state, tilt);
            let tilts = match flaw.rule() {
                Some(Rule::CountsAs(count)) => node.tilts + count,
                _ => node.tilts + 1,
            };
            let never_tried = match node.arrival {
                Some((_, previous)) => Rule::NeverAfter(previous),
                None => Rule::NeverFirst,
            };
            if !allows(limit, tilts) || flaw.rule() == Some(never_tried) {
                continue;
            }
            let arrival = Some((index, tilt));
            match (rules::play(maze, flaw, node.state, tilt), mistake) {
                (Outcome::Won, _) if search.is_win_overwritten(node, tilt) => break,
                (Outcome::Won, _) => return Some(search.path(tilts, arrival)),
                (Outcome::BlueFell | Outcome::BothFell, Some(Queue::EndsAtLoss)) => return None,
                (Outcome::BothFell, Some(Queue::EndsIfBothFall)) => return None,
                (Outcome::BlueFell | Outcome::BothFell, Some(Queue::BreaksAtLoss)) => break,
                (Outcome::BothFell, Some(Queue::BreaksIfBothFall)) => break,
                (Outcome::PassedOver, Some(Queue::BreaksIfStill)) => break,
                (Outcome::BlueFell | Outcome::BothFell | Outcome::PassedOver, _) => {}
                (Outcome::Rolled(state), Some(Queue::BreaksIfSeen)) if search.seen.has(state) => {
                    break;
                }
                (Outcome::Rolled(state), _) => {
                    let next = Node {
                        state,
                        tilts,
                        arrival,
                    };
                    search.queue_if_new(flaw, next, node.state);
                }
            }
        }
    }
    None
}

impl Search<'_> {
    /// Whether the solver uses its table when it takes a state, and not when it queues one.
    fn uses_table_when_taking(&self) -> bool {
        matches!(
            self.flaw,
            Flaw::Typo(Site::LookUpWhenTaken | Site::MarkWhenTaken, _)
        )
    }

    fn queue_start(&mut self) {
        let start = self.maze.start;
        let read = |site| typo::read(self.flaw, site, self.maze, start, start);
        let (marked, queued) = (read(Site::MarkStart), read(Site::QueueStart));
        if !self.uses_table_when_taking() {
            self.seen.set(marked, true);
        }
        self.push(Node {
            state: queued,
            tilts: 0,
            arrival: None,
        });
    }

    /// Queues `node`, which one tilt has made of `before`, unless the solver thinks it has seen it.
    /// `flaw` is the one that holds in that tilt.
    fn queue_if_new(&mut self, flaw: Flaw, mut node: Node, before: State) {
        let read = |site| typo::read(flaw, site, self.maze, node.state, before);
        let [looked_up, marked, queued] = [Site::LookUp, Site::Mark, Site::Queue].map(read);
        if flaw == Flaw::Path(Path::ParentOverwritten)
            && let Some(earlier) = self.nodes.iter_mut().find(|it| it.state == node.state)
        {
            earlier.arrival = node.arrival;
        }
        if !self.uses_table_when_taking() {
            if self.seen.has(looked_up) {
                return;
            }
            self.seen.set(marked, true);
        }
        node.state = queued;
        self.push(node);
    }

    fn push(&mut self, node: Node) {
        if self.queued.has(node.state) {
            return;
        }
        self.queued.set(node.state, true);
        match self.flaw {
            Flaw::Queue(Queue::DropsAfter(room)) if self.nodes.len() == room => {}
            Flaw::Queue(Queue::Ring(size)) if self.queue.len() + 1 == size => self.queue.clear(),
            _ => {
                self.queue.push_back(self.nodes.len());
                self.nodes.push(node);
            }
        }
    }

    /// The index of the next node whose tilts are to be tried.
    fn take(&mut self) -> Option<usize> {
        if let Flaw::Queue(Queue::Beam(width)) = self.flaw {
            self.narrow_new_level(width);
        }
        if self.flaw == Flaw::Queue(Queue::IsStack) {
            return self.queue.pop_back();
        }
        if !self.uses_table_when_taking() {
            return self.queue.pop_front();
        }
        loop {
            let index = self.queue.pop_front()?;
            let state = self.nodes[index].state;
            let read = |site| typo::read(self.flaw, site, self.maze, state, state);
            let [looked_up, marked] = [Site::LookUpWhenTaken, Site::MarkWhenTaken].map(read);
            if !self.seen.has(looked_up) {
                self.seen.set(marked, true);
                return Some(index);
            }
        }
    }

    /// If the queue holds one level and nothing else, keeps the `width` most promising of its nodes.
    fn narrow_new_level(&mut self, width: usize) {
        let level_of = |index: &usize| self.nodes[*index].tilts;
        let is_one_level = self.queue.front().map(level_of) == self.queue.back().map(level_of);
        if is_one_level && self.queue.len() > width {
            let hole = self.maze.hole;
            self.queue.make_contiguous().sort_by_key(|&index| {
                let red = self.nodes[index].state.red;
                red.row.abs_diff(hole.row) + red.column.abs_diff(hole.column)
            });
            self.queue.truncate(width);
        }
    }

    /// Whether the solver loses the win that `tilt` gives from `node`. It does if the next state is
    /// of the same level, and some tilt from there has red in front and makes blue fall.
    fn is_win_overwritten(&self, node: Node, tilt: Direction) -> bool {
        let (Flaw::WinOverwrittenIn(branch), Some(&next)) = (self.flaw, self.queue.front()) else {
            return false;
        };
        let next = self.nodes[next];
        let is_loss = |tilt| {
            let outcome = rules::play(self.maze, Flaw::None, next.state, tilt);
            next.state.front(tilt) == Colour::Red
                && matches!(outcome, Outcome::BlueFell | Outcome::BothFell)
        };
        branch.is_taken(node.state, tilt)
            && next.tilts == node.tilts
            && Direction::ALL.into_iter().any(is_loss)
    }

    /// The path of this many `tilts` that ends with `arrival`. Each tilt stands in it as often as
    /// the solver has counted it.
    fn path(&self, mut tilts: usize, mut arrival: Option<(usize, Direction)>) -> Vec<Direction> {
        let mut path = Vec::new();
        while let Some((index, tilt)) = arrival
            && tilts > 0
        {
            let before = self.nodes[index];
            // A parent that was overwritten need not be from an earlier level.
            let times = match self.flaw {
                Flaw::Path(Path::ParentOverwritten) => 1,
                _ => tilts - before.tilts,
            };
            path.extend(iter::repeat_n(tilt, times));
            tilts -= times;
            arrival = before.arrival;
        }
        path.reverse();
        path
    }
}
