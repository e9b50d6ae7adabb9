-- Times are milliseconds since the Unix epoch. What people and models wrote is stored as JSON.

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE chats (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL DEFAULT '',
    workflow TEXT,
    -- The Global namespace, as the last run left it.
    globals TEXT,
    updated_at BIGINT NOT NULL
);

-- The sources that runs started with, each set stored once.
CREATE TABLE bundles (
    hash TEXT PRIMARY KEY,
    body TEXT NOT NULL
);

CREATE TABLE runs (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    workflow TEXT NOT NULL,
    plain_chat BOOLEAN NOT NULL,
    chat TEXT REFERENCES chats (id) ON DELETE CASCADE,
    info TEXT NOT NULL,
    -- The columns from here on follow from the events, and are kept for lists and for recovery.
    last_event BIGINT NOT NULL DEFAULT 0,
    status TEXT NOT NULL DEFAULT 'queued',
    questions TEXT NOT NULL DEFAULT '[]',
    tokens BIGINT NOT NULL DEFAULT 0,
    wake_at BIGINT,
    ended_at BIGINT,
    reply TEXT
);
CREATE INDEX runs_by_status ON runs (status, position);
CREATE INDEX runs_by_workflow ON runs (workflow, position);
CREATE INDEX runs_by_workflow_and_status ON runs (workflow, status, position);
CREATE INDEX runs_by_chat ON runs (chat, position) WHERE chat IS NOT NULL;
CREATE INDEX runs_to_wake ON runs (wake_at) WHERE wake_at IS NOT NULL;
CREATE UNIQUE INDEX one_unfinished_run_in_a_chat ON runs (chat) WHERE chat IS NOT NULL AND ended_at IS NULL;

-- What each run pinned. It is apart from `runs`, whose row is rewritten at every commit.
CREATE TABLE starts (
    run BIGINT PRIMARY KEY REFERENCES runs (position) ON DELETE CASCADE,
    format INTEGER NOT NULL,
    bundle TEXT NOT NULL REFERENCES bundles (hash),
    setup TEXT NOT NULL,
    steering TEXT NOT NULL
);
CREATE INDEX starts_by_bundle ON starts (bundle);

-- One row for each commit: a JSON array of events, the last of which has the number `last_event`.
CREATE TABLE events (
    run BIGINT NOT NULL REFERENCES runs (position) ON DELETE CASCADE,
    last_event BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (run, last_event)
);

CREATE TABLE versions (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    file TEXT NOT NULL,
    cause TEXT NOT NULL,
    at BIGINT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX versions_by_file ON versions (file, number);
