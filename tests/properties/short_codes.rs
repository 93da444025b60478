//! What a URL gets when its codes are taken.

use std::convert::Infallible;

use fearless_simd::Level;

use crate::bytes::{Buffer, Texts};
use crate::short::{Claim, CodeStore, make_claims, settle_claims};
use crate::{Shortener, UrlError};

/// Other URLs hold every code that is shorter than this.
struct TakenBelow(usize);

impl CodeStore for TakenBelow {
    type Error = Infallible;

    fn grant(&mut self, claims: &[Claim], _: &Buffer) -> Result<Vec<Claim>, Infallible> {
        Ok(claims.iter().copied().filter(|claim| claim.code.as_bytes().len() < self.0).collect())
    }
}

#[test]
fn a_long_code_grows_to_eleven_digits_and_no_further() {
    let (urls, mut claims) = (Texts::from_iter(["https://example.com/p/5fb19e8e"]), Vec::new());
    make_claims(Level::new(), &urls, &mut claims, &mut |_, error| panic!("{error}"));
    let code_from = |len| {
        settle_claims(&mut TakenBelow(len), &claims, &urls.buffer).unwrap()[0]
            .1
            .map(|code| code.to_string())
    };
    assert_eq!(code_from(7).unwrap(), "XIKaOpM2");
    assert_eq!(code_from(9).unwrap(), "XIKaOpM2S");
    assert_eq!(code_from(11).unwrap(), "XIKaOpM2Sc5");
    assert_eq!(code_from(12), None);
}

#[test]
fn a_shortener_remembers_which_url_holds_a_code() {
    let mut shortener = Shortener::default();
    let mut code = |url: &str| shortener.code(url).map(|code| code.to_string());
    for _ in 0..2 {
        assert_eq!(code("https://example.com/p/1fdc0ee9").unwrap(), "V7hcJ1");
        assert_eq!(code("https://example.com/p/5fb19e8e").unwrap(), "XIKaOpM2");
    }
    assert_eq!(code("ftp://example.com/"), Err(UrlError::NotWebLink));
}
