-- The normalised words of a failure's error, by which a prompt that quotes it is recognised. It is
-- empty for an error that is too plain, and NULL where an older ELF wrote the row, whose keys are
-- then worked out again.
ALTER TABLE learnings ADD COLUMN signature TEXT;
CREATE INDEX learnings_to_rekey ON learnings (project, fix != '', last_at)
WHERE signature IS NULL AND command != '';

CREATE INDEX observations_that_taught ON observations (project, id) WHERE learning != '';

-- Failures and fixes move to a search partition of their own.
INSERT OR IGNORE INTO unindexed SELECT id FROM learnings WHERE kind IN ('failure', 'success');

-- A row of `drafts` in the state `promoted` has a learning's id, and goes when that does.
CREATE TRIGGER learning_deleted AFTER DELETE ON learnings BEGIN
    DELETE FROM drafts WHERE project = old.project AND id = old.id;
END;
