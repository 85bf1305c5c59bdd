//! What a rank brings to a collective call.

use super::Ballot;
use crate::error::{error, Error};
use std::fmt::{self, Display, Write};
use std::hash::{DefaultHasher, Hasher};

/// So much of a value is kept for a message. All of it is compared.
const LONGEST_VALUE: usize = 400;

pub struct Terms {
    /// A line for each value that must be the same everywhere.
    text: String,
    hasher: DefaultHasher,
    /// The bytes of the present value so far.
    written: usize,
    votes: u8,
    /// What a difference is reported under.
    pub(super) heading: Option<&'static str>,
}

impl Write for Terms {
    fn write_str(&mut self, part: &str) -> fmt::Result {
        self.hasher.write(part.as_bytes());
        let room = LONGEST_VALUE.saturating_sub(self.written);
        let is_plain = |byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'\\' | b'"' | b'\'');
        match part.len() <= room && part.bytes().all(is_plain) {
            true => self.text.push_str(part),
            false => self.text.extend(part.chars().take(room).flat_map(char::escape_debug)),
        }
        self.written += part.len();
        Ok(())
    }
}

impl Terms {
    pub(in crate::exchange) fn for_call(action: &str) -> Self {
        let (text, hasher) = (String::with_capacity(LONGEST_VALUE), DefaultHasher::new());
        let mut terms = Self { text, hasher, written: 0, votes: !0, heading: None };
        terms.same("the call", action);
        terms
    }

    /// All ranks must give the same `value`.
    pub fn same(&mut self, name: impl Display, value: impl Display) {
        self.written = 0;
        // Writing to a string cannot fail.
        let _ = write!(self.text, "{name}\t").and(write!(self, "{value}"));
        self.hasher.write_usize(self.written);
        if self.written > LONGEST_VALUE {
            let _ = write!(self.text, "... (digest {:x})", self.hasher.finish());
        }
        self.text.push('\n');
    }

    /// Votes on the call's one question, which is carried if no rank votes against.
    pub fn vote(&mut self, yes: bool) {
        self.vote_on_eight(if yes { !0 } else { 0 });
    }

    /// The same for a call with a question for each bit.
    pub fn vote_on_eight(&mut self, votes: u8) {
        self.votes &= votes;
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    pub(in crate::exchange) fn ballot(&self) -> Ballot {
        Ballot::new(self.hasher.finish()).with_votes(self.votes)
    }

    /// The first term in which those of `rank` differ from the text of rank 0's.
    pub(super) fn difference(&self, first: &str, rank: usize) -> Option<Error> {
        fn terms(text: &str) -> impl Iterator<Item = (&str, &str)> {
            text.lines().filter_map(|line| line.split_once('\t')).chain([("the rest", "absent")])
        }
        let ((name, expected), (_, found)) =
            terms(first).zip(terms(&self.text)).find(|(first, mine)| first != mine)?;
        let (_, action) = terms(first).next()?;
        let error = error!(
            Mismatch,
            "{action}: ranks disagree about {name}: {expected} on rank 0, {found} on rank {rank}"
        );
        Some(self.heading.into_iter().fold(error, Error::about))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_value_is_compared_whole_and_quoted_in_part() {
        let [first, second] = [1, 2].map(|last| {
            let mut terms = Terms::for_call("creating");
            terms.same("the sizes", format_args!("{:?}", [vec![7; 100_000], vec![last]].concat()));
            terms
        });
        let message = second.difference(first.text(), 3).unwrap().to_string();
        assert_ne!(first.ballot().words(), second.ballot().words());
        assert!(
            message.starts_with("creating: ranks disagree about the sizes: [7, 7") && message.len() < 1000
        );
        assert!(first.difference(first.text(), 3).is_none());
    }
}
