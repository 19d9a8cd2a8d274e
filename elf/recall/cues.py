"""The request for cues, for whatever writes a memory. Recall's figures rest on this wording."""

CUE_REQUEST = (
    "Write three things that a teammate who does NOT know this note might type to a coding agent "
    'just when they need it. Mix tasks that would run into it ("add a nightly job") with symptoms '
    'in plain words ("cron task ran several times"). Three to ten words each. Prefer words that '
    "the note does not use."
)
