-- The tables of ../sqlite, where their columns are explained.

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE chats (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL DEFAULT '',
    workflow TEXT,
    globals TEXT,
    updated_at BIGINT NOT NULL
);

CREATE TABLE bundles (
    hash TEXT PRIMARY KEY,
    body TEXT NOT NULL
);

CREATE TABLE runs (
    position BIGINT PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    id TEXT NOT NULL UNIQUE,
    workflow TEXT NOT NULL,
    plain_chat BOOLEAN NOT NULL,
    chat TEXT REFERENCES chats (id) ON DELETE CASCADE,
    info TEXT NOT NULL,
    last_event BIGINT NOT NULL DEFAULT 0,
    status TEXT NOT NULL DEFAULT 'queued',
    questions TEXT NOT NULL DEFAULT '[]',
    tokens BIGINT NOT NULL DEFAULT 0,
    wake_at BIGINT,
    ended_at BIGINT,
    reply TEXT,
    -- The one job in the queue that may drive the run, and the worker that has taken it.
    job BIGINT,
    worker TEXT,
    -- It rises whenever the run changes hands, and a write must name it.
    lease BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX runs_by_status ON runs (status, position);
CREATE INDEX runs_by_workflow ON runs (workflow, position);
CREATE INDEX runs_by_workflow_and_status ON runs (workflow, status, position);
CREATE INDEX runs_by_chat ON runs (chat, position) WHERE chat IS NOT NULL;
CREATE UNIQUE INDEX one_unfinished_run_in_a_chat ON runs (chat) WHERE chat IS NOT NULL AND ended_at IS NULL;

CREATE TABLE starts (
    run BIGINT PRIMARY KEY REFERENCES runs (position) ON DELETE CASCADE,
    format INTEGER NOT NULL,
    bundle TEXT NOT NULL REFERENCES bundles (hash),
    setup TEXT NOT NULL,
    steering TEXT NOT NULL
);
CREATE INDEX starts_by_bundle ON starts (bundle);

CREATE TABLE events (
    run BIGINT NOT NULL REFERENCES runs (position) ON DELETE CASCADE,
    last_event BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (run, last_event)
);

CREATE TABLE versions (
    number BIGINT PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    file TEXT NOT NULL,
    cause TEXT NOT NULL,
    at BIGINT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX versions_by_file ON versions (file, number);
