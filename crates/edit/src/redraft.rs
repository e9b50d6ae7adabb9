//! Taking over a text that was written anew, as the least change of the one that is here.

use baton_lang::yaml;

use crate::patch::patch;
use crate::tree::item;
use crate::{Address, Content, EditableDocument, Key, Refusal, Tree};

/// Each item of one text may be compared with each of the other.
const MOST_ITEMS: usize = 2_000;

impl EditableDocument {
    /// This text, changed to hold the data of `other`. Whatever stays or moves keeps its comments
    /// and its spelling.
    pub fn redraft(&self, other: &str) -> Result<String, Refusal> {
        let wanted = yaml::parse(other).map_err(|_| "The new text is not valid YAML.")?;
        let wanted = Tree::of(&wanted);
        let own = self.root.as_ref().map(Tree::of).unwrap_or_default();
        if item_count(&own).max(item_count(&wanted)) > MOST_ITEMS {
            return Err(format!(
                "A file whose lists have more than {MOST_ITEMS} items is too large to draft anew."
            ));
        }
        self.change(|tree| {
            let matcher = Matcher {
                document: self,
                old_items: items(tree, Vec::new()),
                new_items: items(&wanted, Vec::new()),
            };
            *tree = matcher.aligned(tree, &wanted);
            Some(())
        })
    }
}

fn item_count(tree: &Tree) -> usize {
    let is_list = matches!(tree.content, Content::List(_));
    let inside = tree.children().into_iter();
    inside
        .map(|child| usize::from(is_list) + item_count(child))
        .sum()
}

/// The maps that are items of lists, at any depth.
fn items(tree: &Tree, address: Address) -> Vec<(Address, &Tree)> {
    let mut found = Vec::new();
    match &tree.content {
        Content::List(list) => {
            for (index, one) in list.iter().enumerate() {
                let address = item(&address, index);
                let is_map = matches!(one.content, Content::Map(_));
                found.extend(is_map.then(|| (address.clone(), one)));
                found.extend(items(one, address));
            }
        }
        Content::Map(entries) => {
            for (name, value) in entries {
                let address = [&address[..], &[Key::Name(name.clone())]].concat();
                found.extend(items(value, address));
            }
        }
        _ => {}
    }
    found
}

fn field<'a>(tree: &'a Tree, name: &str) -> Option<&'a str> {
    let Content::Map(entries) = &tree.content else {
        return None;
    };
    entries.iter().find(|(key, _)| key == name)?.1.scalar()
}

fn is_same_step(old: &Tree, new: &Tree) -> bool {
    field(old, "id").is_some_and(|id| field(new, "id") == Some(id)) || old == new
}

struct Matcher<'a> {
    document: &'a EditableDocument,
    old_items: Vec<(Address, &'a Tree)>,
    new_items: Vec<(Address, &'a Tree)>,
}

impl Matcher<'_> {
    /// `new`, with each part that `old` has too marked as that part.
    fn aligned(&self, old: &Tree, new: &Tree) -> Tree {
        let content = match (&old.content, &new.content) {
            (Content::Map(old), Content::Map(new)) => Content::Map(self.entries(old, new)),
            (Content::List(old), Content::List(new)) => Content::List(self.list(old, new)),
            _ => self.fresh(new).content,
        };
        Tree {
            origin: old.origin,
            ..content.into()
        }
    }

    /// The order of keys means nothing, so the old one stays, and a new key follows its neighbour.
    fn entries(&self, old: &[(String, Tree)], new: &[(String, Tree)]) -> Vec<(String, Tree)> {
        let (mut placed, mut place) = (Vec::new(), None);
        for (key, value) in new {
            let value = match old.iter().find(|(own, _)| own == key) {
                Some((_, old)) => self.aligned(old, value),
                None => self.fresh(value),
            };
            place = value.origin.or(place);
            placed.push((place, (key.clone(), value)));
        }
        placed.sort_by_key(|(place, _)| *place);
        placed.into_iter().map(|(_, entry)| entry).collect()
    }

    /// Pairs as many items as can stay in their order, the surest first.
    fn list(&self, old: &[Tree], new: &[Tree]) -> Vec<Tree> {
        let is_among = |one: &Tree, all: &[(Address, &Tree)]| {
            all.iter().any(|(_, other)| is_same_step(one, other))
        };
        let is_gone: Vec<_> = (old.iter().map(|one| !is_among(one, &self.new_items))).collect();
        let is_added: Vec<_> = (new.iter().map(|one| !is_among(one, &self.old_items))).collect();
        let likeness = |a: usize, b: usize| match (&old[a], &new[b]) {
            (old, new) if is_same_step(old, new) => 3,
            (old, new) => {
                u32::from(is_gone[a] && is_added[b] && field(old, "kind") == field(new, "kind"))
            }
        };
        let mut best = vec![vec![0; new.len() + 1]; old.len() + 1];
        for a in (0..old.len()).rev() {
            for b in (0..new.len()).rev() {
                let paired = likeness(a, b) + best[a + 1][b + 1];
                best[a][b] = paired.max(best[a + 1][b]).max(best[a][b + 1]);
            }
        }
        let (mut list, mut a) = (Vec::new(), 0);
        while let Some(wanted) = new.get(list.len()) {
            let b = list.len();
            let score = if a < old.len() { likeness(a, b) } else { 0 };
            if score > 0 && best[a][b] == score + best[a + 1][b + 1] {
                list.push(self.aligned(&old[a], wanted));
                a += 1;
            } else if a < old.len() && best[a][b] == best[a + 1][b] {
                a += 1;
            } else {
                list.push(self.fresh_item(wanted));
            }
        }
        list
    }

    fn fresh(&self, new: &Tree) -> Tree {
        Tree::from(match &new.content {
            Content::List(list) => {
                Content::List(list.iter().map(|one| self.fresh_item(one)).collect())
            }
            Content::Map(entries) => {
                let entry = |(key, value): &(String, Tree)| (key.clone(), self.fresh(value));
                Content::Map(entries.iter().map(entry).collect())
            }
            scalar => scalar.clone(),
        })
    }

    fn fresh_item(&self, new: &Tree) -> Tree {
        Tree {
            written: self.moved(new),
            ..self.fresh(new)
        }
    }

    /// The lines of an item that stood elsewhere, with whatever has changed in it.
    fn moved(&self, new: &Tree) -> Option<String> {
        let (address, _) = (self.old_items.iter()).find(|(_, old)| is_same_step(old, new))?;
        let lines = self.document.lifted(address)?.written? + "\n";
        let root = yaml::parse(&lines).ok()?;
        let item = self.aligned(Tree::of(&root).children().first()?, new);
        let changed = patch(&lines, &root, &Tree::list([item])).ok()?.text;
        Some(changed.trim_end().to_owned())
    }
}
