//! Whether a typed answer is one of some choices, or of the kind that a question wants.

use baton_fx::typed::{self, Points, Unread};
use baton_fx::{File, Value};
use baton_lang::Entity;
use email_address::{EmailAddress, Options};
use icu_casemap::CaseMapper;
use icu_normalizer::DecomposingNormalizer;
use jiff::tz::TimeZone;
use url::{Host, Url};

/// The choice with `text` as one of its spellings. Letter case, outer spaces and the way that
/// accents are encoded count only where they tell two choices apart.
pub(crate) fn chosen<'a, T: PartialEq + ?Sized>(
    spellings: &[(&str, &'a T)],
    text: &str,
) -> Option<&'a T> {
    let exactly = |text| spellings.iter().find(|(spelling, _)| *spelling == text);
    if let Some((_, choice)) = exactly(text).or_else(|| exactly(text.trim())) {
        return Some(choice);
    }
    [normal, caseless].into_iter().find_map(|key| {
        let wanted = (!spellings.is_empty()).then(|| key(text))?;
        let mut alike = spellings
            .iter()
            .filter(|(spelling, _)| key(spelling) == wanted);
        let (_, first) = alike.next()?;
        alike.all(|(_, other)| other == first).then_some(*first)
    })
}

fn normal(text: &str) -> String {
    DecomposingNormalizer::new_nfkd()
        .normalize(text.trim())
        .into_owned()
}

fn caseless(text: &str) -> String {
    let folded = normal(&CaseMapper::new().fold_string(&normal(text)));
    // Turkish pairs `I` with `ı` and `İ` with `i`, and the language is not known.
    folded.replace("i\u{307}", "i").replace('ı', "i")
}

/// What a question stores for an answer.
pub(crate) fn recognise(
    entity: Entity,
    text: &str,
    points: Points,
    zone: &TimeZone,
) -> Result<Value, Unread> {
    let text = text.trim();
    let text_if = |is_valid: bool| is_valid.then(|| text.into()).ok_or(Unread::Invalid);
    match entity {
        Entity::Text => text_if(!text.is_empty()),
        Entity::Number => typed::number(text, points),
        Entity::Quantity => Ok(typed::first_number(text, points)?.render().into()),
        Entity::Boolean => baton_lang::truth_of(&text.into(), true)
            .filter(|_| text.chars().all(char::is_alphabetic))
            .map(Value::from)
            .ok_or(Unread::Invalid),
        Entity::Date => typed::date(text),
        Entity::DateTime => typed::date_time(text, zone),
        Entity::DateTimeAsWritten => typed::written_date_time(text),
        Entity::Duration => {
            typed::time(text).or_else(|_| text_if(text.parse::<jiff::Span>().is_ok()))
        }
        Entity::Email => text_if(is_email(text)),
        Entity::Url => text_if(is_url(text)),
        Entity::File => File::in_answer(text)
            .map(|file| file.to_value())
            .ok_or(Unread::Invalid),
    }
}

fn is_email(text: &str) -> bool {
    let options = Options::default()
        .without_display_text()
        .without_domain_literal();
    EmailAddress::parse_with_options(text, options).is_ok_and(|address| {
        let host = Host::parse(address.domain());
        matches!(host, Ok(Host::Domain(name)) if name.contains('.') && is_host_name(&name))
    })
}

/// The parser mends what a browser's address bar would, but the text is stored as it was typed.
fn is_url(text: &str) -> bool {
    let is_stray =
        |mark: char| mark.is_whitespace() || mark.is_control() || "\\<>\"".contains(mark);
    let has_host = |url: Url| match url.host() {
        Some(Host::Domain(name)) => is_host_name(name.strip_suffix('.').unwrap_or(name)),
        Some(Host::Ipv4(_) | Host::Ipv6(_)) => true,
        None => url.scheme() == "file",
    };
    text.contains("://") && !text.contains(is_stray) && Url::parse(text).is_ok_and(has_host)
}

/// Both standards allow marks, such as a comma, that no real host has. `name` is in ASCII form.
fn is_host_name(name: &str) -> bool {
    name.split('.').all(|label| {
        let is_allowed = |mark: char| mark.is_ascii_alphanumeric() || "-_".contains(mark);
        !label.is_empty() && label.trim_matches('-') == label && label.chars().all(is_allowed)
    })
}
