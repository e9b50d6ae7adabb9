//! The steps that read and write files.

use super::{Fields, Reader};
use crate::{ColumnType, FileRead, FileWrite, Op};

impl Reader<'_> {
    pub(super) fn read_file(&mut self, fields: &Fields) -> Op {
        let is_table = self.word(fields, "as") == Some("table");
        for key in ["sheet", "columns"] {
            if let Some(node) = fields.get(key).filter(|_| !is_table) {
                (self.problems).error(node.span, format!("`{key}` needs `as: table`"));
            }
        }
        if let Some(node) = fields.get("file")
            && node
                .text()
                .is_some_and(|text| !text.is_empty() && !text.starts_with('='))
        {
            self.problems
                .error(node.span, "`file` must be a formula that gives a file")
                .hint(
                    "A workflow opens no path. Declare an input with `type: file`, and use that.",
                );
        }
        self.note_if_empty(fields, "file");
        let mut columns = Vec::new();
        for entry in self.entries(fields.get("columns"), "columns") {
            let words = ColumnType::NAMES.map(|(word, _)| word);
            let word = self.word_among(&entry.value, &entry.key, &words);
            let found = word.and_then(ColumnType::named);
            columns.extend(found.map(|into| ((*entry.key).into(), into)));
        }
        Op::ReadFile(Box::new(FileRead {
            file: self.value(fields, "file"),
            variable: self.required_path(fields, "variable"),
            is_table,
            sheet: self.text_value(fields, "sheet").unwrap_or_default(),
            columns,
        }))
    }

    pub(super) fn write_file(&mut self, fields: &Fields) -> Op {
        self.note_if_empty(fields, "name");
        Op::WriteFile(Box::new(FileWrite {
            name: self.message(fields, "name").unwrap_or_default(),
            content: self.value(fields, "content"),
            variable: self.path(fields, "variable"),
            auto_send: self.flag(fields, "autoSend"),
        }))
    }

    /// Only the reader knows where the field is, beside which a form shows this.
    fn note_if_empty(&mut self, fields: &Fields, key: &str) {
        if let Some(node) = fields.get(key).filter(|node| node.text() == Some("")) {
            (self.problems).note(
                node.span,
                format!("`{key}` is empty, so the step will fail"),
            );
        }
    }
}
