//! Why a text is not a URL.

/// Why a text has no canonical form, or no short code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum UrlError {
    /// Nothing is left after trimming.
    #[error("nothing")]
    Empty,
    /// The text starts with `#`.
    #[error("only a comment or fragment")]
    Comment,
    /// The bytes are not UTF-8.
    #[error("bytes that are not UTF-8")]
    NotUtf8,
    /// The text holds a tab, as a row of a table does.
    #[error("a tab")]
    Tab,
    /// The text holds a NUL byte, as UTF-16 read as UTF-8 does.
    #[error("a NUL byte")]
    Nul,
    /// The text holds another ASCII control character.
    #[error("a control character")]
    Control,
    /// The text is a relative link, such as `/about`.
    #[error("no host")]
    Relative,
    /// The text names no host, as `mailto:me@example.com` and `file:///etc` do not.
    #[error("no host")]
    NoHost,
    /// The host is not a domain name or an IP address.
    #[error("an invalid host")]
    Host,
    /// The port is not a number from 0 to 65535.
    #[error("an invalid port")]
    Port,
    /// The user name or password holds a space or one of `,;|"`.
    #[error("a space or one of ,;|\" before the @")]
    Credentials,
    /// User name, password, host and port are over 1,024 bytes.
    #[error("over 1,024 bytes of user name, password, host and port")]
    LongAuthority,
    /// The PHP recipe would hash the empty string.
    #[error("nothing that the PHP recipe would hash")]
    NothingForPhp,
    /// A short link must start with `http://`, `https://`, `//` or its host.
    #[error("no http:// or https://")]
    NotWebLink,
    /// A short link must not start as `https://https://` does.
    #[error("the scheme twice")]
    SchemeTwice,
    /// A short link is at most 16,000 bytes.
    #[error("over 16,000 bytes")]
    LongLink,
    /// Other URLs hold every short code that this one could get.
    #[error("no free short code")]
    CodesTaken,
}

impl UrlError {
    /// Whether a line with this error holds nothing to answer.
    pub(crate) fn is_blank_line(self) -> bool {
        matches!(self, Self::Empty | Self::Comment)
    }
}
