//! A value told by how it differs from the one before, so that a log grows with a value that is
//! built up by formula, and not with the sum of its versions.

use std::sync::Arc;

use baton_fx::{Name, Record, Table, Value};
use baton_lang::is_secret_name;
use serde::{Deserialize, Serialize};

/// Anything smaller is stored whole, which is quicker to work out and to read.
const SMALLEST: usize = 256;
/// A delta nests deeper in JSON than its value does, and `serde_json` reads only so deep.
const DEEPEST: usize = 24;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Delta {
    Whole(Value),
    /// What now stands between the bytes that are kept at the start and at the end.
    Text(Kept, Arc<str>),
    /// The same for a table's rows.
    Rows(Kept, Table),
    /// The fields that differ or are new. The others stay, in their order.
    Fields(Vec<(Name, Delta)>),
}

/// How many bytes or rows stay at the start, and how many at the end.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Kept(usize, usize);

impl Kept {
    fn of<T>(old: &[T], new: &[T], is_same: impl Fn(&T, &T) -> bool) -> Self {
        let is_same = |(a, b): &(&T, &T)| is_same(a, b);
        let start = old.iter().zip(new).take_while(is_same).count();
        let from_the_end = old[start..].iter().rev().zip(new[start..].iter().rev());
        Self(start, from_the_end.take_while(is_same).count())
    }
}

impl Delta {
    pub(crate) fn is_for(value: &Value) -> bool {
        value.size() >= SMALLEST && value.depth() <= DEEPEST
    }

    pub(crate) fn between(old: &Value, new: &Value) -> Self {
        match (old, new) {
            _ if !Self::is_for(old) || !Self::is_for(new) => {}
            (Value::Text(old), Value::Text(new)) => {
                let Kept(start, end) = Kept::of(old.as_bytes(), new.as_bytes(), u8::eq);
                let (from, to) = (
                    new.floor_char_boundary(start),
                    new.ceil_char_boundary(new.len() - end),
                );
                if to - from < new.len() {
                    return Self::Text(Kept(from, new.len() - to), new[from..to].into());
                }
            }
            (Value::Table(old), Value::Table(new)) => {
                let kept = Kept::of(old.rows(), new.rows(), is_identical);
                let rows = &new.rows()[kept.0..new.len() - kept.1];
                if rows.len() < new.len() {
                    return Self::Rows(kept, rows.iter().cloned().collect());
                }
            }
            (Value::Record(old), Value::Record(new)) if keeps_its_fields(old, new) => {
                // A secret is stored whole, so that it can be masked by its value.
                let field = |(name, value): (&Name, &Value)| match old.get(name) {
                    Some(before) if is_identical(before, value) => None,
                    Some(before) if !is_secret_name(name) => {
                        Some((name.clone(), Self::between(before, value)))
                    }
                    _ => Some((name.clone(), Self::Whole(value.clone()))),
                };
                return Self::Fields(new.iter().filter_map(field).collect());
            }
            _ => {}
        }
        Self::Whole(new.clone())
    }

    /// Never fails. Given a value that it was not made from, it keeps what there is to keep.
    pub fn apply(&self, value: &mut Value) {
        match (self, &mut *value) {
            (Self::Whole(new), _) => *value = new.clone(),
            (Self::Text(Kept(start, end), middle), Value::Text(old)) => {
                let end = &old[old.floor_char_boundary(old.len().saturating_sub(*end))..];
                *value = [&old[..old.floor_char_boundary(*start)], middle, end]
                    .concat()
                    .into();
            }
            (Self::Rows(Kept(start, 0), rows), Value::Table(old)) if *start == old.len() => {
                rows.rows().iter().for_each(|row| old.push(row.clone()))
            }
            (Self::Rows(Kept(start, end), middle), Value::Table(old)) => {
                let (start, end) = (
                    old.rows().iter().take(*start),
                    &old.rows()[old.len().saturating_sub(*end)..],
                );
                *old = start.chain(middle.rows()).chain(end).cloned().collect();
            }
            (Self::Fields(fields), Value::Record(old)) => fields
                .iter()
                .for_each(|(name, delta)| old.update(name, |field| delta.apply(field))),
            _ => {}
        }
    }
}

fn keeps_its_fields(old: &Record, new: &Record) -> bool {
    old.len() <= new.len() && old.iter().zip(new.iter()).all(|((a, _), (b, _))| a == b)
}

/// Stricter than equality, which takes `1.50` for `1.5` and ignores the order of fields.
fn is_identical(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Decimal(a), Value::Decimal(b)) => a.serialize() == b.serialize(),
        (Value::Float(a), Value::Float(b)) => a.to_bits() == b.to_bits(),
        (Value::Record(a), Value::Record(b)) => {
            a.len() == b.len()
                && (a.iter().zip(b.iter()))
                    .all(|(a, b)| std::ptr::eq(a.1, b.1) || a.0 == b.0 && is_identical(a.1, b.1))
        }
        (Value::Table(a), Value::Table(b)) => {
            std::ptr::eq(a.rows(), b.rows())
                || a.len() == b.len()
                    && (a.rows().iter().zip(b.rows())).all(|(a, b)| is_identical(a, b))
        }
        _ => a == b,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    /// Few enough kinds of part that two values often share a start or an end.
    fn value() -> impl Strategy<Value = Value> {
        let parts =
            prop::sample::select(vec!["é".repeat(70), "è".repeat(70), "ü".into(), "¼".into()]);
        let text = prop::collection::vec(parts, 0..6).prop_map(|parts| Value::from(parts.concat()));
        let number = prop::sample::select(vec!["1.5", "1.50"])
            .prop_map(|n| Value::from_json(&n.parse().unwrap()));
        prop_oneof![text, number].prop_recursive(2, 30, 6, |inner| {
            let name = prop::sample::select(vec!["a", "b", "token"]).prop_map(Name::from);
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..6)
                    .prop_map(|items| Table::of_items(items).into()),
                prop::collection::vec((name, inner), 0..4)
                    .prop_map(|fields| Record::from_iter(fields).into()),
            ]
        })
    }

    proptest! {
        #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_stored_delta_gives_the_new_value_exactly(mut old in value(), new in value()) {
            let stored = serde_json::to_string(&Delta::between(&old, &new)).unwrap();
            serde_json::from_str::<Delta>(&stored).unwrap().apply(&mut old);
            prop_assert_eq!(serde_json::to_string(&old).unwrap(), serde_json::to_string(&new).unwrap());
        }
    }
}
