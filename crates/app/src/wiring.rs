//! Puts the parts together.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use baton_connect::Integrations;
use baton_connect::oidc::Provider;
use baton_store::{Database, Store, StoreError};
use futures_util::FutureExt;
use futures_util::future::join_all;
use tokio_util::sync::CancellationToken;

use crate::access::Access;
use crate::active_agent::ActiveAgent;
use crate::audit::Audit;
use crate::authentication::Authenticator;
use crate::calls::Calls;
use crate::chats::Chats;
use crate::completions::Completions;
use crate::costs::Costs;
use crate::drafting::Drafting;
use crate::evaluations::Evaluations;
use crate::files::{EvaluationFiles, Files, Knowledge, Releases, Tests};
use crate::library::Listing;
use crate::mail::Mail;
use crate::metrics::Metrics;
use crate::notifications::{ClusterBus, Notifications};
use crate::people::{Keys, People};
use crate::run_log::RunLogs;
use crate::runner::{Drivers, Runner, Shutdown};
use crate::runs::Runs;
use crate::services::RunServices;
use crate::settings::{Settings, open_connections};
use crate::sources::{Plans, Sources};
use crate::token::Token;
use crate::triggers::Triggers;
use crate::uploads::Uploads;
use crate::view::{ListUpkeep, View};

#[derive(Clone)]
pub struct Config {
    pub database: Database,
    /// Without one, there are no workflows.
    pub agents_dir: Option<PathBuf>,
    /// Whether the stand-in answers for every agent.
    pub offline: bool,
    /// How many background jobs run at once on this server.
    pub max_jobs: usize,
    /// How long a finished job is kept. Without a limit, for ever.
    pub retention: Option<Duration>,
    /// How long calls in flight get to finish when the server stops.
    pub grace: Duration,
    /// Whoever has it acts as an admin.
    pub token: Option<String>,
    /// Where people reach the server, if that is known. It has no slash at its end.
    pub address: Option<String>,
    pub single_sign_on: Option<Provider>,
}

/// The use cases, for whatever serves them.
pub struct App {
    pub access: Arc<Access>,
    pub active_agent: Arc<ActiveAgent>,
    pub audit: Audit,
    pub authenticator: Arc<Authenticator>,
    pub calls: Calls,
    pub chats: Chats,
    pub completions: Completions,
    pub costs: Costs,
    pub drafting: Drafting,
    pub evaluations: Evaluations,
    pub files: Files,
    pub keys: Keys,
    pub knowledge: Knowledge,
    pub library: Listing,
    pub mail: Arc<Mail>,
    pub metrics: Arc<Metrics>,
    pub people: People,
    pub releases: Releases,
    pub runs: Arc<Runs>,
    pub settings: Arc<Settings>,
    pub tests: Tests,
    pub triggers: Arc<Triggers>,
    pub uploads: Uploads,
    pub view: View,
    /// Cancel it to stop. [`Background::run`] then ends within the grace of [`Config`].
    pub stopping: CancellationToken,
    store: Store,
}

/// Everything that goes on between requests.
pub struct Background {
    runner: Arc<Runner>,
    bus: Option<ClusterBus>,
    authenticator: Arc<Authenticator>,
    evaluations: Evaluations,
    mail: Arc<Mail>,
    people: People,
    runs: Arc<Runs>,
    settings: Arc<Settings>,
    sources: Arc<Sources>,
    triggers: Arc<Triggers>,
    upkeep: Arc<ListUpkeep>,
    retention: Option<Duration>,
    stopping: CancellationToken,
}

impl App {
    /// Opens the database, and takes up the runs that were under way.
    pub async fn open(
        config: Config,
        integrations: Integrations,
    ) -> Result<(Self, Background), StoreError> {
        let store = Store::open(&config.database).await?;
        open_connections(&store, &integrations).await?;
        let (notifications, bus) = Notifications::open(&store).await?;
        let (integrations, stopping) = (Arc::new(integrations), CancellationToken::new());
        let metrics = Arc::new(Metrics::new(store.clone()));
        let services = Arc::new(RunServices::new(
            integrations.clone(),
            config.agents_dir.as_deref(),
            config.offline,
        ));
        let sources = Arc::new(
            Sources::open(
                store.clone(),
                config.agents_dir,
                integrations.clone(),
                notifications.clone(),
            )
            .await?,
        );
        let plans = Arc::new(Plans::new(store.clone()));
        let logs = RunLogs::new(store.clone(), plans.clone());
        let access = Arc::new(Access {
            store: store.clone(),
            sources: sources.clone(),
            notifications: notifications.clone(),
        });
        let audit = Audit {
            store: store.clone(),
        };
        let token = Token::new(config.token.as_deref());
        let authenticator = Arc::new(Authenticator::new(
            store.clone(),
            notifications.clone(),
            token.clone(),
        ));
        let people = People::new(
            store.clone(),
            notifications.clone(),
            config.single_sign_on,
            token.clone(),
        );
        let active_agent = Arc::new(ActiveAgent {
            audit: audit.clone(),
            store: store.clone(),
            sources: sources.clone(),
            notifications: notifications.clone(),
        });
        let upkeep = Arc::new(ListUpkeep {
            store: store.clone(),
            plans: plans.clone(),
            notifications: notifications.clone(),
            searched: Default::default(),
        });
        let mailer = integrations.settings().mailer.clone();
        let mail = Arc::new(Mail::new(&store, mailer, config.address.clone()));
        let drivers = Drivers {
            store: store.clone(),
            plans,
            services: services.clone(),
            notifications: notifications.clone(),
            mail: mail.clone(),
            metrics: metrics.clone(),
            shutdown: Shutdown {
                stopping: stopping.clone(),
                grace: config.grace,
            },
        };
        let runner = Runner::open(drivers, config.max_jobs).await?;
        let uploads = Uploads {
            store: store.clone(),
        };
        let runs = Arc::new(Runs {
            uploads: uploads.clone(),
            audit: audit.clone(),
            address: config.address,
            store: store.clone(),
            access: access.clone(),
            active_agent: active_agent.clone(),
            logs: logs.clone(),
            notifications: notifications.clone(),
            runner: runner.clone(),
            services: services.clone(),
            sources: sources.clone(),
        });
        let settings = Arc::new(Settings {
            audit: audit.clone(),
            store: store.clone(),
            integrations,
            notifications: notifications.clone(),
            services: services.clone(),
            sources: sources.clone(),
            revision: 0.into(),
        });
        let triggers = Arc::new(Triggers::new(&runs, &mail));
        let costs = Costs {
            store: store.clone(),
            sources: sources.clone(),
        };
        let files = Files {
            audit: audit.clone(),
            store: store.clone(),
            access: access.clone(),
            sources: sources.clone(),
        };
        let tests = Tests {
            audit: audit.clone(),
            store: store.clone(),
            access: access.clone(),
            bases: services.bases.clone(),
            logs: logs.clone(),
            sources: sources.clone(),
        };
        let evaluations = Evaluations {
            store: store.clone(),
            costs: costs.clone(),
            access: access.clone(),
            services: services.clone(),
            files: EvaluationFiles {
                access: access.clone(),
                audit: audit.clone(),
                sources: sources.clone(),
                store: store.clone(),
                files: files.clone(),
                logs: logs.clone(),
                services: services.clone(),
            },
            stopped: Default::default(),
            stopping: stopping.clone(),
        };
        let view = View {
            store: store.clone(),
            access: access.clone(),
            logs,
            upkeep: upkeep.clone(),
            notifications: notifications.clone(),
        };
        let background = Background {
            runner,
            evaluations: evaluations.clone(),
            bus,
            authenticator: authenticator.clone(),
            mail: mail.clone(),
            people: people.clone(),
            runs: runs.clone(),
            settings: settings.clone(),
            sources: sources.clone(),
            triggers: triggers.clone(),
            upkeep,
            retention: config.retention,
            stopping: stopping.clone(),
        };
        let app = Self {
            chats: Chats {
                store: store.clone(),
                access: access.clone(),
                notifications: notifications.clone(),
                runs: runs.clone(),
                sources: sources.clone(),
            },
            completions: Completions {
                costs: costs.clone(),
                active_agent: active_agent.clone(),
                services: services.clone(),
            },
            drafting: Drafting {
                costs: costs.clone(),
                access: access.clone(),
                services: services.clone(),
                sources: sources.clone(),
            },
            releases: Releases {
                audit: audit.clone(),
                sources: sources.clone(),
                store: store.clone(),
                files: files.clone(),
                tests: tests.clone(),
            },
            keys: Keys {
                token,
                store: store.clone(),
                notifications: notifications.clone(),
                sources: sources.clone(),
            },
            knowledge: Knowledge {
                access: access.clone(),
                audit: audit.clone(),
                services: services.clone(),
                sources: sources.clone(),
                store: store.clone(),
            },
            library: Listing {
                store: store.clone(),
                active_agent: active_agent.clone(),
                services: services.clone(),
                sources: sources.clone(),
            },
            calls: Calls {
                store: store.clone(),
                access: access.clone(),
                notifications,
                runs: runs.clone(),
                sources,
                view: view.clone(),
            },
            costs,
            evaluations,
            files,
            tests,
            view,
            access,
            active_agent,
            audit,
            authenticator,
            mail,
            metrics,
            people,
            runs,
            settings,
            stopping,
            store,
            triggers,
            uploads,
        };
        Ok((app, background))
    }

    pub async fn close(&self) {
        self.store.close().await;
    }
}

impl Background {
    /// Ends once the app is stopping and its runs have been handed on.
    pub async fn run(self) {
        // Joined as they are, they make one huge future, whose copies touch megabytes of stack.
        let chores = join_all([
            self.sources.notice_changes().boxed(),
            self.settings.follow_other_replicas().boxed(),
            self.runs.tidy_up(self.retention).boxed(),
            self.triggers.run().boxed(),
            self.upkeep.run().boxed(),
            self.mail.keep_sending().boxed(),
            self.authenticator.notice_changes().boxed(),
            self.people.tidy_up().boxed(),
            self.evaluations.take_up_the_abandoned().boxed(),
        ]);
        let work = async {
            tokio::join!(
                Box::pin(self.runner.run()),
                self.stopping.run_until_cancelled(chores)
            );
        };
        // Other replicas' clients still follow the runs that are finishing here.
        match self.bus {
            Some(bus) => tokio::select! { () = work => {}, () = Box::pin(bus.run()) => {} },
            None => work.await,
        }
    }
}
