-- A release holds the id and text of each file that it pins, the workflow first. It is never changed.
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

-- Costs are billionths. A run's is null once a call's is unknown.
ALTER TABLE runs ADD COLUMN cost BIGINT DEFAULT 0;
UPDATE runs SET cost = NULL WHERE tokens > 0;

-- What was spent in each quarter of an hour, which outlives the runs. Every time zone's days begin
-- on a quarter. Replicas spread their writes over slots, so that they do not wait for one row.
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

-- Once `held_until` is past, another replica goes on with one that is running, from its materials.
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

-- Where a conversation with a run stands, for protocols whose next request names no run. `handle` is
-- a hash of the caller and the conversation, and `inputs`, `answer` and `answer_key` are hashes too.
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

-- Hashes of the replies that asked for a secret. They outlive their runs, as clients go on sending the answers.
CREATE TABLE secret_prompts (hash TEXT PRIMARY KEY);
