//! The servers, and what is done to them.

use std::time::Duration;

use fastrand::Rng;
use sqlx::PgPool;
use tokio::task::block_in_place;

use super::client::Addresses;
use super::lossy_proxy::LossyProxy;
use crate::harness::Site;

/// What the queue does by itself after 15 seconds of silence, which would make a long run last days.
const FREE_ITS_RUNS: &str = "
    SELECT graphile_worker.recover_dead_worker_jobs(array_agg(id)), pg_notify('jobs:insert', '{\"count\": 8}')
    FROM graphile_worker._private_workers WHERE metadata ->> 'pid' = $1";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    Kill,
    Stop,
    Stall,
    StallAndLoseLeases,
    LoseNotices,
}

pub struct Servers {
    sites: Vec<Site>,
    /// On PostgreSQL, one between each replica and the database.
    proxies: Vec<LossyProxy>,
    database: Option<PgPool>,
    addresses: Addresses,
}

impl Servers {
    pub async fn start(mut first: Site, postgres: Option<String>) -> Self {
        let (mut sites, mut proxies, mut database) = (Vec::new(), Vec::new(), None);
        if let Some(url) = postgres {
            first.kill();
            for _ in 0..3 {
                let proxy = LossyProxy::start(&url).await;
                first.env.push(("DATABASE_URL", proxy.url.clone()));
                sites.push(block_in_place(|| first.replica()));
                proxies.push(proxy);
            }
            database = Some(PgPool::connect(&url).await.unwrap());
        } else {
            sites.push(first);
        }
        let addresses =
            Addresses::new(Vec::from_iter(sites.iter().map(|site| site.url.clone())).into());
        Self {
            sites,
            proxies,
            database,
            addresses,
        }
    }

    pub fn addresses(&self) -> Addresses {
        self.addresses.clone()
    }

    pub fn site(&self) -> &Site {
        &self.sites[0]
    }

    pub fn notices_lost(&self) -> u64 {
        self.proxies.iter().map(LossyProxy::lost).sum()
    }

    pub async fn break_something(&mut self, random: &mut Rng) -> Fault {
        let (victim, length) = (random.usize(..self.sites.len()), random.u64(1..80));
        let fault = match (random.u8(..100), self.database.is_some()) {
            (..3, _) => Fault::Stop,
            (3..18, _) | (18..40, false) => Fault::Kill,
            (18..40, true) => Fault::StallAndLoseLeases,
            (40..70, true) => Fault::LoseNotices,
            _ => Fault::Stall,
        };
        tokio::time::sleep(Duration::from_millis(random.u64(..40))).await;
        let process = self.sites[victim].process.as_ref().unwrap().id();
        match fault {
            Fault::Kill | Fault::Stop => self.replace(victim, fault, process).await,
            Fault::Stall | Fault::StallAndLoseLeases => {
                self.sites[victim].signal("STOP");
                let waking = async {
                    tokio::time::sleep(Duration::from_millis(length)).await;
                    self.sites[victim].signal("CONT");
                };
                match fault {
                    Fault::Stall => waking.await,
                    // The stalled replica may hold a lock that this waits for.
                    _ => tokio::join!(self.free_runs_of(process), waking).0,
                }
            }
            Fault::LoseNotices => self.proxies[victim].lose(1 + length / 8),
        }
        fault
    }

    async fn replace(&mut self, victim: usize, fault: Fault, process: u32) {
        let site = &mut self.sites[victim];
        self.addresses
            .lock()
            .unwrap()
            .retain(|address| *address != site.url);
        block_in_place(|| match fault {
            Fault::Stop => site.stop(),
            _ => site.kill(),
        });
        if fault == Fault::Kill {
            self.free_runs_of(process).await;
        }
        let site = &mut self.sites[victim];
        block_in_place(|| site.restart());
        self.addresses.lock().unwrap().push(site.url.clone());
    }

    async fn free_runs_of(&self, process: u32) {
        if let Some(database) = &self.database {
            let freeing = sqlx::query(FREE_ITS_RUNS).bind(process.to_string());
            // If it loses a deadlock, the queue's own sweep does the same a little later.
            let _ = freeing.execute(database).await.inspect_err(|error| {
                assert!(error.to_string().contains("deadlock"), "{error}");
            });
        }
    }
}
