// SPDX-License-Identifier: GPL-2.0-only
//! Spins under a method, a trait, a closure and generics, and then panics there for a backtrace.

use std::sync::atomic::{AtomicU64, Ordering};

static TURNS: AtomicU64 = AtomicU64::new(0);

struct Ring<T>([T; 2]);

trait Shape {
    fn größe(&self) -> u64;
}

impl<T> Shape for Ring<T> {
    #[inline(always)]
    fn größe(&self) -> u64 {
        spin() + self.0.len() as u64
    }
}

impl<T> Ring<T> {
    #[inline(never)]
    fn measure<const N: u64>(&self) -> u64 {
        apply(|| self.größe() + N) + 1
    }
}

#[inline(always)]
fn apply<F: Fn() -> u64>(work: F) -> u64 {
    work() + 1
}

#[inline(never)]
fn spin() -> u64 {
    while TURNS.fetch_add(1, Ordering::Relaxed) < 20_000_000 {}
    assert!(std::env::args().count() > 1);
    TURNS.load(Ordering::Relaxed)
}

fn main() {
    println!("{}", Ring([(1u8, "a"); 2]).measure::<3>());
}
