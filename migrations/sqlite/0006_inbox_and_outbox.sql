-- Whom a question was assigned to. It outlasts the question, so that a latecomer can be told.
CREATE TABLE assignments (
    run BIGINT NOT NULL REFERENCES runs (position) ON DELETE CASCADE,
    question BIGINT NOT NULL,
    -- A JSON list of emails and groups, in lower case.
    assignees TEXT NOT NULL,
    PRIMARY KEY (run, question)
);

-- Each open question, once for each tray that holds it. A test run has none here, or above.
CREATE TABLE inbox (
    run BIGINT NOT NULL,
    question BIGINT NOT NULL,
    -- `to:` and an assignee; or `own:` (unassigned) or `from:` (assigned) and the run's owner.
    tray TEXT NOT NULL,
    asked_at BIGINT NOT NULL,
    PRIMARY KEY (run, question, tray),
    FOREIGN KEY (run, question) REFERENCES questions (run, number) ON DELETE CASCADE
);
CREATE INDEX inbox_in_order ON inbox (tray, asked_at, run, question);
INSERT INTO inbox (run, question, tray, asked_at)
    SELECT run, number, 'own:' || owner, created_at FROM questions JOIN runs ON run = position WHERE NOT is_test;
DROP INDEX waiting_runs;

-- Mail that has not been sent to everybody yet.
CREATE TABLE outbox (
    id TEXT PRIMARY KEY,
    -- The question that it tells of, which takes it along when it closes.
    run BIGINT,
    question BIGINT,
    created_at BIGINT NOT NULL,
    due_at BIGINT NOT NULL,
    attempts BIGINT NOT NULL DEFAULT 0,
    problem TEXT,
    -- That of the attempt under way, which lapses at `due_at`.
    claim TEXT,
    -- These three are JSON.
    recipients TEXT NOT NULL,
    sent_to TEXT NOT NULL DEFAULT '[]',
    letter TEXT NOT NULL,
    FOREIGN KEY (run, question) REFERENCES questions (run, number) ON DELETE CASCADE
);
CREATE INDEX outbox_by_time ON outbox (due_at);
CREATE INDEX outbox_by_question ON outbox (run, question);
