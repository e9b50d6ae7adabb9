CREATE TABLE users (
    id TEXT PRIMARY KEY,
    -- In lower case.
    email TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    -- Two JSON lists: the groups that an admin gave, and those of the last single sign-on.
    own_groups TEXT NOT NULL,
    provider_groups TEXT NOT NULL,
    disabled BOOLEAN NOT NULL,
    -- An Argon2id hash.
    password TEXT,
    issuer TEXT,
    subject TEXT,
    UNIQUE (issuer, subject)
);

-- Sessions, keys and invitations, each by the SHA-256 of its secret. The owner of a key may be `token`.
CREATE TABLE credentials (
    hash TEXT PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    -- A JSON list, for a key that is limited to them.
    workflows TEXT,
    created_at BIGINT NOT NULL,
    expires_at BIGINT
);
CREATE INDEX credentials_by_owner ON credentials (owner, kind);

-- By the hash of the email that was tried, whether or not it has an account.
CREATE TABLE failed_sign_ins (
    hash TEXT PRIMARY KEY,
    count BIGINT NOT NULL,
    at BIGINT NOT NULL
);

CREATE TABLE audit (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    at BIGINT NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    target TEXT NOT NULL,
    detail TEXT NOT NULL
);

-- An owner is an account's id, `token`, or empty for what was stored before there were accounts.
ALTER TABLE chats ADD COLUMN owner TEXT NOT NULL DEFAULT '';
DROP INDEX chats_by_time;
CREATE INDEX chats_by_owner ON chats (owner, updated_at);

ALTER TABLE runs ADD COLUMN owner TEXT NOT NULL DEFAULT '';
-- Sharing a run takes it from the first of these to the second.
ALTER TABLE runs ADD COLUMN is_private BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE runs ADD COLUMN is_shared BOOLEAN NOT NULL DEFAULT FALSE;
-- A run that repeats another may hold the words of a chat.
UPDATE runs SET is_private = TRUE WHERE chat IS NOT NULL OR is_test OR info NOT LIKE '%,"origin":null,%';
CREATE INDEX runs_by_owner ON runs (owner, is_private, position);
CREATE INDEX open_runs ON runs (position) WHERE NOT is_private;
CREATE INDEX waiting_runs ON runs (owner, is_private) WHERE status = 'waiting' AND NOT is_test;
DROP INDEX runs_by_workflow;
CREATE INDEX runs_by_workflow ON runs (workflow, is_private, position);

ALTER TABLE versions ADD COLUMN author TEXT;

-- The search index also knows who may see each run. A server fills it again.
DROP VIEW search_terms;
CREATE VIEW search_terms AS
    SELECT run, words || steps || '=' || hex(workflow) || ' !' || iif(ended_at IS NULL, 'waiting', status)
        || iif(is_private, ' !private', ' !open') || ' ==' || owner AS terms
    FROM summaries JOIN runs ON run = position WHERE NOT is_test;
INSERT INTO search_index (search_index) VALUES ('delete-all');
UPDATE search_index_end SET position = 0;
