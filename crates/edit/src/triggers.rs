//! Adding schedules and a webhook, and switching them off.

use std::collections::HashSet;

use crate::steps::fresh_name;
use crate::{EditableDocument, Refusal, Tree, child};

const FIRST_CRON: &str = "0 7 * * MON";

/// The value of a top-level key. A new one goes before the steps, where a reader looks first.
fn before_the_steps<'t>(root: &'t mut Tree, key: &str) -> Option<&'t mut Tree> {
    let entries = root.entries()?;
    if entries.iter().all(|(own, _)| own != key) {
        let is_of_steps = |(own, _): &(String, Tree)| own == "actions" || own == "trigger";
        let place = entries.iter().position(is_of_steps);
        entries.insert(
            place.unwrap_or(entries.len()),
            (key.to_owned(), Tree::default()),
        );
    }
    root.get(key)
}

impl EditableDocument {
    /// A weekly one, with a blank for each input that a run needs.
    pub fn add_schedule(&self, zone: &str) -> Result<String, Refusal> {
        let schedules = self.program.schedules.iter();
        let mut taken: HashSet<_> = schedules.map(|other| other.id.clone()).collect();
        let zone = self.program.time_zone.as_deref().unwrap_or(zone);
        let mut fields = vec![
            ("id", Tree::text(&fresh_name("schedule", &mut taken))),
            ("cron", Tree::text(FIRST_CRON)),
            ("timeZone", Tree::text(zone)),
        ];
        let needed: Vec<_> = (self.program.inputs.iter())
            .filter(|input| input.required && input.default.is_none())
            .map(|input| (input.name.as_str(), Tree::default()))
            .collect();
        fields.extend((!needed.is_empty()).then(|| ("inputs", Tree::map(needed))));
        self.change(|tree| {
            before_the_steps(tree, "schedules")?
                .items()?
                .push(Tree::map(fields));
            Some(())
        })
    }

    pub fn set_webhook(&self, has_one: bool) -> Result<String, Refusal> {
        self.change(|tree| match has_one {
            true => before_the_steps(tree, "webhook")?.entries().map(drop),
            false => tree.take(&child(&[], "webhook")).map(drop),
        })
    }

    /// The text with every trigger switched off.
    pub fn with_triggers_off(&self) -> Result<String, Refusal> {
        let may_have_some = || {
            ["schedules", "webhook"]
                .iter()
                .any(|key| self.text().contains(key))
        };
        if !self.document.parsed && may_have_some() {
            return Err("its triggers cannot be switched off until its YAML is mended".to_owned());
        }
        if !self.program.has_live_triggers() {
            return Ok(self.text().to_owned());
        }
        let text = self.change(|tree| {
            if !self.program.schedules.is_empty() {
                for schedule in tree.get("schedules")?.items()? {
                    schedule.set("disabled", Tree::flag(true))?;
                }
            }
            match self.program.webhook {
                Some(_) => tree.set("webhook.disabled", Tree::flag(true)),
                None => Some(()),
            }
        });
        let is_off = |text: &String| !Self::read("", text).program.has_live_triggers();
        text.ok().filter(is_off).ok_or_else(|| {
            "its triggers cannot be switched off; give each `disabled: true` first".to_owned()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STEPS: &str = "actions:\n  - kind: EndWorkflow\n";

    fn read(top: &str) -> EditableDocument {
        EditableDocument::read("flow", &format!("{top}{STEPS}"))
    }

    #[test]
    fn a_new_trigger_goes_before_the_steps() {
        let inputs = "inputs: {region: {required: true}}\n";
        let schedule = "schedules:\n  - id: schedule\n    cron: 0 7 * * MON\n    timeZone: Asia/Tokyo\n    inputs:\n      region:\n";
        assert_eq!(
            read(inputs).add_schedule("Asia/Tokyo").unwrap(),
            format!("{inputs}{schedule}{STEPS}")
        );
        let hooked = read("name: A\n").set_webhook(true).unwrap();
        assert_eq!(hooked, format!("name: A\nwebhook: {{}}\n{STEPS}"));
        let unhooked = EditableDocument::read("flow", &hooked).set_webhook(false);
        assert_eq!(unhooked.unwrap(), format!("name: A\n{STEPS}"));
    }

    #[test]
    fn triggers_are_switched_off_however_they_are_written() {
        for top in [
            "webhook:\n",
            "webhook: {} # Why.\n",
            "webhook:\n  disabled: no # Why.\n",
            "schedules: [{cron: '@daily'}, {cron: '@weekly', disabled: true}] # Why.\n",
            "schedules:\r\n  # Why.\r\n  - cron: 0 7 * * *\r\nwebhook: {key: =Workflow.Inputs.a}\r\n",
        ] {
            assert!(read(top).program.has_live_triggers(), "{top}");
            let off = read(top).with_triggers_off().unwrap();
            assert!(!EditableDocument::read("", &off).program.has_live_triggers());
            assert_eq!(off.contains("# Why."), top.contains("# Why."), "{off}");
        }
        assert_eq!(read("").with_triggers_off().unwrap(), STEPS);
        assert!(read("webhook: {}\nname: [\n").with_triggers_off().is_err());
    }
}
