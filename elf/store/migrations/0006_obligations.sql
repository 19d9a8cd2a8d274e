-- How a command that `passed` names last ended on one content of its files.
CREATE TABLE runs (
    project TEXT NOT NULL,
    check_id TEXT NOT NULL, -- a hash of the work tree, the command and the `changed` globs
    content TEXT NOT NULL, -- a commit, and a hash of how the files differ from it
    outcome TEXT NOT NULL, -- passed, failed or uncounted
    reason TEXT NOT NULL,
    at REAL NOT NULL,
    PRIMARY KEY (project, check_id, content)
);

-- What the finish of a session's present turn is judged against.
CREATE TABLE baselines (
    project TEXT NOT NULL,
    session TEXT NOT NULL,
    first_head TEXT NOT NULL, -- HEAD when the session began; empty before the first commit
    turn TEXT NOT NULL, -- JSON, with names and hashes but no text of any file
    at REAL NOT NULL,
    PRIMARY KEY (project, session)
);

-- Hashes of lines that a content guard has let through, so that it does not raise them again.
CREATE TABLE allowed_lines (
    project TEXT NOT NULL,
    mark TEXT NOT NULL,
    awaited_call TEXT NOT NULL, -- empty, unless the person has yet to approve this call
    at REAL NOT NULL
);
CREATE INDEX allowed_lines_by_call ON allowed_lines (project, awaited_call);
