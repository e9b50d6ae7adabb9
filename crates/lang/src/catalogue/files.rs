//! Kinds that read and write files.

use baton_api::Category::Variable;

use super::Shape::*;
use super::{Kind, KindStatus, field};

pub const KINDS: &[Kind] = &[
    Kind::new("ReadFile", "Read a file", Variable, "Stores the text of a document, or the rows of a table. If the file cannot be read whole, the step fails.")
        .status(KindStatus::Extension)
        .fields(&[
            field("file", "File", Value, "An input of the type `file`, an attachment, or the answer to a question that asks for a file.").required(),
            field("as", "Read it as", Word(&["text", "table"]), "`text`, the default, reads PDF, DOCX, HTML and plain text. `table` reads CSV, TSV, XLSX and JSON."),
            field("variable", "Store it in", Path, "Gets the text, or the table.").required(),
            field("sheet", "Sheet", Line, "The name of a workbook's sheet; the first by default.").rare(),
            field("columns", "Columns", ValueMap, "Columns that the table must have, each with its type: `text`, `number`, `boolean`, `date`, `datetime`, `time`, `day-first date`, `month-first date`, `decimal-point number` or `decimal-comma number`.").rare(),
        ])
        .example("file: =First(System.LastMessage.Files)\nvariable: Local.content"),
    Kind::new("WriteFile", "Write a file", Variable, "Makes a file of a table or a text, and offers it as a download.")
        .status(KindStatus::Extension)
        .fields(&[
            field("name", "File name", Template, "Its ending picks the kind: `.csv`, `.tsv`, `.xlsx`, `.json`, or else text.").required(),
            field("content", "Content", Value, "A table for a spreadsheet, and otherwise any value.").required(),
            field("variable", "Store the file in", Path, "Gets its `Id`, `Name`, `MediaType` and `Size`."),
            field("autoSend", "Offer it as a download", Flag(true), "Puts the file in the reply."),
        ])
        .example("name: notes.txt\ncontent: =System.LastMessage.Text"),
];
