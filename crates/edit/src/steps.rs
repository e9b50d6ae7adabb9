//! Adding, moving, copying and removing steps.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use baton_api::LaneRole;
use baton_lang::{ActionIx, LaneIx, Op, Place, yaml};

use crate::emit::Style;
use crate::lines::indented;
use crate::tree::item;
use crate::{Edit, EditableDocument, Key, Refusal, child};

pub(crate) const GONE: &str = "That step is no longer in the file.";

/// `stem`, or it with the lowest number that makes it new; and from then on it is taken.
pub(crate) fn fresh_name(stem: &str, taken: &mut HashSet<String>) -> String {
    let base = match stem.rsplit_once('_') {
        Some((base, number)) if number.parse::<u32>().is_ok() => base,
        _ => stem,
    };
    let mut names =
        std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{base}_{number}")));
    names
        .find(|name| taken.insert(name.clone()))
        .unwrap_or_default()
}

impl EditableDocument {
    fn ids(&self) -> HashSet<String> {
        let steps = self.program.actions.iter().map(|action| &action.id);
        steps
            .chain(self.program.targets.keys())
            .map(ToString::to_string)
            .collect()
    }

    /// For either step of an approval, it is before the question.
    pub fn place_before(&self, step: ActionIx) -> Option<Place> {
        let (lane, range) = self.unit(step)?;
        let index = range.start;
        Some(Place { lane, index })
    }

    pub fn place_after(&self, step: ActionIx) -> Option<Place> {
        let place = self.program.actions.get(step.0)?.place;
        Some(Place {
            index: place.index + 1,
            ..place
        })
    }

    pub fn is_in_loop(&self, lane: LaneIx) -> bool {
        lane.0 < self.program.lanes.len()
            && self.program.enclosing(lane).any(|lane| {
                lane != baton_lang::Program::TOP && self.program[lane].role == LaneRole::Body
            })
    }

    /// A step as YAML, with its comments. An approval's two steps come together.
    pub fn copy(&self, step: ActionIx) -> Option<String> {
        let (lane, range) = self.unit(step)?;
        let lane = self.lane_address(lane)?;
        let written =
            |index| Some(Style { blocks: true }.item(&self.lifted(&item(lane, index))?) + "\n");
        range.map(written).collect()
    }

    /// Removes all that [`Self::copy`] gives.
    pub fn cut(&self, step: ActionIx) -> Result<Edit, Refusal> {
        let (lane, range) = self.unit(step).ok_or(GONE)?;
        self.remove(lane, range)
    }

    /// Inserts one step, a list of them, or those of a whole workflow. Ids that are taken get a number.
    pub fn paste(&self, text: &str, place: Place) -> Result<Edit, Refusal> {
        let (edit, count) = self.insert(text, place)?;
        Self::with_ways_out(edit, count)
    }

    /// Also tells how many steps it has inserted.
    fn insert(&self, text: &str, place: Place) -> Result<(Edit, usize), Refusal> {
        let place = self.clear_of_approval(place);
        let no_steps = "The clipboard does not hold steps written as YAML.";
        let text = text.replace("\r\n", "\n");
        let root = yaml::parse(&text).map_err(|_| no_steps)?;
        let is_step = root
            .get("kind")
            .and_then(|kind| baton_lang::catalogue::kind(kind.text()?))
            .is_some();
        let wrapped = match root.list() {
            Some(_) => format!("actions:\n{text}"),
            None if is_step => format!("actions:\n- {}", indented(&text, 2).trim_start()),
            None => text,
        };
        let clip = Self::read("", &wrapped).avoiding(self.ids())?;
        let top = clip
            .program
            .lanes
            .first()
            .map_or(&[][..], |lane| &lane.actions);
        if top.is_empty()
            || top
                .iter()
                .any(|step| clip.program[*step].spelling.is_empty())
        {
            return Err(no_steps.to_owned());
        }
        let steps: Vec<_> = top
            .iter()
            .filter_map(|step| clip.lifted(clip.address(*step)?))
            .collect();
        let (lane, count) = (self.lane_address(place.lane).ok_or(GONE)?, steps.len());
        let text = self.change(|tree| {
            let items = tree
                .make(lane)?
                .items()
                .filter(|items| place.index <= items.len())?;
            items.splice(place.index..place.index, steps);
            Some(())
        })?;
        let step = Some(item(lane, place.index));
        Ok((Edit { text, step }, count))
    }

    /// The same steps with none of the `taken` ids. Jumps among them follow.
    fn avoiding(&self, mut taken: HashSet<String>) -> Result<Self, Refusal> {
        let mut clashes: Vec<_> = self
            .program
            .targets
            .keys()
            .filter(|id| taken.contains(&***id))
            .collect();
        clashes.sort();
        taken.extend(self.ids());
        let renamed: HashMap<_, _> = clashes
            .into_iter()
            .map(|id| (id.to_string(), fresh_name(id, &mut taken)))
            .collect();
        Ok(Self::read("", &self.rename_ids(&renamed)?))
    }

    pub fn duplicate(&self, step: ActionIx) -> Result<Edit, Refusal> {
        let (text, place) = self.copy(step).zip(self.place_after(step)).ok_or(GONE)?;
        Ok(self.insert(&text, place)?.0)
    }

    /// The edit is about the step that takes its place, or else the one before or around it.
    pub fn remove_step(&self, step: ActionIx) -> Result<Edit, Refusal> {
        let place = self.program.actions.get(step.0).ok_or(GONE)?.place;
        self.remove(place.lane, place.index..place.index + 1)
    }

    fn remove(&self, lane: LaneIx, range: Range<usize>) -> Result<Edit, Refusal> {
        let first = item(self.lane_address(lane).ok_or(GONE)?, range.start);
        let lane = &self.program[lane];
        let neighbour = match lane.actions.len() - range.len() {
            0 => lane.owner,
            left => Some(lane.actions[range.start.min(left - 1)]),
        };
        let text = self.change(|tree| {
            range
                .into_iter()
                .try_for_each(|_| tree.take(&first).map(drop))
        })?;
        Ok(Edit {
            text,
            step: neighbour.and_then(|step| self.address(step).cloned()),
        })
    }

    /// Whether putting the step there would move it, and neither into itself nor into an approval.
    pub fn can_move(&self, step: ActionIx, to: Place) -> bool {
        let (Some((from, range)), Some(lane)) = (self.unit(step), self.lane_address(to.lane))
        else {
            return false;
        };
        let stays = from == to.lane && (range.start..=range.end).contains(&to.index);
        let mut moving = self.program[from].actions[range].iter();
        let is_inside =
            moving.any(|step| self.address(*step).is_none_or(|own| lane.starts_with(own)));
        !stays && !is_inside && !self.splits_approval(to)
    }

    /// `to` is a place as the file is now. An approval's two steps move together.
    pub fn move_step(&self, step: ActionIx, to: Place) -> Result<Edit, Refusal> {
        let (own_lane, range) = self.unit(step).ok_or(GONE)?;
        let (from, lane) = self
            .lane_address(own_lane)
            .zip(self.lane_address(to.lane))
            .ok_or(GONE)?;
        if !self.can_move(step, to) {
            return Err("A step cannot be moved into itself, or into an approval.".to_owned());
        }
        let mut landed = item(lane, to.index);
        if landed.starts_with(from)
            && let Some(Key::At(later)) = landed.get_mut(from.len())
            && *later >= range.end
        {
            *later -= range.len();
        }
        let text = self.change(|tree| {
            let mut moving = Vec::new();
            for index in range.clone() {
                tree.take(&item(from, range.start))?;
                moving.push(self.lifted(&item(from, index))?);
            }
            let (Key::At(index), lane) = landed.split_last()? else {
                return None;
            };
            let items = tree
                .make(lane)?
                .items()
                .filter(|items| *index <= items.len())?;
            items.splice(*index..*index, moving);
            Some(())
        })?;
        let edit = Edit {
            text,
            step: Some(landed),
        };
        match self.has_same_way_out(own_lane, to.lane) {
            true => Ok(edit),
            false => Self::with_ways_out(edit, range.len()),
        }
    }

    /// Every place for a step, in the order of the file.
    pub fn places(&self) -> Vec<Place> {
        fn visit(draft: &EditableDocument, lane: LaneIx, places: &mut Vec<Place>) {
            places.push(Place { lane, index: 0 });
            for (index, step) in draft
                .program
                .lanes
                .get(lane.0)
                .iter()
                .flat_map(|lane| &lane.actions)
                .enumerate()
            {
                draft.program[*step]
                    .lanes
                    .iter()
                    .for_each(|inner| visit(draft, *inner, places));
                places.push(Place {
                    lane,
                    index: index + 1,
                });
            }
        }
        let mut places = Vec::new();
        visit(self, LaneIx(0), &mut places);
        places
    }

    /// The nearest place above or below that the step can move to, in any lane.
    pub fn next_place(&self, step: ActionIx, is_down: bool) -> Option<Place> {
        let (mut places, own) = (self.places(), self.program.actions.get(step.0)?.place);
        if !is_down {
            places.reverse();
        }
        places
            .into_iter()
            .skip_while(|place| *place != own)
            .find(|place| self.can_move(step, *place))
    }

    /// Gives a step an empty `onError` lane, or takes its lane away.
    pub fn set_error_lane(&self, step: &[Key], is_wanted: bool) -> Result<String, Refusal> {
        self.change(|tree| match is_wanted {
            true => tree.make(&child(step, "onError"))?.items().map(drop),
            false => tree.take(&child(step, "onError")).map(drop),
        })
    }

    /// The ids that a jump from this step may name, each with its label.
    pub fn jump_targets(&self, from: &[Key]) -> Vec<(String, String)> {
        let own = self
            .step(from)
            .filter(|step| matches!(self.program[*step].op, Op::Goto(_)));
        let steps = self
            .program
            .each_action()
            .filter(|(step, _)| Some(*step) != own);
        let steps = steps.map(|(_, action)| (&action.id, self.program.title(action)));
        let cases = self
            .program
            .lanes
            .iter()
            .filter(|lane| lane.role == LaneRole::Case);
        let cases = cases.filter_map(|lane| Some((&lane.id.as_ref()?.0, lane.label.clone())));
        let labelled =
            |(id, title): (&baton_fx::Name, String)| (id.to_string(), format!("{title} ({id})"));
        steps.chain(cases).map(labelled).collect()
    }
}
