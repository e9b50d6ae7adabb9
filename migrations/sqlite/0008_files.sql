-- The files that runs are given and make. `id` is an upload's id, and `record` is the file value,
-- which is missing until the last piece is in. One that no run holds goes, but not before `kept_until`.
CREATE TABLE files (
    id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    record TEXT,
    size BIGINT NOT NULL DEFAULT 0,
    kept_until BIGINT NOT NULL
);
CREATE INDEX unclaimed_files ON files (owner) WHERE kept_until > 0;

-- In pieces, so that no upload or download is held whole, or holds up other writes.
CREATE TABLE file_pieces (
    file TEXT NOT NULL REFERENCES files (id) ON DELETE CASCADE,
    number BIGINT NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (file, number)
);

-- What each run may open, by the `Id` of its file value.
CREATE TABLE run_files (
    run INTEGER NOT NULL REFERENCES runs (position) ON DELETE CASCADE,
    id TEXT NOT NULL,
    file TEXT NOT NULL REFERENCES files (id),
    PRIMARY KEY (run, id)
);
CREATE INDEX run_files_by_file ON run_files (file);
