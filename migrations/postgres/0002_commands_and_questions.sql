-- The changes of ../sqlite, where they are explained.

CREATE TABLE commands (
    run BIGINT NOT NULL REFERENCES runs (position) ON DELETE CASCADE,
    number BIGINT NOT NULL,
    body TEXT,
    refusal TEXT,
    PRIMARY KEY (run, number)
);
ALTER TABLE runs
    ADD COLUMN last_command BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN handled_command BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN unsent_after BIGINT;

CREATE TABLE questions (
    run BIGINT NOT NULL REFERENCES runs (position) ON DELETE CASCADE,
    number BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (run, number)
);
-- The key is found by a pattern, as the operator ->> fails on JSON that holds \u0000 anywhere.
INSERT INTO questions (run, number, body)
    SELECT position, substring(asked::text FROM '"key":"([0-9]+)"')::bigint, asked::text
    FROM runs, json_array_elements(runs.questions::json) AS asked;
ALTER TABLE runs DROP COLUMN questions;

CREATE INDEX chats_by_time ON chats (updated_at);
