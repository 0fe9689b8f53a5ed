//! A lock-free queue of bytes, for one producer and one consumer.
//!
//! `pushed` and `popped` count bytes for ever, and wrap. Only the producer writes `pushed`, and only
//! the consumer writes `popped`. Each stores its count with `Release` after it has used a slot, and
//! loads the other's with `Acquire` before it uses one. So a slot is never read before it has been
//! written, nor overwritten before it has been read.
//!
//! `heapless::spsc` works the same way, for 5 instructions more a byte on a Cortex-M0. But on a
//! RISC-V chip that has only atomic loads and stores, such as the ESP32-C3, it needs heapless's
//! `portable-atomic` feature. That does not compile until the firmware chooses one of two ways to
//! emulate compare-and-swap, and a library can't choose, because they exclude each other.
//!
//! Every received byte passes through here. The methods are always inlined, because as calls they
//! would cost each byte 30 instructions more.

use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicU8, AtomicUsize};

/// `SLOTS` must be a power of two, so that a count still finds its slot after it has wrapped.
#[derive(Debug)]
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

    /// For the producer. The queue may become shorter at any moment, but not longer.
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.pushed
            .load(Relaxed)
            .wrapping_sub(self.popped.load(Acquire))
    }

    /// For the consumer. An empty queue may receive a byte at any moment.
    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.pushed.load(Relaxed) == self.popped.load(Relaxed)
    }

    /// Only the producer may call this, and only after it has seen that there is room.
    #[inline(always)]
    pub(crate) fn push(&self, byte: u8) {
        let pushed = self.pushed.load(Relaxed);
        self.slots[pushed % SLOTS].store(byte, Relaxed);
        self.pushed.store(pushed.wrapping_add(1), Release);
    }

    /// Only the consumer may call this.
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
