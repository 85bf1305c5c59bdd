//! A message as both transports deliver it.

/// What the bytes of a message are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Data,
    /// Where the sender's arrays lie, for a direct copy.
    Addresses,
    /// The same, from a sender who may withdraw them.
    Offer,
    /// There are none: the sender cannot take part, and wants nothing either.
    Declined,
    /// Data that a blocked sender writes part by part.
    Parts,
    /// Where the sender's arrays lie, and then room into which it packs if the receiver does not come for them.
    Loan,
}

impl Kind {
    #[inline]
    pub fn from_code(code: u8) -> Self {
        let kinds = [Self::Data, Self::Addresses, Self::Offer, Self::Declined, Self::Parts, Self::Loan];
        kinds.get(usize::from(code)).copied().unwrap_or(Self::Declined)
    }
}

/// What a sender says about a message, besides its length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label {
    pub kind: Kind,
    /// It is passed on unread.
    pub signature: [u64; 2],
}

/// A received message. Its bytes stay where they are until it has been read.
#[derive(Clone, Copy)]
pub struct Message {
    pub label: Label,
    pub len: usize,
    /// Null if the bytes were more than the receiver expects, or it has no memory for them.
    pub data: *const u8,
}
