//! Binding codes, and how much a stranger may try. None of it outlives the daemon, so a restart gives no new guesses.

use std::collections::{HashMap, VecDeque};

use flowsmith_protocol::{
    Timestamp,
    method::{BotCode, Rights},
};

pub(crate) const CODE_DIGITS: usize = 8;
const LIFETIME_MS: u64 = 10 * 60 * 1000;
/// A further one ends the oldest.
const OPEN_CODES: usize = 8;
const GUESSES_EACH: usize = 5;
pub(crate) const GUESSES_IN_ALL: usize = 30;
/// In an hour. Past them strangers get silence, so that they cannot spend the bot's rate.
const REPLIES_EACH: usize = 8;
const REPLIES_IN_ALL: usize = 60;
const HOUR_MS: u64 = 60 * 60 * 1000;

#[derive(Default)]
pub(crate) struct Door {
    codes: VecDeque<(BotCode, Rights)>,
    /// The ids of each person's messages with a wrong code, since the last invitation.
    guesses: HashMap<String, Vec<String>>,
    /// When, to whom, and to which message.
    replies: VecDeque<(Timestamp, String, String)>,
}

impl Door {
    pub(crate) fn invite(&mut self, rights: Rights, now: Timestamp) -> BotCode {
        // The low 62 bits are random.
        let number = uuid::Uuid::new_v4().as_u64_pair().1 % 10_u64.pow(CODE_DIGITS as u32);
        let code =
            BotCode { code: format!("{number:0CODE_DIGITS$}"), expires_at: now + LIFETIME_MS };
        if self.codes.len() >= OPEN_CODES {
            self.codes.pop_front();
        }
        self.codes.push_back((code.clone(), rights));
        self.guesses.clear();
        self.replies.clear();
        code
    }

    /// A wrong, used or expired code, and one guess too many, all give `None`.
    pub(crate) fn admit(
        &mut self,
        (person, message): (&str, &str),
        code: &str,
        now: Timestamp,
    ) -> Option<Rights> {
        self.codes.retain(|(it, _)| now < it.expires_at);
        if self.codes.is_empty() {
            return None;
        }
        let guesses = self.guesses.entry(person.into()).or_default();
        if guesses.len() >= GUESSES_EACH || guesses.iter().any(|it| it == message) {
            return None;
        }
        if let Some(at) = self.codes.iter().position(|(it, _)| it.code == code) {
            return self.codes.remove(at).map(|(_, rights)| rights);
        }
        guesses.push(message.into());
        if self.is_barred() {
            self.codes.clear();
        }
        None
    }

    /// Whether guesses have ended the open codes.
    pub(crate) fn is_barred(&self) -> bool {
        self.guesses.values().map(Vec::len).sum::<usize>() >= GUESSES_IN_ALL
    }

    pub(crate) fn may_reply(&mut self, (person, message): (&str, &str), now: Timestamp) -> bool {
        self.replies.retain(|(at, ..)| now.saturating_sub(*at) < HOUR_MS);
        let theirs = || self.replies.iter().filter(|(_, to, _)| to == person);
        let may = self.replies.len() < REPLIES_IN_ALL
            && theirs().count() < REPLIES_EACH
            && theirs().all(|(.., id)| id != message);
        if may {
            self.replies.push_back((now, person.into(), message.into()));
        }
        may
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_binds_once_and_only_in_its_time() {
        let mut door = Door::default();
        let [first, late] = [Rights::Gates, Rights::Full].map(|rights| door.invite(rights, 0));
        assert_eq!(door.admit(("ada", "1"), &first.code, LIFETIME_MS - 1), Some(Rights::Gates));
        assert_eq!(door.admit(("bob", "2"), &first.code, LIFETIME_MS - 1), None);
        assert_eq!(door.admit(("bob", "3"), &late.code, LIFETIME_MS), None);
    }

    #[test]
    fn guesses_are_limited_for_each_person_and_in_all() {
        let mut door = Door::default();
        let guess = |door: &mut Door, person: &str, count: usize| {
            // Each is delivered twice.
            for n in (0..count).chain(0..count) {
                assert_eq!(door.admit((person, &n.to_string()), "wrong", 0), None);
            }
        };
        let code = door.invite(Rights::Full, 0).code;
        guess(&mut door, "eve", 100);
        guess(&mut door, "ada", GUESSES_EACH - 1);
        assert_eq!(door.admit(("eve", "last"), &code, 0), None);
        assert_eq!(door.admit(("ada", "last"), &code, 0), Some(Rights::Full));

        let code = door.invite(Rights::Full, 0).code;
        (0..1000).for_each(|n| guess(&mut door, &format!("eve{n}"), 1));
        assert_eq!((door.is_barred(), door.guesses.len()), (true, GUESSES_IN_ALL));
        assert_eq!(door.admit(("ada", "last"), &code, 0), None);
        let code = door.invite(Rights::View, 0).code;
        assert_eq!(door.admit(("ada", "last"), &code, 0), Some(Rights::View));
    }

    #[test]
    fn strangers_get_few_replies() {
        let mut door = Door::default();
        let mut replies = |people: usize, now| {
            let messages = (0..1000).map(|n| ((n % people).to_string(), n.to_string()));
            messages.filter(|(person, id)| door.may_reply((person, id), now)).count()
        };
        assert_eq!([replies(1, 0), replies(1000, HOUR_MS)], [REPLIES_EACH, REPLIES_IN_ALL]);
    }
}
