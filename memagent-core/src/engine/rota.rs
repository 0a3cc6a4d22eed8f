//! Whose job runs next: accounts take turns, and within an account its users do.

use std::hash::Hash;
use std::num::NonZeroUsize;

use lru::LruCache;

use crate::UserId;

/// Beyond this many, those who were served longest ago count as newcomers again.
const REMEMBERED: NonZeroUsize = NonZeroUsize::new(16_384).unwrap();

/// Places in line. A newcomer joins at the back, and so does whoever has just been served.
struct Line<K: Hash + Eq> {
    places: LruCache<K, u64>,
    last: u64,
}

impl<K: Hash + Eq> Line<K> {
    fn place(&mut self, key: K) -> u64 {
        self.last += 1;
        *self.places.get_or_insert(key, || self.last)
    }

    fn send_back(&mut self, key: K) {
        self.last += 1;
        self.places.put(key, self.last);
    }
}

impl<K: Hash + Eq> Default for Line<K> {
    fn default() -> Self {
        Self { places: LruCache::sparse(REMEMBERED), last: 0 }
    }
}

/// One worker's order of service.
#[derive(Default)]
pub(super) struct Rota {
    accounts: Line<String>,
    users: Line<UserId>,
}

impl Rota {
    /// Takes from `due` the user whose turn it is, preferring accounts that are not busy.
    pub(super) fn next(
        &mut self,
        due: &mut Vec<UserId>,
        is_busy: impl Fn(&str) -> bool,
    ) -> Option<UserId> {
        let mut place = |user: &UserId| {
            let account = user.account();
            (is_busy(account), self.accounts.place(account.into()), self.users.place(user.clone()))
        };
        let (at, _) = due.iter().enumerate().min_by_key(|(_, user)| place(user))?;
        Some(due.remove(at))
    }

    pub(super) fn note_served(&mut self, user: &UserId) {
        self.accounts.send_back(user.account().into());
        self.users.send_back(user.clone());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn served(rota: &mut Rota, due: &[&str], turns: usize) -> String {
        let user = |name: &&str| UserId::new(&name[..1]).unwrap().with_end_user(name).unwrap();
        let serve = |_| {
            let next = rota.next(&mut due.iter().map(user).collect(), |it| it == "z").unwrap();
            rota.note_served(&next);
            next.end_user().unwrap().to_owned()
        };
        (0..turns).map(serve).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_latecomer_waits_for_one_round_and_not_for_a_backlog() {
        let rota = &mut Rota::default();
        assert_eq!(served(rota, &["a1", "a2"], 5), "a1 a2 a1 a2 a1");
        assert_eq!(served(rota, &["a1", "a2", "a3"], 4), "a2 a1 a3 a2");
        assert_eq!(served(rota, &["a1", "a2", "a3", "b1"], 5), "a1 b1 a3 b1 a2");
    }

    #[test]
    fn a_busy_account_goes_last() {
        assert_eq!(served(&mut Rota::default(), &["z1", "a1"], 2), "a1 a1");
        assert_eq!(served(&mut Rota::default(), &["z1"], 1), "z1");
    }
}
