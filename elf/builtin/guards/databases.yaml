# Database clients and migration tools.

- id: sql-drop
  text: Do not DROP or TRUNCATE through a database client.
  why: The data is gone at once, and the client may point at another database than you think.
  when:
    - command: [psql, pgcli, mysql, mariadb, mycli, sqlite3, sqlite, duckdb, sqlcmd,
                clickhouse-client, cockroach sql]
      builtin: drops-sql-objects
    - command: [dropdb, mysqladmin drop, mariadb-admin drop]
      unless_flags: [--help, --version]
  instead: Write a migration for the person to review, or rename the table.
  examples:
    match: ['psql -c "DROP TABLE users"', "echo 'truncate jobs;' | mysql app", dropdb app]
    skip: ['mysql -e "SELECT TRUNCATE(price, 2) FROM items"', "echo 'DROP TABLE t;' > down.sql"]

- id: prisma-reset
  text: Do not reset a database with Prisma.
  why: It drops every table of whichever database the environment points at.
  when:
    - command: prisma migrate reset
      unless_flags: [-h, --help]
    - command: prisma db push
      flags: [--force-reset, --accept-data-loss]
      unless_flags: [-h, --help]
  instead: npx prisma migrate dev --create-only
  examples:
    match: [npx prisma migrate reset --force, pnpm prisma db push --force-reset]
    skip: [npx prisma migrate status, npx prisma db push]

- id: database-reset
  text: Do not empty a database with a migration tool.
  why: It drops the tables of whichever database the environment points at, with all their rows.
  when:
    - command: [supabase db reset, flyway clean, liquibase drop-all, liquibase dropAll,
                dbmate drop, diesel database reset, sqlx database reset, sqlx database drop,
                atlas schema clean, dotnet ef database drop, dotnet ef database update 0,
                typeorm schema:drop, mikro-orm migration:fresh, mikro-orm schema:fresh,
                sequelize db:drop, sequelize db:migrate:undo:all, sequelize-cli db:drop,
                sequelize-cli db:migrate:undo:all, mix ecto.reset, mix ecto.drop,
                django-admin flush, manage.py flush, python manage.py flush,
                python3 manage.py flush]
      unless_flags: [-h, --help, --dry-run]
    - command: [alembic downgrade, flask db downgrade]
      args: ^base$
      unless_flags: [--sql, -h, --help]
    - command: drizzle-kit push
      flags: --force
      unless_flags: [-h, --help]
    - command: knex migrate:rollback
      flags: --all
      unless_flags: [-h, --help]
    - command: [rails, rake]
      args: ^db:(drop|reset|purge|truncate_all|migrate:reset)(:\w+)?$
      unless_flags: [-h, --help, -T, -D]
    - command: [artisan, php artisan, sail artisan]
      args: ^(migrate:(fresh|reset|refresh)|db:wipe)$
      unless_flags: [-h, --help, --pretend]
  instead: Write a forward migration, or ask the person to reset the database.
  examples:
    match: [pnpm exec supabase db reset, uv run alembic downgrade base, "bin/rails db:reset",
            bunx drizzle-kit push --force, "php artisan migrate:fresh", python manage.py flush]
    skip: [supabase migration up, alembic downgrade -1, drizzle-kit push, "bin/rails db:migrate"]

- id: redis-flush
  text: Do not flush Redis.
  why: It deletes every key, with other applications' queues and sessions.
  when:
    command: [redis-cli, valkey-cli, keydb-cli]
    unless_flags: --help
    builtin: flushes-redis
  instead: redis-cli DEL KEY
  examples:
    match: [redis-cli -n 2 FLUSHDB, echo flushall | redis-cli]
    skip: [redis-cli INFO keyspace, redis-cli GET flushall]
