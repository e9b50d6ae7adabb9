//! From a letter to a message with its headers.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use baton_runtime::Letter;
use lettre::message::header::{ContentTransferEncoding, ContentType, HeaderName, HeaderValue};
use lettre::message::{Attachment, Body, Mailbox, MultiPart, SinglePart};
use lettre::{Address, Message};
use sha2::{Digest, Sha256};

use super::SendError;

pub(super) fn compose(
    from: &Mailbox,
    id: &str,
    to: &str,
    letter: &Letter,
) -> Result<Message, SendError> {
    let refused = |cause: &dyn std::fmt::Display| {
        SendError::Refused(format!("no mail can be written to {to}: {cause}"))
    };
    let address: Address = to.parse().map_err(|cause| refused(&cause))?;
    let copy = Sha256::digest(format!("{id} {to}"));
    // So that an "out of office" does not answer it.
    let automatic = HeaderName::new_from_ascii_str("Auto-Submitted");
    let head = Message::builder()
        .from(from.clone())
        .to(address.into())
        .subject(one_line(&letter.subject))
        .message_id(Some(format!("<{copy:.32x}@{}>", from.email.domain())))
        .raw_header(HeaderValue::new(automatic, "auto-generated".to_owned()));
    let text = SinglePart::plain(letter.text.clone());
    let message = match letter.attachments.is_empty() {
        true => head.singlepart(text),
        false => {
            let files = letter.attachments.iter().map(attachment);
            head.multipart(files.fold(MultiPart::mixed().singlepart(text), MultiPart::singlepart))
        }
    };
    message.map_err(|cause| refused(&cause))
}

fn one_line(text: &str) -> String {
    let words = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    words.join(" ")
}

fn attachment(file: &baton_runtime::Attachment) -> SinglePart {
    let name = one_line(&file.name);
    let bytes = match file.media_type {
        Some(_) => STANDARD.decode(&file.content).unwrap_or_default(),
        None => file.content.clone().into_bytes(),
    };
    let kind = match name.to_lowercase().rsplit_once('.') {
        _ if let Some(own) = &file.media_type => own,
        Some((_, "csv")) => "text/csv",
        Some((_, "json")) => "application/json",
        Some((_, "ics")) => "text/calendar",
        _ => "text/plain",
    };
    let kind = match kind.split_once('/') {
        Some(("text", _)) if str::from_utf8(&bytes).is_ok() => format!("{kind}; charset=utf-8"),
        // These may not be in base64.
        Some(("message" | "multipart", _)) => "application/octet-stream".to_owned(),
        _ => kind.to_owned(),
    };
    let kind = ContentType::parse(&kind).unwrap_or(ContentType::TEXT_PLAIN);
    // In any other encoding its line ends would be changed.
    let body = Body::new_with_encoding(bytes, ContentTransferEncoding::Base64);
    Attachment::new(name).body(body.unwrap_or_else(Body::new), kind)
}
