//! The parts of an evaluation's file that a form shows. The rest, and all comments, stay as they are.

use std::collections::BTreeMap;

use baton_lang::yaml::{self, Node};

use crate::patch::patch;
use crate::{Content, Refusal, Tree, child};

const BLANK: &str = "cases: []\nchecks: {}\n";

#[derive(Debug, Clone, Default, PartialEq)]
pub struct EvaluationForm {
    /// The tables that `cases` names.
    pub tables: Vec<String>,
    /// How many more cases are written in the file itself.
    pub written_cases: usize,
    pub checks: Vec<CheckRow>,
    /// The first answer of each step that has any, by its id.
    pub answers: BTreeMap<String, String>,
    /// As it is written.
    pub threshold: String,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct CheckRow {
    /// Its name in the file, unless it is new.
    pub stored_as: Option<String>,
    pub name: String,
    /// An empty one is the built-in agent. Without one, the rule is a formula.
    pub judge: Option<String>,
    /// The formula with its `=`, or the criterion.
    pub rule: String,
}

fn parsed(text: &str) -> Result<(&str, Node), Refusal> {
    let text = if text.trim().is_empty() { BLANK } else { text };
    match yaml::parse(text) {
        Ok(root) if root.map().is_some() => Ok((text, root)),
        Ok(_) => Err("The file has neither `cases` nor `checks`.".to_owned()),
        Err(error) => Err(format!(
            "Line {}: {}",
            yaml::line_of(text, error.span.start),
            error.message
        )),
    }
}

impl EvaluationForm {
    pub fn read(text: &str) -> Result<Self, Refusal> {
        let (_, root) = parsed(text)?;
        let text_of =
            |node: Option<&Node>| node.and_then(Node::text).unwrap_or_default().to_owned();
        let cases = root.get("cases").filter(|node| !node.is_null());
        let cases = cases.map_or(&[][..], |node| {
            node.list().unwrap_or(std::slice::from_ref(node))
        });
        let row = |yaml::Entry { key, value, .. }: &yaml::Entry| CheckRow {
            stored_as: Some(key.to_string()),
            name: key.to_string(),
            judge: value.map().map(|_| text_of(value.get("judge"))),
            rule: text_of(value.get("criterion").or(Some(value))),
        };
        let checks = root.get("checks").and_then(Node::map).unwrap_or_default();
        let answers = root.get("answers").and_then(Node::map).unwrap_or_default();
        let first_answer = |yaml::Entry { key, value, .. }: &yaml::Entry| {
            Some((key.to_string(), value.list()?.first()?.text()?.to_owned()))
        };
        Ok(Self {
            tables: cases
                .iter()
                .filter_map(Node::text)
                .map(str::to_owned)
                .collect(),
            written_cases: cases.iter().filter(|case| case.text().is_none()).count(),
            checks: checks.iter().map(row).collect(),
            answers: answers.iter().filter_map(first_answer).collect(),
            threshold: text_of(root.get("threshold")),
        })
    }

    /// The text, changed only where it differs from the form.
    pub fn write(&self, text: &str) -> Result<String, Refusal> {
        let (old, (text, root)) = (Self::read(text)?, parsed(text)?);
        for (place, CheckRow { name, .. }) in self.checks.iter().enumerate() {
            if name.is_empty() || self.checks[..place].iter().any(|other| other.name == *name) {
                return Err("Each check needs a name of its own.".to_owned());
            }
        }
        let mut tree = Tree::of(&root);
        let changed = self.change(&old, &mut tree);
        changed.ok_or("The form cannot change this file; use its YAML.")?;
        Ok(patch(text, &root, &tree)?.text)
    }

    fn change(&self, old: &Self, tree: &mut Tree) -> Option<()> {
        if self.tables != old.tables {
            let cases = tree.make(&child(&[], "cases"))?;
            if let Some(only) = cases.scalar().map(Tree::text) {
                cases.content = Content::List(vec![only]);
            }
            let items = cases.items()?;
            items.retain(|item| {
                item.scalar()
                    .is_none_or(|name| self.tables.iter().any(|own| own == name))
            });
            let added = self.tables.iter().filter(|name| !old.tables.contains(name));
            items.extend(added.map(|name| Tree::text(name)));
        }
        if self.checks != old.checks {
            let entries = tree.make(&child(&[], "checks"))?.entries()?;
            let mut before = std::mem::take(entries);
            for row in &self.checks {
                let place = before
                    .iter()
                    .position(|(name, _)| Some(name) == row.stored_as.as_ref());
                let mut check = place
                    .map(|place| before.remove(place).1)
                    .unwrap_or_default();
                if !old.checks.contains(row) {
                    row.put_in(&mut check)?;
                }
                entries.push((row.name.clone(), check));
            }
        }
        for step in old
            .answers
            .keys()
            .filter(|step| !self.answers.contains_key(*step))
        {
            tree.take(&child(&child(&[], "answers"), step))?;
        }
        for (step, answer) in &self.answers {
            if old.answers.get(step) != Some(answer) {
                let items = tree.make(&child(&child(&[], "answers"), step))?.items()?;
                match items.first_mut() {
                    Some(first) => first.replace(Tree::text(answer)),
                    None => items.push(Tree::text(answer)),
                }
            }
        }
        match self.threshold.as_str() {
            same if same == old.threshold => Some(()),
            "" => tree.take(&child(&[], "threshold")).map(drop),
            number if number.parse::<f64>().is_ok() => {
                tree.set("threshold", Content::Literal(number.to_owned()).into())
            }
            other => tree.set("threshold", Tree::text(other)),
        }
    }
}

impl CheckRow {
    fn put_in(&self, check: &mut Tree) -> Option<()> {
        let Some(judge) = &self.judge else {
            check.replace(Tree::text(&self.rule));
            return Some(());
        };
        if check.scalar().is_some() {
            check.content = Content::Null;
        }
        match judge.is_empty() {
            true => drop(check.take(&child(&[], "judge"))),
            false => check.set("judge", Tree::text(judge))?,
        }
        check.set("criterion", Tree::text(&self.rule))
    }
}

#[test]
fn a_form_changes_only_what_was_changed_in_it() {
    let text = "# Weekly.\ncases: a.csv\nchecks:\n  # The point.\n  team: =Outputs.team = Case.team\n  old: =true\nlive: [look] # Safe.\n";
    let mut form = EvaluationForm::read(text).unwrap();
    assert_eq!(form.write(text).unwrap(), text);
    form.tables.push("b.jsonl".to_owned());
    form.checks[0].name = "right".to_owned();
    form.checks[1] = CheckRow {
        name: "polite".to_owned(),
        judge: Some("Grader".to_owned()),
        rule: "It says: please.".to_owned(),
        stored_as: None,
    };
    form.threshold = "0.9".to_owned();
    form.answers.insert("ask".to_owned(), "Yes, 007".to_owned());
    let written = form.write(text).unwrap();
    for kept in [
        "# Weekly.\n",
        "  # The point.\n  right: =Outputs.team = Case.team\n",
        "live: [look] # Safe.\n",
    ] {
        assert!(written.contains(kept), "{written}");
    }
    form.checks
        .iter_mut()
        .for_each(|row| row.stored_as = Some(row.name.clone()));
    assert_eq!(EvaluationForm::read(&written).unwrap(), form);
    assert_eq!(
        EvaluationForm::read(&form.write("").unwrap()).unwrap(),
        form
    );
}
