//! Not working the same thing out of the same text twice.

use std::sync::{Mutex, PoisonError};

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// What was lately worked out from some texts. It holds their hashes, so an erased text is not here.
///
/// Each text has one place in a flat table, and displaces what was there. Thousands of lasting
/// allocations, made among passing ones, would leave holes in the heap many times their size.
#[derive(Debug)]
pub(crate) struct Memo<T> {
    /// Random, so that nobody can write a text that passes for another.
    seed: u64,
    places: usize,
    /// How many items a text gives. Any other number of them is not kept.
    width: usize,
    table: Mutex<(Vec<u64>, Vec<T>)>,
}

impl<T: Copy + Default> Memo<T> {
    pub(crate) fn new(places: usize, width: usize) -> Self {
        Self { seed: rand::random(), places, width, table: Mutex::default() }
    }

    /// Returns what `work` gives for this text, without calling it if that is still known.
    pub(crate) fn of(&self, text: &str, work: impl FnOnce() -> Vec<T>) -> Vec<T> {
        // An empty place has the key 0.
        let key = xxh3_64_with_seed(text.as_bytes(), self.seed).max(1);
        let place = (key % self.places as u64) as usize;
        let row = place * self.width..(place + 1) * self.width;
        let table = || self.table.lock().unwrap_or_else(PoisonError::into_inner);
        if let (keys, items) = &*table()
            && keys.get(place) == Some(&key)
        {
            return items[row].to_vec();
        }
        let worked = work();
        if worked.len() == self.width {
            let (keys, items) = &mut *table();
            if keys.is_empty() {
                (*keys, *items) =
                    (vec![0; self.places], vec![T::default(); self.places * self.width]);
            }
            keys[place] = key;
            items[row].copy_from_slice(&worked);
        }
        worked
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_known_until_another_takes_its_place() {
        let memo = Memo::new(1, 2);
        let texts = ["a", "a", "b", "b", "a"].into_iter().enumerate();
        let worked_at: Vec<_> = texts.map(|(turn, text)| memo.of(text, || vec![turn; 2])).collect();
        assert_eq!(worked_at, [[0, 0], [0, 0], [2, 2], [2, 2], [4, 4]]);
        assert!(memo.of("c", Vec::new).is_empty());
        assert_eq!(memo.of("a", Vec::new), [4, 4]);
    }

    #[test]
    fn texts_never_get_each_others_items() {
        let memo = Memo::new(16, 1);
        for number in (0..1_000).map(|turn| turn * turn % 47) {
            assert_eq!(memo.of(&number.to_string(), || vec![number]), [number]);
        }
    }
}
