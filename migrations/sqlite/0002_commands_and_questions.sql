-- Answers and cancellations. A run's are numbered from 1, and handled in that order. One that was
-- applied is deleted, and one that was refused keeps only the reason.
CREATE TABLE commands (
    run BIGINT NOT NULL REFERENCES runs (position) ON DELETE CASCADE,
    number BIGINT NOT NULL,
    body TEXT,
    refusal TEXT,
    PRIMARY KEY (run, number)
);
CREATE INDEX open_commands ON commands (run) WHERE refusal IS NULL;
ALTER TABLE runs ADD COLUMN last_command BIGINT NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN handled_command BIGINT NOT NULL DEFAULT 0;

-- No call that a later event than this opened has been started.
ALTER TABLE runs ADD COLUMN unsent_after BIGINT;

-- The open questions, a row for each, so that an answer touches only its own.
CREATE TABLE questions (
    run BIGINT NOT NULL REFERENCES runs (position) ON DELETE CASCADE,
    -- The question's key.
    number BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (run, number)
);
INSERT INTO questions (run, number, body)
    SELECT position, CAST(asked.value ->> 'key' AS INTEGER), asked.value
    FROM runs, json_each(runs.questions) AS asked;
ALTER TABLE runs DROP COLUMN questions;

CREATE INDEX chats_by_time ON chats (updated_at);
