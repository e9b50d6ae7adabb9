//! What all actions share: their kind, id, lanes and handling of errors.

use std::collections::HashMap;

use baton_api::{LaneRole, Span};
use baton_fx::Name;

use super::{Fields, Reader};
use crate::catalogue::{self, Kind, KindStatus};
use crate::yaml::Node;
use crate::{Action, ActionIx, Lane, LaneIx, Linked, Op, Place, Retry, limits};

impl Reader<'_> {
    /// Reads a list of actions as the next lane of the current action.
    pub(super) fn lane(
        &mut self,
        fields: &Fields,
        key: &str,
        role: LaneRole,
        label: &str,
    ) -> LaneIx {
        let (owner, lane) = (self.problems.action, LaneIx(self.program.lanes.len()));
        let list = fields.get(key);
        let (label, span) = (label.to_owned(), list.map(|node| node.span));
        self.program.lanes.push(Lane {
            owner,
            role,
            id: None,
            label,
            actions: Vec::new(),
            span,
        });
        if let Some(owner) = owner {
            self.program.actions[owner.0].lanes.push(lane);
        }
        let is_too_deep = self.program.enclosing(lane).count() > limits::ACTION_DEPTH;
        for node in self.items(list, key) {
            if is_too_deep {
                self.problems
                    .error(node.span, "actions are nested deeper than the limit of 32");
                break;
            }
            if self.program.actions.len() >= limits::ACTIONS {
                if !std::mem::replace(&mut self.too_many_actions, true) {
                    self.problems.error(
                        node.span,
                        "the file has more than the limit of 10,000 actions",
                    );
                }
                break;
            }
            self.action(node, lane);
            self.problems.action = owner;
        }
        lane
    }

    fn action(&mut self, node: &Node, lane: LaneIx) {
        let index = ActionIx(self.program.actions.len());
        let siblings = &mut self.program.lanes[lane.0].actions;
        let place = Place {
            lane,
            index: siblings.len(),
        };
        siblings.push(index);
        let id = node
            .get("id")
            .filter(|id| id.text().is_some_and(|text| !text.is_empty()));
        let kind_span = node.get("kind").map_or(
            Span {
                start: node.span.start,
                end: node.span.start,
            },
            |kind| kind.span,
        );
        self.program.actions.push(Action {
            id: id.and_then(Node::text).unwrap_or("").into(),
            id_span: id.map(|id| id.span),
            spelling: node
                .get("kind")
                .and_then(Node::text)
                .unwrap_or("")
                .to_owned(),
            kind: catalogue::kind_of(node),
            display_name: node
                .get("displayName")
                .and_then(Node::text)
                .filter(|name| !name.is_empty())
                .map(str::to_owned),
            disabled: false,
            op: Op::Nothing,
            lanes: Vec::new(),
            retry: None,
            timeout_ms: None,
            assignee: None,
            place,
            span: node.span,
            kind_span,
        });
        self.problems.action = Some(index);
        let Some(kind) = self.program[index]
            .kind
            .or_else(|| self.unknown_kind(node, kind_span))
        else {
            return;
        };
        let fields = self.fields(
            node,
            kind.all_fields(),
            &format!("`{}`", kind.name),
            kind_span,
        );
        self.text(&fields, "id");
        self.note_extensions(kind, kind_span, &fields);
        let op = self.op(kind, &fields);
        if fields.get("onError").is_some() {
            self.lane(&fields, "onError", LaneRole::OnError, "On error");
        }
        let disabled = self.switch(&fields, "disabled");
        let (retry, timeout_ms) = (
            self.retry(kind, &fields),
            self.count(&fields, "timeoutInMilliseconds", 1),
        );
        let assignee = self.assignee(&fields);
        let action = &mut self.program.actions[index.0];
        action.assignee = assignee;
        (action.op, action.disabled, action.retry, action.timeout_ms) =
            (op, disabled, retry, timeout_ms);
    }

    /// Reports the kind. A near miss is read as the kind it resembles, so that its other mistakes
    /// are found too, and what it writes is not missed elsewhere.
    fn unknown_kind(&mut self, node: &Node, span: Span) -> Option<&'static Kind> {
        let Some(written) = node.get("kind").and_then(Node::text) else {
            self.problems
                .error(span, "this step has no `kind`")
                .hint("A step is a map, such as `- kind: SendActivity`.");
            return None;
        };
        if let Some(reason) = catalogue::why_unsupported(written) {
            self.problems.error(
                span,
                format!("the action kind `{written}` is not supported: {reason}"),
            );
            return None;
        }
        let nearest = self.problems.nearest(
            written,
            catalogue::kinds()
                .filter(|kind| kind.is_offered())
                .flat_map(Kind::names),
        );
        self.problems
            .error(span, format!("unknown action kind `{written}`"))
            .instead(nearest);
        catalogue::kind(nearest?)
    }

    fn note_extensions(&mut self, kind: &'static Kind, kind_span: Span, fields: &Fields) {
        if kind.status == KindStatus::Extension {
            return self.link(kind_span, Linked::Extension(kind.name));
        }
        let mut keys: Vec<_> = fields
            .extensions()
            .filter_map(|(key, _)| key.split('.').next())
            .collect();
        keys.dedup();
        for (key, entry) in keys
            .into_iter()
            .filter_map(|key| Some((key, fields.node.entry(key)?)))
        {
            self.link(entry.key_span, Linked::Extension(key));
        }
    }

    fn op(&mut self, kind: &Kind, fields: &Fields) -> Op {
        match kind.name {
            "SetVariable" => Op::Set(vec![self.assignment(fields)]),
            "SetMultipleVariables" => self.set_many(fields),
            "SetTextVariable" => self.set_text(fields),
            "ResetVariable" => Op::Set(vec![(
                self.required_path(fields, "variable"),
                Default::default(),
            )]),
            "ClearAllVariables" => self.clear(fields),
            "ParseValue" => self.parse_value(fields),
            "EditTableV2" => self.edit_table(fields),
            "AppendValue" => self.append_value(fields),
            "If" => self.if_else(fields),
            "ConditionGroup" | "Switch" => self.condition_group(fields),
            "Foreach" => self.foreach(fields),
            "Parallel" => self.parallel(fields),
            "Wait" => self.wait(fields),
            "ReadFile" => self.read_file(fields),
            "WriteFile" => self.write_file(fields),
            "SearchKnowledge" => self.search_knowledge(fields),
            "BreakLoop" => Op::Break,
            "ContinueLoop" => Op::Continue,
            "GotoAction" | "Goto" => self.goto(fields),
            "EndWorkflow" | "EndConversation" => Op::End {
                whole_run: fields.knows("wholeRun") && self.switch(fields, "wholeRun"),
            },
            "SendActivity" => Op::Send(self.message(fields, "activity").unwrap_or_default()),
            "Question" => self.question(fields),
            "RequestExternalInput" => self.external_input(fields, "externalInput"),
            "WaitForInput" => self.external_input(fields, "input"),
            "Confirmation" => self.confirmation(fields),
            "InvokeAzureAgent" => self.agent_call(fields),
            "InvokeFunctionTool" => self.function_call(fields),
            "InvokeMcpTool" => self.mcp_call(fields),
            "InvokeTool" => self.old_tool_call(fields),
            "HttpRequestAction" => self.http_call(fields),
            "InvokeWorkflow" => self.workflow_call(fields),
            "set" => self.minimal_set(fields),
            "send" => Op::Send(self.minimal_text(fields, "text")),
            "if" => self.minimal_if(fields),
            "agent" => self.minimal_agent(fields),
            "Join" => Op::Nothing,
            name => Op::Plain(name, self.arguments(fields, kind.fields)),
        }
    }

    fn retry(&mut self, kind: &Kind, fields: &Fields) -> Option<Retry> {
        fields.node.get("retry").filter(|_| {
            kind.fields
                .iter()
                .any(|field| field.key == "retry.attempts")
        })?;
        let backoff = fields.get("retry.backoff").map_or(2.0, |node| {
            node.value()
                .as_f64()
                .filter(|factor| *factor >= 1.0)
                .unwrap_or_else(|| {
                    self.wrong_shape(node, "retry.backoff", "a number of at least 1");
                    1.0
                })
        });
        Some(Retry {
            attempts: self.count(fields, "retry.attempts", 1).unwrap_or(3),
            delay_ms: self
                .count(fields, "retry.delayInMilliseconds", 0)
                .unwrap_or(1000),
            backoff,
            idempotent: fields.knows("retry.idempotent") && self.switch(fields, "retry.idempotent"),
        })
    }

    /// Gathers the ids that jumps may name, and gives one to each action that has none.
    pub(super) fn name_actions(&mut self) {
        let actions = self
            .program
            .each_action()
            .filter_map(|(at, a)| Some((a.id_span?, a.id.clone(), a.place, Some(at))));
        let cases = self
            .program
            .lanes
            .iter()
            .enumerate()
            .filter(|(_, lane)| lane.role == LaneRole::Case);
        let cases = cases.filter_map(|(at, lane)| {
            let (id, span) = lane.id.clone()?;
            Some((
                span,
                id,
                Place {
                    lane: LaneIx(at),
                    index: 0,
                },
                lane.owner,
            ))
        });
        let mut named: Vec<_> = actions.chain(cases).collect();
        named.sort_by_key(|(span, ..)| span.start);
        for (span, id, place, action) in named {
            if self.program.targets.contains_key(&id) {
                self.problems.action = action;
                self.problems
                    .error(span, format!("the id `{id}` is used twice"));
            }
            self.program.targets.entry(id).or_insert(place);
        }
        self.problems.action = None;
        let mut counts = HashMap::new();
        for action in self
            .program
            .actions
            .iter_mut()
            .filter(|action| action.id_span.is_none())
        {
            let stem = action
                .kind
                .map_or("step".to_owned(), |kind| snake_case(kind.name));
            let count = counts.entry(stem.clone()).or_insert(0);
            while action.id.is_empty() || self.program.targets.contains_key(&action.id) {
                *count += 1;
                action.id = Name::from(format!("{stem}_{count}"));
            }
            self.program.targets.insert(action.id.clone(), action.place);
        }
    }
}

fn snake_case(name: &str) -> String {
    let words = name.chars().flat_map(|c| {
        c.is_uppercase()
            .then_some('_')
            .into_iter()
            .chain([c.to_ascii_lowercase()])
    });
    words.skip_while(|c| *c == '_').collect()
}
