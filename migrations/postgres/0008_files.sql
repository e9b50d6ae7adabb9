-- The changes of ../sqlite, where they are explained.

CREATE TABLE files (
    id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    record TEXT,
    size BIGINT NOT NULL DEFAULT 0,
    kept_until BIGINT NOT NULL
);
CREATE INDEX unclaimed_files ON files (owner) WHERE kept_until > 0;

CREATE TABLE file_pieces (
    file TEXT NOT NULL REFERENCES files (id) ON DELETE CASCADE,
    number BIGINT NOT NULL,
    bytes BYTEA NOT NULL,
    PRIMARY KEY (file, number)
);

CREATE TABLE run_files (
    run BIGINT NOT NULL REFERENCES runs (position) ON DELETE CASCADE,
    id TEXT NOT NULL,
    file TEXT NOT NULL REFERENCES files (id),
    PRIMARY KEY (run, id)
);
CREATE INDEX run_files_by_file ON run_files (file);
