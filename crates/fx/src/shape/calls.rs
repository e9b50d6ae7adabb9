//! What each function gives. One that is not named here follows its declaration, or is unknown.

use indexmap::IndexMap;

use super::infer::{Inference, operand};
use super::{Comparison, FieldShape, Kind, Observation, RowScope, ValueShape};
use crate::formula::Dialect;
use crate::library::{self, Gives, Rule};
use crate::syntax::{Expr, ExprKind, Identifier};
use crate::types::Type;
use crate::value::{Name, Value};

type Columns = IndexMap<Name, FieldShape>;

fn of_type(ty: &Type) -> ValueShape {
    match ty {
        Type::Blank => ValueShape::BLANK,
        Type::Boolean => Kind::Boolean.into(),
        Type::Decimal | Type::Float => Kind::Number.into(),
        Type::Text => Kind::Text.into(),
        Type::Date => Kind::Date.into(),
        Type::Time => Kind::Time.into(),
        Type::DateTime => Kind::DateTime.into(),
        Type::Table(fields) if let Some(item) = fields.single() => {
            ValueShape::column(of_type(item))
        }
        _ => ValueShape::UNKNOWN,
    }
}

/// The result of a function that checks its own calls, where its arguments make no difference.
fn fixed_result(name: &str) -> Option<ValueShape> {
    let kind = match name {
        "Text" | "Concat" | "JSON" => Kind::Text,
        "Value" | "Decimal" | "Float" | "Count" | "CountA" | "CountRows" | "CountIf" | "Sum"
        | "Average" | "VarP" | "StdevP" => Kind::Number,
        "IsEmpty" | "IsMatch" | "IsType" => Kind::Boolean,
        "DateValue" => Kind::Date,
        "TimeValue" => Kind::Time,
        "DateTimeValue" => Kind::DateTime,
        "Sequence" => return Some(ValueShape::column(Kind::Number.into())),
        "ColumnNames" => return Some(ValueShape::column(Kind::Text.into())),
        "Error" => return Some(ValueShape::NOTHING),
        "UserMessage" | "AgentMessage" | "AssistantMessage" | "SystemMessage" => {
            return Some(ValueShape::message().or_blank());
        }
        _ => return None,
    };
    Some(kind.into())
}

fn result(name: &str, args: &[ValueShape]) -> ValueShape {
    if let Some(shape) = fixed_result(name) {
        return shape;
    }
    let rule = library::find(name, Dialect::Workflow).map(|(_, found)| &found.rule);
    let Some(Rule::Scalar(signature)) = rule else {
        return ValueShape::UNKNOWN;
    };
    match &signature.gives {
        _ if signature.on_columns && args.iter().any(|arg| arg.as_table().is_some()) => {
            ValueShape::UNKNOWN
        }
        Gives::Fixed(ty) => of_type(&ty()),
        Gives::Number => Kind::Number.into(),
        Gives::Moment => {
            let is_first = |kind: &Kind| args.first().is_some_and(|first| first.is_only(*kind));
            let kind = [Kind::Date, Kind::Time, Kind::DateTime]
                .into_iter()
                .find(is_first);
            kind.map_or(ValueShape::UNKNOWN, Into::into)
        }
    }
}

/// An argument that is a column's name, bare or as text.
fn column_name(expr: &Expr) -> Option<Identifier> {
    match &expr.kind {
        ExprKind::Literal(Value::Text(name)) => Some(Identifier {
            name: name.clone(),
            span: expr.span.start + 1..expr.span.end - 1,
        }),
        _ => expr.as_identifier().cloned(),
    }
}

/// A table with these rows, which is blank if its source is.
fn like(source: &ValueShape, table: ValueShape) -> ValueShape {
    match source.may_be_absent() {
        true => table.or_blank(),
        false => table,
    }
}

impl Inference<'_> {
    pub(super) fn call(&mut self, function: &Identifier, args: &[Expr]) -> ValueShape {
        self.observer.observe(Observation::Call(function));
        let name = &*function.name;
        let Some((first, rest)) = args.split_first() else {
            return result(name, &[]);
        };
        match name {
            "If" => self.branches(args),
            "Switch" => self.switch(first, rest),
            "Coalesce" => self.coalesce(args),
            "IfError" | "IsError" | "IsBlankOrError" => self.caught(name, args),
            "Table" => self.table(args),
            "Patch" => self.patch(args),
            "AddColumns" | "DropColumns" | "ShowColumns" | "RenameColumns" => {
                self.reshape(name, first, rest)
            }
            "Search" | "SortByColumns" => self.by_columns(name, first, rest),
            "With" | "Filter" | "Sort" | "LookUp" | "ForAll" | "Distinct" | "CountIf" | "Sum"
            | "Average" | "Min" | "Max" | "VarP" | "StdevP" | "Concat" | "Summarize" => {
                self.over_rows(name, first, rest)
            }
            // The second argument is a type, and no formula.
            "ParseJSON" | "AsType" | "IsType" => self.plain(name, &args[..1]),
            _ => self.plain(name, args),
        }
    }

    fn plain(&mut self, name: &str, args: &[Expr]) -> ValueShape {
        let shapes = self.all(args);
        match (name, args) {
            ("First" | "Last" | "Index", _) => return shapes[0].row().or_blank(),
            ("FirstN" | "LastN" | "Shuffle", _) => {
                return like(&shapes[0], ValueShape::table(shapes[0].row()));
            }
            ("IsBlank" | "IsEmpty", [tested]) => self.blank_test(tested),
            ("Text", [_, format, ..]) => {
                if let ExprKind::Literal(Value::Text(text)) = &format.kind {
                    (self.observer).observe(Observation::Format(text, format.span.clone()));
                }
            }
            _ => {}
        }
        result(name, &shapes)
    }

    fn blank_test(&mut self, tested: &Expr) {
        (self.observer).observe(Observation::BlankTest(tested.span.clone()));
    }

    /// Pairs of a test and a result, and perhaps one more result.
    fn outcome(&mut self, shapes: &[ValueShape]) -> ValueShape {
        let results = shapes.chunks(2).filter_map(<[_]>::last);
        let otherwise = shapes.len().is_multiple_of(2).then_some(ValueShape::BLANK);
        self.any_of(results.chain(&otherwise))
    }

    fn branches(&mut self, args: &[Expr]) -> ValueShape {
        let shapes = self.all(args);
        self.outcome(&shapes)
    }

    fn switch(&mut self, subject: &Expr, cases: &[Expr]) -> ValueShape {
        let (shape, mut shapes) = (self.shape(subject), Vec::new());
        for case in cases.chunks(2) {
            if let [candidate, _] = case {
                self.compare(operand(&shape, subject), Comparison::Equal, candidate);
                shapes.push(ValueShape::NOTHING);
            }
            shapes.push(self.shape(&case[case.len() - 1]));
        }
        self.outcome(&shapes)
    }

    fn coalesce(&mut self, args: &[Expr]) -> ValueShape {
        let shapes = self.all(args);
        // An author who fails on a blank does not expect one.
        let fails = matches!(&args[args.len() - 1].kind, ExprKind::Call(function, _) if &*function.name == "Error");
        if !fails {
            (args[..args.len() - 1].iter()).for_each(|arg| self.blank_test(arg));
        }
        match shapes.iter().all(|shape| shape.may_be(Kind::Blank)) {
            true => self.any_of(&shapes),
            false => self.any_of(&shapes).not_blank(),
        }
    }

    fn caught(&mut self, name: &str, args: &[Expr]) -> ValueShape {
        let was_caught = std::mem::replace(&mut self.is_caught, true);
        let shapes = self.all(args);
        self.is_caught = was_caught;
        if name == "IsBlankOrError" {
            self.blank_test(&args[0]);
        }
        match name {
            "IfError" => self.any_of(&shapes),
            _ => Kind::Boolean.into(),
        }
    }

    fn in_scope(&mut self, row: ValueShape, alias: Option<Name>, args: &[Expr]) -> Vec<ValueShape> {
        self.scopes.push(RowScope { row, alias });
        let shapes = self.all(args);
        self.scopes.pop();
        shapes
    }

    fn over_rows(&mut self, name: &str, first: &Expr, rest: &[Expr]) -> ValueShape {
        let source = self.shape(first);
        let row = match name {
            "With" => source.clone(),
            "Summarize" => ValueShape::UNKNOWN,
            _ => source.row(),
        };
        let alias = first.without_alias().1.map(|alias| alias.name.clone());
        let last = self
            .in_scope(row.clone(), alias, rest)
            .pop()
            .unwrap_or_default();
        match name {
            "With" => like(&source, last),
            "Filter" | "Sort" => like(&source, ValueShape::table(row)),
            "LookUp" if rest.len() > 1 => last.or_blank(),
            "LookUp" => row.or_blank(),
            "ForAll" => like(&source, ValueShape::list(last)),
            "Distinct" => like(&source, ValueShape::column(last)),
            "Min" | "Max" if last.is_only(Kind::Number) => Kind::Number.into(),
            _ => result(name, &[]),
        }
    }

    fn column(&mut self, row: &ValueShape, table: &Expr, arg: &Expr) -> Option<Name> {
        let name = column_name(arg)?;
        self.observer.observe(Observation::Field {
            owner: operand(row, table),
            name: &name,
            is_column: true,
            is_caught: self.is_caught,
        });
        Some(name.name)
    }

    fn by_columns(&mut self, name: &str, table: &Expr, rest: &[Expr]) -> ValueShape {
        let source = self.shape(table);
        let row = source.row();
        for (place, arg) in rest.iter().enumerate() {
            let is_column = match name {
                "Search" => place > 0,
                // A bare name here may be a variable that holds the column's name.
                _ if place % 2 == 0 && arg.as_identifier().is_some() => continue,
                _ => place % 2 == 0,
            };
            if !is_column || self.column(&row, table, arg).is_none() {
                self.shape(arg);
            }
        }
        like(&source, ValueShape::table(row))
    }

    fn table(&mut self, args: &[Expr]) -> ValueShape {
        let mut rows = Vec::new();
        for shape in self.all(args) {
            rows.push(match (shape.as_record(), shape.as_table()) {
                (Some(_), None) => shape,
                (None, _) => shape.row(),
                (Some(_), Some(_)) => ValueShape::UNKNOWN,
            });
        }
        ValueShape::table(self.any_of(&rows))
    }

    fn patch(&mut self, args: &[Expr]) -> ValueShape {
        let mut columns = Columns::new();
        let shapes = self.all(args);
        for shape in shapes.iter().filter(|shape| !shape.is_vacant()) {
            let record = shape.as_record().filter(|record| !record.is_open);
            let Some(record) = record.filter(|_| self.observer.spend(shape.weight())) else {
                return ValueShape::UNKNOWN;
            };
            for (name, field) in &record.fields {
                // A field that may be absent leaves the earlier one in place.
                let (mut field, new) = (field.clone(), shape.field(name));
                field.shape = match columns.get(name) {
                    Some(old) if new.may_be_absent() => new.join(&old.shape),
                    _ => new,
                };
                columns.insert(name.clone(), field);
            }
        }
        let record = ValueShape::record(columns, false);
        shapes
            .iter()
            .fold(record, |record, part| like(part, record))
    }

    fn reshape(&mut self, name: &str, first: &Expr, rest: &[Expr]) -> ValueShape {
        let source = self.shape(first);
        let row = match (source.as_record(), source.as_table()) {
            (Some(_), None) => source.clone(),
            (None, _) => source.row(),
            (Some(_), Some(_)) => ValueShape::UNKNOWN,
        };
        let record = row
            .as_record()
            .filter(|_| self.observer.spend(row.weight()));
        let mut columns = record.map_or_else(Columns::new, |record| record.fields.clone());
        match name {
            "AddColumns" => self.add_columns(&row, first, rest, &mut columns),
            "RenameColumns" => {
                for pair in rest.chunks(2) {
                    let old = self.column(&row, first, &pair[0]);
                    let field = old.and_then(|old| columns.swap_remove(&old));
                    let field = field.unwrap_or_else(|| ValueShape::UNKNOWN.into());
                    columns.extend(
                        pair.get(1)
                            .and_then(column_name)
                            .map(|new| (new.name, field)),
                    );
                }
            }
            _ => {
                let named = rest.iter().filter_map(|arg| self.column(&row, first, arg));
                let named: indexmap::IndexSet<Name> = named.collect();
                columns.retain(|column, _| named.contains(column) == (name == "ShowColumns"));
            }
        }
        let Some(record) = record else {
            return ValueShape::UNKNOWN;
        };
        let row = like(&row, ValueShape::record(columns, record.is_open));
        match source.as_table() {
            Some(_) => like(&source, ValueShape::table(row)),
            None => row,
        }
    }

    fn add_columns(
        &mut self,
        row: &ValueShape,
        table: &Expr,
        rest: &[Expr],
        columns: &mut Columns,
    ) {
        let alias = table.without_alias().1.map(|alias| alias.name.clone());
        for pair in rest.chunks_exact(2) {
            let shape = self.in_scope(row.clone(), alias.clone(), &pair[1..]).pop();
            let named = column_name(&pair[0]).zip(shape);
            columns.extend(named.map(|(column, shape)| (column.name, shape.into())));
        }
    }
}
