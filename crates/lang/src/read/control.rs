//! Actions that decide what runs next.

use baton_api::LaneRole;

use super::{Fields, Reader};
use crate::{Expr, Foreach, Linked, Op, Test, WriteKind, titles};

const DEFAULT_PARALLELISM: u64 = 8;

impl Reader<'_> {
    pub(super) fn if_else(&mut self, fields: &Fields) -> Op {
        let condition = fields
            .get("condition")
            .map(|node| self.condition(node, "condition"));
        self.then_and_else(fields, Test::Condition(condition.unwrap_or_default()))
    }

    pub(super) fn then_and_else(&mut self, fields: &Fields, test: Test) -> Op {
        self.lane(fields, "then", LaneRole::Then, "Yes");
        self.lane(fields, "else", LaneRole::Else, "No");
        Op::Choose {
            subject: None,
            tests: vec![test],
        }
    }

    pub(super) fn condition_group(&mut self, fields: &Fields) -> Op {
        let by_value = fields.get("conditions").is_none() && fields.get("cases").is_some();
        let subject = by_value.then(|| self.value(fields, "value"));
        if fields.node.get("conditions").is_none() && !by_value && fields.knows("cases") {
            self.problems.error(
                fields.node.span,
                "`Switch` needs `conditions`, or `value` with `cases`",
            );
        }
        let mut tests = Vec::new();
        for case in self.rows(fields, if by_value { "cases" } else { "conditions" }) {
            self.record_case(tests.len(), case.get("match"));
            let test = match case.get("condition") {
                _ if by_value => Test::Matches(self.value(&case, "match")),
                Some(node) => Test::Condition(self.condition(node, "condition")),
                None => {
                    self.problems.note(
                        case.node.span,
                        "this branch has no `condition`, so it never matches",
                    );
                    Test::Condition(Expr::literal(false))
                }
            };
            let mut label = titles::test_words(&test);
            // A formula with a mistake in it has only its text to show.
            if label.is_empty() {
                let written = case.get(if by_value { "match" } else { "condition" });
                let text = written.and_then(|node| node.text()).unwrap_or_default();
                label = titles::one_line(text.trim_start_matches('='));
            }
            if label.is_empty() {
                label = format!("Condition {}", tests.len() + 1);
            }
            self.labelled_lane(&case, LaneRole::Case, &label);
            tests.push(test);
        }
        self.lane(fields, "elseActions", LaneRole::Else, "Otherwise");
        Op::Choose { subject, tests }
    }

    fn labelled_lane(&mut self, row: &Fields, role: LaneRole, otherwise: &str) {
        let label = self.text(row, "displayName").unwrap_or(otherwise);
        let lane = self.lane(row, "actions", role, label);
        let id = self.text(row, "id").zip(row.get("id"));
        self.program.lanes[lane.0].id = id.map(|(id, node)| (id.into(), node.span));
    }

    pub(super) fn foreach(&mut self, fields: &Fields) -> Op {
        let source = self.value(fields, "source");
        let mut variable = |key| self.path_written(fields.get(key)?, key, WriteKind::Implicit);
        let (item, index) = (variable("itemName"), variable("indexName"));
        let item = item.unwrap_or_else(|| self.implied_path(fields, "item", WriteKind::Implicit));
        let at_once = self.parallelism(fields);
        let parallelism = (self.word(fields, "mode") == Some("Parallel")).then_some(at_once);
        self.lane(fields, "actions", LaneRole::Body, "Each time");
        Op::Foreach(Box::new(Foreach {
            source,
            item,
            index,
            parallelism,
        }))
    }

    pub(super) fn parallel(&mut self, fields: &Fields) -> Op {
        for (index, branch) in self.rows(fields, "branches").iter().enumerate() {
            let label = self
                .text(branch, "id")
                .map_or(format!("Branch {}", index + 1), str::to_owned);
            self.labelled_lane(branch, LaneRole::Branch, &label);
        }
        Op::Parallel {
            parallelism: self.parallelism(fields),
        }
    }

    fn parallelism(&mut self, fields: &Fields) -> usize {
        let count = self
            .count(fields, "maxParallelism", 1)
            .unwrap_or(DEFAULT_PARALLELISM);
        usize::try_from(count).unwrap_or(usize::MAX)
    }

    pub(super) fn goto(&mut self, fields: &Fields) -> Op {
        let Some((target, node)) = self.text(fields, "actionId").zip(fields.get("actionId")) else {
            return Op::Nothing;
        };
        self.link(node.span, Linked::Action(target.into()));
        Op::Goto(target.into())
    }
}
