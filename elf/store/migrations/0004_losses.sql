-- Where each session stands, for telling its own work from the person's.
CREATE TABLE turns (
    project TEXT NOT NULL,
    session TEXT NOT NULL,
    parent TEXT NOT NULL, -- for a subagent, the session whose turns it shares
    active_ns INTEGER NOT NULL, -- when it was last known to be at work
    has_ended INTEGER NOT NULL, -- the host has reported the end of the turn
    at REAL NOT NULL,
    PRIMARY KEY (project, session)
);

-- The names, sizes and times of the person's uncommitted files when a session's turn began.
CREATE TABLE surveys (
    project TEXT NOT NULL,
    session TEXT NOT NULL,
    ownership TEXT NOT NULL,
    at REAL NOT NULL,
    PRIMARY KEY (project, session)
);

-- Blocked calls, for `elf allow`.
CREATE TABLE blocks (
    id INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    session TEXT NOT NULL,
    fingerprint TEXT NOT NULL, -- of the call, to recognise it when it is sent again
    subject TEXT NOT NULL, -- its command or its paths, redacted
    entries TEXT NOT NULL, -- the ids of what blocked it, as JSON
    at_stake TEXT NOT NULL,
    state TEXT NOT NULL, -- blocked, allowed or used
    allowed_at REAL,
    at REAL NOT NULL
);
CREATE INDEX blocks_by_session ON blocks (project, session, id);
