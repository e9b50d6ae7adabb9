-- The changes of ../sqlite, where they are explained.

CREATE TABLE releases (
    workflow TEXT NOT NULL,
    number BIGINT NOT NULL,
    files TEXT NOT NULL,
    note TEXT NOT NULL,
    author TEXT,
    at BIGINT NOT NULL,
    PRIMARY KEY (workflow, number)
);

CREATE TABLE live_releases (
    workflow TEXT PRIMARY KEY,
    number BIGINT NOT NULL,
    FOREIGN KEY (workflow, number) REFERENCES releases (workflow, number)
);

ALTER TABLE runs ADD COLUMN cost BIGINT DEFAULT 0;
UPDATE runs SET cost = NULL WHERE tokens > 0;

CREATE TABLE spending (
    quarter BIGINT NOT NULL,
    workflow TEXT NOT NULL,
    owner TEXT NOT NULL,
    slot BIGINT NOT NULL,
    tokens BIGINT NOT NULL,
    cost BIGINT NOT NULL,
    unpriced_calls BIGINT NOT NULL,
    PRIMARY KEY (quarter, workflow, owner, slot)
);
INSERT INTO spending (quarter, workflow, owner, slot, tokens, cost, unpriced_calls)
SELECT created_at / 900000, workflow, owner, 0, sum(tokens), 0, count(*) FROM runs WHERE tokens > 0
GROUP BY created_at / 900000, workflow, owner;

CREATE TABLE evaluations (
    id TEXT PRIMARY KEY,
    workflow TEXT NOT NULL,
    started_at BIGINT NOT NULL,
    info TEXT NOT NULL,
    status TEXT NOT NULL,
    tally TEXT NOT NULL,
    holder TEXT NOT NULL,
    held_until BIGINT NOT NULL
);
CREATE INDEX evaluations_by_workflow ON evaluations (workflow, started_at);
CREATE UNIQUE INDEX one_running_evaluation ON evaluations (workflow) WHERE status = 'running';

CREATE TABLE evaluation_materials (
    evaluation TEXT PRIMARY KEY REFERENCES evaluations (id) ON DELETE CASCADE,
    body TEXT NOT NULL
);

CREATE TABLE evaluation_cases (
    evaluation TEXT NOT NULL REFERENCES evaluations (id) ON DELETE CASCADE,
    number BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (evaluation, number)
);

CREATE TABLE pauses (
    handle TEXT NOT NULL,
    run BIGINT NOT NULL REFERENCES runs (position) ON DELETE CASCADE,
    last_event BIGINT NOT NULL,
    question TEXT,
    inputs TEXT NOT NULL,
    answer TEXT,
    answer_key TEXT,
    PRIMARY KEY (handle, run)
);
CREATE INDEX pauses_by_run ON pauses (run);

CREATE TABLE secret_prompts (hash TEXT PRIMARY KEY);
