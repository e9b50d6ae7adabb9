//! A webhook's secret, the three ways in which a sender proves to have it, and keeping it and other
//! credentials out of a run.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use baton_fx::Record;
use baton_lang::is_secret_name;
use hmac::{Hmac, Mac};
use sha2::Sha256;
use subtle::ConstantTimeEq;

use super::envelope::Envelope;

const PREFIX: &str = "whsec_";
const TOLERANCE_SECONDS: u64 = 5 * 60;
/// Parts of the names under which senders and proxies prove who is calling.
const PROOFS: [&str; 6] = ["auth", "signature", "sig", "hmac", "jwt", "oidc"];
/// Other headers that end in `-key` are taken for credentials.
const PLAIN_KEYS: [&str; 4] = [
    "idempotency-key",
    "event-key",
    "routing-key",
    "partition-key",
];

#[derive(Debug, PartialEq, thiserror::Error)]
pub(super) enum Unproven {
    #[error("the delivery has no signature, and no secret as a Bearer token")]
    Nothing,
    #[error("the Bearer token is not this webhook's secret")]
    Bearer,
    #[error("the signature does not fit this webhook's secret and the body")]
    Signature,
    #[error("`webhook-signature` needs `webhook-id`, and `webhook-timestamp` in seconds")]
    Incomplete,
    #[error("`webhook-timestamp` is more than five minutes from the server's time")]
    Timestamp,
}

pub(super) fn new_secret() -> Result<String, getrandom::Error> {
    let mut key = [0; 32];
    getrandom::fill(&mut key)?;
    Ok(format!("{PREFIX}{}", BASE64.encode(key)))
}

/// The part of a secret that is not the same in all.
pub(super) fn core_of(secret: &str) -> &str {
    secret.trim_start_matches(PREFIX).trim_end_matches('=')
}

fn signer(key: &[u8], parts: &[&[u8]]) -> Result<Hmac<Sha256>, Unproven> {
    let mut signer = Hmac::new_from_slice(key).map_err(|_| Unproven::Signature)?;
    parts.iter().for_each(|part| Mac::update(&mut signer, part));
    Ok(signer)
}

impl Envelope<'_> {
    /// One proof is enough, as a proxy may add an `Authorization` of its own.
    pub(super) fn prove(&self, secret: &str, now: i64) -> Result<(), Unproven> {
        let proofs = [
            (self.header("webhook-signature")).map(|all| self.standard(all, secret, now)),
            (self.header("x-hub-signature-256")).map(|one| self.github(one, secret)),
            (self.header("authorization")).and_then(|line| bearer(line, secret)),
        ];
        let verdict = proofs.into_iter().flatten().min_by_key(Result::is_err);
        verdict.unwrap_or(Err(Unproven::Nothing))
    }

    fn standard(&self, signatures: &str, secret: &str, now: i64) -> Result<(), Unproven> {
        let (id, time) = (self
            .header("webhook-id")
            .zip(self.header("webhook-timestamp")))
        .ok_or(Unproven::Incomplete)?;
        let seconds: i64 = time.parse().map_err(|_| Unproven::Incomplete)?;
        if seconds.abs_diff(now / 1000) > TOLERANCE_SECONDS {
            return Err(Unproven::Timestamp);
        }
        let key = BASE64.decode(secret.trim_start_matches(PREFIX));
        let key = key.map_err(|_| Unproven::Signature)?;
        let signer = signer(&key, &[format!("{id}.{time}.").as_bytes(), self.body])?;
        let mut offered =
            (signatures.split(' ')).filter_map(|one| BASE64.decode(one.strip_prefix("v1,")?).ok());
        let fits = offered.any(|signature| signer.clone().verify_slice(&signature).is_ok());
        fits.then_some(()).ok_or(Unproven::Signature)
    }

    /// GitHub signs with the secret as it was typed in.
    fn github(&self, signature: &str, secret: &str) -> Result<(), Unproven> {
        let offered = signature.strip_prefix("sha256=").map(hex::decode);
        let offered = offered.and_then(Result::ok).ok_or(Unproven::Signature)?;
        (signer(secret.as_bytes(), &[self.body])?.verify_slice(&offered))
            .map_err(|_| Unproven::Signature)
    }
}

fn bearer(line: &str, secret: &str) -> Option<Result<(), Unproven>> {
    let (_, token) =
        (line.split_once(' ')).filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))?;
    let is_it = bool::from(token.trim().as_bytes().ct_eq(secret.as_bytes()));
    Some(is_it.then_some(()).ok_or(Unproven::Bearer))
}

/// Headers or a query, as a run may see them.
pub(super) fn without_credentials(pairs: &[(String, String)], secret: &str) -> Record {
    let is_credential = |name: &str| {
        let name = name.to_ascii_lowercase();
        let is_key = name == "key" || name.ends_with("-key");
        is_key && !PLAIN_KEYS.iter().any(|plain| name.ends_with(plain))
            || name.split(['-', '_']).any(|word| PROOFS.contains(&word))
    };
    (pairs.iter())
        .filter(|(name, _)| !is_secret_name(name) && !is_credential(name))
        .filter(|(name, value)| {
            // In a query, a `+` that was not escaped has become a space.
            ![name, value]
                .iter()
                .any(|text| text.replace(' ', "+").contains(core_of(secret)))
        })
        .map(|(name, value)| (name.as_str().into(), value.as_str().into()))
        .collect()
}
