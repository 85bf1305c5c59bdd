//! Writes a header of CDF-5.

use super::{ATTRIBUTES, CHECKSUM, DIMENSIONS, TEXT, TYPES, VARIABLES};
use crate::element::Scalar;

/// One variable.
pub struct Definition {
    pub name: String,
    pub scalar: Scalar,
    /// The name and length of each, outermost first. Those of one name have one length.
    pub dimensions: Vec<(String, usize)>,
    pub checksum: u32,
}

impl Definition {
    /// With padding.
    fn bytes(&self) -> usize {
        (self.scalar.size() * self.dimensions.iter().map(|dimension| dimension.1).product::<usize>())
            .next_multiple_of(4)
    }
}

struct Writer(Vec<u8>);

impl Writer {
    fn word(&mut self, word: u32) -> &mut Self {
        self.0.extend(word.to_be_bytes());
        self
    }

    fn count(&mut self, count: usize) -> &mut Self {
        self.0.extend(count.to_be_bytes());
        self
    }

    fn text(&mut self, text: &str) -> &mut Self {
        self.count(text.len()).0.extend(text.as_bytes());
        self.0.resize(self.0.len().next_multiple_of(4), 0);
        self
    }
}

/// The header, and where each variable starts, followed by the file's length. Checksums change none of those.
pub fn header(variables: &[Definition]) -> (Vec<u8>, Vec<usize>) {
    let mut dimensions = Vec::new();
    for dimension in variables.iter().flat_map(|variable| &variable.dimensions) {
        if !dimensions.contains(&dimension) {
            dimensions.push(dimension);
        }
    }
    let mut out = Writer(b"CDF\x05".to_vec());
    out.count(0).word(DIMENSIONS).count(dimensions.len());
    for (name, len) in &dimensions {
        // A variable of a dimension's name would be taken for its coordinates.
        let mut name = name.clone();
        while variables.iter().any(|variable| variable.name == name) {
            name.push('_');
        }
        out.text(&name).count(*len);
    }
    out.word(0).count(0).word(VARIABLES).count(variables.len());
    let mut places = Vec::new();
    for variable in variables {
        out.text(&variable.name).count(variable.dimensions.len());
        for own in &variable.dimensions {
            out.count(dimensions.iter().take_while(|&&dimension| dimension != own).count());
        }
        out.word(ATTRIBUTES).count(1).text(CHECKSUM).word(TEXT).text(&format!("{:08x}", variable.checksum));
        let code = TYPES.iter().take_while(|&&scalar| scalar != variable.scalar).count() as u32 + 1;
        places.push(out.word(code).count(variable.bytes()).0.len());
        out.count(0);
    }
    let mut starts = vec![out.0.len()];
    for (at, (variable, place)) in variables.iter().zip(places).enumerate() {
        out.0[place..][..size_of::<usize>()].copy_from_slice(&starts[at].to_be_bytes());
        starts.push(starts[at].saturating_add(variable.bytes()));
    }
    (out.0, starts)
}
