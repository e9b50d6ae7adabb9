//! The function `send_email`.

use std::sync::Arc;

use async_trait::async_trait;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use baton_lang::SEND_EMAIL;
use baton_runtime::{Arguments, Attachment, Function, LARGEST_MAIL, Letter, ToolInfo};
use serde_json::{Value, json};

use super::{Mailer, address};

const MOST_RECIPIENTS: usize = 50;
const MOST_ATTACHMENTS: usize = 20;
const LONGEST_SUBJECT: usize = 500;
const LONGEST_FILE_NAME: usize = 200;

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("`to` must be an address, or a table of 1 to {MOST_RECIPIENTS} of them")]
    Recipients,
    #[error(
        "`to` has {0}, which is not one plain address such as name@example.com; give several as a table"
    )]
    Address(String),
    #[error("mail may not go to `{0}`, as BATON_MAIL_ALLOWED_DOMAINS has only {1}")]
    Domain(String, String),
    #[error("`subject` must be text of 1 to {LONGEST_SUBJECT} characters")]
    Subject,
    #[error("`body` must be text")]
    Body,
    #[error(
        "`attachments` must be a table of up to {MOST_ATTACHMENTS} files, or rows with a `name` and text as its `content`"
    )]
    Attachments,
    #[error(
        "an attachment's `name` must be a file name of up to {LONGEST_FILE_NAME} characters, with no folder"
    )]
    FileName,
    #[error("the mail is larger than the limit of 10 MiB")]
    TooLarge,
}

pub(super) struct SendEmail(pub Arc<Mailer>);

#[async_trait]
impl Function for SendEmail {
    fn describe(&self) -> ToolInfo {
        let text = |what: &str| json!({"type": "string", "description": what});
        let domains = self.0.allowed_domains.join(", ");
        let file = json!({
            "type": "object",
            "properties": {"name": text("Such as report.csv."), "content": text("Its text.")},
            "required": ["name", "content"],
        });
        let held = json!({
            "type": "object",
            "properties": {"Id": {"type": "string"}, "Name": {"type": "string"}, "MediaType": {"type": "string"}, "Size": {"type": "number"}},
            "required": ["Id", "Name", "MediaType", "Size"],
        });
        ToolInfo {
            name: SEND_EMAIL.to_owned(),
            description: format!("Sends a mail of plain text, to addresses at {domains}."),
            parameters: json!({
                "type": "object",
                "properties": {
                    "to": {
                        "anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}],
                        "description": "One bare address, or a list of them.",
                    },
                    "subject": text("One line."),
                    "body": text("The mail's text."),
                    "attachments": {
                        "anyOf": [{"type": "array", "items": {"anyOf": [file, held]}}, held],
                        "description": "Texts with their names, or files whose whole records are known.",
                    },
                },
                "required": ["to", "subject", "body"],
            }),
            acts_on_machine: true,
            ..ToolInfo::default()
        }
    }

    async fn call(&self, arguments: &Arguments) -> Result<String, String> {
        let (addresses, letter) = self.read(arguments).map_err(|fault| fault.to_string())?;
        let done = format!("The mail to {} is on its way.", addresses.join(", "));
        if let Some(outbox) = self.0.outbox.get() {
            return outbox.add(addresses, letter).await.map(|()| done);
        }
        let id = format!("{} {}", jiff::Timestamp::now(), std::process::id());
        for (place, to) in addresses.iter().enumerate() {
            let before = match place {
                0 => String::new(),
                _ => format!(" went to {}, but", addresses[..place].join(", ")),
            };
            let sent = self.0.send(&id, to, &letter).await;
            sent.map_err(|cause| format!("the mail{before} was not sent to {to}, as {cause}"))?;
        }
        Ok(done)
    }

    async fn call_in_test(&self, arguments: &Arguments) -> Result<String, String> {
        let (addresses, _) = self.read(arguments).map_err(|fault| fault.to_string())?;
        let to = addresses.join(", ");
        Ok(format!("A real run would mail {to}. A test run does not."))
    }
}

impl SendEmail {
    fn read(&self, arguments: &Arguments) -> Result<(Vec<String>, Letter), Fault> {
        let given = |name| arguments.get(name).unwrap_or(&Value::Null);
        let addresses = self.recipients(given("to"))?;
        let fits = |text: &String| (1..=LONGEST_SUBJECT).contains(&text.trim().chars().count());
        let letter = Letter {
            subject: text(given("subject")).filter(fits).ok_or(Fault::Subject)?,
            text: text(given("body")).ok_or(Fault::Body)?,
            attachments: match given("attachments") {
                Value::Null => Vec::new(),
                Value::Array(rows) if rows.len() <= MOST_ATTACHMENTS => {
                    rows.iter().map(attachment).collect::<Result<_, _>>()?
                }
                _ => return Err(Fault::Attachments),
            },
        };
        let files = letter.attachments.iter().map(|file| match file.media_type {
            Some(_) => file.content.len() / 4 * 3,
            None => file.content.len(),
        });
        if letter.text.len() + files.sum::<usize>() > LARGEST_MAIL {
            return Err(Fault::TooLarge);
        }
        Ok((addresses, letter))
    }

    /// Text is one address, so what somebody has typed cannot add a recipient.
    fn recipients(&self, given: &Value) -> Result<Vec<String>, Fault> {
        let rows = (given.as_array()).map_or(std::slice::from_ref(given), Vec::as_slice);
        if !(1..=MOST_RECIPIENTS).contains(&rows.len()) {
            return Err(Fault::Recipients);
        }
        let mut addresses: Vec<String> = Vec::new();
        for row in rows {
            let only = row.as_object().filter(|columns| columns.len() == 1);
            let cell = only.and_then(|columns| columns.values().next());
            let to = cell.unwrap_or(row).as_str().ok_or(Fault::Recipients)?;
            let to = to.trim();
            let malformed = || Fault::Address(format!("{:?}", format!("{to:.80}")));
            let domain = address::domain_of(to).ok_or_else(malformed)?;
            let allowed = &self.0.allowed_domains;
            if !allowed.contains(&domain.to_ascii_lowercase()) {
                return Err(Fault::Domain(to.to_owned(), allowed.join(", ")));
            }
            if !addresses.iter().any(|known| known.eq_ignore_ascii_case(to)) {
                addresses.push(to.to_owned());
            }
        }
        Ok(addresses)
    }
}

fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

fn attachment(row: &Value) -> Result<Attachment, Fault> {
    let column = |name| row.get(name).and_then(text).ok_or(Fault::Attachments);
    let (name, content) = (column("name")?, column("content")?);
    if row.get("base64Of").is_some() && STANDARD.decode(&content).is_err() {
        return Err(Fault::Attachments);
    }
    let is_odd = |letter: char| letter.is_control() || "/\\".contains(letter);
    match (1..=LONGEST_FILE_NAME).contains(&name.trim().chars().count()) && !name.contains(is_odd) {
        true => Ok(Attachment {
            name,
            content,
            media_type: column("base64Of").ok(),
        }),
        false => Err(Fault::FileName),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(changes: Value) -> Result<Vec<String>, String> {
        let domains = ["Example.com".to_owned()];
        let mailer = Mailer::new("smtp://localhost", "baton@example.com", &domains).unwrap();
        let usual = json!({"to": "a@example.com", "subject": "Hello", "body": ""});
        let mut arguments = usual.as_object().unwrap().clone();
        arguments.extend(changes.as_object().unwrap().clone());
        let read = SendEmail(mailer.into()).read(&arguments);
        read.map(|(to, _)| to).map_err(|fault| fault.to_string())
    }

    #[test]
    fn it_reaches_only_bare_addresses_at_the_allowed_domains() {
        let several = json!([" a@EXAMPLE.com ", {"Email": "b+c@example.com"}, "A@example.com"]);
        assert_eq!(
            read(json!({"to": several})).unwrap(),
            ["a@EXAMPLE.com", "b+c@example.com"]
        );
        for to in [
            "a@evil-example.com",
            "a@example.com.evil.test",
            "a@sub.example.com",
        ] {
            let refusal = read(json!({"to": ["b@example.com", to]})).unwrap_err();
            assert!(refusal.contains("has only example.com"), "{refusal}");
        }
        for to in [
            "a@evil.test, b@example.com",
            "a@example.com, b@example.com",
            "a@example.com\r\nBcc: b@evil.test",
            "Finance <a@example.com>",
            "a@evil.test@example.com",
            "\"a@evil.test\"@example.com",
            "a%evil.test@example.com",
            "evil.test!a@example.com",
            "a@ex\u{430}mple.com",
            "a@example.com.",
            "@example.com",
            "",
        ] {
            let refusal = read(json!({"to": to})).unwrap_err();
            assert!(refusal.contains("not one plain address"), "{refusal}");
        }
    }

    #[test]
    fn a_bad_argument_is_named() {
        let file = |name: &str| json!({"attachments": [{"name": name, "content": ""}]});
        for (changes, words) in [
            (json!({"to": []}), "`to`"),
            (json!({"to": null}), "`to`"),
            (json!({"to": vec!["a@example.com"; 51]}), "`to`"),
            (json!({"subject": " "}), "`subject`"),
            (json!({"body": [1]}), "`body`"),
            (json!({"body": "a".repeat(LARGEST_MAIL + 1)}), "10 MiB"),
            (json!({"attachments": "a.txt"}), "`attachments`"),
            (json!({"attachments": [{"name": "a.txt"}]}), "`attachments`"),
            (file("../a.txt"), "file name"),
            (file("a\r\nBcc: b@evil.test"), "file name"),
        ] {
            let refusal = read(changes).unwrap_err();
            assert!(refusal.contains(words), "{refusal}");
        }
    }
}
