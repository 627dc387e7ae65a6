// SPDX-License-Identifier: GPL-2.0-only
// A generic function with two instances, each called 20 times.
mod shop {
    #[inline(never)]
    pub fn weigh<Coin: Copy>(coin: Coin) -> Coin {
        unsafe { std::ptr::read_volatile(&coin) }
    }
}

fn main() {
    for round in 0..20u8 {
        shop::weigh(round);
        shop::weigh(round as f64);
    }
}
