//! What has been spent on models, by day, workflow and person.

use std::collections::BTreeMap;
use std::sync::Arc;

use baton_api::{Cost, Spending, Usage};
use baton_runtime::OnUsage;
use baton_runtime::now;
use baton_store::{Spent, Store, UserId};
use jiff::tz::TimeZone;
use jiff::{Timestamp, civil::Date};

use crate::access::{Admin, Author};
use crate::error::{Error, Result};
use crate::sources::Sources;

const MOST_DAYS: u32 = 366;
/// In place of a file's id, for a model's drafts of workflows.
pub(crate) const DRAFTING: &str = "(drafting)";

#[derive(Clone)]
pub struct Costs {
    pub(crate) store: Store,
    pub(crate) sources: Arc<Sources>,
}

fn spending(id: String, name: String, spent: Spent) -> Spending {
    Spending {
        id,
        name,
        tokens: spent.tokens,
        cost: Cost(spent.cost),
        has_unpriced: spent.unpriced_calls > 0,
    }
}

fn costliest_first(mut rows: Vec<Spending>) -> Vec<Spending> {
    rows.sort_by_key(|row| std::cmp::Reverse((row.cost, row.tokens)));
    rows
}

impl Costs {
    /// For calls that are no stored run's. A failure to record one is only logged.
    pub(crate) fn meter(&self, workflow: &str, owner: UserId) -> OnUsage {
        let (store, account) = (self.store.clone(), Arc::new((workflow.to_owned(), owner)));
        Arc::new(move |usage: Usage| {
            let (store, account, mut spent) = (store.clone(), account.clone(), Spent::default());
            spent.add_call(usage.tokens(), usage.cost.map(|cost| cost.0));
            tokio::spawn(async move {
                let added = store.add_spending(now(), &account.0, &account.1, spent);
                added.await.map_err(Error::from)
            });
        })
    }

    /// Of today, in that zone, and the days before it.
    pub async fn report(
        &self,
        author: &Author,
        days: u32,
        zone: Option<&str>,
        workflow: Option<&str>,
    ) -> Result<baton_api::Costs> {
        if !(1..=MOST_DAYS).contains(&days) {
            return Err(Error::invalid(format!(
                "`days` must be from 1 to {MOST_DAYS}"
            )));
        }
        let zone = zone.map_or(Some(TimeZone::UTC), baton_fx::time_zone);
        let zone = zone.ok_or_else(|| Error::invalid("there is no such time zone"))?;
        let day_of = |at| {
            zone.to_datetime(Timestamp::from_millisecond(at).unwrap_or_default())
                .date()
        };
        let period = std::iter::successors(Some(day_of(now())), |day| day.yesterday().ok());
        let mut by_day: BTreeMap<Date, Spent> = period
            .take(days as usize)
            .map(|day| (day, Spent::default()))
            .collect();
        let first = by_day
            .keys()
            .next()
            .and_then(|day| zone.to_timestamp((*day).into()).ok());
        let stored = (self
            .store
            .spending(first.unwrap_or_default().as_millisecond(), workflow))
        .await?;
        let mut total = Spent::default();
        for (at, spent) in stored.times {
            by_day.entry(day_of(at)).or_default().add(spent);
            total.add(spent);
        }
        let library = self.sources.as_last_seen();
        let of_workflow = |(id, spent): (String, _)| {
            let name = match library.entry(&id) {
                Some(entry) => entry.document.name.clone(),
                None if id == DRAFTING => "Describing workflows".to_owned(),
                None if id == baton_api::CORE_AGENT => "Plain chat".to_owned(),
                None if id == baton_api::UNSAVED_WORKFLOW => "Unsaved workflows".to_owned(),
                None => id.clone(),
            };
            spending(id, name, spent)
        };
        let shows_people =
            author.has_company() && workflow.is_none() && Admin::try_from(&**author).is_ok();
        Ok(baton_api::Costs {
            total: spending(String::new(), String::new(), total),
            days: (by_day.into_iter())
                .map(|(day, spent)| {
                    spending(day.to_string(), day.strftime("%b %-d").to_string(), spent)
                })
                .collect(),
            workflows: costliest_first(stored.workflows.into_iter().map(of_workflow).collect()),
            people: match shows_people {
                true => Some(self.people(stored.owners).await?),
                false => None,
            },
        })
    }

    async fn people(&self, owners: Vec<(String, Spent)>) -> Result<Vec<Spending>> {
        let users = self
            .store
            .users()
            .await?
            .into_iter()
            .map(|user| (user.id, user.name));
        let others = [
            (UserId::trigger(), "Schedules and webhooks"),
            (UserId::token(), "Token"),
            (UserId::earliest(), "Before accounts"),
        ];
        let names: std::collections::HashMap<_, _> = users
            .chain(others.map(|(id, name)| (id, name.to_owned())))
            .collect();
        let of_owner = |(id, spent): (String, _)| {
            let name = names.get(&id.as_str().into()).cloned().unwrap_or_default();
            spending(id, name, spent)
        };
        Ok(costliest_first(owners.into_iter().map(of_owner).collect()))
    }
}
