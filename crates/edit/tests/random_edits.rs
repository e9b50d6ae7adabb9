//! Thousands of seeded edits, each checked against a model of the tree and against the old lines.

use baton_edit::{Content, EditableDocument, Key, Target, Tree};
use baton_lang::catalogue::{self, Shape};
use baton_lang::{ActionIx, Place};
use fastrand::Rng;

const AWKWARD: &str = "\
# A heading
kind: Workflow
trigger:
  kind: OnConversationStart
  actions:

  # About the greeting
  - kind: SendActivity   # beside the kind
    id: greet
    activity: |
      Hello
      # not a comment
    unknown: {a: 1,  b: [x, y]}

  - kind: If
    id: 'choose'
    condition: =true
    then:
        # About the total
        -   kind: SetVariable
            id: total
            variable: Local.total
            value: =[{id: 3}]
    else: []  # nothing yet

  - kind: Foreach
    id: each
    source: \"=[1, 2]\"
    actions:
    - kind: BreakLoop
      id: leave
extra: kept
";
const TYPED: [&str; 16] = [
    "plain",
    "two words ",
    " lead",
    "a: b",
    "it's \"so\"",
    "one\ntwo",
    "one\n\n",
    "# hash",
    "=If(a, \"x # y\", 2)",
    "- dash",
    "ünï 😀",
    "tab\there",
    "end\n",
    "{Local.total}",
    "*star",
    "back\\slash",
];

fn tree(draft: &EditableDocument) -> Tree {
    Tree::of(draft.node(&[]).expect("the text parses"))
}

/// The list at an address, which is made if its key is missing or null.
fn list<'t>(tree: &'t mut Tree, address: &[Key]) -> &'t mut Vec<Tree> {
    if tree.at(address).is_none()
        && let Some((Key::Name(key), parent)) = address.split_last()
        && let Content::Map(entries) = &mut tree.at(parent).unwrap().content
    {
        entries.push((key.clone(), Content::List(Vec::new()).into()));
    }
    match &mut tree.at(address).unwrap().content {
        Content::List(items) => items,
        other => panic!("{other:?} is no list"),
    }
}

/// The lines of `before` outside the one stretch that differs from `after` are the same bytes.
fn changed_lines<'t>(before: &'t str, after: &str) -> Vec<&'t str> {
    let (old, new): (Vec<_>, Vec<_>) = (
        before.split_inclusive('\n').collect(),
        after.split_inclusive('\n').collect(),
    );
    let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let tail = old[head..]
        .iter()
        .rev()
        .zip(new[head..].iter().rev())
        .take_while(|(a, b)| a == b)
        .count();
    old[head..old.len() - tail]
        .iter()
        .copied()
        .filter(|line| !line.trim().is_empty())
        .collect()
}

/// Every line that says something, but for the keys of lanes, which gain and lose `[]`.
fn inventory(text: &str) -> Vec<&str> {
    let is_lane = |line: &str| {
        ["actions:", "then:", "else:", "elseActions:"]
            .iter()
            .any(|key| line.contains(key))
    };
    let mut lines: Vec<_> = text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !is_lane(line))
        .collect();
    lines.sort_unstable();
    lines
}

fn edit(draft: &EditableDocument, random: &mut Rng) -> Option<EditableDocument> {
    let (before, mut model) = (draft.text(), tree(draft));
    let step = ActionIx(random.usize(..draft.program.actions.len()));
    let (address, from) = (draft.address(step)?, draft.program[step].place);
    let to: Place = random.choice(draft.places())?;
    let (source, destination) = (draft.lane_address(from.lane)?, draft.lane_address(to.lane)?);
    let read = |text: Result<String, String>| {
        EditableDocument::read(
            "",
            &text.unwrap_or_else(|why| panic!("{why}\n{address:?} to {to:?}\n{before}")),
        )
    };
    // Random steps can make an approval, whose two steps stay together. The model has single steps.
    let below = Place {
        index: from.index + 1,
        ..from
    };
    let is_of_approval = draft.splits_approval(from) || draft.splits_approval(below);
    let after = match random.u8(..5) {
        0 if draft.program.actions.len() < 16 && !draft.splits_approval(to) => {
            let kinds: Vec<_> = catalogue::kinds()
                .filter(|kind| kind.is_offered())
                .collect();
            let kind = random.choice(kinds)?;
            let after = read(draft.add_step(kind, to).map(|edit| edit.text));
            let added = list(&mut tree(&after), destination)[to.index].clone();
            assert_eq!(
                added.clone().at(&[Key::Name("kind".into())])?.scalar(),
                Some(kind.name)
            );
            list(&mut model, destination).insert(to.index, added);
            let changed = changed_lines(before, after.text());
            assert!(
                changed.len() <= 1 && changed.iter().all(|line| line.contains("[]")),
                "{changed:?}"
            );
            after
        }
        1 if draft.program.lanes[0].actions.len() > 2 => {
            let after = read(draft.remove_step(step).map(|edit| edit.text));
            list(&mut model, source).remove(from.index);
            let rest = format!("{}{}", after.text(), draft.copy(step)?);
            assert_eq!(inventory(before), inventory(&rest));
            after
        }
        2 if draft.can_move(step, to) && !is_of_approval => {
            let after = read(draft.move_step(step, to).map(|edit| edit.text));
            let moved = std::mem::replace(model.at(address)?, Tree::text("hole"));
            list(&mut model, destination).insert(to.index, moved);
            close_hole(&mut model);
            assert_eq!(inventory(before), inventory(after.text()));
            after
        }
        _ => {
            let siblings = draft.program[step].kind?.fields;
            let is_text = |field: &&catalogue::Field| {
                matches!(field.shape, Shape::Message | Shape::Template)
                    || field.key == "displayName"
            };
            let fields: Vec<_> = siblings
                .iter()
                .chain(catalogue::COMMON)
                .filter(is_text)
                .collect();
            let target = Target::Field {
                base: address.clone(),
                field: random.choice(fields)?,
                siblings,
            };
            let (typed, place) = (random.choice(TYPED)?, draft.locate(&target));
            let after = read(draft.set_field(&target, typed));
            match (
                model.at(&place).is_some(),
                place.last()?,
                &mut model.at(address)?.content,
            ) {
                (false, Key::Name(key), Content::Map(entries)) => {
                    entries.push((key.clone(), Tree::text(typed)))
                }
                _ => *model.at(&place)? = Tree::text(typed),
            }
            let own_lines = draft
                .node(&place)
                .map_or(0, |_| draft.field_text(&target).lines().count() + 1);
            assert!(
                changed_lines(before, after.text()).len() <= own_lines,
                "{before}\n{}",
                after.text()
            );
            assert_eq!(after.field_text(&target), typed);
            after
        }
    };
    assert_eq!(tree(&after), model);
    let bare_breaks = after.text().replace("\r\n", "").contains('\n');
    assert_eq!(bare_breaks, !before.contains('\r'));
    Some(after)
}

fn close_hole(tree: &mut Tree) {
    match &mut tree.content {
        Content::List(items) => {
            items.retain(|item| item.scalar() != Some("hole"));
            items.iter_mut().for_each(close_hole);
        }
        Content::Map(entries) => entries.iter_mut().for_each(|(_, value)| close_hole(value)),
        _ => {}
    }
}

#[test]
fn random_edits_give_the_intended_tree_and_leave_other_lines_alone() {
    let files = [
        AWKWARD.to_owned(),
        AWKWARD.replace('\n', "\r\n"),
        include_str!("../../../assets/examples/support-triage.yaml").to_owned(),
        include_str!("../../../assets/examples/expense-report.yaml").to_owned(),
    ];
    let mut made = 0;
    for seed in 0..80 {
        let mut random = Rng::with_seed(seed);
        let mut draft = EditableDocument::read("", &files[seed as usize % files.len()]);
        for _ in 0..40 {
            if let Some(next) = edit(&draft, &mut random) {
                (draft, made) = (next, made + 1);
            }
        }
    }
    assert!(made > 3000, "only {made} edits");
}
