//! Checks a call against its function's declaration.

use std::ops::Range;

use super::{Binder, Bound, Typed, UNKNOWN};
use crate::error::{Problem, ProblemKind};
use crate::library::{self, Checked, Declaration, Gives, Param, Rule, Signature};
use crate::names::meant_by;
use crate::program::{Call, Detail, Node};
use crate::syntax::{Expr, Identifier};
use crate::types::Type;
use crate::value::Value;

impl Binder {
    pub(super) fn call(&mut self, name: &Identifier, args: &[Expr], span: &Range<usize>) -> Typed {
        self.has_calls = true;
        let Some((function, declaration)) = library::find(&name.name, self.dialect) else {
            self.unknown_function(name);
            return UNKNOWN;
        };
        if !self.has_right_count(declaration, args.len(), span) {
            return UNKNOWN;
        }
        let Checked { args, ty, detail } = match &declaration.rule {
            Rule::Custom { check, .. } => check(self, args),
            Rule::Scalar(signature) => {
                let args = self.bind_all(args);
                self.scalar_call(signature, args)
            }
        };
        (
            Node::Call(Box::new(Call {
                function,
                args: args.into(),
                detail,
            })),
            ty,
        )
    }

    fn unknown_function(&mut self, Identifier { name, span }: &Identifier) {
        self.report_with(|binder| {
            let problem =
                |message| Problem::new(ProblemKind::UnknownFunction, span.clone(), message);
            if library::UNSUPPORTED.contains(&&**name) {
                return problem(format!("the function `{name}` is not supported"));
            }
            let known = library::functions().filter(|info| info.exists_in(binder.dialect));
            problem(format!("unknown function `{name}`"))
                .suggesting(name, known.map(|info| info.name))
        });
    }

    fn has_right_count(
        &mut self,
        function: &Declaration,
        count: usize,
        span: &Range<usize>,
    ) -> bool {
        let (least, most) = function.rule.counts();
        if (least..=most).contains(&count) {
            return true;
        }
        let (wanted, last) = match most {
            usize::MAX => (format!("at least {least}"), least),
            _ if most == least => (least.to_string(), least),
            _ => (format!("{least} to {most}"), most),
        };
        let noun = if last == 1 { "argument" } else { "arguments" };
        let message = format!(
            "`{}` takes {wanted} {noun}, not {count}",
            function.info.signature
        );
        self.report(ProblemKind::Arguments, span, message);
        false
    }

    /// Checks arguments that are single values, or columns of them where the function allows.
    pub fn scalar_call(&mut self, signature: &Signature, args: Vec<Bound>) -> Checked {
        let is_column = |arg: &Bound| signature.on_columns && matches!(arg.ty, Type::Table(_));
        let tables: Box<[bool]> = args.iter().map(is_column).collect();
        let may_be_column = signature.on_columns && args.iter().any(|arg| arg.ty == Type::Any);
        let mut nodes = Vec::with_capacity(args.len());
        let mut number = Type::Decimal;
        let mut first = None;
        for (index, mut arg) in args.into_iter().enumerate() {
            if tables[index] {
                arg.ty = self.single_column(&arg);
            }
            let param = signature.param(index);
            let known_problems = self.problems.len();
            self.check(&arg, &param.static_type());
            // As in `DateAdd(day, 1, "days")`.
            if let (Param::Choice(set), Node::Constant(Value::Text(text))) = (param, &arg.node)
                && let Some(problem) = self.problems.get_mut(known_problems)
            {
                problem.replacement = meant_by(text).filter(|meant| meant.starts_with(set.name()));
            }
            match (param, &arg.ty) {
                (Param::Number, Type::Any) => number = Type::Any,
                (Param::Number, Type::Float) if number != Type::Any => number = Type::Float,
                _ => {}
            }
            first.get_or_insert(arg.ty);
            nodes.push(arg.node);
        }
        let ty = match &signature.gives {
            Gives::Fixed(ty) => ty(),
            Gives::Number => number,
            Gives::Moment => first
                .filter(|ty| ty.is_temporal() || *ty == Type::Any)
                .unwrap_or(Type::DateTime),
        };
        if tables.contains(&true) {
            Checked::new(nodes, Type::column(ty)).with(Detail::Tables(tables))
        } else {
            Checked::new(nodes, if may_be_column { Type::Any } else { ty })
        }
    }

    /// The type of the only column of a table.
    pub fn single_column(&mut self, table: &Bound) -> Type {
        match &table.ty {
            Type::Any | Type::Blank => table.ty.clone(),
            Type::Table(fields) if let Some(column) = fields.single() => column.clone(),
            _ => {
                self.report(
                    ProblemKind::Type,
                    &table.span,
                    "expected a table with one column",
                );
                Type::Any
            }
        }
    }
}
