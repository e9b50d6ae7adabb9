//! What each kind of step stores. It mirrors `engine/src/actions`, and a property test there holds
//! the two together.

use baton_api::EntryKind;
use baton_fx::Value;
use baton_fx::shape::{Kind, Strictness, ValueShape};

use super::flow::Flow;
use super::state::{Held, State};
use super::{Evaluator, Signature};
use crate::arguments::Argument;
use crate::{
    ActionIx, AgentCall, Ask, CheckContext, ColumnType, Entity, Expr, FileRead, Foreach, Op,
    OwnAgent, Path, Program, Skip, TableEdit, TableOperation, ToolUse, ValueType,
};

fn text_of(expr: &Expr) -> Option<&str> {
    match expr.as_literal()? {
        Value::Blank => Some(""),
        value => value.as_text(),
    }
}

/// What the agent, tool or workflow that a step calls takes and gives, if that is known.
pub(crate) fn signature_of<'a>(
    op: &Op,
    program: &'a Program,
    CheckContext { files, policy, .. }: &'a CheckContext,
) -> Option<&'a Signature> {
    let only = |name: &str, kind| match files.find(name, kind)[..] {
        [file] => Some(&file.signature),
        _ => None,
    };
    match op {
        Op::Invoke(call) => only(&call.workflow, EntryKind::Workflow),
        Op::Agent(call) => {
            let name = text_of(&call.agent)?;
            only(name, EntryKind::Prompt).or_else(|| match program.agents.get(name)? {
                OwnAgent::File(id) => only(id, EntryKind::Prompt),
                OwnAgent::Inline(agent) => Some(&agent.signature),
            })
        }
        Op::Tool(tool) => {
            let signatures = match &tool.server {
                None => &policy.function_signatures,
                Some(server) => {
                    let server =
                        policy.mcp_server(text_of(&server.label)?, text_of(&server.url)?)?;
                    policy.mcp_signatures.get(&server.label)?
                }
            };
            signatures.get(text_of(&tool.name)?)
        }
        _ => None,
    }
}

fn messages() -> ValueShape {
    ValueShape::table(ValueShape::message())
}

/// A value after `ParseValue`, unless it is blank.
fn converted(into: &ValueType, value: &ValueShape) -> ValueShape {
    let kept = |fields: &[(baton_fx::Name, ValueType)]| {
        let field = |(name, into): &(baton_fx::Name, _)| {
            (
                name.clone(),
                converted(into, &ValueShape::UNKNOWN).or_blank().into(),
            )
        };
        ValueShape::record(fields.iter().map(field), false)
    };
    let is_data = !value.is_unknown() && !value.has_scalars();
    match into {
        ValueType::Same => value.clone(),
        ValueType::Text => Kind::Text.into(),
        ValueType::Number => Kind::Number.into(),
        ValueType::Boolean => Kind::Boolean.into(),
        ValueType::Date => Kind::Date.into(),
        ValueType::DateTime => Kind::DateTime.into(),
        ValueType::Time => Kind::Time.into(),
        ValueType::Record(Some(fields)) => kept(fields),
        ValueType::Table(Some(fields)) => ValueShape::table(kept(fields)),
        ValueType::AnyJson | ValueType::Record(None) if is_data => value.clone(),
        ValueType::Table(None) if is_data && value.as_record().is_none() => value.clone(),
        ValueType::AnyJson => ValueShape::UNKNOWN,
        ValueType::Record(None) => ValueShape::any_record(),
        ValueType::Table(None) => ValueShape::table(ValueShape::UNKNOWN),
    }
}

fn recognised(entity: Entity) -> ValueShape {
    match entity {
        Entity::Text | Entity::Email | Entity::Url | Entity::Quantity => Kind::Text.into(),
        Entity::Number => Kind::Number.into(),
        Entity::Boolean => Kind::Boolean.into(),
        Entity::Date => Kind::Date.into(),
        Entity::File => ValueShape::file(),
        Entity::DateTime | Entity::DateTimeAsWritten => Kind::DateTime.into(),
        Entity::Duration => ValueShape::from(Kind::Time).join(&Kind::Text.into()),
    }
}

/// A table has the columns that are named, and perhaps others.
fn content_of(read: &FileRead) -> ValueShape {
    use ColumnType::*;
    let column = |(name, into): &(baton_fx::Name, ColumnType)| {
        let shape: ValueShape = match into {
            Text => Kind::Text.into(),
            Number | PointNumber | CommaNumber => Kind::Number.into(),
            Boolean => Kind::Boolean.into(),
            Date => Kind::Date.into(),
            DateTime => Kind::DateTime.into(),
            Time => Kind::Time.into(),
            DayFirstDate | MonthFirstDate => {
                ValueShape::from(Kind::Date).join(&Kind::DateTime.into())
            }
        };
        (name.clone(), shape.or_blank().into())
    };
    match read.is_table {
        true => ValueShape::table(ValueShape::record(read.columns.iter().map(column), true)),
        false => Kind::Text.into(),
    }
}

/// An answer that stays text.
fn chosen(ask: &Ask) -> ValueShape {
    let written = ask
        .choices
        .iter()
        .map(|(value, _)| value)
        .chain(&ask.default);
    let spelt = |expr: &Expr| Some(Value::from(expr.as_literal()?.render()));
    let values: Vec<Value> = written.clone().filter_map(spelt).collect();
    match ask.allow_free_text || values.len() < written.count() {
        _ if ask.choices.is_empty() || values.is_empty() => Kind::Text.into(),
        true => ValueShape::among(&values, Strictness::Offered),
        false => ValueShape::among(&values, Strictness::Only),
    }
}

/// What a function's step stores when the call fails or is rejected.
fn setback() -> ValueShape {
    let (text, flag) = (
        ValueShape::from(Kind::Text),
        ValueShape::from(Kind::Boolean),
    );
    let failed = ValueShape::described([("error", text.clone(), "Why the call failed.")]);
    failed.join(&ValueShape::described([
        ("approved", flag.clone(), "False if the call was rejected."),
        ("rejected", flag, "True if the call was rejected."),
        ("reason", text, "Why it was rejected."),
    ]))
}

/// One step's writes.
struct Effects<'f, 'a> {
    flow: &'f mut Flow<'a>,
    step: ActionIx,
    state: &'f mut State,
}

impl Flow<'_> {
    /// What the step's formulas see, and the state that it leaves.
    pub fn effects(&mut self, step: ActionIx, before: State) -> (State, State) {
        let (mut seen, mut state) = (before.clone(), before);
        let op = &self.program[step].op;
        let mut effects = Effects {
            flow: self,
            step,
            state: &mut state,
        };
        effects.apply(op, &mut seen);
        (seen, state)
    }

    /// The source is worked out once, `before` the first pass.
    pub fn begin_pass(
        &mut self,
        step: ActionIx,
        each: &Foreach,
        before: &State,
        state: &mut State,
    ) {
        let source = self.shape(&each.source, before);
        let item = match self.budget.spend(source.weight()) {
            true => source.item(),
            false => ValueShape::UNKNOWN,
        };
        let mut effects = Effects {
            flow: self,
            step,
            state,
        };
        effects.set(&each.item, item);
        effects.store(&each.index, Kind::Number.into());
    }

    fn shape(&self, expr: &Expr, state: &State) -> ValueShape {
        let (scope, budget) = (self.layout.scope(state), &self.budget);
        Evaluator { scope, budget }.shape(expr)
    }
}

impl Effects<'_, '_> {
    fn apply(&mut self, op: &Op, seen: &mut State) {
        let gives = signature_of(op, self.flow.program, self.flow.check_context)
            .map_or(ValueShape::UNKNOWN, |signature| signature.gives.clone());
        match op {
            Op::Set(assignments) => {
                for (path, value) in assignments {
                    self.show_to(seen);
                    self.set(path, self.shape(value));
                }
            }
            Op::Clear(space) => {
                for (name, slot) in self.flow.layout.slots_in(space.namespace()) {
                    if self.flow.budget.spend(4) {
                        let path = Path::new(space.namespace(), &[name]);
                        (self.state.get(slot).is_some())
                            .then(|| self.set(&path, ValueShape::BLANK));
                    }
                }
            }
            Op::Parse {
                variable,
                value,
                into,
            } => self.set(variable, converted(into, &self.shape(value)).or_blank()),
            Op::EditTable(edit) => self.edit_table(edit),
            Op::Plain(kind, arguments) => {
                let stored = match *kind {
                    "CreateConversation" => Kind::Text.into(),
                    "AddConversationMessage" | "RetrieveConversationMessage" => {
                        ValueShape::message()
                    }
                    "RetrieveConversationMessages" => messages(),
                    _ => ValueShape::UNKNOWN,
                };
                for (_, argument) in &arguments.0 {
                    if let Argument::Path(path) = argument {
                        self.set(path, stored.clone());
                    }
                }
            }
            Op::Agent(call) => {
                self.reply(call, gives);
                call.external_loop.iter().for_each(|_| self.show_to(seen));
            }
            Op::Ask(ask) => {
                self.answer(ask);
                ask.on_default.iter().for_each(|_| self.show_to(seen));
            }
            Op::Tool(tool) => self.tool_result(tool, gives),
            Op::Http(call) => {
                self.store(&call.store_headers, ValueShape::any_record());
                self.store(&call.store_response, ValueShape::UNKNOWN);
            }
            Op::Invoke(call) => self.store(&call.store_result, gives),
            Op::ReadFile(read) => self.set(&read.variable, content_of(read)),
            Op::WriteFile(write) => self.store(&write.variable, ValueShape::file()),
            Op::Search(search) => self.set(&search.variable, super::provided::passages()),
            Op::Nothing
            | Op::Choose { .. }
            | Op::Foreach(_)
            | Op::Parallel { .. }
            | Op::Wait(_)
            | Op::Break
            | Op::Continue
            | Op::Goto(_)
            | Op::End { .. }
            | Op::Send(_) => {}
        }
    }

    /// For a formula that is worked out after the step's own writes.
    fn show_to(&self, seen: &mut State) {
        seen.absorb(self.state, false, &self.flow.budget);
    }

    fn shape(&self, expr: &Expr) -> ValueShape {
        self.flow.shape(expr, self.state)
    }

    fn current(&self, path: &Path) -> ValueShape {
        let [space, name, inner @ ..] = path.segments() else {
            return ValueShape::UNKNOWN;
        };
        let variable = self.flow.layout.scope(self.state).shape_of(space, name);
        inner.iter().fold(variable, |shape, name| shape.field(name))
    }

    fn set(&mut self, path: &Path, shape: ValueShape) {
        self.write(path, shape, path.segments().len() > 2);
    }

    /// With `keeps`, some of what the variable held may remain, and so do its writers.
    fn write(&mut self, path: &Path, shape: ValueShape, keeps: bool) {
        let [space, name, inner @ ..] = path.segments() else {
            return;
        };
        let (layout, budget) = (self.flow.layout, &self.flow.budget);
        let Some(slot) = layout.slot(space, name) else {
            return;
        };
        let old = self.state.get(slot);
        let outer = old.map_or(&ValueShape::BLANK, |old| &old.shape).clone();
        let copied = if inner.is_empty() { 0 } else { outer.weight() };
        if !budget.spend(4 + copied + layout.count / 1024) {
            return;
        }
        let earlier = old.filter(|_| keeps).map_or(&[][..], |old| &old.writers);
        let held = Held::with_writers(outer.with(inner, shape), &[earlier, &[self.step]]);
        let ever = self
            .flow
            .anywhere
            .get(slot)
            .map(|ever| ever.join(&held, budget));
        self.flow
            .anywhere
            .set(slot, ever.unwrap_or_else(|| held.clone()));
        self.state.set(slot, held);
        self.flow.may_fail(self.state);
    }

    fn store(&mut self, path: &Option<Path>, shape: ValueShape) {
        if let Some(path) = path {
            self.set(path, shape);
        }
    }

    /// A write that may not happen.
    fn may_set(&mut self, path: &Path, shape: &ValueShape) {
        self.write(
            path,
            self.flow.budget.join(&self.current(path), shape),
            true,
        );
    }

    fn edit_table(&mut self, edit: &TableEdit) {
        let item = edit
            .item
            .as_ref()
            .map_or(ValueShape::BLANK, |item| self.shape(item));
        let (table, row) = (self.current(&edit.table), ValueShape::list(item).row());
        let (rows, result) = match edit.operation {
            TableOperation::Clear => (ValueShape::NOTHING, ValueShape::BLANK),
            TableOperation::Remove => (table.row(), ValueShape::any_record()),
            TableOperation::TakeFirst | TableOperation::TakeLast => {
                (table.row(), table.row().or_blank())
            }
            TableOperation::Add | TableOperation::AddOrUpdate | TableOperation::Update => {
                (self.flow.budget.join(&table.row(), &row), row)
            }
        };
        let rows = ValueShape::table(rows);
        match edit.operation {
            TableOperation::Clear => self.set(&edit.table, rows),
            TableOperation::Update | TableOperation::TakeFirst | TableOperation::TakeLast => {
                self.may_set(&edit.table, &rows)
            }
            _ => self.write(&edit.table, rows, true),
        }
        self.store(&edit.result, result);
    }

    fn reply(&mut self, call: &AgentCall, gives: ValueShape) {
        self.store(&call.store_messages, messages());
        self.store(&call.store_text, Kind::Text.into());
        // A reply that is kept from the user may well be data, whatever the agent's file says.
        let is_shown = call.auto_send.as_literal() == Some(&Value::Boolean(true));
        let data = match gives.is_prose() && (self.flow.asks_for_data || !is_shown) {
            true => ValueShape::UNKNOWN,
            false => gives,
        };
        self.store(&call.store_object, data);
        if call.external_loop.is_some() {
            self.may_set(&Path::local("userInput"), &Kind::Text.into());
        }
    }

    fn answer(&mut self, ask: &Ask) {
        let is_closed = !ask.allow_free_text && !ask.choices.is_empty();
        let mut answer = match ask.entity {
            None | Some(Entity::Text) => chosen(ask),
            Some(entity) => recognised(entity),
        };
        // After too many bad answers the default is stored as it is.
        if ask.entity.is_some() && !(is_closed && ask.default.is_none()) {
            let default = ask
                .default
                .as_ref()
                .map_or(ValueShape::BLANK, |default| self.shape(default));
            answer = self.flow.budget.join(&answer, &default);
        }
        match ask.skip {
            Skip::Never => self.set(&ask.variable, answer),
            Skip::FirstVisit | Skip::Always => {
                let kept = self.current(&ask.variable).not_blank();
                self.write(&ask.variable, self.flow.budget.join(&kept, &answer), true);
            }
        }
    }

    fn tool_result(&mut self, tool: &ToolUse, gives: ValueShape) {
        let result = match tool.server {
            None => self.flow.budget.join(&gives, &setback()),
            Some(_) => ValueShape::table(gives).join(&Kind::Text.into()),
        };
        self.store(&tool.store_result, result);
        if let Some(path) = &tool.store_messages {
            self.may_set(path, &messages());
        }
    }
}
