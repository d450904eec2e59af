//! The reading steps that the binary and notation encodings share.

use super::{LlsdError, MAX_VALUES, text, within_limit};

/// What is left of a document, and how many more values it may have.
pub struct Input<'a>(pub &'a [u8], usize);

impl<'a> Input<'a> {
    /// Skips the line that may name the encoding, such as `<? LLSD/Binary ?>`.
    pub fn new(document: &'a [u8]) -> Result<Self, LlsdError> {
        let mut input = Self(within_limit(document)?, MAX_VALUES);
        input.skip("\u{feff}".as_bytes());
        if input.skip(b"<?") {
            input.take_while(|byte| byte != b'>');
            input.expect(b">", "the end of the header")?;
            input.take_while(|byte| byte.is_ascii_whitespace());
        }
        Ok(input)
    }

    pub fn count_value(&mut self) -> Result<(), LlsdError> {
        self.1 = self.1.checked_sub(1).ok_or(LlsdError::TooMany)?;
        Ok(())
    }

    pub fn take(&mut self, count: usize) -> Result<&'a [u8], LlsdError> {
        self.0.split_off(..count).ok_or(LlsdError::Truncated)
    }

    pub fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let count = self.0.iter().take_while(|&&byte| wanted(byte)).count();
        self.take(count).unwrap_or_default()
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], LlsdError> {
        self.take(N)?.try_into().map_err(|_| LlsdError::Truncated)
    }

    pub fn byte(&mut self) -> Result<u8, LlsdError> {
        self.array().map(|[byte]| byte)
    }

    /// Passes over `prefix` if it comes next.
    pub fn skip(&mut self, prefix: &[u8]) -> bool {
        self.0.strip_prefix(prefix).map(|rest| self.0 = rest).is_some()
    }

    pub fn expect(&mut self, prefix: &[u8], what: &'static str) -> Result<(), LlsdError> {
        match self.skip(prefix) {
            true => Ok(()),
            false if self.0.is_empty() => Err(LlsdError::Truncated),
            false => Err(LlsdError::Expected(what)),
        }
    }

    /// Text with C's escapes, up to the closing `quote`.
    pub fn quoted(&mut self, quote: u8) -> Result<String, LlsdError> {
        let mut bytes = Vec::new();
        loop {
            bytes.push(match self.byte()? {
                byte if byte == quote => return Ok(string(&bytes)),
                b'\\' => match self.byte()? {
                    b'a' => 0x07,
                    b'b' => 0x08,
                    b'f' => 0x0c,
                    b'n' => b'\n',
                    b'r' => b'\r',
                    b't' => b'\t',
                    b'v' => 0x0b,
                    b'x' => text::hex_byte(self.take(2)?)?,
                    byte => byte,
                },
                byte => byte,
            });
        }
    }
}

pub fn string(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
