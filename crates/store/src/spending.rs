//! What was spent on models, by time, workflow and owner.

use crate::sql::{Sql, sql};
use crate::{Result, Store, UserId};

const QUARTER_MS: i64 = 900_000;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Spent {
    pub tokens: u64,
    /// In billionths, of the calls whose cost is known.
    pub cost: u64,
    pub unpriced_calls: u64,
}

impl Spent {
    pub fn add_call(&mut self, tokens: u64, cost: Option<u64>) {
        self.add(Self {
            tokens,
            cost: cost.unwrap_or(0),
            unpriced_calls: cost.is_none().into(),
        });
    }

    pub fn add(&mut self, other: Self) {
        self.tokens = self.tokens.saturating_add(other.tokens);
        self.cost = self.cost.saturating_add(other.cost);
        self.unpriced_calls += other.unpriced_calls;
    }

    pub(crate) fn insert(self, at: i64, workflow: &str, owner: &UserId, slot: u8) -> Option<Sql> {
        let upsert = sql(
            "INSERT INTO spending (quarter, workflow, owner, slot, tokens, cost, unpriced_calls) VALUES ($1, $2, $3, $4, $5, $6, $7)
             ON CONFLICT (quarter, workflow, owner, slot) DO UPDATE SET tokens = spending.tokens + $5, cost = spending.cost + $6,
             unpriced_calls = spending.unpriced_calls + $7",
        );
        (self != Self::default()).then(|| {
            (upsert.bind(at / QUARTER_MS).bind(workflow).bind(owner))
                .bind(i64::from(slot))
                .bind(self.tokens)
                .bind(self.cost)
                .bind(self.unpriced_calls)
        })
    }
}

/// The same sums, in three groupings.
pub struct SpendingRecord {
    /// By the start of each quarter of an hour.
    pub times: Vec<(i64, Spent)>,
    pub workflows: Vec<(String, Spent)>,
    pub owners: Vec<(String, Spent)>,
}

fn grouped<K>(rows: Vec<(K, i64, i64, i64)>) -> Vec<(K, Spent)> {
    let group = |(key, tokens, cost, unpriced_calls)| {
        let [tokens, cost, unpriced_calls] =
            [tokens, cost, unpriced_calls].map(|sum: i64| sum as u64);
        (
            key,
            Spent {
                tokens,
                cost,
                unpriced_calls,
            },
        )
    };
    rows.into_iter().map(group).collect()
}

impl Store {
    /// For calls that are no stored run's. A run's are added with its events.
    pub async fn add_spending(
        &self,
        at: i64,
        workflow: &str,
        owner: &UserId,
        spent: Spent,
    ) -> Result<()> {
        match spent.insert(at, workflow, owner, 0) {
            Some(insert) => self.execute(insert).await.map(drop),
            None => Ok(()),
        }
    }

    pub async fn spending(&self, since: i64, workflow: Option<&str>) -> Result<SpendingRecord> {
        let by = |key: &str| {
            let sums = ["tokens", "cost", "unpriced_calls"]
                .map(|name| format!("CAST(sum({name}) AS BIGINT)"));
            sql(format!(
                "SELECT {key}, {} FROM spending WHERE quarter >= $1 AND ($2 IS NULL OR workflow = $2) GROUP BY 1",
                sums.join(", ")
            ))
            .bind(since / QUARTER_MS)
            .bind(workflow)
        };
        Ok(SpendingRecord {
            times: grouped(self.rows(by(&format!("quarter * {QUARTER_MS}"))).await?),
            workflows: grouped(self.rows(by("workflow")).await?),
            owners: grouped(self.rows(by("owner")).await?),
        })
    }
}
