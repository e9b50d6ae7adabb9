//! Giving a package ids and names that a folder does not have, so that nothing is shared.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use baton_api::EntryKind;
use baton_edit::EditableDocument;
use baton_runtime::Library;

use super::super::names::free_id;
use super::super::paths::slug;
use super::{Member, Package};
use crate::error::{Error, Result};

impl Package {
    /// The root takes `name`, or its own with a number. The others go in a folder beside it.
    pub(crate) fn copy(&self, name: &str, local: &Library, folder: &Path) -> Result<Self> {
        let own = self.library();
        let root = own
            .entry(&self.root)
            .ok_or_else(|| Error::not_found("file"))?;
        let mut taken = HashSet::new();
        let mut free_name = |wanted: &str| {
            let numbered = (2..).map(|number| format!("{wanted} {number}"));
            let mut names = [wanted.to_owned()].into_iter().chain(numbered);
            let is_free = |name: &String| local.check_context().files.called(name).next().is_none();
            names
                .find(|name| is_free(name) && taken.insert(name.clone()))
                .unwrap_or_default()
        };
        let root_name = free_name(
            Some(name.trim())
                .filter(|name| !name.is_empty())
                .unwrap_or(&root.document.name),
        );
        let beside = match root.document.kind() {
            EntryKind::Prompt => self.root.rfind('/').map_or("", |end| &self.root[..=end]),
            EntryKind::Workflow => "",
        };
        let stem = free_id(
            &format!("{beside}{}", slug(&root_name, "copy")),
            local,
            folder,
        );
        // The paths under `agents` count from the workflow's own place.
        let has_paths = root
            .document
            .program()
            .is_some_and(|program| !program.agents.is_empty());
        let mut moves = HashMap::new();
        for document in own.entries().iter().map(|entry| &entry.document) {
            let inside = format!("{stem}/{}", document.id);
            let is_taken = local
                .check_context()
                .files
                .called(&document.name)
                .next()
                .is_some();
            let moved = match document.id == self.root {
                true => (
                    if has_paths { inside } else { stem.clone() },
                    root_name.clone(),
                ),
                false if is_taken => (
                    inside,
                    free_name(&format!("{} ({root_name})", document.name)),
                ),
                false => (inside, free_name(&document.name)),
            };
            moves.insert(document.id.as_str(), moved);
        }
        if let Some(entry) = own.entries().iter().find(|entry| entry.may_use_any_agent()) {
            return Err(Error::Invalid(format!(
                "`{}` picks its agent by a formula, which would not follow a new name",
                entry.document.id
            )));
        }
        let moved = |member: &Member| {
            move_member(member, &own, &moves)
                .map_err(|why| Error::Invalid(format!("`{}`: {why}", member.id)))
        };
        Ok(Self {
            root: moves[&*self.root].0.clone(),
            members: self.members.iter().map(moved).collect::<Result<_>>()?,
        })
    }
}

/// `moves` has each file's new id and name, by its old id.
fn move_member(
    member: &Member,
    own: &Library,
    moves: &HashMap<&str, (String, String)>,
) -> std::result::Result<Member, baton_edit::Refusal> {
    let draft = EditableDocument::read(&member.id, &member.text);
    let Some((id, name)) = moves.get(&*member.id) else {
        let is_its = |old: &&&str| {
            member
                .id
                .strip_prefix(**old)
                .is_some_and(|rest| rest.starts_with('.'))
        };
        let old = moves
            .keys()
            .filter(is_its)
            .max()
            .ok_or("it is the test of no workflow")?;
        return Ok(Member {
            id: format!("{}{}", moves[old].0, &member.id[old.len()..]),
            text: draft.retarget_scripts(|id| Some(moves.get(id)?.0.clone()))?,
        });
    };
    let text = draft.retarget(|kind, reference| {
        let found = own.check_context().files.find(reference, kind).pop()?;
        let (id, name) = moves.get(&*found.id)?;
        Some(if found.name == reference { name } else { id }.clone()).filter(|new| new != reference)
    })?;
    let draft = EditableDocument::read(id, &text);
    Ok(Member {
        id: id.clone(),
        text: if draft.document.name == *name {
            text
        } else {
            draft.with_name(name)?
        },
    })
}
