-- A test run is listed apart, and never counted as waiting for somebody.
ALTER TABLE runs ADD COLUMN is_test BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE runs SET is_test = TRUE
    WHERE position IN (SELECT run FROM starts WHERE setup LIKE '%,"detail":true,"rehearsal":{"script":{"replies":%');
CREATE INDEX test_runs ON runs (status, position) WHERE is_test;

-- What keeps a request that is sent again from starting a second run.
CREATE TABLE idempotency_keys (
    hash TEXT PRIMARY KEY,
    run BIGINT NOT NULL REFERENCES runs (position) ON DELETE CASCADE,
    at BIGINT NOT NULL
);
CREATE INDEX idempotency_keys_by_run ON idempotency_keys (run);
