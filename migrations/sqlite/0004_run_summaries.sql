ALTER TABLE runs ADD COLUMN created_at BIGINT NOT NULL DEFAULT 0;
UPDATE runs SET created_at = info ->> 'created_at';
CREATE INDEX runs_by_time ON runs (created_at);
CREATE INDEX test_runs_in_order ON runs (position) WHERE is_test;

-- What the list shows of a run, and finds it by, as it was when it last waited or ended. It is masked.
CREATE TABLE summaries (
    run INTEGER PRIMARY KEY REFERENCES runs (position) ON DELETE CASCADE,
    results TEXT NOT NULL,
    -- These two are terms, each with a space on either side.
    words TEXT NOT NULL,
    steps TEXT NOT NULL
);

-- Only a replay can summarize the runs that are here already. A server works down from this one.
INSERT INTO settings (name, value)
    SELECT 'unsummarized_up_to', CAST(position AS TEXT) FROM runs ORDER BY position DESC LIMIT 1;

-- The rest is SQLite's alone, and follows from the above: an index of the terms of the runs up to
-- a position. Later runs are added in batches, so that a run pays nothing for it. Without the
-- prefixes, a search for the start of a word would read every run that has it.
CREATE VIRTUAL TABLE search_index USING fts5 (
    terms, content = '', contentless_delete = 1, detail = none, tokenize = "ascii tokenchars '_%/=!'",
    prefix = '2 3 4 5 6 7 8 9 10 11 12 13 14 15 16'
);
CREATE TABLE search_index_end (position INTEGER NOT NULL);
INSERT INTO search_index_end VALUES (0);

CREATE VIEW search_terms AS
    SELECT run, words || steps || '=' || hex(workflow) || ' !' || iif(ended_at IS NULL, 'waiting', status) AS terms
    FROM summaries JOIN runs ON run = position WHERE NOT is_test;

CREATE TRIGGER summary_added AFTER INSERT ON summaries
WHEN new.run <= (SELECT position FROM search_index_end) BEGIN
    INSERT INTO search_index (rowid, terms) SELECT run, terms FROM search_terms WHERE run = new.run;
END;
CREATE TRIGGER summary_changed AFTER UPDATE ON summaries
WHEN new.run <= (SELECT position FROM search_index_end) BEGIN
    DELETE FROM search_index WHERE rowid = new.run;
    INSERT INTO search_index (rowid, terms) SELECT run, terms FROM search_terms WHERE run = new.run;
END;
CREATE TRIGGER summary_deleted AFTER DELETE ON summaries BEGIN
    DELETE FROM search_index WHERE rowid = old.run;
END;
