-- The changes of ../sqlite, where they are explained. A search here reads the summaries themselves.

ALTER TABLE runs ADD COLUMN created_at BIGINT NOT NULL DEFAULT 0;
-- By a pattern, as the operator ->> fails on JSON that holds \u0000 anywhere.
UPDATE runs SET created_at = substring(info FROM ',"created_at":([0-9]+)')::bigint;
CREATE INDEX runs_by_time ON runs (created_at, position);
CREATE INDEX test_runs_in_order ON runs (position) WHERE is_test;

CREATE TABLE summaries (
    run BIGINT PRIMARY KEY REFERENCES runs (position) ON DELETE CASCADE,
    results TEXT NOT NULL,
    words TEXT NOT NULL,
    steps TEXT NOT NULL
);

INSERT INTO settings (name, value)
    SELECT 'unsummarized_up_to', CAST(position AS TEXT) FROM runs ORDER BY position DESC LIMIT 1;
