text: Never edit an applied migration.
when:
  paths:
    - db/migrations/**
