//! What a name means: a column or row in scope, an enumeration, or one of the host's variables.

use super::{Binder, Bound, Typed, UNKNOWN};
use crate::error::{Problem, ProblemKind};
use crate::formula::Reference;
use crate::pattern::PREDEFINED;
use crate::program::{Node, Read, ScopeSet};
use crate::syntax::{Expr, Identifier};
use crate::types::Type;
use crate::value::{ChoiceSet, Name, Value};

/// The names that a function brings into one of its arguments.
#[derive(Clone)]
pub(crate) struct Scope {
    /// A record type, `Dynamic`, or `Any` where the columns are known only when running.
    pub row: Type,
    /// What the whole row is called.
    name: Option<Name>,
    /// False under `As`, where columns are reached only through the row's name.
    shows_columns: bool,
}

impl Scope {
    pub fn new(row: Type, alias: Option<&Identifier>) -> Self {
        let name = alias.map_or_else(|| "ThisRecord".into(), |alias| alias.name.clone());
        Self {
            row,
            name: Some(name),
            shows_columns: alias.is_none(),
        }
    }

    /// A scope that adds names and leaves `ThisRecord` as it was.
    pub fn unnamed(row: Type) -> Self {
        Self {
            row,
            name: None,
            shows_columns: true,
        }
    }
}

/// A function's table or record argument, and the scope of its rows.
pub(crate) struct Source {
    pub node: Node,
    pub ty: Type,
    pub scope: Scope,
}

impl Binder {
    /// Binds an argument that must be a table, and may be named with `As`.
    pub fn table(&mut self, expr: &Expr) -> Source {
        let (expr, alias) = expr.without_alias();
        let bound = self.bind(expr);
        self.as_table(bound, alias)
    }

    pub fn as_table(&mut self, bound: Bound, alias: Option<&Identifier>) -> Source {
        let (row, ty) = match &bound.ty {
            Type::Table(fields) => (Type::Record(fields.clone()), bound.ty.clone()),
            Type::Any => (Type::Any, Type::Any),
            Type::Blank | Type::Dynamic if self.in_workflow() => (Type::Any, Type::Any),
            Type::Blank => (Type::record([]), Type::Blank.rows()),
            _ => {
                self.mismatch(&bound, "a table");
                (Type::Any, Type::Any)
            }
        };
        Source {
            node: bound.node,
            ty,
            scope: Scope::new(row, alias),
        }
    }

    /// As [`Self::as_table`], but a record is accepted too.
    pub fn as_table_or_record(&mut self, bound: Bound, alias: Option<&Identifier>) -> Source {
        match bound.ty {
            Type::Record(_) => Source {
                node: bound.node,
                scope: Scope::new(bound.ty.clone(), alias),
                ty: bound.ty,
            },
            _ => self.as_table(bound, alias),
        }
    }

    pub fn in_scope<T>(&mut self, scope: &Scope, bind: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(scope.clone());
        let bound = bind(self);
        self.scopes.pop();
        bound
    }

    /// Reads an argument that is a column's name. A workflow may also give the name as text.
    pub fn column_name(&mut self, expr: &Expr) -> Option<Identifier> {
        match (&expr.kind, expr.as_identifier()) {
            (_, Some(identifier)) => Some(identifier.clone()),
            (crate::syntax::ExprKind::Literal(Value::Text(name)), _) if self.in_workflow() => {
                Some(Identifier {
                    name: name.clone(),
                    span: expr.span.clone(),
                })
            }
            _ => {
                self.report(
                    ProblemKind::Arguments,
                    &expr.span,
                    "expected a column's name",
                );
                None
            }
        }
    }

    /// Reads an argument that names a column of `row`.
    pub fn column(&mut self, expr: &Expr, row: &Type) -> (Name, Type) {
        match self.column_name(expr) {
            Some(column) => (column.name.clone(), self.field_type(row, &column)),
            None => ("".into(), Type::Any),
        }
    }

    pub(super) fn path(&mut self, path: &[Identifier]) -> Typed {
        let [head, fields @ ..] = path else {
            return UNKNOWN;
        };
        let mut open_scopes = ScopeSet::default();
        let mut found = None;
        for (index, scope) in self.scopes.iter().enumerate().rev() {
            if scope.name.as_ref() == Some(&head.name) {
                return self.select(Node::Row(index), scope.row.clone(), fields);
            }
            match &scope.row {
                _ if !scope.shows_columns => {}
                Type::Record(columns) => {
                    found = columns.get(&head.name).map(|ty| (index, ty.clone()))
                }
                Type::Dynamic if !self.in_workflow() => {}
                _ => open_scopes.insert(index),
            }
            if found.is_some() {
                break;
            }
        }
        let in_row_scope = !open_scopes.is_empty();
        let names: Vec<Name> = path.iter().map(|part| part.name.clone()).collect();
        let ty = match &found {
            Some((_, ty)) if !in_row_scope => self.path_type(ty.clone(), fields),
            Some(_) => Type::Any,
            None => {
                if let Some(member) = self.enumeration(path, in_row_scope) {
                    return member;
                }
                if !self.in_workflow() && !in_row_scope {
                    return self.unknown_name(head);
                }
                let span = head.span.start..fields.last().unwrap_or(head).span.end;
                self.references.push(Reference {
                    path: names.clone(),
                    span,
                    in_row_scope,
                });
                Type::Any
            }
        };
        let scope = found.map(|(index, _)| index);
        let read = Read {
            path: names.into(),
            open_scopes,
            scope,
        };
        (Node::Read(Box::new(read)), ty)
    }

    fn unknown_name(&mut self, Identifier { name, span }: &Identifier) -> Typed {
        self.report_with(|binder| {
            let columns = binder.scopes.iter().filter_map(|scope| scope.row.fields());
            let message = format!("unknown name `{name}`");
            let mut problem = Problem::new(ProblemKind::UnknownName, span.clone(), message)
                .suggesting(name, columns.flat_map(|fields| fields.names()));
            problem.replacement = problem.replacement.or_else(|| crate::names::meant_by(name));
            problem
        });
        UNKNOWN
    }

    /// Binds `TimeUnit.Days` and the like. In a row scope, a path that is not a member is left to
    /// be a column.
    fn enumeration(&mut self, path: &[Identifier], in_row_scope: bool) -> Option<Typed> {
        let [set, member, fields @ ..] = path else {
            return None;
        };
        let (value, members): (Option<Value>, Vec<&str>) = match ChoiceSet::named(&set.name) {
            Some(set) => (
                set.member(&member.name).map(Value::Choice),
                set.members().iter().map(|(name, _)| *name).collect(),
            ),
            None if &*set.name == "Match" => (
                PREDEFINED
                    .iter()
                    .find(|(name, _)| **name == *member.name)
                    .map(|it| it.1.into()),
                PREDEFINED.iter().map(|(name, _)| *name).collect(),
            ),
            None => return None,
        };
        match value {
            Some(value) => {
                Some(self.select(Node::Constant(value.clone()), Type::of(&value), fields))
            }
            None if in_row_scope => None,
            None => {
                let message = format!("`{}` has no member `{}`", set.name, member.name);
                let problem = Problem::new(ProblemKind::UnknownName, member.span.clone(), message);
                self.report_with(|_| problem.suggesting(&member.name, members.into_iter()));
                Some(UNKNOWN)
            }
        }
    }

    pub(super) fn fields(&mut self, base: &Expr, fields: &[Identifier]) -> Typed {
        let base = self.bind(base);
        self.select(base.node, base.ty, fields)
    }

    fn select(&mut self, node: Node, ty: Type, fields: &[Identifier]) -> Typed {
        if fields.is_empty() {
            return (node, ty);
        }
        let names = fields.iter().map(|field| field.name.clone()).collect();
        (
            Node::Fields(Box::new(node), names),
            self.path_type(ty, fields),
        )
    }

    fn path_type(&mut self, base: Type, fields: &[Identifier]) -> Type {
        fields
            .iter()
            .fold(base, |ty, field| self.field_type(&ty, field))
    }

    pub fn field_type(&mut self, base: &Type, Identifier { name, span }: &Identifier) -> Type {
        match base {
            Type::Any | Type::Dynamic => return base.clone(),
            Type::Blank if self.in_workflow() => {}
            Type::Record(fields) => match fields.get(name) {
                Some(ty) => return ty.clone(),
                None => self.report_with(|_| {
                    let message = format!("there is no field `{name}` here");
                    Problem::new(ProblemKind::UnknownName, span.clone(), message)
                        .suggesting(name, fields.names())
                }),
            },
            other => {
                let message = format!("cannot read the field `{name}` of {}", other.name());
                self.report(ProblemKind::Type, span, message);
            }
        }
        Type::Any
    }
}
