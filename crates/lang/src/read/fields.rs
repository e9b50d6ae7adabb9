//! Finds a map's fields by any of their spellings, and reports the keys that are none of them.

use baton_api::Span;

use super::Reader;
use crate::catalogue::{self, Field, Presence};
use crate::yaml::{Entry, Node};

pub(crate) struct Fields<'n> {
    pub node: &'n Node,
    known: Vec<&'static Field>,
}

impl<'n> Fields<'n> {
    /// The value of the field whose canonical key this is.
    pub fn get(&self, key: &str) -> Option<&'n Node> {
        self.find(key).map(|(_, node)| node)
    }

    pub fn find(&self, key: &str) -> Option<(&'static Field, &'n Node)> {
        let field = self.known.iter().find(|field| field.key == key)?;
        Some((field, field.find(self.node, &self.known)?.1))
    }

    pub fn knows(&self, key: &str) -> bool {
        self.known.iter().any(|field| field.key == key)
    }

    pub fn is_on_by_default(&self, key: &str) -> bool {
        self.known
            .iter()
            .any(|field| field.key == key && matches!(field.shape, catalogue::Shape::Flag(true)))
    }

    /// The fields of the map that only Baton reads.
    pub fn extensions(&self) -> impl Iterator<Item = (&'static str, &'n Node)> {
        self.known
            .iter()
            .filter(|field| field.extension)
            .filter_map(|field| field.find(self.node, &self.known))
    }
}

impl Reader<'_> {
    /// `owner` is what messages call the map. A missing field is reported `at` that place.
    pub fn fields<'n>(
        &mut self,
        node: &'n Node,
        known: impl IntoIterator<Item = &'static Field>,
        owner: &str,
        at: Span,
    ) -> Fields<'n> {
        let fields = Fields {
            node,
            known: known.into_iter().collect(),
        };
        self.check_keys(node.map().unwrap_or_default(), "", &fields.known, owner);
        for field in &fields.known {
            match (field.presence, field.find(node, &fields.known)) {
                (Presence::Required, None) => {
                    self.problems
                        .error(at, format!("{owner} needs `{}`", field.key))
                        .hint(field.help);
                }
                (Presence::Ignored, Some((key, value))) => {
                    self.problems
                        .note(value.span, format!("`{key}` is ignored: {}", field.help));
                }
                _ => {}
            }
        }
        fields
    }

    fn check_keys(
        &mut self,
        entries: &[Entry],
        prefix: &str,
        known: &[&'static Field],
        owner: &str,
    ) {
        let keys_here = || {
            let spellings = known.iter().flat_map(|field| field.spellings());
            spellings.filter_map(|spelling| spelling.strip_prefix(prefix)?.split('.').next())
        };
        for Entry {
            key,
            key_span,
            value,
        } in entries
        {
            let path = [prefix, key].concat();
            let is_known = |spelling: &str| {
                let rest = spelling.strip_prefix(&path).filter(|_| !key.contains('.'));
                rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
            };
            if !known
                .iter()
                .flat_map(|field| field.spellings())
                .any(is_known)
            {
                let nearest = self.problems.nearest(key, keys_here());
                self.problems
                    .note(
                        *key_span,
                        format!("{owner} has no key `{path}`, so it does nothing"),
                    )
                    .instead(nearest);
            } else if catalogue::is_group(&path, known) {
                let is_value_too = known
                    .iter()
                    .any(|field| field.spellings().any(|spelling| spelling == path));
                match value.map() {
                    Some(inner) => self.check_keys(inner, &format!("{path}."), known, owner),
                    None if is_value_too || value.is_null() || value.text() == Some("") => {}
                    None => self.wrong_shape(value, &path, "a map of keys to values"),
                }
            }
        }
    }

    pub fn wrong_shape(&mut self, node: &Node, key: &str, wanted: &str) {
        self.problems
            .error(node.span, format!("`{key}` must be {wanted}"));
    }

    pub fn items<'n>(&mut self, node: Option<&'n Node>, key: &str) -> &'n [Node] {
        let Some(node) = node else { return &[] };
        node.list().unwrap_or_else(|| {
            self.wrong_shape(node, key, "a list, with `- ` before each item");
            &[]
        })
    }

    pub fn entries<'n>(&mut self, node: Option<&'n Node>, key: &str) -> &'n [Entry] {
        let Some(node) = node else { return &[] };
        node.map().unwrap_or_else(|| {
            self.wrong_shape(node, key, "a map of names to values");
            &[]
        })
    }

    /// Each map in a list of maps.
    pub fn rows<'n>(&mut self, fields: &Fields<'n>, key: &str) -> Vec<Fields<'n>> {
        let items = self.items(fields.get(key), key);
        items
            .iter()
            .filter_map(|item| self.row(fields, key, item))
            .collect()
    }

    pub fn row<'n>(
        &mut self,
        fields: &Fields<'n>,
        key: &str,
        item: &'n Node,
    ) -> Option<Fields<'n>> {
        let catalogue::Shape::Rows(known) = fields.find(key)?.0.shape else {
            return None;
        };
        let owner = format!("an item of `{key}`");
        if item.map().is_none() {
            self.problems.error(
                item.span,
                format!("{owner} must be a map of keys to values"),
            );
            return None;
        }
        Some(self.fields(item, known, &owner, item.span))
    }
}
