//! A run's messages as one text that only grows, as a stream can take nothing back.

use tokio::sync::watch;

use crate::completions::Written;

/// One step's reply is passed on as it is written, and what others say meanwhile comes after it.
pub(super) struct ReplyText<'a> {
    written: &'a watch::Sender<Written>,
    open: Option<PartialReply>,
    held_back: Vec<String>,
}

struct PartialReply {
    step: u32,
    text: String,
}

impl<'a> ReplyText<'a> {
    pub fn new(written: &'a watch::Sender<Written>) -> Self {
        Self {
            written,
            open: None,
            held_back: Vec::new(),
        }
    }

    fn add(&self, text: &str, starts_paragraph: bool) {
        self.written.send_if_modified(|written| {
            let has_gap = starts_paragraph && !text.is_empty() && !written.text.is_empty();
            written
                .text
                .extend([if has_gap { "\n\n" } else { "" }, text]);
            !text.is_empty()
        });
    }

    /// Blank space at a draft's ends is left out, as it is of a message.
    pub fn draft(&mut self, step: u32, piece: &str, offset: usize) {
        if offset == 0 {
            self.close(step);
            self.open.get_or_insert(PartialReply {
                step,
                text: String::new(),
            });
        }
        let Some(mut draft) = self
            .open
            .take_if(|draft| draft.step == step && draft.text.len() == offset)
        else {
            return;
        };
        let sent = draft.text.trim().len();
        draft.text.push_str(piece);
        self.add(&draft.text.trim()[sent..], sent == 0);
        self.open = Some(draft);
    }

    pub fn say(&mut self, step: u32, text: &str) {
        match &self.open {
            Some(draft) if draft.step == step => {
                let sent = draft.text.trim();
                let rest = text.strip_prefix(sent).filter(|_| !sent.is_empty());
                self.add(rest.unwrap_or(text), rest.is_none());
                self.close(step);
            }
            Some(_) => self.held_back.push(text.to_owned()),
            None => self.add(text, true),
        }
    }

    /// The step writes no more of its reply.
    pub fn close(&mut self, step: u32) {
        if self.open.as_ref().is_some_and(|draft| draft.step == step) {
            self.finish();
        }
    }

    pub fn finish(&mut self) {
        self.open = None;
        for text in std::mem::take(&mut self.held_back) {
            self.add(&text, true);
        }
    }
}

#[test]
fn replies_are_passed_on_once_and_never_mixed() {
    let written = watch::Sender::default();
    let mut reply_text = ReplyText::new(&written);
    reply_text.draft(0, " Hé", 0);
    reply_text.draft(1, "Other", 0);
    reply_text.draft(0, "llo ", 4);
    reply_text.say(1, "Other words");
    assert_eq!(written.borrow().text, "Héllo");
    reply_text.say(0, "Héllo you");
    reply_text.draft(2, "Let me look.", 0);
    reply_text.close(2);
    reply_text.say(2, "Found.");
    assert_eq!(
        written.borrow().text,
        "Héllo you\n\nOther words\n\nLet me look.\n\nFound."
    );
}
