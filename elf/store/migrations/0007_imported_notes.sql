-- Which file each imported private memory came from, so that a changed note replaces its memory.
-- `file` is a fingerprint of the file's path, and `fingerprint` is the note's row in `imports`.
CREATE TABLE imported_notes (
    project TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    file TEXT NOT NULL,
    learning TEXT NOT NULL,
    PRIMARY KEY (project, fingerprint)
) WITHOUT ROWID;

CREATE TRIGGER imported_note_deleted AFTER DELETE ON learnings BEGIN
    DELETE FROM imported_notes WHERE project = old.project AND learning = old.id;
END;
