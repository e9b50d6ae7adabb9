-- The changes of ../sqlite, where they are explained.

CREATE TABLE users (
    id TEXT PRIMARY KEY,
    email TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    own_groups TEXT NOT NULL,
    provider_groups TEXT NOT NULL,
    disabled BOOLEAN NOT NULL,
    password TEXT,
    issuer TEXT,
    subject TEXT,
    UNIQUE (issuer, subject)
);

CREATE TABLE credentials (
    hash TEXT PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    workflows TEXT,
    created_at BIGINT NOT NULL,
    expires_at BIGINT
);
CREATE INDEX credentials_by_owner ON credentials (owner, kind);

CREATE TABLE failed_sign_ins (
    hash TEXT PRIMARY KEY,
    count BIGINT NOT NULL,
    at BIGINT NOT NULL
);

CREATE TABLE audit (
    number BIGINT PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    at BIGINT NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    target TEXT NOT NULL,
    detail TEXT NOT NULL
);

ALTER TABLE chats ADD COLUMN owner TEXT NOT NULL DEFAULT '';
DROP INDEX chats_by_time;
CREATE INDEX chats_by_owner ON chats (owner, updated_at);

ALTER TABLE runs ADD COLUMN owner TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN is_private BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE runs ADD COLUMN is_shared BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE runs SET is_private = TRUE WHERE chat IS NOT NULL OR is_test OR info NOT LIKE '%,"origin":null,%';
CREATE INDEX runs_by_owner ON runs (owner, is_private, position);
CREATE INDEX open_runs ON runs (position) WHERE NOT is_private;
CREATE INDEX waiting_runs ON runs (owner, is_private) WHERE status = 'waiting' AND NOT is_test;
DROP INDEX runs_by_workflow;
CREATE INDEX runs_by_workflow ON runs (workflow, is_private, position);

ALTER TABLE versions ADD COLUMN author TEXT;

-- What a search uses beyond the runs that are nearest. A lexeme has a limit, and a step's id has none.
CREATE FUNCTION search_terms(words TEXT, steps TEXT) RETURNS tsvector LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 5000
    AS $$ SELECT array_to_tsvector(array_agg(left(term, 200))) FROM unnest(string_to_array(words || steps, ' ')) AS term WHERE term <> '' $$;
CREATE INDEX summaries_by_term ON summaries USING gin (search_terms(words, steps)) WITH (gin_pending_list_limit = 256);
