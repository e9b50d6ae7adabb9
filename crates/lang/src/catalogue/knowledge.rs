//! The kind that searches a team's documents.

use baton_api::Category::Variable;

use super::Shape::*;
use super::{Kind, KindStatus, field};

pub const KINDS: &[Kind] = &[
    Kind::new("SearchKnowledge", "Search documents", Variable, "Finds the passages of a knowledge base that best fit a question.")
        .status(KindStatus::Extension)
        .fields(&[
            field("knowledge", "Knowledge base", Text, "Its name, which is that of a folder in `knowledge`.").required(),
            field("query", "Query", Line, "A question, or a few words.").required(),
            field("variable", "Store the passages in", Path, "Gets a table of `Source`, `Page`, `Text` and `Score`, the best first. Send it as a message to show it as sources.").required(),
            field("limit", "Most passages", Number, "5 by default, and at most 100.").rare(),
        ])
        .example("knowledge: policies\nquery: =System.LastMessage.Text\nvariable: Local.passages"),
];
