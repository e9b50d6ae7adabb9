-- The changes of ../sqlite, where they are explained.

CREATE TABLE assignments (
    run BIGINT NOT NULL REFERENCES runs (position) ON DELETE CASCADE,
    question BIGINT NOT NULL,
    assignees TEXT NOT NULL,
    PRIMARY KEY (run, question)
);

CREATE TABLE inbox (
    run BIGINT NOT NULL,
    question BIGINT NOT NULL,
    tray TEXT NOT NULL,
    asked_at BIGINT NOT NULL,
    PRIMARY KEY (run, question, tray),
    FOREIGN KEY (run, question) REFERENCES questions (run, number) ON DELETE CASCADE
);
CREATE INDEX inbox_in_order ON inbox (tray, asked_at, run, question);
INSERT INTO inbox (run, question, tray, asked_at)
    SELECT run, number, 'own:' || owner, created_at FROM questions JOIN runs ON run = position WHERE NOT is_test;
DROP INDEX waiting_runs;

CREATE TABLE outbox (
    id TEXT PRIMARY KEY,
    run BIGINT,
    question BIGINT,
    created_at BIGINT NOT NULL,
    due_at BIGINT NOT NULL,
    attempts BIGINT NOT NULL DEFAULT 0,
    problem TEXT,
    claim TEXT,
    recipients TEXT NOT NULL,
    sent_to TEXT NOT NULL DEFAULT '[]',
    letter TEXT NOT NULL,
    FOREIGN KEY (run, question) REFERENCES questions (run, number) ON DELETE CASCADE
);
CREATE INDEX outbox_by_time ON outbox (due_at);
CREATE INDEX outbox_by_question ON outbox (run, question);
