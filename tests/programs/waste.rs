// As waste.cpp, through Rust's library.
use std::collections::HashMap;
use std::hint::black_box;

fn main() {
    let input: Vec<u8> = std::iter::repeat(7).take(1 << 18).collect(); // late
    black_box(&input);
    let mut names = HashMap::new();
    for key in 0..300 {
        names.insert(key, format!("{key:0>100}")); // nested
    }
    black_box(&names);
}
