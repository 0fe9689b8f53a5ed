//! A queue of bytes from one producer to one consumer.
//!
//! It needs only atomic loads and stores. `heapless::spsc` needs no more either, but is left out
//! on RISC-V chips that have no more.
//!
//! Every byte comes through here, so all of it is inlined: as calls it costs 30 instructions more.

use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicU8, AtomicUsize};

/// `SLOTS` is a power of two, so that the counts may wrap.
#[derive(Debug)]
// With the counts first, a Cortex-M0 reaches them in one instruction. That saves a request 6%.
#[repr(C)]
pub(crate) struct Ring<const SLOTS: usize> {
    pushed: AtomicUsize,
    popped: AtomicUsize,
    slots: [AtomicU8; SLOTS],
}

impl<const SLOTS: usize> Ring<SLOTS> {
    pub(crate) const fn new() -> Self {
        const { assert!(SLOTS.is_power_of_two()) };
        Self {
            pushed: AtomicUsize::new(0),
            popped: AtomicUsize::new(0),
            slots: [const { AtomicU8::new(0) }; SLOTS],
        }
    }

    /// As the producer sees it.
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.pushed
            .load(Relaxed)
            .wrapping_sub(self.popped.load(Acquire))
    }

    /// As the consumer sees it.
    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.pushed.load(Relaxed) == self.popped.load(Relaxed)
    }

    /// For the producer alone, which has seen that there is room.
    #[inline(always)]
    pub(crate) fn push(&self, byte: u8) {
        let pushed = self.pushed.load(Relaxed);
        self.slots[pushed % SLOTS].store(byte, Relaxed);
        self.pushed.store(pushed.wrapping_add(1), Release);
    }

    /// For the consumer alone.
    #[inline(always)]
    pub(crate) fn pop(&self) -> Option<u8> {
        let popped = self.popped.load(Relaxed);
        if self.pushed.load(Acquire) == popped {
            return None;
        }
        let byte = self.slots[popped % SLOTS].load(Relaxed);
        self.popped.store(popped.wrapping_add(1), Release);
        Some(byte)
    }
}
