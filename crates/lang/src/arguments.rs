//! A step's fields, read by nothing but their shapes in the catalogue.

use std::sync::LazyLock;

use baton_fx::Name;

use crate::{Expr, Path};

/// By each field's canonical key. A field that is not written is absent, unless it is a flag.
#[derive(Debug, Clone, Default)]
pub struct Arguments(pub(crate) Vec<(&'static str, Argument)>);

#[derive(Debug, Clone)]
pub(crate) enum Argument {
    Expr(Expr),
    Path(Path),
    /// A word is spelt as in the catalogue.
    Text(Name),
    Rows(Vec<Arguments>),
}

impl Arguments {
    fn get(&self, key: &str) -> Option<&Argument> {
        let found = self.0.iter().find(|(known, _)| *known == key);
        found.map(|(_, argument)| argument)
    }

    /// Blank if the field is absent.
    pub fn expr(&self, key: &str) -> &Expr {
        static BLANK: LazyLock<Expr> = LazyLock::new(Expr::default);
        match self.get(key) {
            Some(Argument::Expr(expr)) => expr,
            _ => &BLANK,
        }
    }

    pub fn path(&self, key: &str) -> Option<&Path> {
        match self.get(key)? {
            Argument::Path(path) => Some(path),
            _ => None,
        }
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        match self.get(key)? {
            Argument::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn rows(&self, key: &str) -> &[Arguments] {
        match self.get(key) {
            Some(Argument::Rows(rows)) => rows,
            _ => &[],
        }
    }
}
