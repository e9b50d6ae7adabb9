-- The changes of ../sqlite, where they are explained.

CREATE TABLE schedules (
    workflow TEXT NOT NULL,
    id TEXT NOT NULL,
    cron TEXT NOT NULL,
    time_zone TEXT NOT NULL,
    due_at BIGINT NOT NULL,
    last_run TEXT,
    PRIMARY KEY (workflow, id)
);
CREATE INDEX schedules_by_time ON schedules (due_at);

CREATE TABLE hook_secrets (
    workflow TEXT PRIMARY KEY,
    secret TEXT NOT NULL,
    made_at BIGINT NOT NULL
);

CREATE TABLE trigger_log (
    number BIGINT PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    workflow TEXT NOT NULL,
    schedule TEXT,
    at BIGINT NOT NULL,
    outcome TEXT NOT NULL,
    reason TEXT,
    run TEXT
);
CREATE INDEX trigger_log_by_workflow ON trigger_log (workflow, number);

CREATE TABLE watchers (
    workflow TEXT NOT NULL,
    account TEXT NOT NULL REFERENCES users (id),
    mail TEXT,
    mailed_at BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (workflow, account)
);

CREATE TABLE run_keys (
    hash TEXT PRIMARY KEY,
    run TEXT NOT NULL,
    at BIGINT NOT NULL
);
CREATE INDEX run_keys_by_time ON run_keys (at);
INSERT INTO run_keys (hash, run, at) SELECT hash, id, at FROM idempotency_keys JOIN runs ON run = position;
DROP TABLE idempotency_keys;
