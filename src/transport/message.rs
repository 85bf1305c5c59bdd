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
}

impl Kind {
    #[inline]
    pub fn from_code(code: u8) -> Self {
        [Self::Data, Self::Addresses, Self::Offer, Self::Declined][usize::from(code % 4)]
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
